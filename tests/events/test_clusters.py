import random
from datetime import date, datetime, timedelta

import pytest

from newsspider.events.clusters import Grouping, cluster_of
from newsspider.text.words import Wordage, vocabulary_of
from tests.support.newsroom import BRIDGE, RECALL, reports


def events_of(stories):
    read = [Wordage(story.title, story.text) for story in stories]
    vocabulary, grouping, found = vocabulary_of(read), Grouping({}), {}
    for number, (story, words) in enumerate(zip(stories, read, strict=True)):
        moment = datetime.fromisoformat(story.published).timestamp()
        grouping.settle({number: grouping.start(number, cluster_of(words, vocabulary, story.site, moment))})
    for number in range(len(stories)):
        found.setdefault(grouping.current(number), []).append(number)
    return list(found.values())


def test_reports_in_other_words_are_one_event():
    assert events_of(reports(RECALL + BRIDGE)) == [[0, 1, 2, 3, 4], [5, 6]]


def test_in_any_order():
    stories, chance = reports(RECALL + BRIDGE), random.Random(1)
    for _ in range(20):
        chance.shuffle(stories)
        assert sorted(map(len, events_of(stories))) == [2, 5]


def test_the_next_days_report_joins_but_the_next_months_does_not():
    stories = reports(RECALL[:3]) + reports(RECALL[3:4], "2026-12-04") + reports(RECALL[4:], "2027-01-09")
    assert events_of(stories) == [[0, 1, 2, 3], [4]]


@pytest.mark.parametrize(
    "headline", ["{day.month}月{day.day}日青澜港水产行情", "青澜港水产行情", "青澜港{fish}每斤{a}元，{mood}"]
)
def test_the_editions_of_a_bulletin_do_not_chain(headline):
    chance, stories = random.Random(2), []
    texts = (
        "今天青澜港水产市场带鱼每斤{a}元，鲳鱼每斤{b}元，梭子蟹每斤{c}元，到港渔船{d}艘。",
        "据青澜港水产市场今日消息，{d}艘渔船到港。梭子蟹{c}元一斤，鲳鱼{b}元，带鱼{a}元。",
    )
    for days in range(8):
        values = dict(zip("abcd", chance.sample(range(10, 99), 4), strict=True))
        values |= {"fish": ["带鱼", "鲳鱼", "梭子蟹"][days % 3], "mood": ["走高", "回落"][days % 2]}
        day = date(2026, 12, 1) + timedelta(days)
        stories += reports(
            [(headline.format(day=day, **values), t.format(**values)) for t in texts], str(day)
        )
    assert events_of(stories) == [[n, n + 1] for n in range(0, 16, 2)]


def test_english_reports_are_grouped_by_their_names():
    texts = [
        (
            "Norvik recalls Skerry vans",
            "Norvik said on Monday that it will recall its Skerry vans over a brake fault.",
        ),
        (
            "Brake fault hits the Skerry",
            "Owners of the Skerry were told today to take the van to a Norvik dealer.",
        ),
        (
            "Tarn Bridge opens",
            "The mayor said on Monday that it will take drivers over the river in a minute.",
        ),
        ("Pupils plant trees", "The school said on Monday that it will take its pupils to the hills."),
    ]
    assert events_of(reports(texts)) == [[0, 1], [2], [3]]


STORM = [
    ("台风鹭影逼近苇荡岛", "气象台今天说，台风鹭影明天将在苇荡岛登陆，澄沙湾的渔船已经回港。"),
    ("鹭影登陆，苇荡岛停课停航", "3日，台风鹭影在苇荡岛登陆，全岛学校停课，澄沙湾航线停航。"),
    ("台风鹭影已致3人死亡", "今天，台风鹭影在苇荡岛造成3人死亡，白苇江决堤，12人失踪。"),
    ("白苇江决堤，千人转移", "受台风鹭影影响，白苇江昨晚决堤，苇荡岛上千名居民转移。"),
    ("苇荡岛恢复供电", "台风鹭影过后，苇荡岛今天恢复供电，白苇江的缺口仍在封堵。"),
]


def test_a_storm_is_one_event_through_its_days_and_its_updates():
    update = ("台风鹭影已致9人死亡", "今天，台风鹭影在苇荡岛造成9人死亡，白苇江沿岸仍有5人失踪。")
    stories = reports(STORM) + reports([update], "2026-12-04", 10) + reports(STORM[4:], "2026-12-05", 20)
    assert events_of(stories + reports(BRIDGE[:1], "2026-12-20")) == [list(range(7)), [7]]


SIGNS = [("白羊座", "上升"), ("金牛座", "一般"), ("双子座", "回落")]


def one_site(texts, day="2026-12-03"):
    return [story for text in texts for story in reports([text], day)]


@pytest.mark.parametrize(
    "stories",
    [
        one_site(
            (f"{sign}今日运势", f"{sign}今日整体运势平稳，财运{luck}，幸运色是青色。") for sign, luck in SIGNS
        ),
        reports(
            (f"{sign}的桃花" + "来了" * n, f"今天{sign}的你桃花旺盛，水逆结束，你的贵人会帮你，财运{luck}。")
            for n, (sign, luck) in enumerate(SIGNS)
        ),
        reports(
            (
                title,
                f"Today Mercury meets Venus. You feel {mood}, and your luck turns if you trust your heart.",
            )
            for title, mood in (("Aries horoscope", "bold"), ("The stars for Leo", "calm"))
        ),
        reports(
            (title, "\n".join(f"{n}、{text}" for n, (_, text) in enumerate(items, 1)))
            for title, items in (("早报", STORM + RECALL), ("今日要闻一览", RECALL + BRIDGE + STORM))
        ),
    ],
    ids=["one form", "horoscopes", "English horoscopes", "round-ups"],
)
def test_columns_are_no_events(stories):
    assert events_of(stories) == [[n] for n in range(len(stories))]
