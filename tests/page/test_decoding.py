import codecs
import random

import pytest

from newsspider.page.decoding import decode

SIMPLIFIED = "今天上午，市图书馆新馆正式对外开放，读者可以凭身份证免费借阅。"
TEXTS = [
    ("utf-8", SIMPLIFIED),
    ("gbk", SIMPLIFIED + "馆长姓堃名喆。"),
    ("gb18030", SIMPLIFIED + "𠮷"),
    ("gbk", "今天上午，市立圖書館新館正式對外開放，讀者可以憑證免費借閱。"),
    ("big5", "今天上午，市立圖書館新館正式對外開放，讀者可以憑證免費借閱。"),
    ("shift_jis", "市立図書館の新館が今日の午前に開館し、多くの人が訪れました。"),
    ("euc-jp", "市立図書館の新館が今日の午前に開館し、多くの人が訪れました。"),
    ("euc-kr", "시립 도서관 신관이 오늘 오전에 문을 열었고 많은 시민이 찾았다."),
    ("windows-1252", "La bibliothèque a rouvert après l’été, à la grande joie des élèves."),
    ("windows-1250", "Nová městská knihovna dnes otevřela a přišlo mnoho čtenářů."),
    ("windows-1251", "Новая городская библиотека открылась сегодня утром."),
    ("koi8-r", "Новая городская библиотека открылась сегодня утром."),
    ("windows-1253", "Η νέα δημοτική βιβλιοθήκη άνοιξε σήμερα το πρωί."),
    ("windows-1254", "Yeni şehir kütüphanesi bu sabah kapılarını açtı, öğrenciler sevindi."),
    ("windows-1255", "הספרייה העירונית החדשה נפתחה הבוקר לקהל הרחב."),
    ("windows-1256", "افتتحت المكتبة العامة الجديدة أبوابها صباح اليوم."),
]


@pytest.mark.parametrize(("codec", "text"), TEXTS)
def test_the_bytes_decide_whatever_is_claimed(codec, text):
    claims = [None, codec, "utf-8", "gb2312", "big5", "iso-8859-1", "utf-16", "nonsense"]
    for header in claims:
        for meta in claims:
            html = f'<meta charset="{meta}"><p>{text}</p>' if meta else f"<p>{text}</p>"
            assert decode(html.encode(codec), header and f"text/html; charset={header}")[0] == html


@pytest.mark.parametrize(("codec", "text"), TEXTS[:8])
def test_damage_costs_only_the_damaged_character(codec, text):
    script = "<script>" + "var a = 1;" * 5000 + "</script>"
    assert decode((script + text).encode(codec))[0] == script + text
    assert decode(text.encode(codec)[:-1])[0].startswith(text[:-1])
    damaged = decode(text.encode(codec) + b"\xff <p>" + text.encode(codec))[0]
    assert damaged.startswith(text) and damaged.endswith("<p>" + text)


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_unicode_with_and_without_a_mark(codec):
    html = f"<html><meta charset=gbk><p>{SIMPLIFIED}</p>"
    assert decode(html.encode(codec), "text/html; charset=big5")[0] == html


def test_a_utf8_mark_before_gbk_is_ignored():
    assert decode(codecs.BOM_UTF8 + SIMPLIFIED.encode("gbk"))[0] == SIMPLIFIED


def test_gbk_that_is_valid_utf8_by_chance():
    assert decode("<p>学习</p>".encode("gbk"), "text/html; charset=gbk")[0] == "<p>学习</p>"


def test_the_euro_sign_of_windows_gbk():
    assert decode(SIMPLIFIED.encode("gbk") + b"\x80 5")[0] == SIMPLIFIED + "€ 5"


def test_an_ascii_page_has_the_encoding_that_it_claims():
    assert decode(b"<meta charset=gb2312><a href=?q=&#20013;>")[1] == "gb18030"
    assert (
        decode("<p>図書館</p>".encode("iso2022_jp"), "text/html; charset=iso-2022-jp")[0] == "<p>図書館</p>"
    )


def test_a_given_encoding_overrules_the_bytes_unless_it_is_none_at_all():
    assert decode("é".encode(), encoding="latin-1") == ("Ã©", "cp1252")
    assert decode("é".encode(), encoding="hex") == ("é", "utf-8")


def test_any_bytes_decode():
    chance = random.Random(5)
    labels = [
        "gbk",
        "idna",
        "utf-7",
        "unicode_escape",
        "replacement",
        "x-user-defined",
        "hz-gb-2312",
        "\0",
        "",
    ]
    for _ in range(300):
        content = chance.choice([b"", b"\xff\xfe", b"<\0"]) + chance.randbytes(chance.randrange(80))
        text, codec = decode(content, f"text/html; charset={chance.choice(labels)}")
        assert codecs.lookup(codec) and len(text) <= len(content)
