import zipfile
from io import BytesIO

import docx
import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml.ns import nsdecls

from newsspider.library.files.attachment_files import extension_of
from newsspider.parsing import attachment_text, pdf_text, word_text
from newsspider.parsing.attachment_text import TextReading
from newsspider.text.reasons import Reason
from tests.support.documents import pdf_file, word_file


def fields_of(content):
    return TextReading(extension_of(content)).fields_of(content)


def text_of(content):
    return fields_of(content)["text"]


def test_a_word_that_runs_over_a_printed_line_is_whole():
    file = pdf_file("通知\n入选的企业有青澜汽\n车等三家。", "The second page has\nwords too.")
    assert text_of(file) == "通知\n入选的企业有青澜汽车等三家。\nThe second page has words too."


def test_a_word_file_is_read_with_its_tables_up_to_the_limit():
    assert text_of(word_file("通知", "名单如下", cell="青澜汽车")) == "通知\n名单如下\n青澜汽车"
    long = fields_of(word_file("长" * 150_000, "文" * 150_000))
    assert (len(long["text"]), long["text_error"]) == (
        attachment_text.MAX_CHARACTERS,
        Reason.TEXT_CUT_SHORT.words,
    )


def test_broken_files_and_bombs_give_no_text():
    bomb = BytesIO(word_file("通知"))
    with zipfile.ZipFile(bomb, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        package.writestr("word/filler.bin", bytes(word_text.MAX_UNPACKED))
    for content in (b"%PDF-1.4 and no more", bomb.getvalue()):
        assert fields_of(content) == {"text": "", "text_error": Reason.NO_TEXT_IN_FILE.words}


def test_a_file_that_takes_too_long_is_given_up(monkeypatch):
    monkeypatch.setattr(attachment_text, "MAX_SECONDS", 1)
    assert text_of(pdf_file("慢", padding=b"q Q " * 10_000_000)) == ""


def test_only_documents_have_an_extension():
    contents = [b"<html>captcha", b"PK\x03\x04 any zip", b"MZ", b"", b"{\\rtf1", b"\n%PDF-1.7"]
    contents.append(b"\xd0\xcf\x11\xe0" + "Workbook".encode("utf-16-le"))
    assert list(map(extension_of, contents)) == [None, None, None, None, "rtf", "pdf", "xls"]


GLYPH_NUMBERS = (
    b"<</Type/Font/Subtype/Type0/BaseFont/ABCDEF+SimSun/Encoding/Identity-H/DescendantFonts[<<>>]>>"
)
UNMAPPED = [
    (GLYPH_NUMBERS, b"<4e8c0a3f1b2c>"),
    (b"<</Type/Font/Subtype/TrueType/BaseFont/ABCDEF+SimSun>>", b"(ABC!)"),
    (b"<</Type/Font/Subtype/Type1/BaseFont/FZSSJW/Encoding<</Differences[65/G21/GBE/G3]>>>>", b"(ABC)"),
]


def pdf_lines(*pages, **parts):
    found = list(pdf_text.read(BytesIO(pdf_file(*pages, **parts))))
    reasons = [one for one in found if isinstance(one, Reason)]
    return "\n".join(one for one in found if one not in reasons).split(), reasons


@pytest.mark.parametrize(("font", "shown"), UNMAPPED)
def test_what_a_font_has_no_characters_for_is_left_out(font, shown):
    garble = b"BT /G 12 Tf 72 600 Td %b Tj ET " % shown
    assert pdf_lines("", padding=garble, other_font=font) == ([], [Reason.NO_UNICODE_MAP])
    in_a_line = b"BT /F 12 Tf 72 500 Td <589e957f> Tj /G 12 Tf %b Tj /F 12 Tf <500d> Tj ET" % shown
    lines, _ = pdf_lines("通知", padding=b"/X Do " + in_a_line, form=garble, other_font=font)
    assert lines == ["通知", "增长[…]倍"]


def test_plain_fonts_and_forms_are_read_once_and_give_no_reason():
    font = b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding<</Differences[1/h/fi]>>>>"
    form = b"BT /G 12 Tf 72 600 Td (km/h) Tj ET"
    assert pdf_lines("限速如下所示的数", padding=b"/X Do", form=form, other_font=font) == (
        ["限速如下所示的数km/h"],
        [],
    )


def test_an_unreadable_pdf_gives_the_reason():
    file = pdf_file("", padding=b"BT /G 12 Tf <4e8c0a3f> Tj ET", other_font=GLYPH_NUMBERS)
    assert fields_of(file) == {"text": "", "text_error": Reason.NO_UNICODE_MAP.words}


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


BOX = f"<w:txbxContent><w:p>{run('框')}</w:p></w:txbxContent>"


@pytest.mark.parametrize(
    ("between", "text"),
    [
        *(
            (f"<w:{name}>{run('乙')}</w:{name}>", "甲乙丙")
            for name in ("ins", "moveTo", "smartTag", "hyperlink", "fldSimple", "customXml")
        ),
        (f"<w:sdt><w:sdtContent><w:ins>{run('乙')}</w:ins></w:sdtContent></w:sdt>", "甲乙丙"),
        (
            f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{run('请填')}</w:sdtContent></w:sdt>",
            "甲丙",
        ),
        ("<w:del><w:r><w:delText>删</w:delText><w:br/></w:r></w:del>", "甲丙"),
        (f"<w:moveFrom>{run('移')}</w:moveFrom>", "甲丙"),
        (run("藏", "<w:vanish/>") + run("乙", '<w:vanish w:val="0"/>'), "甲乙丙"),
        ("<w:r><w:instrText>PAGE</w:instrText><w:br/></w:r>", "甲\n丙"),
        (
            f"<w:r><w:ruby><w:rt>{run('yi')}</w:rt><w:rubyBase>{run('乙')}</w:rubyBase></w:ruby></w:r>",
            "甲乙丙",
        ),
        (
            f"<w:r><mc:AlternateContent><mc:Choice>{BOX}</mc:Choice>"
            f"<mc:Fallback>{BOX}</mc:Fallback></mc:AlternateContent></w:r>",
            "甲丙\n框",
        ),
        ("<w:pPr><w:rPr><w:del/></w:rPr></w:pPr></w:p><w:p>", "甲丙"),
        (
            f"</w:p><w:tbl><w:tr><w:trPr><w:del/></w:trPr><w:tc><w:p>{run('删')}</w:p></w:tc></w:tr>"
            f"<w:tr><w:tc><w:p>{run('乙')}</w:p></w:tc></w:tr></w:tbl><w:p>",
            "甲\n乙\n丙",
        ),
    ],
)
def test_a_word_file_reads_as_with_its_changes_accepted(between, text):
    file = word_file(markup=f"<w:p>{run('甲')}{between}{run('丙')}</w:p>")
    assert "".join(word_text.read(BytesIO(file))).strip() == text


def test_a_word_files_footnotes_follow_its_body():
    document, file = docx.Document(BytesIO(word_file("正文"))), BytesIO()
    notes = f"<w:footnotes {nsdecls('w')}><w:footnote><w:p>{run('脚注')}</w:p></w:footnote></w:footnotes>"
    part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes.encode())
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    document.save(file)
    assert fields_of(file.getvalue()) == {"text": "正文\n脚注"}
