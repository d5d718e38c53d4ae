import io
import random
import zipfile

import pytest
from xlsxwriter import Workbook

from newsspider.config.seeds import seeds_in_upload
from newsspider.errors import BadInput

A, B = "http://a.example/", "https://b.example/news?x=1,2"


def workbook(*sheets):
    content = io.BytesIO()
    with Workbook(content) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for number, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                sheet.write_row(number, 0, row)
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


def test_a_list_never_names_a_file_to_read(tmp_path):
    (tmp_path / "seeds.txt").write_text(A)
    with pytest.raises(BadInput):
        seeds_in_upload(str(tmp_path / "seeds.txt").encode(), "名单")


def test_what_cannot_be_read_is_named():
    bomb = io.BytesIO()
    with zipfile.ZipFile(bomb, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", b" " * 21_000_000)
    for content, cause in (
        (workbook([["网址", "名称"], [A, "甲"], ["ftp://b.example", "乙"]]), "line 3"),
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
