from datetime import datetime

import pytest

from newsspider.rules.boards import BoardRow
from newsspider.rules.counts import parse_count

URL = "http://www.a.example/rank/"
ROWS = [
    BoardRow("甲", "http://www.a.example/1", {"clicks": "1.2万"}, {"clicks": 12000}),
    BoardRow("乙", "http://www.a.example/rank/2", {"clicks": "3,456"}, {"clicks": 3456}),
]
TABLE = """<table><tr><th><a href="?sort">标题</a><th>点击<tr><td>今日<td>次数
<tr><td><a href="/1"><img></a><a href="/1">甲</a><td>1.2万<tr><td colspan=2>
<tr><td><a href="2?utm_source=rank">乙</a><td>3,456</table>"""
JSON = '[{"title": "甲", "url": "/1", "clicks": "1.2万"}, {"title": "乙", "url": "2", "clicks": "3,456"}]'
XML = "<item><title>甲</title><link>/1</link><n>1.2万</n></item>"
XML += "<item><title>乙</title><link>2</link><n>3,456</n></item>"


@pytest.mark.parametrize(
    ("keys", "text"),
    [
        ('rows = "css:tr"\nfields.clicks = "css:td:last-child"', TABLE),
        ('rows = "css:tr"\nfields = { title = "css:td", url = "css:a", clicks = "css:td + td" }', TABLE),
        ('rows = "xpath://tr"\nfields = { title = "xpath://a", clicks = "xpath:td[2]" }', TABLE),
        ("""rows = 'regex:href="(?P<url>[^"]+)">(?P<title>\\w)</a><td>(?P<clicks>[^<]+)' """, TABLE),
        ('rows = "json:@"', f"cb({JSON})"),
        ('rows = "json:top"', f'<p>排行</p><script>window.state = {{"top": {JSON}}}</script>'),
        (
            'rows = "css:item"\nfields = { title = "css:title", url = "css:link", clicks = "css:n" }',
            f'<?xml version="1.0" encoding="gbk"?><rss xmlns="urn:x">{XML}</rss>',
        ),
    ],
    ids=["defaults", "css", "xpath", "regex", "jsonp", "embedded json", "xml"],
)
def test_one_board_in_many_forms(board, keys, text):
    assert board(keys).read(text, URL) == ROWS
    assert board(keys).read("<h1>维护中</h1>", URL) == []


def test_rows_without_links_keep_their_place(board):
    rule = board('rows = "css:li"\nfields = { title = "css:b", rank = "css:i" }')
    rows = rule.read('<li><i>1</i><b>甲</b><li><i>2</i><a href="javascript:;"><b>乙</b></a>', URL)
    assert [(row.title, row.url, row.numbers) for row in rows] == [
        ("甲", None, {"page_rank": 1}),
        ("乙", None, {"page_rank": 2}),
    ]
    assert board('rows = "css:li"\nfields.word = "css:b"').read("<li><b>甲</b>", URL)[0].fields == {
        "word": "甲"
    }


def test_json_text_stays_text_that_can_be_stored(board):
    [row] = board('rows = "json:@"').read(r'[{"title": "<b>\ud83d\u0000</b>", "n": 0}]', URL)
    assert (row.title, row.numbers) == ("<b>?</b>", {"n": 0})


def test_portal(board):
    assert board('rows = "css:li"').portal == "a.example"
    assert board('rows = "css:li"\nportal = "青澜"').portal == "青澜"


@pytest.mark.parametrize(
    ("keys", "moment", "period"),
    [
        ("", "2026-12-03T16:59Z", ("2026-12-04", "00:00")),
        ('period = "30m"\ntimezone = "UTC"', "2026-12-03T16:59Z", ("2026-12-03", "16:30")),
        ('period = "daily"', "2026-12-03T23:00+08:00", ("2026-12-03", "00:00")),
        ('period = ["20:00", "8:00"]', "2026-12-03T08:00+08:00", ("2026-12-03", "08:00")),
        ('period = ["20:00", "8:00"]', "2026-12-03T07:59+08:00", ("2026-12-02", "20:00")),
    ],
)
def test_periods(board, keys, moment, period):
    assert board(f'rows = "css:li"\n{keys}').period_at(datetime.fromisoformat(moment)) == period


@pytest.mark.parametrize(
    ("url", "keys"),
    [
        (f'["{URL}1", "{URL}2", "{URL}3"]', ""),
        (f'"{URL}{{page}}"', "pages = 3"),
        (f'"{URL}1"', 'paging = "/rank/{page}"\npages = 3'),
        (f'"{URL}1"', 'next = "css:a"\npages = 3'),
    ],
)
def test_a_board_of_three_pages(board, url, keys):
    rule = board(f'rows = "css:li"\n{keys}', url)
    later = [rule.next_page(f'<a href="{page + 1}">下页</a>', f"{URL}{page}", page) for page in (1, 2, 3)]
    assert [rule.url, *later] == [f"{URL}1", f"{URL}2", f"{URL}3", None]


@pytest.mark.parametrize("link", ['href="2"', 'href="#"', 'href="./"', 'href="javascript:;"', 'class="off"'])
def test_a_next_link_that_leads_nowhere_ends_the_board(board, link):
    assert board('rows = "css:li"\nnext = "css:a"').next_page(f"<a {link}>下页</a>", f"{URL}2", 2) is None


@pytest.mark.parametrize(
    ("text", "count"),
    [
        *[
            ("1.15萬", 11500),
            ("２亿", 200_000_000),
            ("10万+", 100_000),
            ("阅读：12K", 12000),
            ("3.4w", 34000),
        ],
        *[("(1,234,567)", 1234567), ("87条评论", 87), ("5 views", 5), ("9.5", 9.5), ("-2", -2), ("0", 0)],
        *[(text, None) for text in ("2026-12-03", "12:30", "3小时前", "G20峰会", "1,2", "", "9" * 30)],
    ],
)
def test_counts(text, count):
    assert repr(parse_count(text)) == repr(count)
