import zipfile
from io import BytesIO

from newsspider.library.files.attachment_files import extension_of
from newsspider.parsing import attachment_text
from newsspider.parsing.attachment_text import TextReading
from tests.support.documents import pdf_file, word_file


def text_of(content):
    return TextReading(extension_of(content)).text_of(content)


def test_a_word_that_runs_over_a_printed_line_is_whole():
    file = pdf_file("通知\n入选的企业有青澜汽\n车等三家。", "The second page has\nwords too.")
    assert text_of(file) == "通知\n入选的企业有青澜汽车等三家。\nThe second page has words too."


def test_a_word_file_is_read_with_its_tables_up_to_the_limit():
    assert text_of(word_file("通知", "名单如下", cell="青澜汽车")) == "通知\n名单如下\n青澜汽车"
    assert len(text_of(word_file("长" * 150_000, "文" * 150_000))) == attachment_text.MAX_CHARACTERS


def test_broken_files_and_bombs_give_no_text():
    bomb = BytesIO(word_file("通知"))
    with zipfile.ZipFile(bomb, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        package.writestr("word/filler.bin", bytes(attachment_text.MAX_UNPACKED))
    assert [text_of(content) for content in (b"%PDF-1.4 and no more", bomb.getvalue())] == ["", ""]


def test_a_file_that_takes_too_long_is_given_up(monkeypatch):
    monkeypatch.setattr(attachment_text, "MAX_SECONDS", 1)
    assert text_of(pdf_file("慢", padding=b"q Q " * 10_000_000)) == ""


def test_only_documents_have_an_extension():
    contents = [b"<html>captcha", b"PK\x03\x04 any zip", b"MZ", b"", b"{\\rtf1", b"\n%PDF-1.7"]
    contents.append(b"\xd0\xcf\x11\xe0" + "Workbook".encode("utf-16-le"))
    assert list(map(extension_of, contents)) == [None, None, None, None, "rtf", "pdf", "xls"]
