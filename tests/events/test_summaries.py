import pytest

from newsspider.events.summaries import Text, summary
from newsspider.topics.query import parse_topic
from tests.support.newsroom import BRIDGE

TITLE, OPENED = BRIDGE[0]


@pytest.mark.parametrize(
    ("title", "text", "expected"),
    [
        (
            TITLE,
            "原标题：望鹭大桥今天上午正式通车了，两岸居民都来了。\n"
            "青澜社白苇12月3日电（记者 甲乙）望鹭大桥今天上午通车，两岸车程缩短到十分钟。",
            ["望鹭大桥今天上午通车，两岸车程缩短到十分钟。"],
        ),
        (
            "渡船停了",
            "船长在码头上说：“渡船停了。我们都改行了！”",
            ["船长在码头上说：“渡船停了。我们都改行了！”"],
        ),
        (
            "Tarn Bridge opens",
            "Dr. Vane opened the U.S. Tarn Bridge at 9.30 today. Ferries under the bridge will stop in May.",
            [
                "Dr. Vane opened the U.S. Tarn Bridge at 9.30 today.",
                "Ferries under the bridge will stop in May.",
            ],
        ),
        (TITLE, f"{OPENED}\n{OPENED}", [OPENED]),
        (TITLE, "", []),
    ],
)
def test_a_summary_is_whole_sentences_without_credits(title, text, expected):
    assert summary([Text(title, text)]) == expected


@pytest.mark.parametrize(
    "advert",
    [
        "望鹭大桥通车之际，桥头花园三期现房等您来选，首付只要两成。",
        "庆祝望鹭大桥通车，江畔商场全场五折，仅限三天！",
        "望鹭大桥通车纪念册现已发售，订购电话0571-8800-1234。",
        "看大桥就上桥迷网，海量高清图库天天免费下载。",
        "白苇财经，二十年原创王牌专栏，金融名家齐聚一堂。",
    ],
)
def test_an_advert_is_never_taken_though_it_comes_first_or_names_the_topic(advert):
    for text in (f"{advert}\n{OPENED}", f"{OPENED}\n{advert}"):
        assert summary([Text(TITLE, text)], parse_topic("大桥")) == [OPENED]


def test_what_a_site_says_under_unrelated_headlines_is_not_taken():
    slogan = "大桥通车等信息一手掌握，全省路况随时可查。"
    story = Text(TITLE, f"{slogan}\n{OPENED}")
    assert summary([story], None, [Text("茶园迎来丰收", f"{slogan}\n今年的春茶长得好。")]) == [OPENED]
    assert summary([story], None, [Text("新桥通车", story.body)]) == [slogan, OPENED]


def test_in_a_story_of_something_else_a_sentence_names_the_topic():
    buses = "通车后，青澜生产的十辆公交车率先驶过望鹭大桥。"
    assert summary([Text(TITLE, OPENED + buses)], parse_topic("青澜"), is_about=False) == [buses]
