import json
import re

import pytest

from newsspider.errors import BadInput
from newsspider.exports.cells import Cells
from newsspider.exports.output import replacing
from newsspider.exports.records import Records
from newsspider.exports.stylesheets import stylesheet_writer
from newsspider.library.storage import Storage
from tests.support.commands import command
from tests.support.processes import ROOT, scrapy
from tests.support.stocking import REPORT, make_story, stock, stock_board

XSL = 'version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"'


@pytest.fixture
def export(tmp_path):
    with Storage(tmp_path / "library", create=True) as storage:
        stock(
            storage.database,
            make_story("=泊位", REPORT, published="2026-12-01"),
            make_story("转载", REPORT, published="2026-12-02"),
            make_story("别处", "货轮", published="2026-12-02", site="b.example"),
            make_story("天气", "晴", published="2026-12-02"),
        )
        stock_board(storage.database, "2026-12-01", "08:00", [("泊位", None, 3)])
    return lambda *arguments: command("export", "--library", tmp_path / "library", *arguments)


def test_filters_and_the_report(export, tmp_path):
    file = tmp_path / "new" / "out.CSV"
    filters = ("--topic", "货轮", "--site", "a.example", "--since", "2026-12", "--originals")
    done = scrapy("export", "--library", tmp_path / "library", "-O", file, *filters)
    assert done.stderr.startswith(f"1 story written to {file}\n1 value: an apostrophe")
    assert "'=泊位" in file.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("flag", "column", "values"), [("--boards", "rank", [1]), ("--daily", "count", [1, 2, 1])]
)
def test_boards_and_daily(export, tmp_path, flag, column, values):
    export("-O", tmp_path / "out.json", flag)
    assert [row[column] for row in json.loads((tmp_path / "out.json").read_bytes())] == values


def test_the_manuals_stylesheet(export, tmp_path):
    manual = (ROOT / "docs" / "export.md").read_text(encoding="utf-8")
    (tmp_path / "list.xsl").write_text(re.search("```xml\n(.*?)```", manual, re.S)[1], encoding="utf-8")
    export("-O", tmp_path / "out.html", "--xslt", tmp_path / "list.xsl")
    headlines = re.findall('html">(.*?)</a>', (tmp_path / "out.html").read_text(encoding="utf-8"))
    assert headlines == ["=泊位", "转载", "别处", "天气"]


def test_an_unknown_format(export, tmp_path):
    done = export("-O", tmp_path / "out.pdf")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert ".xlsx" in done.stderr


@pytest.mark.parametrize(
    "body",
    [
        """<xsl:template match="/"><xsl:copy-of select="document('{other}')"/></xsl:template>""",
        '<xsl:include href="{other}"/>',
        '<xsl:template match="/"><xsl:document href="{other}">changed</xsl:document></xsl:template>',
        '<xsl:template match="/">&other;</xsl:template>',
    ],
)
def test_a_stylesheet_reaches_no_file_and_a_failure_keeps_the_old_export(tmp_path, body):
    other, sheet, output = (tmp_path / name for name in ("other.xsl", "sheet.xsl", "out.xml"))
    other.write_text(f"<xsl:stylesheet {XSL}/>")
    doctype = f'<!DOCTYPE x [<!ENTITY other SYSTEM "{other}">]>' * ("&other;" in body)
    sheet.write_text(f"{doctype}<xsl:stylesheet {XSL}>{body.format(other=other)}</xsl:stylesheet>")
    output.write_text("old")
    with pytest.raises(BadInput, match=r"sheet\.xsl: .*other"), replacing(output) as file:
        stylesheet_writer(sheet)(Records("stories", [], []), file, Cells())
    assert (output.read_text(), other.read_text()) == ("old", f"<xsl:stylesheet {XSL}/>")
    assert len(list(tmp_path.iterdir())) == 3
