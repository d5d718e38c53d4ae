import json
import random
import re
from datetime import UTC, date, datetime

import pytest

from newsspider.errors import BadInput

HOME = "http://a.example/"
DAYS = [date(2026, 12, 4), date(2026, 12, 3)]
FETCHED = datetime(2026, 12, 4, 2, tzinfo=UTC)  # Ten in the morning in China.


@pytest.mark.parametrize(
    ("paging", "url", "text", "requests"),
    [
        ('{url = "/more", post = "p={page}"}', HOME, None, ["more p=1"]),
        ('{url = "/more", post = "at={page}", step = 20}', HOME, None, ["more at=0"]),
        ('{url = "/more", post = "p={page}"}', HOME, "", []),
        ('{url = "/more", post = "c=*&p={page}", first = "/*/"}', HOME + "city/", "", ["more c=city&p=2"]),
        ('{url = "/more", post = "p={page}", first = "/city/"}', HOME, "", []),
        ('{url = "/more", post = "p={page}", first = "/"}', HOME, None, []),
        ('{url = "/more?c={cursor}", cursor = "json:c"}', HOME, None, ["more?c= "]),
        (
            '{url = "/more?c={cursor}", cursor = "json:c", first = "/", first_cursor = "css:b::attr(id)"}',
            HOME,
            "<b id=k9>",
            ["more?c=k9 "],
        ),
        ('"/{date:%m%d}/{page}.json"', HOME, None, ["1204/1.json ", "1203/1.json "]),
        ('{url = "/roll", post = "month={date:%Y%m}"}', HOME, None, ["roll month=202612"]),
        ('"/list_{page}.html"', HOME, None, []),
    ],
)
def test_where_a_requested_list_begins(site, paging, url, text, requests):
    rule = site(f"paging = {paging}")
    found = rule.first_requests(url, DAYS, text)
    assert [f"{request.url.removeprefix(HOME)} {request.body}" for request in found] == requests
    assert all(rule.is_list_page(request.url) and not rule.next_list_page(request.url) for request in found)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('paging = "/more?c={cursor}"', "goes with cursor"),
        ('paging = {url = "/more", post = "d={date:YYYY}"}', "must write its date like"),
        (
            'paging = {url = "/more?c={cursor}", cursor = "json:c", first_cursor = "css:b"}',
            "needs cursor, and first",
        ),
        ('api = {page = "/a/{id}", url = "/api?id={id}"}', "api needs title and text"),
        ('api = {page = "/a/{id}", url = "/api?id={key}"}', "the same one"),
        ('api = {page = "/a#{id}", url = "/api?id={id}"}', "not kept"),
        ('items = {row = "css:li"}', "did you mean rows"),
        ('tls = "tls1"', "old-versions"),
    ],
)
def test_mistakes_are_explained(site, keys, message):
    with pytest.raises(BadInput, match=message):
        site(keys)


@pytest.mark.parametrize("page", ["/a/{id}.html", "/#/a/{id}", "/show?id={id}"])
def test_a_storys_page_and_its_api_name_each_other(load, page):
    api = f'api = {{page = "{page}", url = "http://api.example/v1?id={{id}}"}}'
    rules = load(f'[[site]]\nmatch = "a.example"\ntitle = "json:t"\ntext = "json:x"\n{api}')
    rule, url = rules.sites[0], HOME + page[1:].format(id="k-9")
    assert rule.kind_of(url) == "story"
    assert rule.api.request_for(url).url == "http://api.example/v1?id=k-9"
    assert rules.site_for("http://api.example/v1?id=k-9") is rule
    assert rule.api.request_for(HOME) is None


def test_a_board_is_asked_for_its_own_day(board):
    rule = board('rows = "css:li"\npages = 2', url='"http://a.example/{date:%Y%m%d}/top_{page}.js"')
    rule = rule.at(datetime(2026, 12, 3, 20, tzinfo=UTC))
    assert (rule.url, rule.next_page("", rule.url, 1)) == (
        HOME + "20261204/top_1.js",
        HOME + "20261204/top_2.js",
    )


def items(site, rows, url=HOME + "flash/", keys='items = "css:li"'):
    return site(keys).read_items(rows, url, "", FETCHED)


def test_an_item_keeps_its_id_as_it_ages_and_moves_down(site):
    fresh, _ = items(site, '<li id="row1">3分钟前 渡轮停航。风力八级。<li>刚刚 码头关闭。')
    _, later = items(
        site,
        '<li>刚刚 复航。<li id="row2"><time>09:57</time><p>渡轮停航。风力八级。',
        HOME + "flash/index_2.html",
    )
    assert fresh.url == later.url
    assert (fresh.title, fresh.text) == (later.title, later.text) == ("渡轮停航", "渡轮停航。风力八级。")
    assert fresh.published == later.published == datetime(2026, 12, 4, 9, 57)


@pytest.mark.parametrize(
    ("rows", "days"),
    [
        ("<li>09:00 甲<li>00:10 乙<li>23:50 丙<li>08:00 丁", [4, 4, 3, 3]),
        ("<h3>12月2日</h3><ul><li>09:00 甲<li>08:00 乙</ul><h3>12月1日</h3><ul><li>07:00 丙</ul>", [2, 2, 1]),
        ("<p>12月2日</p><ul><li>09:00 甲</li><p>12月1日</p><li>08:00 乙</li><li>07:00 丙</ul>", [2, 1, 1]),
        ("<li>12-02 09:00 甲<li><h3>题目</h3><p>乙</p><i class=date>2026-12-01 09:00</i>", [2, 1]),
    ],
)
def test_an_item_that_shows_only_its_time_gets_its_day(site, rows, days):
    pages = items(site, rows)
    assert [page.published.day for page in pages] == days
    assert [page.text for page in pages] == list("甲乙丙丁")[: len(days)]


def test_items_in_json_belong_to_the_page_that_shows_them(site):
    rows = [{"id": 7, "content": "<b>【停航】</b>风大。", "create_time": "2026-12-03 08:00"}, {"id": 8}]
    rule = site('items = {rows = "json:rows", at = "/api/"}')
    [page] = rule.read_items(json.dumps({"rows": rows}), HOME + "api/x", HOME + "live/", FETCHED)
    assert (page.url, page.text, page.published) == (
        HOME + "live/#7",
        "【停航】风大。",
        datetime(2026, 12, 3, 8),
    )
    assert rule.read_items(json.dumps({"rows": rows}), HOME + "other", "", FETCHED) == []


def test_no_rows_make_items_fail_or_lose_their_page(site):
    pieces = [
        "<li>",
        "</li>",
        "<ul>",
        "<h3>",
        "<time>",
        "<img src=a.jpg>",
        '<li data-id="#/ \0">',
        "【",
        "】",
        "。",
    ]
    pieces += ["23:59", "24:61", "2月30日", "0001-01-01", "12月2日", "刚刚", "渡轮停航", " "]
    chance, rule = random.Random(1), site('items = "css:li"')
    count = 0
    for _ in range(300):
        for page in rule.read_items("".join(chance.choices(pieces, k=14)), HOME, "", FETCHED):
            assert page.text and re.fullmatch(rf"{HOME}#[\w%.~-]+", page.url)
            count += 1
    assert count > 100
