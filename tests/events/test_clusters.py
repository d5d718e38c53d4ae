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
        grouping.place(number, cluster_of(words, vocabulary, story.site, moment, story.published[:10]))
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
