from collections import Counter
from datetime import UTC, date, datetime

import pytest

from newsspider.library.frontier.schema import crawls, frontier
from newsspider.library.schema import runs
from newsspider.library.sites import wholeness
from newsspider.library.sites.coverage import ListEnd, Missing, unread_sections
from newsspider.library.sites.schema import gaps, site_health
from newsspider.library.sources import sources
from newsspider.library.storage import Storage
from newsspider.text.reasons import Reason
from tests.support.stocking import make_story, stock, stock_health, stock_run

SITE, URL, MARCH = "a.example", "http://a.example/", date(2026, 3, 1)


def at(month, day):
    return datetime(2026, month, day, tzinfo=UTC).timestamp()


ALL_ALONG = [(at(2, 1), at(5, 1))]
LATE = {"added": (4, 9), "watched": [(at(4, 9), at(5, 1))]}


def verdict(folder, added=(2, 1), since="2026-02-01", watched=ALL_ALONG, now=(5, 1), **odd):
    """Of March, with three stories a day."""
    days = [day for day in odd.get("days", range(1, 32)) for _ in range(3)]
    with Storage(folder, create=True) as storage:
        database = storage.database
        stock(database, *(make_story(f"{n}", published=f"2026-03-{day:02}") for n, day in enumerate(days)))
        stock(database, make_story("单", **odd.get("story", {"published": "2026-02-27"})))
        stock(database, *(make_story(f"四月{n}", published=f"2026-04-{n:02}") for n in odd.get("april", ())))
        stock_health(database, SITE, "ok")
        for start, end in watched:
            stock_run(database, [(SITE, "saved", "", 1)], command="watch", started_at=start, finished_at=end)
        with database.writing() as connection:
            followed = (
                sources.add(connection, [URL], datetime(2026, *added, tzinfo=UTC), since=since)
                if added
                else []
            )
            connection.execute(site_health.update().values({"checked_at": at(*now)} | odd.get("health", {})))
            if "crawl" in odd:
                connection.execute(runs.update().values(command="news", arguments=odd["crawl"]))
            for start, end in odd.get("gaps", ()):
                connection.execute(
                    gaps.insert().values(site=SITE, url=URL, start=start, end=end, found_at=end, marks=[])
                )
            missing = Missing(0, [], [], Counter(odd.get("missing", ())))
            ends = [ListEnd(URL, 3, end) for end in odd.get("ends", [Reason.LAST_PAGE])]
            collected = wholeness.Collected(SITE, followed, missing, ends)
            return wholeness.judge(connection, collected, MARCH, datetime(2026, *now, tzinfo=UTC))


@pytest.mark.parametrize(
    "case",
    [
        {},
        LATE,
        {"added": None, "crawl": {"since": "2026-02"}},
        {"now": (3, 20), "days": range(1, 20)},
        {
            "gaps": [(at(4, 2), at(4, 3))],
            "missing": ["2026-04"],
            "health": {"state": "blocked", "since": at(4, 9)},
        },
    ],
)
def test_a_whole_month(tmp_path, case):
    found = verdict(tmp_path, **case)
    assert (found.lacks, found.doubts, bool(found.so_far)) == ([], [], "now" in case)


@pytest.mark.parametrize(
    ("case", "words"),
    [
        ({"missing": ["2026-03"] * 2}, "listed, but missing: 2"),
        ({"story": {"published": "2026-03-03", "complete": False}}, "only in part: 1"),
        ({"missing": [""]}, "unknown date"),
        ({"days": []}, "No story of this month"),
        (LATE | {"since": "30d"}, "only from 2026-03-10"),
        (LATE | {"ends": [Reason.CAPTCHA]}, "not read to their end"),
        (LATE | {"ends": []}, "No list of its stories"),
        (LATE | {"story": {"published": "2019-01-01"}}, "beyond 2026-03-01"),
        (LATE | {"days": [2], "april": range(20, 30)}, "no story from 2026-03-03 to 2026-03-31"),
        ({"watched": [(at(2, 1), at(3, 30))]}, "not been looked at"),
        ({"added": None, "crawl": {"topic": "芯片"}}, "no crawl of all"),
        ({"added": None, "crawl": {"until": "2026-03-20"}}, "no crawl of all"),
        ({"gaps": [(at(2, 28), at(3, 2))]}, "may have left a list"),
        (
            {"watched": [(at(2, 1), at(3, 5)), (at(3, 8), at(5, 1))]},
            "2026-03-08 00:00, nothing was collected",
        ),
        ({"health": {"checked_at": at(3, 30)}}, "not been looked at"),
        (
            {"health": {"state": "blocked", "reason": Reason.BLOCKED, "since": at(3, 30)}},
            "a firewall's notice",
        ),
        ({"days": [*range(1, 10), *range(16, 32)]}, "no story from 2026-03-10 to 2026-03-15"),
    ],
)
def test_what_speaks_against_it_is_named_and_nothing_else(tmp_path, case, words):
    found = verdict(tmp_path, **case)
    assert [words in str(remark) for remark in found.lacks + found.doubts] == [True], found


def test_only_a_sources_unread_sections_are_counted(storage):
    crawl = {
        "id": 1,
        "digest": "",
        "seeds": [],
        "round": 1,
        "open": True,
        "used_at": 0,
        "round_started_at": 0,
    }
    section = dict.fromkeys(("crawl", "key", "depth", "hop", "priority", "shape", "found_round", "source"), 1)
    section |= {"url": URL, "host": f"www.{SITE}", "state": "queued", "kind": "page"}
    others = ({"trail": {"promising": True}}, {"visited_at": 1}, {"source": None}, {"host": "b.example"})
    with storage.database.writing() as connection:
        connection.execute(crawls.insert(), crawl)
        for other in ({}, *others):
            connection.execute(frontier.insert(), section | other)
        assert unread_sections(connection, SITE) == 1
