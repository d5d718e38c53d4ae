from datetime import UTC, date, datetime, timedelta

import pytest

from newsspider import open_library
from newsspider.errors import BadInput
from newsspider.library.stories import query
from tests.support.stocking import REPORT, make_story, stock, tags


@pytest.fixture
def library(storage, database_url):
    stock(
        storage.database,
        make_story("泊位改造", REPORT, published="2026-12-01T08:00:00", topics=tags("港口")),
        make_story("货轮靠岸", REPORT, published="2026-12-02", site="b.example", source="甲报"),
        make_story("港口晴", "今天天晴。", published="2026-12-03T23:30:00-05:00"),
        make_story("无日期", "泊位。", id="undated"),
    )
    with open_library(storage.folder, database_url) as opened:
        yield opened


def titles(stories):
    return [story.title for story in stories]


def ranked(database, rank=query.best, limit=10, **filters):
    with database.reading() as connection:
        numbers = rank(connection, query.choose(database, **filters), limit)
    return titles(query.load_lazily(database, numbers))


def test_a_library_is_a_collection(library):
    assert len(library) == 4
    assert titles(library) == ["泊位改造", "货轮靠岸", "港口晴", "无日期"]
    assert library.get("undated").text == "泊位。"
    assert library.get("no\0such") is None


def test_filters(library):
    assert titles(library.stories(topic="港口")) == ["泊位改造"]
    assert titles(library.stories(topic="泊位 -货轮, 晴")) == ["港口晴", "无日期"]
    assert titles(library.stories(site="https://WWW.b.example/x")) == ["货轮靠岸"]
    assert titles(library.stories(since=date(2026, 12, 2), until="2026年12月3日")) == ["货轮靠岸", "港口晴"]
    assert titles(library.stories(topic="岸桥", originals_only=True)) == ["泊位改造"]


def test_originals_within_dates_are_the_earliest_copies_there(database):
    times = ["2026-11-30T09:00:00", "2026-12-02", "2026-12-02T08:00:00", "2026-12-03T10:00:00", None]
    stock(
        database,
        *(make_story(str(n), REPORT, site=f"{n}.example", published=at) for n, at in enumerate(times)),
    )

    def chosen(**filters):
        return titles(query.stream(database, query.choose(database, originals_only=True, **filters)))

    assert chosen() == chosen(until="2026-12-02") == ["0"]
    assert chosen(since="2026-12-01") == chosen(since="2026-12-01", query="岸桥") == ["2"]
    assert chosen(since="2026-12-03", until="2026-12-03") == ["3"]
    assert chosen(since="2026-12-01", site="3.example") == []


def test_bad_filters_fail_before_iterating(library):
    with pytest.raises(ValueError, match="never closed"):
        library.stories(topic='"open')
    with pytest.raises(ValueError, match="since"):
        library.stories(since="soon")


def test_the_database_comes_from_the_environment(library, storage, database_url, monkeypatch):
    monkeypatch.setenv("NEWS_DATABASE", database_url or "")
    with open_library(storage.folder) as again:
        assert len(again) == 4


def test_a_missing_library_is_not_made(tmp_path):
    with pytest.raises(BadInput, match="no library"):
        open_library(tmp_path / "none")
    assert not (tmp_path / "none").exists()


def test_hours_count_where_the_zone_is_known(database):
    now = datetime.now(UTC)
    stock(database, *(make_story(f"{n}", published=(now - timedelta(hours=n)).isoformat()) for n in (1, 3)))
    assert (ranked(database, since="2h"), ranked(database, until="2h")) == (["1"], ["3"])


@pytest.mark.parametrize("words", [None, "雨"])
def test_a_stream_holds_no_connection_and_sees_each_story_once(database, monkeypatch, words):
    monkeypatch.setattr(query, "_NUMBERS_AT_ONCE", 4)
    stock(database, *(make_story(f"雨{n}") for n in range(8)))
    stream = query.stream(database, query.choose(database, query=words))
    first = next(stream)
    assert database.engine.pool.checkedout() == 0
    stock(database, make_story("雨8"))
    assert titles([first, *stream]) == [f"雨{n}" for n in range(9)]


def test_headline_matches_come_first_and_then_the_most_mentions(database):
    filler = "这里说的是别的事情。" * 5
    stock(
        database,
        make_story("顺带", filler + "芯片"),
        make_story("芯片在标题", filler * 3),
        make_story("反复", "芯片，芯片，还是芯片。" + filler[:40]),
        *(make_story(f"无关{n}", "天晴") for n in range(5)),
    )
    assert ranked(database, query="芯片") == ["芯片在标题", "反复", "顺带"]
    assert ranked(database, query="芯片", limit=2) == ["芯片在标题", "反复"]


def test_a_group_appears_once_as_its_original_if_that_is_selected(library, database):
    folded = query.best_of_each_group
    assert ranked(database, folded) == ["港口晴", "泊位改造", "无日期"]
    assert ranked(database, folded, query="货轮") == ["泊位改造"]
    assert ranked(database, folded, query="靠岸") == ["货轮靠岸"]
    assert ranked(database, folded, source="甲报") == ["货轮靠岸"]


def test_a_source_is_found_as_tolerantly_as_a_word(database):
    sources = ("新华网", "新華社客户端", "NASA", "100%日报", None)
    stock(database, *(make_story(str(source), source=source) for source in sources))
    for typed, expected in {
        "新华": sources[:2],
        "新華網": sources[:1],
        "nasa": ["NASA"],
        "%": ["100%日报"],
    }.items():
        assert set(ranked(database, query.best, source=typed)) == set(expected)


def test_a_query_and_a_topic_that_is_no_name_must_both_hold(library, database):
    assert ranked(database, query.best, query="泊位, 没有", topic="title:靠岸") == ["货轮靠岸"]


def test_many_reprints_do_not_empty_a_page(database):
    copies = (make_story(f"转载{n}", REPORT, published=f"2026-12-{n + 10}") for n in range(12))
    stock(database, make_story("更早", "货轮", published="2026-12-01"), *copies)
    assert ranked(database, query.best_of_each_group, 2, site="a.example") == ["转载0", "更早"]


def test_counts_by_day(library, database):
    with database.reading() as connection:
        counts = query.count_by_day(connection, query.choose(database, query="泊位"))
    assert counts == {"2026-12-01": 1, "2026-12-02": 1, None: 1}


def test_a_story_that_is_dated_ahead_stands_where_it_was_first_fetched_even_after_an_edit(database):
    def fetched(title, hour, published):
        return make_story(
            title, f"{hour}时", id=title, published=published, fetched_at=f"2026-03-05T{hour}:00+00:00"
        )

    stock(database, fetched("预告", 10, "2062-03-05"), fetched("快讯", 11, "2026-03-05T10:30:00+00:00"))
    stock(database, fetched("预告", 12, "2062-03-05"))
    assert ranked(database) == ["快讯", "预告"]
