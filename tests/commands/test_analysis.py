import csv
import hashlib
import json
from datetime import date, datetime

import openpyxl
import pytest

import newsspider
from newsspider.library.sites import rules
from newsspider.library.storage import Storage
from tests.support.commands import command
from tests.support.newsroom import BRIDGE, RECALL, reports
from tests.support.rules import written
from tests.support.stocking import make_story, stock, stock_run

STORIES = reports(RECALL + BRIDGE, source="青澜日报")


@pytest.fixture
def library(tmp_path):
    with Storage(tmp_path / "library", create=True) as storage:
        stock(storage.database, *STORIES)
        yield storage


@pytest.fixture
def run(library):
    return lambda *arguments: command(*arguments, "--library", library.folder)


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_an_analysts_morning(run, tmp_path):
    assert run("topics", "set", "召回", "（云帆|晶片）+青澜汽车").stdout == "召回: 5 stories\n"
    [asked] = lines(run("topics", "ask", "召回", "--limit", "1", "--json"))
    run("topics", "mark", "召回", asked["id"], "no")
    [event] = lines(run("events", "--topic", "召回", "--json"))
    kept = [story.id for story in STORIES[:5] if story.id != asked["id"]]
    assert (event["id"], event["first"], event["stories"]) == (asked["event"], kept[0], kept)
    assert lines(run("trends", "召回", "大桥", "--by", "month", "--json")) == [
        {"query": "召回", "period": "2026-12", "count": 4, "total": 7, "share": 4 / 7},
        {"query": "大桥", "period": "2026-12", "count": 2, "total": 7, "share": 2 / 7},
    ]
    run("digest", "--since", "2026-12-03", "-O", tmp_path / "digest.md", "-s", "NEWS_TIMEZONE=Asia/Shanghai")
    assert f"首发：{STORIES[0].site} (青澜日报)，2026-12-03 08:00" in (tmp_path / "digest.md").read_text(
        "utf-8"
    )


def test_a_bad_topic_makes_no_library(tmp_path):
    done = command("topics", "set", "甲", "(乙", "--library", tmp_path / "new")
    assert done.returncode == 2 and "this bracket is never closed" in done.stderr
    assert not (tmp_path / "new").exists()


def test_stories_that_are_read_have_their_events(library):
    with newsspider.open_library(library.folder) as opened:
        assert len({story.event for story in opened} - {None}) == 2


def test_an_export_with_chosen_fields_and_its_manifest(run, library, tmp_path):
    stock_run(
        library.database, [], arguments={"seeds": "http://me:secret@a.example/", "rules": "/home/me/r.toml"}
    )
    run("topics", "set", "桥", "大桥")
    rule = '[[site]]\nmatch = "{}"\nproxy = "me:secret@proxy.example"\nheaders = {{ Cookie = "secret" }}\n'
    with library.database.writing() as connection:
        rules.add(
            connection, written(rule.format("s8.example") + rule.format("x.example"), "/home/me/r.toml")
        )
    file = tmp_path / "out.csv"
    run(
        "export",
        "--topic",
        "桥",
        "--source",
        "青瀾",
        "--fields",
        "title,published_utc",
        "--manifest",
        "-O",
        file,
    )
    assert list(csv.reader(file.read_text("utf-8-sig").splitlines())) == [
        ["title", "published_utc"],
        [BRIDGE[0][0], "2026-12-03 05:00:00"],
        [BRIDGE[1][0], "2026-12-03 06:00:00"],
    ]
    text = (tmp_path / "out.csv.manifest.json").read_text("utf-8")
    manifest = json.loads(text)
    assert manifest["files"][0]["sha256"] == hashlib.sha256(file.read_bytes()).hexdigest()
    assert (manifest["counts"]["rows"], manifest["counts"]["stories_of_any_topic"]) == (2, 7)
    assert [(topic["name"], topic["query"]) for topic in manifest["topics"]] == [("桥", "大桥")]
    assert manifest["crawls"][0]["arguments"] == {"seeds": "http://a.example/"}
    assert [(one["name"], one["file"]) for one in manifest["rules"]] == [("s8.example", "r.toml")]
    assert ("secret" in text, "/home" in text) == (False, False)
    coverage = {entry["site"]: entry for entry in manifest["coverage"]}
    assert (coverage["s8.example"]["rows_by_month"], coverage["s8.example"]["stored_by_month"]) == (
        {},
        {"2026-12": 1},
    )


def test_tables_get_dates_of_one_form(run, library, tmp_path):
    forms = ("2026-12-01", "2026-12-01T08:30:00", "2026-12-01T01:30:00+08:00", "1899-01-01", None)
    stock(library.database, *(make_story(str(form), site="b.example", published=form) for form in forms))
    run("export", "--site", "b.example", "-O", tmp_path / "out.xlsx")
    header, *rows = openpyxl.load_workbook(tmp_path / "out.xlsx").active.values
    columns = dict(zip(header, zip(*rows, strict=True), strict=True))
    assert columns["published"] == forms
    assert [day.date() for day in columns["published_date"][:3]] == [date(2026, 12, 1)] * 3
    assert columns["published_local"][1:] == (
        datetime(2026, 12, 1, 8, 30),
        datetime(2026, 12, 1, 1, 30),
        "1899-01-01 00:00:00",
        None,
    )
    assert columns["published_utc"] == (None, None, datetime(2026, 11, 30, 17, 30), None, None)


def test_events_are_merged_and_split(run):
    recall, bridge = lines(run("events", "--json"))
    [merged] = lines(run("events", "merge", f"{bridge['id']}，{recall['id']}", "--json"))
    assert (merged["id"], merged["stories"]) == (recall["id"], recall["stories"] + bridge["stories"])
    assert STORIES[0].title in run("events", "split", STORIES[0].id).stdout
    assert [len(event["stories"]) for event in lines(run("events", "--json"))] == [6, 1]
