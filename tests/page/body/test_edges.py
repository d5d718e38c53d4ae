"""What stands at either end of a story's element, though only this one story has it."""

import json
import random

import pytest

from newsspider import extract
from tests.support.pages import paragraphs, story

HEADLINE = "青溪镇新建跨河大桥今日通车"
STORY = [
    "5月6日上午，青溪镇跨河大桥正式通车，两岸居民过河的时间从四十分钟缩短到五分钟，渡船随之停开。",
    *(
        f"大桥第{n}段长八百米，双向四车道，两侧设有人行道。这一段历时两年，比原计划提前三个月完工。"
        for n in range(9)
    ),
    "镇里还将在年内开通两条公交线路，把河东的六个村与镇中心的学校、医院连接起来。",
]


def read(lines, above="", headline=HEADLINE):
    text = "".join(f"<p>{line}</p>" for line in lines)
    html = f"""<title>{headline}_示例网</title><h1>{headline}</h1><div>2024-05-06 09:30 来源：青溪日报</div>
        <div class=content>{above}{text}</div>"""
    return extract(html, "https://news.example.cn/2024/0506/123.html")


def body(lines, **others):
    return read(lines, **others).text.splitlines()


@pytest.mark.parametrize(
    "closing",
    [
        ["欢迎关注青溪日报微信公众号"],
        ["更多精彩内容，请关注@青溪日报"],
        ["- THE END -"],
        ["本文仅代表作者个人看法，未经许可不得转载。"],
        ["声明：示例网独家稿件，禁止转载。", "（责任编辑：王五）"],
        ["未经许可，不得转载"],
        ["初审：林晓", "复审：王 五", "终审：赵青山"],
        [f"编辑：王五</p><div class=about><p>{STORY[1].replace('大桥', '本栏')}</p></div><p>"],
        ["<a href=/all>往期故事都在这里</a>"],
    ],
)
def test_a_publishers_closing_words_are_left_out(closing):
    assert body(STORY + closing) == STORY


@pytest.mark.parametrize(
    "closing",
    [
        ["市民可关注“青溪交通”微信公众号，查询过桥班车的时刻。"],
        ["请广大司机扫描下方二维码，添加车辆信息。"],
        ["联系方式：", "联系人：林晓", "电话：0555-1234567", "邮箱：qiao@news.example"],
        ["“欢迎大家关注我们的微博！”通车仪式上，主持人喊道。"],
        ["警方表示，骗子常以“扫码加入微信群”为诱饵。"],
        ["联系人：林晓", "QQ群：123456", "青溪镇交通所", "2024年5月6日"],
        ["开业前，老林邀请全村人加入微信群，还加了每位游客的微信。"],
        ["有网友在微博上爆料：桥头的路灯还没有亮。"],
        ["我们一直关注我国乡村的交通，也欢迎更多的企业加入。"],
        ["你走过这座桥吗？欢迎留言。"],
        ["办法规定，未经许可不得转载他人作品，违者最高罚款五万元。"],
        ["未经许可不得转载、摘编检测报告的内容，违者将被依法追究责任。"],
        ["根据本文件，主办方不承担参赛者的食宿费用。"],
        ["郑重声明：我所从未委托任何机构收取过桥费。"],
        ["文章发表后被多家媒体转载。"],
        ["请密切关注官方微信发布的路况。", "请及时关注健康码的变化"],
        ["请点击进入报名系统，在月底前填好表格。"],
        ["以上预报仅供参考，出行前请再次确认。"],
        ["编辑：王五", "另据了解，渡口将改建成公园。"],
        ["相关阅读", STORY[1].replace("大桥", "引桥"), "青溪镇交通所"],
    ],
)
def test_a_notices_directions_and_a_reports_quotations_stay(closing):
    assert body(STORY + closing) == STORY + closing


@pytest.mark.parametrize(
    ("markup", "lines"),
    [
        ("<p class=MsoNormal>邮箱：<a href=mailto:a@b.example>a@b.example</a></p>", ["邮箱：a@b.example"]),
        ("<div align=right>青溪镇交通所</div><div>2024年5月6日</div>", ["青溪镇交通所", "2024年5月6日"]),
        (
            "<p>附件：<a href=/f/1.xls>通行车辆名单与收费标准.xls</a></p>",
            ["附件：通行车辆名单与收费标准.xls"],
        ),
        ("<p>编辑：王五</p><p class=more>渡口将改建成公园。</p>", ["编辑：王五", "渡口将改建成公园。"]),
    ],
)
def test_a_storys_close_stays_in_any_markup_of_an_editors(markup, lines):
    assert body([*STORY, f"</p>{markup}<p>"]) == STORY + lines


@pytest.mark.parametrize(
    "line",
    [
        "欢迎关注青溪日报微信公众号",
        "本文仅代表作者个人看法。",
        "审核：三天办结",
        "关键词：提速",
        "二审：改判",
    ],
)
@pytest.mark.parametrize("tag", ["p", "h3", "div"])
def test_wording_alone_removes_nothing_from_the_middle(line, tag):
    assert body([*STORY[:2], f"</p><{tag}>{line}</{tag}><p>", *STORY[2:]]) == [*STORY[:2], line, *STORY[2:]]


@pytest.mark.parametrize(
    "opening",
    [
        ["一审：施工方赔偿渡口损失"],
        ["题目：桥梁的养护", "时间：2024年5月9日 14:00", "地点：镇文化站"],
        ["2024年5月6日全镇交通运行情况"],
    ],
)
def test_an_opening_that_only_resembles_a_credit_stays(opening):
    assert body(opening + STORY) == opening + STORY


@pytest.mark.parametrize(
    "above",
    [
        f"<p>摘要：{STORY[0][:30]}...</p>",
        f"<div class=quote><p>{STORY[-1]}</p></div>",
        "<p>发布时间：2024-05-06 浏览：12</p>",
        f"<center>{HEADLINE}</center>",
    ],
)
def test_an_opening_that_adds_nothing_is_left_out(above):
    assert body(STORY, above=above, headline=f"{HEADLINE}(组图)") == STORY


def test_a_summary_in_words_of_its_own_stays():
    lines = ["导语：等了三十年，河东人终于不必再看天气出门了。", *STORY]
    assert body(lines) == lines


def test_a_caption_stays_though_the_text_has_its_words():
    caption = "青溪镇跨河大桥正式通车，两岸居民过河"
    assert body(STORY, above=f"<img src=a.jpg><center>{caption}</center>") == [caption, *STORY]


def test_a_story_of_pictures_alone_does_not_take_its_headline_for_its_text():
    html = f"""<title>{HEADLINE}</title><h1>{HEADLINE}？</h1><div class=bar>{HEADLINE}？</div>
        <div>2024-05-06 09:30</div><div><a href=#>放大字体</a><a href=#>收藏</a><a href=#>分享</a></div>
        <div><img src=/1.png><img src=/2.png></div>"""
    found = extract(html, "https://news.example.cn/2024/0506/123.html")
    assert (found.text, len(found.images), found.is_news) == ("", 2, True)


def test_whatever_stands_around_it_every_paragraph_of_the_story_stays():
    pieces = [
        "END",
        "欢迎关注我们",
        "微博：",
        "扫码关注",
        "----",
        "摘要：",
        "未经许可不得转载",
        "推荐",
        "短句。",
        "您好",
    ]
    chance = random.Random(5)
    for _ in range(150):
        lines = [line for text in STORY for line in (*chance.choices(pieces, k=chance.randrange(3)), text)]
        found = body(lines + chance.choices(pieces, k=chance.randrange(6)))
        assert [line for line in found if line in STORY] == STORY


def test_a_gallery_has_each_caption_once():
    captions = [STORY[1], STORY[2], STORY[2].replace("，", "， ")]
    data = {
        "title": HEADLINE,
        "images": [{"url": f"/{n}.jpg", "note": text} for n, text in enumerate(captions)],
    }
    found = extract(
        f"<h1>{HEADLINE}</h1><script>var d = {json.dumps(data)}</script>", "https://news.example.cn/1"
    )
    assert (found.text.splitlines(), len(found.images)) == (STORY[1:3], 3)


def test_a_flash_that_only_repeats_its_headline_keeps_it():
    assert body([f"{HEADLINE}！"], headline=f"{HEADLINE}！") == [f"{HEADLINE}！"]


@pytest.mark.parametrize(
    "footer",
    [
        "<div class=bottom><p>地址：青溪镇河东路八号 邮编：246000 电话：0555-1234567</p></div>",
        "<div><p>青溪中学创办于一九五二年，欢迎各界朋友来校参观指导。</p><p>版权所有 青溪中学</p></div>",
        "<div id=footer><p>Qingxi School welcomes visitors on weekdays, from eight until five.</p></div>",
    ],
)
@pytest.mark.parametrize("details", ["", "<div>教务处</div>"])
def test_a_story_of_pictures_alone_does_not_take_the_footer_for_its_text(footer, details):
    html = f"""<title>{HEADLINE}</title><div><h1>{HEADLINE}</h1>{details}<div>2024-05-06 09:30</div>
        <div><p><img src=/1.png></p><p><img src=/2.png></p></div></div>{footer}"""
    found = extract(html, "https://news.example.cn/2024/0506/123.html")
    assert (found.text, len(found.images)) == ("", 2)


@pytest.mark.parametrize("brief", ["两岸居民从此不必再等渡船。", "渡船自今天起停开"])
@pytest.mark.parametrize("below", ["", "<div>版权所有 示例网</div>"])
def test_a_brief_below_a_header_with_a_picture_is_no_footer(brief, below):
    html = f"""<title>{HEADLINE}</title><article><header><h1>{HEADLINE}</h1><div>2024-05-06 09:30</div>
        <img src=/1.png></header><div><p>{brief}</p></div></article>{below}"""
    assert extract(html, "https://news.example.cn/2024/0506/123.html").text == brief


def in_a_cell(content):
    html = f"""<title>{HEADLINE}</title><table><tr><td>{HEADLINE}
        <tr><td>来源：青溪电视台 发稿时间：2024-05-06 09:30
        <tr><td id=txt>{content}<p>编辑：王五</table>
        <div>本站由青溪新闻中心设计维护 Copyright@2014 青ICP备1号</div>"""
    return extract(html, "https://news.example.cn/2024/0506/123.html")


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        ("<p>http://tv.example/p/1.html", ["http://tv.example/p/1.html"]),
        (
            "<p>节目：<a href=//tv.example/1>http://tv.example/p/1.html</a>",
            ["节目：http://tv.example/p/1.html"],
        ),
        ("<video src=/1.mp4></video><p>主讲：林晓", ["主讲：林晓"]),
        ("<p><a href=/1>上集</a><p><a href=/2>下集</a>", ["上集", "下集"]),
        ("<video src=/1.mp4></video><p>http://tv.example/p/1.html", ["http://tv.example/p/1.html"]),
        ("<p><a href=/1>通车仪式全程录像</a>", ["通车仪式全程录像"]),
    ],
)
def test_a_text_without_prose_stays(content, lines):
    found = in_a_cell(content)
    assert (found.text.splitlines(), found.is_news) == (lines, True)


def test_paragraphs_stay_beside_an_editors_wrapper_of_the_rest():
    opening, closing = ["三十年的等待", "一座桥的故事"], ["于2024年5月6日通车", "且听下回分解"]
    parts = ["".join(f"<p>{line}</p>" for line in lines) for lines in (opening, STORY, closing)]
    assert in_a_cell("{}<div>{}</div>{}".format(*parts)).text.splitlines() == opening + STORY + closing


@pytest.mark.parametrize(
    ("opening", "is_kept"),
    [
        ('<p class="about"><span class="name">看点：</span><em class="value"></em></p>', False),
        ('<p class="start"><span class="big">各单位：</span><span></span></p>', True),
    ],
)
def test_the_label_of_an_empty_slot_goes_and_a_salutation_stays(opening, is_kept):
    html = story(1).replace('"content">', f'"content">{opening}')
    lines = extract(html, "http://a.example/news/100001.html").text.splitlines()
    assert lines == ["各单位："] * is_kept + paragraphs(1)
