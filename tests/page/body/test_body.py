"""The body, as `extract` gives it, on pages written for one kind of fault each."""

import random

import pytest

from newsspider import extract
from newsspider.page.body import read_fragment

URL = "https://news.example.cn/2024/0506/123.html"
HEADLINE = "青溪镇新建跨河大桥今日通车"
DATE_LINE = "2024-05-06 09:30 来源：青溪日报"
STORY = [
    "5月6日上午，青溪镇跨河大桥正式通车，两岸居民过河的时间从四十分钟缩短到五分钟。",
    "大桥全长八百米，双向四车道，两侧设有人行道。工程历时两年，比原计划提前三个月完工。",
    "镇里还将在年内开通两条公交线路，把河东的六个村与镇中心的学校、医院连接起来。",
]
DISCLAIMER = (
    "免责声明：本站所载资料来自各合作单位，仅供读者参考，本站不保证其准确与完整。读者据此作出的任何决定，"
    "后果均由读者自行承担。如对稿件有异议，请在三十日内来函说明，我们核实后会尽快处理。"
)
ENGLISH_HEADLINE = "Harbour ferry returns after a winter of repairs"
ENGLISH = [
    "The harbour ferry sailed again on Monday, five months after a cracked shaft put it in dry dock.",
    "Commuters queued from dawn, and the first crossing left with every one of its ninety seats taken.",
    "The council expects the repairs to keep the boat running for at least another twelve years.",
]
MENU = "".join(f'<li><a href="/c/{n}">频道{n}</a></li>' for n in range(12))
OTHERS = "".join(f'<li><a href="/s/{n}.html">第{n}届乡村运动会在县体育场开幕</a></li>' for n in range(6))


def paragraphs(texts=STORY, pattern="<p>{}</p>"):
    return "".join(map(pattern.format, texts))


def page(content, after="", headline=HEADLINE, details=DATE_LINE):
    return f"""<html><head><title>{headline}_示例网</title></head><body><ul>{MENU}</ul>
        <div><h1>{headline}</h1><div>{details}</div><div>{content}</div>{after}</div>
        <div><h3>热点</h3><ul>{OTHERS}</ul></div><div>示例网 版权所有 © 2024</div></body></html>"""


def english_page(content, after="", details="By Ada Quill, 6 May 2024"):
    return page(content, after, ENGLISH_HEADLINE, details)


def body(html):
    return extract(html, URL).text.splitlines()


@pytest.mark.parametrize(
    "pattern",
    [
        "<p>{}</p>",
        "<div>{}</div>",
        "　　{}<br><br>",
        "<p>{}",
        "<div class=row><div class=cell><p><span>{}</span></p></div></div>",
        "<section><section><span><font>{}</font></span></section></section><p><br></p>",
        "<div>{}",
        "<table><tr><td>{}</td></tr></table>",
        "<a name=top><p>{}</p>",
    ],
)
def test_every_paragraph_comes_once_and_in_order(pattern):
    assert body(page(paragraphs(pattern=pattern))) == STORY


@pytest.mark.parametrize("count", [1, 2, 3, 5])
@pytest.mark.parametrize(
    "texts",
    [
        [f"第{n}段。" for n in range(5)],
        [f"这是第{n}段正文" for n in range(5)],
        [f"Paragraph {n} of the story." for n in range(5)],
        [f"Body text {n}" for n in range(5)],
        [*STORY, "完。", "本报将继续关注。"],
    ],
)
@pytest.mark.parametrize(
    "frame",
    [
        "<h1>{headline}</h1><p>{date}</p>{text}",
        '<a href="/">首页</a><h1>{headline}</h1><div>{date}</div>{text}<p><a href="/2">另一篇报道</a></p>',
        "<nav><a href=/>首页</a></nav><article><h1>{headline}</h1><time>2024-05-06</time>{text}</article>"
        "<footer><p>示例网由示例传媒集团主办，欢迎各界读者来信来稿，提出宝贵的意见和建议。</p></footer>",
        "<h1>{headline}</h1><div class=info>{date}</div><div class=content>{text}</div><p>责任编辑：王五</p>",
    ],
)
def test_a_plain_short_page_comes_out_exactly(frame, texts, count):
    html = frame.format(headline=HEADLINE, date=DATE_LINE, text=paragraphs(texts[:count]))
    assert body(f"<title>{HEADLINE}</title>{html}") == texts[:count]


@pytest.mark.parametrize(
    "html",
    [
        page(f"<p>大桥今日通车。</p><p>{DISCLAIMER}</p>"),
        page("<p>大桥今日通车。</p>", f"<div>{DISCLAIMER}</div>"),
        page("大桥今日通车。", f"<div class=statement>{DISCLAIMER[5:]}</div>"),
        page("大桥今日通车。", f"<div><p>{DISCLAIMER[5:]}</p></div>"),
        page("大桥今日通车。", f"<div><b>免责声明</b><br>{DISCLAIMER[5:]}<br>{STORY[1]}</div>"),
    ],
)
def test_a_brief_above_a_longer_disclaimer_is_the_sentence_alone(html):
    assert body(html) == ["大桥今日通车。"]


def test_a_story_after_a_stray_end_of_the_document_is_read():
    assert body(page("</body></html>" + paragraphs())) == STORY


@pytest.mark.parametrize(
    "furniture",
    [
        "<p>（责任编辑：王五）</p>",
        "<p>【编辑:王五】</p><div class=x1>示例网每天为您精选本地要闻。</div>",
        "<p>来源：青溪日报</p>",
        '<div>上一页 1 <a href="123_2.html">2</a> <a href="123_2.html">下一页</a></div>',
        '<p>上一篇：<a href="122.html">春茶开采</a></p><p>下一篇：没有了</p>',
        f"<h3>相关阅读</h3><ul>{OTHERS}</ul>",
        "<p>本文仅代表作者个人看法，未经许可不得转载。</p>",
        "<div class=share-box>觉得不错，就告诉朋友吧！</div>",
        '<p style="display: none">登录后可以收藏这篇文章。</p>',
        "<script>var note = '这句话在脚本里。';</script><style>p { color: red }</style>",
        "<p>扫一扫在手机打开当前页</p>",
        "<p>【打印本页】【关闭窗口】</p>",
    ],
)
def test_furniture_after_the_text_is_left_out(furniture):
    assert body(page(paragraphs() + furniture)) == STORY


@pytest.mark.parametrize(
    "sentence",
    [
        "扫码点餐已经成为镇上餐馆的标配。",
        "下一条隧道将在明年开工。",
        "发言人说，这番言论不代表政府立场，有关方面已经提出交涉。",
        "法院认定，该公司未经授权转载了三百余篇小说，应当赔偿。",
        "编辑们连夜赶制了通车特刊。",
    ],
)
def test_a_sentence_that_only_resembles_furniture_stays(sentence):
    texts = [STORY[0], sentence, *STORY[1:]]
    assert body(page(paragraphs(texts))) == texts


def test_headline_and_date_inside_the_container_are_left_out():
    html = f"<title>{HEADLINE}</title><table><tr><td><b>{HEADLINE}</b><br>{DATE_LINE}<br>{'<br>'.join(STORY)}"
    assert body(html) == STORY


def test_subheadings_lists_and_table_rows_keep_their_lines():
    content = f"""<p>{STORY[0]}</p><h2>收费标准</h2><ul><li>行人免费</li><li>货车限行</li></ul>
        <table><tr><th>车型</th><th>价格</th></tr><tr><td><p>小客车</p></td><td>5元</td></tr></table>
        <p>{STORY[1]}</p><pre>甲  线\n乙线</pre>"""
    expected = [
        STORY[0],
        "收费标准",
        "行人免费",
        "货车限行",
        "车型 | 价格",
        "小客车 | 5元",
        STORY[1],
        "甲 线",
        "乙线",
    ]
    assert body(page(content)) == expected


def test_a_notice_that_is_only_a_table_is_read():
    rows = "".join(f"<tr><td>{n}</td><td>青溪{n}村</td><td>{n}00元</td></tr>" for n in range(1, 9))
    assert body(page(f"<table>{rows}</table>")) == [f"{n} | 青溪{n}村 | {n}00元" for n in range(1, 9)]


def test_a_notice_keeps_its_greeting_and_signature():
    texts = ["各村委会：", *STORY, "青溪镇人民政府", "2024年5月6日"]
    assert body(page(paragraphs(texts))) == texts


def test_a_story_cut_by_adverts_is_joined():
    part = "<div class=part><p>{0}</p><p>{0}（续）</p></div><div class=ad><p>好房热卖中。</p></div>"
    assert body(page(paragraphs(pattern=part))) == [
        line for text in STORY for line in (text, text + "（续）")
    ]


@pytest.mark.parametrize("name", ["comment-item", "x1"])
def test_long_comments_do_not_outweigh_a_short_story(name):
    comment = f"""<div class={name}><div><a href="/u/1">河边人</a></div><div>3小时前</div>
        <p>{"盼了十几年，总算修好了，以后送孩子上学再也不用等渡船。" * 3}</p>
        <div><a href="#">回复</a></div></div>"""
    assert body(page(paragraphs(STORY[:1]), f"<div>{comment * 20}</div>")) == STORY[:1]


def test_teasers_with_summaries_are_left_out():
    teaser = f'<div><h3><a href="/s/9.html">县里召开春季防汛工作会议</a></h3><p>{STORY[2]}</p></div>'
    assert body(page(paragraphs(STORY[:2]), f"<div>{teaser * 6}</div>")) == STORY[:2]


@pytest.mark.parametrize("name", ["has-sidebar", "share-area", "ad-wrapper", "gallery"])
def test_a_misleading_name_on_the_container_does_not_lose_the_story(name):
    assert body(page(f"<div class={name}>{paragraphs()}</div>")) == STORY


def test_a_hash_in_a_class_name_is_not_a_word():
    content = paragraphs(STORY[:2]) + f'<p class="css-1ad5kq">{STORY[2]}</p>'
    assert body(page(content)) == STORY


def test_a_pull_quote_does_not_repeat_a_paragraph():
    assert body(page(f"<p>{STORY[0]}</p><blockquote>{STORY[2]}</blockquote>{paragraphs(STORY[1:])}")) == STORY


def test_text_behind_read_more_is_read():
    hidden = f'<div class="article-content" style="display:none">{paragraphs()}</div>'
    assert body(page(hidden)) == STORY


def test_a_summary_below_the_headline_opens_the_text():
    summary = "Islanders have their quick way to work back, and the council says that fares will not rise."
    html = english_page(paragraphs(ENGLISH), details=f'<p class="standfirst">{summary}</p><p>6 May 2024</p>')
    assert body(html) == [summary, *ENGLISH]


def test_western_furniture_is_left_out():
    content = f"""<p>{ENGLISH[0]}</p><div class=x1>Advertisement</div>
        <p>Read more: <a href="/x">Bridge tolls rise</a></p>
        <figure><img src="/f.jpg"><figcaption>The ferry at its pier on Monday morning.</figcaption></figure>
        {paragraphs(ENGLISH[1:])}<p>Like this story? Get our <a href="/n">newsletter</a> every Friday.</p>"""
    assert body(english_page(content)) == ENGLISH


@pytest.mark.parametrize(
    "sentence",
    [
        "Deckhands may earn a bonus for night shifts.",
        "We use the ferry every day, and our commission has no links to its owner, the mayor said.",
        "The café on board sells tea, and we are told that its cookies are baked on the island.",
    ],
)
def test_an_english_closing_sentence_stays_and_a_note_on_shopping_links_goes(sentence):
    note = "This site may receive a commission if you buy through our links."
    assert body(english_page(paragraphs([*ENGLISH, sentence, note]))) == [*ENGLISH, sentence]


POSTS = [
    f"Crossing {n} left the north pier with {n + 40} passengers and two bicycles on board." for n in range(9)
]


@pytest.mark.parametrize(
    ("headline", "post"),
    [
        (
            "Live: the harbour ferry returns",
            "<div class=x><span>9:1{n}</span><p>{text}</p><a href=#{n}>Share</a></div>",
        ),
        ("直播：渡船今天复航", "<li><div class=time>09:1{n}</div><div>{text}</div></li>"),
        (
            ENGLISH_HEADLINE,
            "<div class=liveblog-entry><a href=#{n}>9.1{n} BST</a><h3>Under way</h3><p>{text}</p></div>",
        ),
    ],
)
@pytest.mark.parametrize("summary", [ENGLISH * 2, ENGLISH[:1], []])
def test_a_live_report_has_its_summary_and_every_post(headline, post, summary):
    feed = "".join(post.format(n=n, text=text) for n, text in enumerate(POSTS))
    summary = [f"{n}: {text}" for n, text in enumerate(summary)]
    found = body(page(paragraphs(summary), f"<div>{feed}</div>", headline))
    assert [line for line in found if line in summary + POSTS] == summary + POSTS


@pytest.mark.parametrize("name", ["comments", "sidebar"])
def test_timed_comments_below_a_story_that_says_live_are_no_posts(name):
    feed = "".join(f"<div><span>9:1{n}</span><p>{text}</p></div>" for n, text in enumerate(POSTS[:4]))
    html = page(paragraphs(ENGLISH), f"<div class={name}>{feed}</div>", "Live music returns to the ferry")
    assert body(html) == ENGLISH


@pytest.mark.parametrize(("headline", "texts"), [(HEADLINE, STORY), (ENGLISH_HEADLINE, ENGLISH)])
@pytest.mark.parametrize("tags", [("h1", "h2"), ("h2", "h1"), ("h2", "h2")])
@pytest.mark.parametrize("order", [1, -1])
def test_of_two_copies_the_fuller_is_the_story(headline, texts, tags, order):
    bar = f"<div class=bar><{tags[0]}>{headline}</{tags[0]}><p>{texts[0]}</p></div>"
    whole = f"<div><{tags[1]}>{headline}</{tags[1]}><div>{paragraphs(texts)}</div></div>"
    assert body(f"<title>{headline}</title>" + "".join([bar, whole][::order])) == texts


def test_a_picture_storys_captions_are_its_text():
    figure = '<figure><img src="/{0}.jpg"><figcaption>{1}</figcaption></figure>'
    found = extract(page("".join(figure.format(*each) for each in enumerate(STORY))), URL)
    assert found.text.splitlines() == STORY
    assert [(picture.caption, picture.line) for picture in found.images] == [
        (t, n) for n, t in enumerate(STORY)
    ]


def test_the_origin_names_the_container():
    assert (
        extract(page(f"<div class=TRS_Editor>{paragraphs()}</div>"), URL).origins["text"] == "div.TRS_Editor"
    )


def test_a_fragment_keeps_everything():
    found = read_fragment('<p>甲</p><img src="a.jpg"><p><a href="/b">责任编辑：乙</a></p>', URL)
    assert found.paragraphs == ["甲", "责任编辑：乙"]
    assert [(picture.url, picture.line) for picture in found.pictures] == [
        ("https://news.example.cn/2024/0506/a.jpg", 1)
    ]


def test_any_tag_soup_gives_clean_lines_and_placed_pictures():
    tags = "p div h1 a table tr td figure figcaption ul li span noscript textarea pre article aside svg"
    pieces = [f"<{slash}{tag}>" for tag in tags.split() for slash in ("", "/")] + STORY + ENGLISH
    pieces += [
        HEADLINE,
        DATE_LINE,
        DISCLAIMER,
        "<br>",
        "\0",
        "\ud800",
        "&#0;",
        "&#xd800;",
        "相关阅读",
        "编辑：甲",
    ]
    pieces += ["<img src=a.jpg>", "<img src=//[>", "<img srcset=', ,'>", "<a href=/x>", "<div class=comment>"]
    chance = random.Random(3)
    for _ in range(600):
        found = extract("".join(chance.choices(pieces, k=chance.randrange(60))), URL)
        lines = found.text.splitlines()
        assert all(line and line == line.strip() and line.isprintable() for line in lines)
        assert all(0 <= picture.line <= len(lines) for picture in found.images)
