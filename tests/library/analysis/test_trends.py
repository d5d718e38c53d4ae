import pytest

from newsspider.errors import BadInput
from newsspider.library.analysis import trends
from newsspider.library.stories.query import choose
from newsspider.text.reasons import Reason
from tests.support.newsroom import RECALL, mixed_library, reports
from tests.support.stocking import make_story, stock, stock_run


def test_counts_come_with_their_totals_and_the_empty_periods(database):
    def trend(by, **filters):
        with database.reading() as connection:
            points = trends.trend(connection, choose(database, query="芯片", **filters), by)
        return [(point.period, point.count, point.total, point.share) for point in points]

    assert trend("day") == []
    days = {
        "芯片一": "2026-09-30",
        "别的": "2026-09-30",
        "芯片二": "2026-11-02",
        "无关": "2026-11-03",
        "芯片三": None,
    }
    stock(database, *(make_story(title, published=day) for title, day in days.items()))
    assert trend("month") == [("2026-09", 1, 2, 0.5), ("2026-10", 0, 0, None), ("2026-11", 1, 2, 0.5)]
    assert trend("day", since="2026-11-01", until="2026-11-04") == [
        ("2026-11-01", 0, 0, None),
        ("2026-11-02", 1, 1, 1),
        ("2026-11-03", 0, 1, 0),
        ("2026-11-04", 0, 0, None),
    ]
    with pytest.raises(BadInput, match="shorter period"):
        trend("day", until="9999")


def test_a_crawls_topic_is_named_where_it_kept_stories_out(database):
    stock_run(database, [("a.example", "rejected", Reason.OFF_TOPIC.value, 3)], arguments={"topic": "芯片"})
    stock_run(database, [("b.example", "rejected", Reason.TOO_OLD.value, 3)], arguments={"topic": "光伏"})
    with database.reading() as connection:
        found = [
            trends.narrowing_topics(connection, choose(database, **filters))
            for filters in ({}, {"site": "b.example"}, {"since": "2999"})
        ]
    assert found == [["芯片"], [], []]


def test_rising_words_are_subjects_that_the_weeks_before_lacked(database):
    stock(database, *reports((f"独家：{title}", text) for title, text in RECALL))
    assert trends.rising_words(database, choose(database)) == []
    stock(database, *mixed_library(published="2026-11-20"))
    found = {word.word: word for word in trends.rising_words(database, choose(database))}
    assert (found["召回"].count, found["召回"].total, found["召回"].before) == (5, 5, 0)
    assert "独家" not in found
    assert trends.rising_words(database, choose(database, since="2027")) == []
