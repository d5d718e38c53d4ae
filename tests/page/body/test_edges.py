"""What stands at either end of a story's element, though only this one story has it."""

import json
import random

import pytest

from newsspider import extract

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
        ["想知道桥那边还有什么？长按下图，关注“青溪那些事”，每天都有新故事！"],
        [
            "欢迎加入青溪车友QQ群，一起聊路况。",
            "入群方式：",
            "1、扫码添加小助手。",
            "2、小助手会在当天邀请您。",
        ],
        ["——————", "栏目投稿邮箱：qiao@news.example 来稿请写明姓名"],
        ["也可以在这些地方找到我：", "微信公众号：qingxi01", "青溪号：桥头老林"],
        ["- THE END -", "老林的新书上市了！"],
        ["本文仅代表作者个人看法，未经许可不得转载。", "示例网：青溪人自己的门户！"],
        ["END", f"作者简介：老林，{STORY[1]}", "老林的新书上市了！"],
        ["最后给大家留个彩蛋", "请关注桥头老林，每周一个故事！"],
        ["版权和使用声明：", STORY[1].replace("大桥", "本栏")],
        ["关键词：<a href=/t/1>大桥</a></p><div class=box><p>本频道致力于传播公益理念。</p></div><p>"],
        ["◆ 追蹤更多青溪影音新聞"],
        ["<a href=/all>往期故事</a>都在这里，戳我！"],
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
    ],
)
def test_a_notices_directions_and_a_reports_quotations_stay(closing):
    assert body(STORY + closing) == STORY + closing


def test_a_last_paragraph_keeps_what_it_tells_before_its_plea():
    assert body([*STORY[:-1], STORY[-1] + "更多精彩内容，请关注青溪日报公众号。谢谢！"]) == STORY


@pytest.mark.parametrize("plea", ["欢迎关注青溪日报微信公众号", "微博：@桥头老林，微信号：qingxi01。"])
def test_the_story_may_go_on_after_a_plea(plea):
    assert body([*STORY[:-1], plea, STORY[-1]]) == STORY


def test_many_short_lines_after_a_plea_are_the_story():
    verses = [f"第{n}盏桥灯亮起来了。" for n in range(12)]
    assert body([*STORY, "欢迎关注青溪日报微信公众号", *verses]) == STORY + verses


@pytest.mark.parametrize(
    "above",
    [
        f"<p>摘要：{STORY[0][:30]}...</p>",
        f"<div class=quote><p>{STORY[-1]}</p></div>",
        "<p>微信号：qingxi01</p>",
        "<blockquote>想学造桥？来示例课堂，听老林讲<a href=/c>《桥》</a></blockquote>",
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


def test_a_row_of_named_pages_is_left_out():
    row = "[春] " + " ".join(f"[<a href=123_{n}.html>{name}</a>]" for n, name in enumerate("夏秋冬", 2))
    assert body([*STORY, row]) == STORY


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


def test_a_gallery_has_each_caption_once_and_without_its_plea():
    captions = [STORY[1] + "更多图片请访问示例网", STORY[2], STORY[2].replace("，", "， ")]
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


def test_a_table_after_a_plea_and_a_subheading_that_names_an_app_stay():
    table = "<table><tr><td>东桥<td>800<tr><td>西桥<td>450</table>"
    found = body(["微博：通车视频播放过万", *STORY, "欢迎关注青溪日报微信公众号", table])
    assert found == ["微博：通车视频播放过万", *STORY, "东桥 | 800", "西桥 | 450"]
