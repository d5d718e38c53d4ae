import json
import random
from urllib.parse import parse_qs, urlsplit

import pytest

from newsspider.rules.list_requests import ListRequest

API = "http://a.example/api"


def test_a_page_number_goes_up_until_the_last_page_allowed():
    first = ListRequest(API + "?offset={page:03}", page=0, step=20, pages=2)
    second = first.after("{}")
    assert (first.method, first.url, first.body, first.all_headers) == ("GET", API + "?offset=000", "", {})
    assert second.url == API + "?offset=020"
    assert second.after("{}") is None


@pytest.mark.parametrize(
    ("post", "body", "kind"),
    [
        ("page={page}&cat=1", "page=2&cat=1", "application/x-www-form-urlencoded"),
        ('{"page": {page}}', '{"page": 2}', "application/json"),
    ],
)
def test_a_post_has_its_number_in_its_body(post, body, kind):
    second = ListRequest(API, post).after("{}")
    assert (second.method, second.body, second.all_headers) == ("POST", body, {"Content-Type": kind})


def test_a_given_content_type_wins():
    assert ListRequest(API, "a=1", (("content-type", "text/x"),)).all_headers == {"Content-Type": "text/x"}


def test_a_request_without_a_placeholder_has_no_next_page():
    assert ListRequest(API, "a=1").after("{}") is None


@pytest.mark.parametrize("last", [None, "", False, -1, "c1", "x" * 2000])
def test_a_cursor_ends_or_stands_still(last):
    request = ListRequest(API + "?c={cursor}&p={page}", cursor="c1", next_cursor="json:next")
    assert request.after(json.dumps({"next": last})) is None


def test_a_cursor_may_be_the_last_rows_id():
    request = ListRequest(API, '{"after": {cursor}}', next_cursor="json:rows[].id")
    assert request.body == '{"after": null}'
    assert request.after('{"rows": [{"id": 9}, {"id": 8}]}').body == '{"after": 8}'


def test_any_cursor_arrives_as_it_was_given():
    chance = random.Random(1)
    for _ in range(200):
        cursor = "c" + "".join(chance.choices(['"', "\\", "&", "=", "+", "#", "/", "页", "{page}", "%"], k=5))
        answer = json.dumps({"next": cursor})
        form = ListRequest(API + "?c={cursor}", "c={cursor}", next_cursor="json:next").after(answer)
        assert parse_qs(urlsplit(form.url).query) == parse_qs(form.body) == {"c": [cursor]}
        data = ListRequest(API, '{"a": "{cursor}", "b": {cursor}}', next_cursor="json:next").after(answer)
        assert json.loads(data.body) == {"a": cursor, "b": cursor}


def test_rows_need_no_addresses_of_their_own():
    links = "json:rows[].{url: join('', ['/a/', to_string(id)]), title: name, published: at}"
    [link] = ListRequest(API, links=links).rows('{"rows": [{"id": 7, "name": "甲", "at": "2026-12-03"}]}')
    assert (link.url, link.text, str(link.day)) == ("http://a.example/a/7", "甲", "2026-12-03")
    assert ListRequest(API).rows("{}") is None


def test_it_is_stored_as_json():
    request = ListRequest(API, "p={page}", (("X-App", "web"),), "json:rows", 3, 2, "c", "json:next", 5)
    assert ListRequest.from_json(json.loads(json.dumps(request.to_json()))) == request
