"""Each export is read back by a reader that shares no code with its writer."""

import csv
import io
import json
from dataclasses import asdict
from xml.etree import ElementTree

import openpyxl
import pytest

from newsspider.exports import formats
from newsspider.exports.cells import LONGEST_CELL, Cells, Change
from newsspider.exports.records import Records, board_records, daily_records, story_records
from newsspider.library.stories.query import Selection, choose
from tests.support.stocking import REPORT, make_story, stock, stock_board, tags

PICTURE = {"url": "http://a.example/1.jpg", "path": "full/1.jpg", "checksum": "c", "width": 8, "height": 6}


@pytest.fixture
def stories(database):
    first = make_story(
        '泊位 "改造", <完成> & 𠮷',
        REPORT,
        published="2026-12-01T08:00:00+08:00",
        authors=["甲", "乙"],
        topics=tags("港口", "经济"),
        image_urls=[PICTURE["url"]],
        images=[PICTURE | {"caption": "岸桥", "line": 1}],
        extra={"1st editor": "丙"},
    )
    reprint = make_story("转载", REPORT, published="2026-12-01T09:00:00+08:00", topics=tags("港口"))
    return stock(database, first, reprint, make_story("无日期", "短。", site="b.example"))


def export(kind, records):
    file, cells = io.BytesIO(), Cells()
    formats.WRITERS[kind](records, file, cells)
    return file.getvalue(), cells.changes


def read_csv(content):
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def read_xlsx(content):
    rows = []
    for sheet in openpyxl.load_workbook(io.BytesIO(content)):
        assert all(cell.data_type != "f" for row in sheet.iter_rows() for cell in row)
        header, *body = sheet.values
        rows += [dict(zip(header, row, strict=True)) for row in body]
    return rows


def read_xml(content):
    def value(element):
        if len(element) and element[0].tag == "value":
            return [value(child) for child in element]
        return {child.tag: value(child) for child in element} or (element.text or "").strip(" \n")

    return [value(item) for item in ElementTree.fromstring(content)]


def read_jsonl(content):
    return [json.loads(line) for line in content.splitlines()]


READERS = {"jsonl": read_jsonl, "json": json.loads, "csv": read_csv, "xlsx": read_xlsx, "xml": read_xml}


def titled(*titles):
    return Records("stories", ["title"], [{"title": title} for title in titles])


@pytest.mark.parametrize("kind", ["jsonl", "json"])
def test_json_equals_the_library(database, stories, kind):
    content, _ = export(kind, story_records(database, Selection()))
    assert READERS[kind](content) == [asdict(story) for story in stories]


@pytest.mark.parametrize("kind", ["csv", "xlsx", "xml"])
def test_tables_and_xml_equal_the_library(database, stories, kind):
    content, changes = export(kind, story_records(database, Selection()))
    rows = READERS[kind](content)
    assert not changes
    for row, story in zip(rows, stories, strict=True):
        assert [name for name in row if name in asdict(story)] == list(asdict(story))
        for name in ("id", "url", "site", "title", "text", "published", "source", "fetched_at", "group"):
            assert (row[name] or None) == getattr(story, name)
        assert str(row["original"]).lower() == str(story.original).lower()
    nested = [rows[0][name] for name in ("authors", "images", "extra")]
    if kind == "xml":
        picture = {name: str(value) for name, value in stories[0].images[0].items()}
        assert nested == [["甲", "乙"], [picture], {"_1st_editor": "丙"}]
    else:
        assert nested == ["甲; 乙", "full/1.jpg", '{"1st editor": "丙"}']


@pytest.mark.parametrize("kind", READERS)
def test_an_empty_export_is_a_valid_file(kind):
    assert READERS[kind](export(kind, titled())[0]) == []


def test_formulas_stay_text():
    titles = ["=1+1", "+86", "-3℃", "@某地", "\t=A1", "{=A1}", "<r><t>&</r>", "http://a.example/"]
    content, changes = export("csv", titled(*titles))
    assert [row["title"] for row in read_csv(content)] == [f"'{t}" for t in titles[:5]] + titles[5:]
    assert changes == {Change.FORMULA: 5}
    assert [row["title"] for row in read_xlsx(export("xlsx", titled(*titles))[0])] == titles


@pytest.mark.parametrize("kind", ["csv", "xlsx", "xml"])
def test_control_characters_are_left_out_and_reported(kind):
    content, changes = export(kind, titled("甲\x00\x0b\uffff乙\n丙"))
    assert (READERS[kind](content), changes) == ([{"title": "甲乙\n丙"}], {Change.CONTROLS: 1})


def test_long_cells_are_cut_in_xlsx_and_kept_in_csv():
    long = "长" + "𠮷" * 20_000
    content, changes = export("xlsx", titled(long, "满" * LONGEST_CELL))
    assert [row["title"] for row in read_xlsx(content)] == [long[:16_380] + " [cut] …", "满" * LONGEST_CELL]
    assert changes == {Change.CUT: 1}
    content, changes = export("csv", titled(long))
    assert (read_csv(content), changes) == ([{"title": long}], {Change.TOO_LONG: 1})


def test_a_full_sheet_continues_on_the_next(monkeypatch):
    monkeypatch.setattr(formats, "ROWS_A_SHEET", 2)
    content, _ = export("xlsx", titled(*"abcde"))
    assert len(openpyxl.load_workbook(io.BytesIO(content)).sheetnames) == 3
    assert [row["title"] for row in read_xlsx(content)] == list("abcde")


def test_daily_counts(database, stories):
    def counts(**filters):
        return {tuple(row.values()) for row in daily_records(database, choose(database, **filters)).rows}

    assert counts() == {
        ("a.example", "2026-12-01", "港口", 2, 1),
        ("a.example", "2026-12-01", "经济", 1, 1),
        ("b.example", None, None, 1, 1),
    }
    assert counts(topic="经济") == {("a.example", "2026-12-01", "经济", 1, 1)}
    assert counts(topic="岸桥") == {("a.example", "2026-12-01", "岸桥", 2, 1)}


def test_board_rows_and_their_filters(database, stories):
    stock_board(database, "2026-12-01", "08:00", [("泊位", stories[0].url, 12_000), ("天气", None, 7)])
    stock_board(database, "2026-12-02", "08:00", [("球赛", None, 5)], portal="news.b.example")

    def titles(**filters):
        return [row["title"] for row in board_records(database, choose(database, **filters)).rows]

    first = read_xlsx(export("xlsx", board_records(database, Selection()))[0])[0]
    assert list(first.values())[:7] == ["a.example", "hot", "2026-12-01", "08:00", 1, "泊位", stories[0].url]
    assert (first["clicks"], first["clicks_number"]) == ("12,000", 12_000)
    assert titles() == ["泊位", "天气", "球赛"]
    assert titles(site="b.example") == titles(since="2026-12-02") == titles(topic="球") == ["球赛"]
    assert titles(topic="经济", until="2026-12-01") == ["泊位"]
    stock_board(database, "2026-12-03", "08:00", [("又是泊位", f"{stories[0].url}?band_rank=1&from=hot", 9)])
    assert titles(topic=["经济", "球"]) == ["泊位", "球赛", "又是泊位"]
