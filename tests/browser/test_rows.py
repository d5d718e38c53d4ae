import json
import random

import pytest

from newsspider.browser import rows
from newsspider.page.links import Link
from newsspider.rules.list_requests import ListRequest
from newsspider.urls import normalise
from tests.support.pages import headline

SITE = "http://news.example"
# A row, and its page.
CASES = {
    "id": (lambda n: {"rank": n + 1, "id": 7000 + n}, lambda n: f"/a/{7000 + n}.html"),
    "id that equals the rank at first": (
        lambda n: {"rank": n % 5 + 1, "newsId": n + 1},
        lambda n: f"/detail?id={n + 1}",
    ),
    "id and channel": (
        lambda n: {"id": 7000 + n, "channel": {"slug": ["china", "world"][n % 2]}},
        lambda n: f"/{['china', 'world'][n % 2]}/c{7000 + n}",
    ),
    "route": (lambda n: {"id": f"x{n}k"}, lambda n: f"/#/story/x{n}k"),
    "path": (lambda n: {"href": f"/2026/03/{n}.html?utm_source=app"}, lambda n: f"/2026/03/{n}.html"),
    "address of the API beside the id": (
        lambda n: {"url": f"{SITE}/api/story/{900 + n}", "id": 900 + n},
        lambda n: f"/story/{900 + n}",
    ),
}


def answer(fields, numbers, title="t"):
    items = [
        {"kind": "news", title: headline(n), "pubTime": "2026-03-05 09:30", **fields(n)} for n in numbers
    ]
    return {"code": 0, "menu": [{"name": "要闻"}, {"name": "财经"}], "数据": {"rows": items}}


def table_and_samples(fields, page):
    (table,) = rows.tables_in(answer(fields, range(5)), "要闻财经" + "".join(map(headline, range(5))))
    links = [Link(SITE + page(n), f"{headline(n)} 03-05") for n in range(5)]
    return table, rows.linked_rows(table, links)


@pytest.mark.parametrize(("fields", "page"), CASES.values(), ids=CASES)
def test_later_rows_get_their_pages_as_the_first_ones_did(fields, page):
    table, samples = table_and_samples(fields, page)
    request = ListRequest(
        "http://api.example/list", links=table.selector(rows.template_for(samples, SITE + "/"))
    )
    later = request.rows(json.dumps(answer(fields, range(5, 12))))
    assert [(normalise(link.url), link.text, str(link.day)) for link in later] == [
        (SITE + page(n), headline(n), "2026-03-05") for n in range(5, 12)
    ]


@pytest.mark.parametrize(
    "page", [lambda n: f"/2026/03/05/{7000 + n}.html", lambda n: f"/s/{n * n}abc{'xyzuv'[n]}"]
)
def test_no_address_is_made_up_where_a_row_does_not_give_all_of_it(page):
    assert rows.template_for(table_and_samples(lambda n: {"id": 7000 + n}, page)[1], SITE + "/") is None


@pytest.mark.parametrize(
    ("address", "is_taken"), [("/a/{}.html", True), ("/api/a/{}", False), ("/a/{}.json", False)]
)
def test_a_stated_address_is_taken_unless_it_is_an_apis(address, is_taken):
    table, _ = table_and_samples(lambda n: {"url": address.format(n)}, str)
    assert bool(rows.stated_template(table, SITE + "/")) == is_taken


def test_a_list_that_the_page_does_not_show_is_none():
    assert rows.tables_in(answer(lambda n: {"id": n}, range(5), "title"), "别的文字") == []


def test_any_json_gives_selectors_that_can_be_used():
    chance, tried = random.Random(14), 0
    keys = ["id", "a.b", 'q"', "`", "\\", "标题", "", "[]", "title", "{page}"]

    def value(depth):
        kind = chance.randrange(6 if depth else 4)
        if kind < 4:
            return [None, chance.randrange(999), headline(chance.randrange(9)), "/`'\\"][kind]
        if kind == 4:
            return [value(depth - 1) for _ in range(3)]
        return {key: value(depth - 1) for key in chance.sample(keys, 4)}

    for data in ([value(4)] for _ in range(400)):
        for table in rows.tables_in(data, "".join(map(headline, range(9)))):
            selector = table.selector((f"{SITE}/`'\\", rows.Column(table.title)))
            assert ListRequest(SITE, links=selector).rows(json.dumps(data)) is not None
            tried += 1
    assert tried > 20
