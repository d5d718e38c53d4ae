from datetime import UTC, date, datetime, timedelta

import pytest

from newsspider.config.addresses import Guessed
from newsspider.config.seeds import read_seeds
from newsspider.errors import BadInput
from newsspider.library.sites import health, rules
from newsspider.library.sources import sources
from newsspider.text.reasons import Reason
from tests.support.rules import written

NOW = datetime(2026, 12, 25, 12, tzinfo=UTC)
BOARD = '[[board]]\nname = "{0}"\nurl = "http://a.example/{0}"\nrows = "css:li"\n'


def rule(delay):
    return written(f'[[site]]\nmatch = "a.example"\ndelay = {delay}\n')


@pytest.fixture
def connection(database):
    with database.writing() as opened:
        yield opened


def test_a_source_keeps_its_day_and_its_guessed_scheme(connection):
    sources.add(connection, read_seeds("a.example"), NOW)
    sources.add(connection, read_seeds("https://b.example/news/"), NOW, since="7d")
    seeds = sources.watched(connection).seeds
    assert [(url, isinstance(url, Guessed), seed.since) for url, seed in seeds.items()] == [
        ("https://a.example/", True, date(2026, 11, 25)),
        ("https://b.example/news/", False, date(2026, 12, 18)),
    ]


def test_adding_again_changes_only_what_is_given(connection):
    [first] = sources.add(connection, ["http://a.example/"], NOW, since="2026-01-01", rules=rule(3))
    sources.pause(connection, [first.number])
    assert sources.add(connection, ["http://a.example/"], NOW + timedelta(days=9)) == []
    assert sources.all_sources(connection) == [first]
    sources.add(connection, ["http://a.example/"], NOW, since="2025-01-01")
    assert sources.all_sources(connection)[0].since == date(2025, 1, 1)


def test_every_change_shows_in_the_version(connection):
    versions = [sources.version(connection)]
    [source] = sources.add(connection, ["http://a.example/"], NOW)
    active = []
    for change in (sources.pause, sources.resume, sources.remove):
        versions.append(sources.version(connection))
        change(connection, [source.number])
        active.append(len(sources.watched(connection).seeds))
    assert len({*versions, sources.watched(connection).version}) == 5
    assert active == [0, 1, 0]


def test_the_rules_given_last_win(connection):
    def delay():
        return sources.watched(connection).rules.site_for("http://a.example/x").delay

    sources.add(connection, ["http://a.example/1"], NOW, rules=rule(1))
    sources.add(connection, ["http://a.example/2"], NOW + timedelta(seconds=1), rules=rule(2))
    assert delay() == 2
    sources.add(connection, ["http://a.example/1"], NOW + timedelta(seconds=2), rules=rule(3))
    assert delay() == 3


def test_a_rule_that_is_added_later_has_only_its_own_sites_pages_weighed_afresh(connection):
    sources.add(connection, ["http://www.a.example/", "http://b.example/"], NOW)
    before = sources.watched(connection)
    rules.add(connection, rule(1))
    after = sources.watched(connection)
    assert before.version != after.version
    assert [old.key == new.key for old, new in zip(before.known, after.known, strict=True)] == [False, True]
    assert [source.rules for source in after.known] == [["rules.toml"], []]


def test_a_stored_board_is_only_taken_for_a_source_or_when_given(connection):
    rules.add(connection, given := written(BOARD.format("hot")))
    assert sources.watched(connection).rules.boards == []
    assert [board.name for board in sources.watched(connection, given).rules.boards] == ["hot"]


def test_boards_are_sources_or_belong_to_one(connection):
    def boards():
        return sorted(board.name for board in sources.watched(connection).rules.boards)

    hot, _ = sources.add(connection, [], NOW, rules=written(BOARD.format("hot") + BOARD.format("new")))
    assert (boards(), sources.watched(connection).seeds) == (["hot", "new"], {})
    [site] = sources.add(connection, ["http://a.example/"], NOW, rules=written(BOARD.format("top"), "c.toml"))
    assert boards() == ["hot", "new", "top"]
    sources.pause(connection, [hot.number, site.number])
    assert boards() == ["new"]


def test_what_is_removed_is_no_longer_in_trouble(connection):
    [board] = sources.add(connection, [], NOW, rules=written(BOARD.format("hot")))
    first, second = sources.add(connection, ["http://a.example/1", "http://a.example/2"], NOW)
    for name in ("a.example", "a.example hot", "crawled.example"):
        health.NoteBoard(name, "http://a.example/", Reason.TIMED_OUT).apply(connection)
    left = []
    for source in (first, board, second):
        sources.remove(connection, [source.number])
        left.append(len(health.all_health(connection)))
    assert left == [3, 2, 1]


@pytest.mark.parametrize(
    ("seeds", "given", "cause"),
    [
        ([], {"rules": rule(1)}, "give the address"),
        (["http://a.example/"], {"since": "2027-01-01"}, "in the future"),
        (["http://a.example/"], {"since": "soon"}, "not a date"),
    ],
)
def test_bad_input_names_the_cause(seeds, given, cause):
    with pytest.raises(BadInput, match=cause):
        sources.check(seeds, NOW, **given)
