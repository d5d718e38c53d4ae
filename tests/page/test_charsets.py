import codecs
import random

import pytest

from newsspider.page.document import decode, parse
from newsspider.page.links import read_links

SIMPLIFIED = "今天上午，市图书馆新馆正式对外开放，读者可以凭身份证免费借阅。"
TEXTS = [
    ("utf-8", SIMPLIFIED),
    ("gbk", SIMPLIFIED + "馆长姓堃名喆。"),
    ("gb18030", SIMPLIFIED + "𠮷"),
    ("gbk", "今天上午，市立圖書館新館正式對外開放，讀者可以憑證免費借閱。"),
    ("big5", "今天上午，市立圖書館新館正式對外開放，讀者可以憑證免費借閱。"),
    ("cp950", "今天上午，市立圖書館新館正式對外開放，讀者可以憑證免費借閱裏面的書。"),
    ("shift_jis", "市立図書館の新館が今日の午前に開館し、多くの人が訪れました。"),
    ("euc-jp", "市立図書館の新館が今日の午前に開館し、多くの人が訪れました。"),
    ("euc-kr", "시립 도서관 신관이 오늘 오전에 문을 열었고 많은 시민이 찾았다."),
    ("windows-1252", "La bibliothèque a rouvert après l’été, à la grande joie des élèves."),
    ("windows-1250", "Nová městská knihovna dnes otevřela a přišlo mnoho čtenářů."),
    ("windows-1251", "Новая городская библиотека открылась сегодня утром."),
    ("koi8-r", "Новая городская библиотека открылась сегодня утром."),
    ("windows-1254", "Yeni şehir kütüphanesi bu sabah kapılarını açtı, öğrenciler sevindi."),
    ("windows-1256", "افتتحت المكتبة العامة الجديدة أبوابها صباح اليوم."),
]


@pytest.mark.parametrize(("codec", "text"), TEXTS)
def test_the_bytes_decide_whatever_is_claimed(codec, text):
    for claim in (codec, "utf-8", "gb2312", "big5", "iso-8859-1", "utf-16", "nonsense"):
        html = f'<meta charset="{claim}"><p>{text}</p>'
        assert decode(html.encode(codec))[0] == html


@pytest.mark.parametrize(("codec", "text"), TEXTS[:8])
def test_damage_costs_only_the_damaged_character(codec, text):
    assert decode(text.encode(codec)[:-1])[0].startswith(text[:-1])
    damaged = decode(text.encode(codec) + b"\xff <p>" + text.encode(codec))[0]
    assert damaged.startswith(text) and damaged.endswith("<p>" + text)


def test_text_between_long_scripts_counts():
    script = "<script>" + "var a = 1;" * 20_000 + "</script>"
    assert decode((script + SIMPLIFIED + script).encode("gbk"))[0] == script + SIMPLIFIED + script


@pytest.mark.parametrize("html", ["<p>it’s</p>", "<p>中</p>", "<p>plain</p>"])
def test_utf8_with_little_to_go_by(html):
    assert decode(html.encode()) == (html, "utf-8")


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be"])
def test_unicode_with_a_mark(codec):
    html = f"<html><meta charset=gbk><p>{SIMPLIFIED}</p>"
    assert decode(f"\ufeff{html}".encode(codec))[0] == html


@pytest.mark.parametrize(("codec", "query"), [("gbk", "%D0%C2%CE%C5"), ("utf-8", "%E6%96%B0%E9%97%BB")])
def test_a_query_is_sent_in_the_pages_charset(codec, query):
    document = parse(f'<p>{SIMPLIFIED}</p><a href="/s?q=新闻">更多</a>'.encode(codec), "http://a.example/")
    assert [link.url for link in read_links(document).links] == [f"http://a.example/s?q={query}"]


def test_a_given_encoding_overrules_the_bytes_unless_it_is_none_at_all():
    assert decode("é".encode(), encoding="latin-1") == ("Ã©", "cp1252")
    assert decode("é".encode(), encoding="hex") == ("é", "utf-8")


def test_any_bytes_decode():
    chance = random.Random(5)
    labels = [
        "gbk",
        "idna",
        "utf-7",
        "replacement",
        "x-user-defined",
        "hz-gb-2312",
        "\0",
        "",
    ]
    for _ in range(300):
        content = chance.choice([b"", b"\xff\xfe", b"<\0"]) + chance.randbytes(chance.randrange(80))
        text, codec = decode(content, encoding=chance.choice(labels))
        assert codecs.lookup(codec) and len(text) <= len(content)
