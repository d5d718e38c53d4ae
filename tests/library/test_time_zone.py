import json
import re
import time
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from sqlalchemy import MetaData, Table, select

from newsspider.config.arguments import StoryArguments
from newsspider.config.periods import parse_period
from newsspider.config.plan import make_plan
from newsspider.exports.records import story_records
from newsspider.library import time_zone
from newsspider.library.alerts.channels import all_channels
from newsspider.library.analysis.analyser import catch_up
from newsspider.library.database import Database
from newsspider.library.schema import stories
from newsspider.library.sites.rules import open_with_rules
from newsspider.library.storage import Storage
from newsspider.library.stories import identity, query
from newsspider.reports.digest import make_digest
from newsspider.reports.digest_formats import render_digest
from tests.library.test_migrations import restore
from tests.support.commands import command
from tests.support.stocking import make_story, stock, stock_health

# Their days are never the same.
EAST, WEST = "Pacific/Kiritimati", "Pacific/Pago_Pago"


@pytest.fixture
def machine_in(monkeypatch):
    def move(zone):
        monkeypatch.setenv("TZ", zone)
        time.tzset()

    yield move
    monkeypatch.undo()
    time.tzset()


def zone_in(folder, **settings):
    with Storage(folder, settings, create=True) as storage, storage.database.reading() as connection:
        return time_zone.zone_of(connection).key


@pytest.mark.parametrize(
    ("machine", "name"), [("Asia/Shanghai", "Asia/Shanghai"), ("CST-8", "Etc/GMT-8"), ("UTC", "UTC")]
)
def test_it_starts_as_the_machines_and_stays_with_the_library(tmp_path, machine_in, machine, name):
    machine_in(machine)
    assert zone_in(tmp_path) == name
    machine_in("Europe/London")
    assert zone_in(tmp_path) == name
    assert zone_in(tmp_path, NEWS_TIMEZONE=" america/new york") == zone_in(tmp_path) == "America/New_York"


@pytest.mark.parametrize("name", ["Asia/Beijing", "Asia", "../UTC", "+08:00", "localtime"])
def test_a_wrong_name_is_refused_before_a_library_is_made(tmp_path, name):
    ended = command("topics", "set", "a", "b", "--library", tmp_path / "new", "-s", f"NEWS_TIMEZONE={name}")
    assert (ended.returncode, ended.stderr) == (
        2,
        f"newsspider: {name} is not a time zone like Asia/Shanghai\n",
    )
    assert not (tmp_path / "new").exists()


def test_today_is_the_librarys(database):
    for name in (EAST, WEST):
        time_zone.choose(database, ZoneInfo(name))
        before = datetime.now(ZoneInfo(name)).date()
        today = query.choose(database, since="today").period.since
        assert before <= today <= datetime.now(ZoneInfo(name)).date()


def days_in(database):
    with database.reading() as connection:
        return dict(connection.execute(select(stories.c.title, stories.c.day)).all())


def test_a_storys_day_is_that_of_a_chosen_zone_if_its_time_has_an_offset(tmp_path, database_url):
    times = {"Utc": "2026-12-02T20:00:00Z", "Local": "2026-12-02T23:00:00", "Bare": "2026-12-02", "No": None}
    with Storage(tmp_path, {"NEWS_DATABASE": database_url}, create=True) as storage:
        database = storage.database
        stock(database, *(make_story(title, published=time) for title, time in times.items()))
        pages = {title: time and time[:10] for title, time in times.items()}
        assert days_in(database) == pages
        time_zone.choose(database, ZoneInfo("Asia/Shanghai"))
        stock(database, make_story("Later", published="2026-12-03T11:30:00-05:00"))
        assert days_in(database) == pages | {"Utc": "2026-12-03", "Later": "2026-12-04"}
        rows = story_records(database, query.choose(database, since="2026-12-03")).with_dates().rows
        assert [(row["published"][:10], row["published_date"].day) for row in rows] == [
            ("2026-12-02", 3),
            ("2026-12-03", 4),
        ]
        with database.reading() as connection:
            twin = make_story("Utc", published=times["Utc"], url="http://a.example/elsewhere.html")
            assert identity.find(connection, twin, None)
        time_zone.choose(database, ZoneInfo(WEST))
        assert days_in(database) == pages | {"Later": "2026-12-03"}


def test_hours_are_those_that_passed_when_clocks_change():
    now = datetime(2026, 3, 8, 23, 30, tzinfo=ZoneInfo("America/New_York"))
    assert now.astimezone(UTC) - parse_period("24h", None, now).exact_since == timedelta(hours=24)
    assert parse_period("yesterday", None, now + timedelta(hours=1)).since == date(2026, 3, 8)


def test_commands_name_it_and_alerts_follow_it_unless_they_have_their_own(tmp_path):
    def run(*words):
        return command(*words, "--library", tmp_path).stdout

    daily = ("--url", "http://127.0.0.1:9/", "--daily", "8:00")
    run("alerts", "add", "desk", *daily, "-s", f"NEWS_TIMEZONE={WEST}")
    run("alerts", "add", "abroad", *daily, "--timezone", "europe/london")
    with Storage(tmp_path) as storage:
        stock_health(storage.database, "a.example", "blocked", "forbidden")
    since = datetime.fromisoformat(json.loads(run("status", "--json"))["since"]).astimezone(ZoneInfo(EAST))
    shown = run("status", "-s", f"NEWS_TIMEZONE={EAST}")
    assert f"Last story ({EAST})" in shown
    assert f"Since {since:%Y-%m-%d %H:%M}" in shown
    listed = map(json.loads, run("alerts", "list", "--json").splitlines())
    assert [one["timezone"] for one in listed] == [EAST, "Europe/London"]


def test_an_old_library_takes_the_zone_of_its_digests(tmp_path, database_url):
    restore(2, folder := tmp_path / "library", database_url)
    with closing(Database(folder, database_url)) as old, old.writing() as connection:
        table = Table("alert_channels", MetaData(), autoload_with=connection)
        row = connection.execute(table.select()).one()._asdict()
        for number, zone in enumerate((WEST, EAST, EAST), 2):
            own = {"number": number, "name": str(number), "daily": "08:00", "timezone": zone}
            connection.execute(table.insert(), row | own)
    assert zone_in(folder, NEWS_DATABASE=database_url) == EAST
    moved = {"NEWS_DATABASE": database_url, "NEWS_TIMEZONE": "UTC"}
    with Storage(folder, moved) as storage, storage.database.reading() as connection:
        assert [channel.timezone for channel in all_channels(connection)] == ["UTC", WEST, "UTC", "UTC"]


def test_a_crawls_today_is_the_librarys(tmp_path):
    zone_in(tmp_path, NEWS_TIMEZONE=EAST)
    arguments = StoryArguments.parse({"library": str(tmp_path), "since": "today"}, {})
    plan = make_plan(arguments, {}, started := datetime.now(ZoneInfo(WEST)))
    open_with_rules(plan, {}).close()
    assert started.date() < plan.period.since <= plan.today()


@pytest.mark.parametrize("chosen", [None, "America/Denver"])
@pytest.mark.parametrize("since", ["2026-11-28", "144h"])
def test_a_report_counts_a_story_under_the_day_that_it_shows(tmp_path, machine_in, chosen, since):
    machine_in("UTC")
    times = ("2026-11-30T04:00:00+08:00", "2026-12-02T04:00:00", "2026-12-04T01:00:00+08:00")
    with Storage(tmp_path, {"NEWS_TIMEZONE": chosen}, create=True) as storage:
        told = zip(("港口扩建", "湿地候鸟", "茶园丰收"), times, strict=True)
        stock(storage.database, *(make_story(title, text=title, published=time) for title, time in told))
        catch_up(storage.database)
        now = datetime(2026, 12, 3, 20, tzinfo=UTC)
        text = render_digest(
            make_digest(storage.database, since=since, language="en", now=now), "txt"
        ).decode()
    days = ["11-29", "12-02", "12-03"] if chosen else ["11-30", "12-02", "12-04"]
    assert sorted(re.findall(r"First: \S+ 2026-(\S+)", text)) == re.findall(r"2026-(\S+) \| 1", text) == days
