import json
from html import escape
from urllib.parse import quote

import pytest

from newsspider import extract

HEADLINE = "山区小学建起天文台"
TEXTS = [
    "云岭小学的天文台昨晚启用，四十多名学生排着队，第一次用望远镜看到了土星的光环。",
    "望远镜由一位退休教师捐赠。学校计划每月举办一次观星活动，并向附近的村民开放。",
]
MARKUP = f'<p>{TEXTS[0]}</p><p><img src="/p/dome.jpg"></p><p>{TEXTS[1]}</p>'
OTHER = {
    "title": "县城菜价本周回落",
    "content": "<p>随着本地蔬菜大量上市，县城各市场的菜价普遍下降。</p>" * 9,
}


def read(data, shown=""):
    html = f"<title>{HEADLINE}</title><div id=app>{shown}</div>{data}<footer>示例网，每天更新。</footer>"
    return extract(html, "https://example.cn/a/1")


def script(value, pattern="<script>window.state = {};</script>"):
    return pattern.format(json.dumps(value).replace("</", "<\\/"))


NEXT = '<script id="__NEXT_DATA__" type="application/json">{}</script>'
JSON_LD = '<script type="application/ld+json">{}</script>'
BLOCKS = [
    {"type": "text", "content": TEXTS[0]},
    {"type": "image", "url": "/p/dome.jpg"},
    {"type": "paragraph", "children": [{"text": TEXTS[1][:9]}, {"text": TEXTS[1][9:]}]},
]
ESCAPED_TWICE = escape(json.dumps(MARKUP, ensure_ascii=False).replace("<", "\\u003C")).replace("\\", "\\\\")


@pytest.mark.parametrize(
    ("data", "origin"),
    [
        (
            script({"props": {"list": [OTHER], "detail": {"name": HEADLINE, "content": MARKUP}}}, NEXT),
            "__NEXT_DATA__",
        ),
        (
            script({"doc": {"title": HEADLINE, "contentData": {"contentList": [{"data": MARKUP}]}}}),
            "script data",
        ),
        (script({"title": HEADLINE, "originContent": {"text": MARKUP}}), "script data"),
        (script({"headline": HEADLINE, "content_elements": BLOCKS}), "script data"),
        (f"<script>var page = {{id: 1, content: '{MARKUP}'}}</script>", "script data"),
        (f"<script>var page = {{content: '{ESCAPED_TWICE}'.slice(6, -6)}}</script>", "script data"),
        (f"<script type=application/json>{quote(json.dumps({'content': MARKUP}))}</script>", "script data"),
        (f"<textarea hidden>{MARKUP}</textarea>", "<textarea>"),
        (f"<textarea>{escape(MARKUP)}</textarea>", "<textarea>"),
        (f"<noscript>{MARKUP}</noscript>", "<noscript>"),
        (script({"@type": "NewsArticle", "articleBody": MARKUP}, JSON_LD), "JSON-LD articleBody"),
    ],
)
@pytest.mark.parametrize("shown", ["", f"<h1>{HEADLINE}</h1><p>加载中…</p>"])
def test_a_body_that_is_only_in_data_is_read(data, origin, shown):
    found = read(data, shown)
    assert found.text.splitlines() == TEXTS
    assert [(picture.url, picture.line) for picture in found.images] == [("https://example.cn/p/dome.jpg", 1)]
    assert found.origins["text"] == origin


@pytest.mark.parametrize("pattern", [JSON_LD, NEXT])
def test_plain_text_keeps_its_lines_and_signs(pattern):
    texts = [*TEXTS, "已知 a<b 且 b>c。"]
    record = {
        "@type": "Article",
        "headline": HEADLINE,
        "articleBody": "\n\n".join([*texts, "责任编辑：王五"]),
    }
    assert read(script(record, pattern)).text.splitlines() == texts


@pytest.mark.parametrize(
    "data",
    [
        script({"list": [OTHER]}),
        script({"title": HEADLINE, "comments": [{"content": OTHER["content"]}]}),
        script({"content": OTHER["content"]}),
        "<textarea>请文明发言，遵守社区的各项规定。您的留言经过审核之后才会显示出来，请耐心等待。</textarea>",
    ],
)
def test_a_brief_does_not_give_way_to_other_text_in_data(data):
    assert read(data, f"<h1>{HEADLINE}</h1><p>天文台昨晚启用。</p>").text == "天文台昨晚启用。"


def test_markup_is_preferred_to_data_that_repeats_it():
    data = script({"@type": "NewsArticle", "articleBody": "".join(TEXTS)}, JSON_LD)
    assert read(data, f"<h1>{HEADLINE}</h1>{MARKUP}").text.splitlines() == TEXTS


@pytest.mark.parametrize(
    "code",
    [
        'x = {"content": ' + "[" * 5000,
        'x = {"content": "<p>',
        'x = {"body": ' + "9" * 5000 + "}",
        "content: '\\u12",
    ],
)
def test_broken_data_is_passed_over(code):
    assert read(f"<script>{code}</script>", f"<h1>{HEADLINE}</h1>{MARKUP}").text.splitlines() == TEXTS


def test_half_a_surrogate_pair_in_data_is_dropped():
    html = r"""<script type="application/ld+json">{"@type": "NewsArticle",
        "articleBody": "The ferry adds night trips\ude00, the port said."}</script>"""
    assert extract(html, "http://news.example/1").text == "The ferry adds night trips, the port said."


def test_a_body_from_data_loses_its_editor_and_keeps_what_only_resembles_one():
    texts = [
        "山区小学的天文台今天落成，孩子们第一次看清了月亮。",
        "审核：三天办结",
        "校长说，周末也向村民开放。",
    ]
    markup = "".join(f"<p>{text}</p>" for text in [*texts, "责任编辑：王五"])
    data = json.dumps({"title": "山区小学建起天文台", "content": markup})
    found = extract(
        f"<h1>山区小学建起天文台</h1><script>var d = {data}</script>", "https://news.example.cn/1"
    )
    assert found.text.splitlines() == texts
