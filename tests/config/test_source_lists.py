import io
import random
import zipfile

import pytest
from xlsxwriter import Workbook

from newsspider.config import catalogue
from newsspider.config.seeds import read_seeds, read_sources
from newsspider.config.source_lists import list_in_file, typed_list
from newsspider.errors import BadInput

A, B = "http://a.example/", "https://b.example/news?x=1,2"


PEOPLE, XINHUA = "http://www.people.com.cn/", "https://www.news.cn/"


def seeds_in_upload(content, name):
    return list_in_file(content, name).urls


def workbook(*sheets):
    content = io.BytesIO()
    with Workbook(content) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for number, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                for column, cell in enumerate(row):
                    if isinstance(cell, tuple):
                        sheet.write_url(number, column, cell[1], string=cell[0])
                    else:
                        sheet.write(number, column, cell, *[None, "甲报"] * str(cell).startswith("="))
    return content.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        f"{A}\n{B}\n".encode("utf-16"),
        f'名称,网址\n甲报,{A}\n乙报,"{B}"\n'.encode("gbk"),
        f'<opml><body><outline xmlUrl="{A}"/><outline xmlUrl="{B}"/></body></opml>'.encode(),
        workbook([[A], [B]]),
        workbook([["监测名单"], [], ["序号", "名称", "网址"], [1, "甲报", A], [2, "待定"], [3, "乙\n报", B]]),
        workbook([["说明"], ["每周更新"]], [["甲报", A]], [], [["URL"], [B]]),
    ],
    ids=["text", "csv", "opml", "a column", "a table", "several sheets"],
)
def test_lists_as_people_save_them(content):
    assert seeds_in_upload(content, "名单") == [A, B]


NAMED = {
    "a title above the header": f'监测名单,,\n,,\n序号,网站名称,网址\n1,甲报,{A}\n2,Daily B,"{B}"',
    "semicolons, names last": f"sep=;\nURL;Name;Logo URL\n{A};甲报;c.example/1.png\n{B};Daily B;",
    "two tables side by side": f"名称\t网址\t名称\t网址\n甲报\t{A}\tDaily B\t{B}\n\t-\t\t",
    "numbered lines": f"中央媒体\n1. 甲报：{A}\n2、Daily B {B}",
    "brackets": f"甲报({A})\nDaily B ({B})",
    "a broken formula": f'序号,名称,网址\n#REF!,甲报,{A}\n#N/A,Daily B,"{B}"',
    "a second table": f'名称,网址\n甲报,{A}\n\n类别,单位,网址\n地方,Daily B,"{B}"',
    "domains beside addresses": f'名称,域名,网址\n甲报,a.example,{A}\nDaily B,b.example,"{B}"',
    "no header": f'青川,甲报,{A}\n2,Daily B,"{B}"',
    "opml": f'<opml><outline text="甲报" xmlUrl="{A}"/><outline title="Daily B" xmlUrl="{B}"/>',
    "links under 网址": workbook([["地区", "网址"], ["青川", ("甲报", A)], ["云岭", ("Daily B", B)]]),
    "links under 名称": workbook([["序号", "名称"], [1, ("甲报", A)], [2, ("Daily B", B)]]),
    "links alone": workbook([[f'=HYPERLINK("{A}","甲报")'], [("Daily B", B)]]),
    "a link typed over": workbook([["名称", "网址"], ["甲报", (A, "http://old.example/")], ["Daily B", B]]),
}


@pytest.mark.parametrize("kind", NAMED)
def test_names_are_kept_and_a_command_reads_what_the_reader_does(tmp_path, kind):
    content = NAMED[kind].encode("gbk") if isinstance(NAMED[kind], str) else NAMED[kind]
    (tmp_path / "list").write_bytes(content)
    for found in (list_in_file(content, "list"), read_sources([str(tmp_path / "list")])):
        assert (found.listed, found.problems) == ([(A, "甲报"), (B, "Daily B")], [])


@pytest.mark.parametrize(
    "text",
    [
        "人民网\n新华社",
        "人民網、Xinhua",
        f"人民网、{XINHUA}",
        f"人民网\n{PEOPLE}\n新华网",
        "中央媒体\n人民网\n新华网",
        "媒体名单\n1. 人民网\n2. 新华网",
        "序号,名称,类别\n1,人民日报,中央\n2,新华网,财经",
        f"名称,网址\n人民网,\n,{XINHUA}",
        f"名称,网址,RSS地址\n要闻,{PEOPLE},{XINHUA}\n",
    ],
)
def test_outlets_names_stand_for_their_addresses(text):
    for found in (typed_list(text), list_in_file(text.encode(), "list.csv")):
        assert (found.urls, found.problems) == ([PEOPLE, XINHUA], [])


def test_bad_rows_are_named_beside_the_good_ones():
    rows = [["名单"], ["名称", "网址"], ["甲", A], ["乙", "htp://b.example"], [], ["青川日报"], ["丙", B]]
    found = list_in_file(workbook(rows), "s.xlsx")
    assert found.urls == [A, B]
    assert [str(problem)[:26] for problem in found.problems] == [
        "s.xlsx, row 4: 'htp://b.ex",
        "s.xlsx, row 6: '青川日报' is n",
    ]
    [typo] = typed_list("人明网\n新华网").problems
    assert str(typo).startswith("the list, line 1: '人明网'") and "人民网" in str(typo)


@pytest.mark.parametrize("row", ["乙报,财经", ",,c.example", "青川日报,", "乙报,官网"])
def test_a_row_that_gives_no_source_is_told(row):
    found = list_in_file(f"名称,网址,备注\n甲报,{A}\n{row}".encode(), "a.csv")
    assert (found.urls, [problem.values["line"] for problem in found.problems]) == ([A], [3])


def test_seeds_take_no_names_and_say_so(tmp_path, caplog):
    (tmp_path / "a.csv").write_text(f"名称,网址\n人民网,\n甲报,{A}\n青川日报,", "utf-8")
    assert read_seeds(str(tmp_path / "a.csv")) == [A]
    assert caplog.messages[0].endswith("left out: 2, 4")


def test_a_kind_adds_its_outlets_and_every_name_is_one_outlets():
    financial = [outlet.url for outlet in catalogue.find("financial")]
    assert read_sources(["财经"]).urls == typed_list("financial media").urls == financial != []
    for text in ("财经\n人民网", "人民网\n财经"):
        assert (
            {*typed_list(text).urls} == {*list_in_file(text.encode(), "a.txt").urls} == {*financial, PEOPLE}
        )
    pasted = typed_list(f"财经\n{A}")
    assert (pasted.urls, "may be a heading" in str(*pasted.problems)) == ([A], True)
    for outlet in catalogue.outlets():
        assert outlet.kind in catalogue.KINDS and catalogue.at(outlet.url) == outlet
        assert all(read_sources([name]).urls == [outlet.url] for name in (outlet.name, *outlet.other_names))
        assert typed_list(outlet.name).urls == read_sources([outlet.url]).urls


def test_any_text_gives_sources_and_one_line_problems():
    chance = random.Random(3)
    pieces = [*',，;\t\n\n"#:（ \0', "a.test", "http://", "网址", "名称", "人民网", "财经", "1."]
    for _ in range(600):
        found = typed_list("".join(chance.choices(pieces, k=chance.randint(0, 14))))
        assert all(url.startswith("http") for url in found.urls)
        assert all("\n" not in str(problem) for problem in found.problems)


def test_a_list_never_names_a_file_to_read(tmp_path):
    (tmp_path / "seeds.txt").write_text(A)
    found = list_in_file(str(tmp_path / "seeds.txt").encode(), "名单")
    assert (found.urls, len(found.problems)) == ([], 1)


def test_what_cannot_be_read_is_named():
    bomb = io.BytesIO()
    with zipfile.ZipFile(bomb, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", b" " * 21_000_000)
    for content, cause in (
        (workbook([["说明"]]), "holds no URL"),
        (workbook({0: [A], 10_000: [B]}), "too large"),
        (bomb.getvalue(), "too large"),
        (b"\xd0\xcf\x11\xe0 an old .xls", "not an .xlsx"),
    ):
        with pytest.raises(BadInput, match=cause):
            seeds_in_upload(content, "名单")


def test_a_damaged_workbook_is_read_or_refused():
    whole, dice, refused = workbook([[A]]), random.Random(1), 0
    for _ in range(60):
        damaged = bytearray(whole)
        damaged[dice.randrange(4, len(whole))] ^= 0xFF
        try:
            assert seeds_in_upload(bytes(damaged), "名单") == [A]
        except BadInput:
            refused += 1
    assert refused
