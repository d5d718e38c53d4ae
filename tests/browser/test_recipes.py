import json

import pytest

from newsspider.browser.experience import KnownList, load_known_list
from newsspider.browser.recipes import Call, recipes_for

API = "http://news.example/api"
THEN, NOW = 1_772_700_000, 1_772_900_000


def answer(page, shift=0):
    return {"list": [{"id": 900 + shift - page * 10 - row} for row in range(2)], "next": f"k/{page + shift}="}


def calls(*requests, first_page=1, loaded=1):
    """Each is what follows the API's address, and after a space the body."""
    made = []
    for index, request in enumerate(requests):
        address, _, post = request.partition(" ")
        data = answer(first_page + index)
        made.append(Call(API + address, post or None, (), json.dumps(data), data, THEN, index >= loaded))
    return made


def repeated(recipe, html="", first_page=1):
    """Three pages, on a later day when the list has moved on."""
    [recipe] = load_known_list(
        json.loads(json.dumps(KnownList(NOW, True, False, [recipe]).to_json()))
    ).recipes
    requests = [recipe.start(html, NOW)]
    requests.append(recipe.second(json.dumps(answer(first_page, 50)), NOW))
    requests.append(requests[1].after(json.dumps(answer(first_page + 1, 50))))
    return [f"{request.url.removeprefix(API)} {request.body}".strip() for request in requests]


CASES = {
    "page": (
        ["?page=1&size=10", "?page=2&size=10"],
        ["?page=1&size=10", "?page=2&size=10", "?page=3&size=10"],
    ),
    "no number at first": (["", "?p=2"], ["", "?p=2", "?p=3"]),
    "offset": (["?offset=0", "?offset=20"], ["?offset=0", "?offset=20", "?offset=40"]),
    "file": (
        ["/7/list_01.json", "/7/list_02.json"],
        ["/7/list_01.json", "/7/list_02.json", "/7/list_03.json"],
    ),
    "unnamed counter": (["?n=0", "?n=1"], ["?n=0", "?n=1", "?n=2"]),
    "form": ([" c=7&pageNo=1", " c=7&pageNo=2"], ["c=7&pageNo=1", "c=7&pageNo=2", "c=7&pageNo=3"]),
    "cursor": (["?c=", "?c=k%2F1%3D"], ["?c=", "?c=k%2F51%3D", "?c=k%2F52%3D"]),
    "last id": ([' {"max":null}', ' {"max":889}'], ['{"max":null}', '{"max":939}', '{"max":929}']),
    "clock and callback": (
        [f"?page=1&t={THEN}123&callback=a1", f"?page=2&t={THEN}456&callback=a2"],
        [f"?page={page}&t={NOW}000&callback=a{min(page, 2)}" for page in (1, 2, 3)],
    ),
}


@pytest.mark.parametrize(("seen", "later"), CASES.values(), ids=CASES)
def test_requests_are_carried_on(seen, later):
    (recipe,) = recipes_for(calls(*seen), "", "")
    assert repeated(recipe) == later


def test_a_first_cursor_is_read_from_the_plain_page():
    html = '<li data-id="{0}"></li><p>{0}</p><script>var last = {0};</script>'
    (recipe,) = recipes_for(calls("?after=889", "?after=879", first_page=2, loaded=0), "", html.format(889))
    assert repeated(recipe, html.format(939), first_page=2) == ["?after=939", "?after=929", "?after=919"]
    assert recipe.start("<p>rebuilt</p>", NOW) is None


def test_sections_of_one_endpoint_are_lists_of_their_own():
    seen = calls("?cat=1&page=1", "?cat=2&page=1", "?cat=1&page=1", "?cat=2&page=2", loaded=3)
    assert [(recipe.first.url, bool(recipe.then)) for recipe in recipes_for(seen, "", "")] == [
        (f"{API}?cat=1&page=1", False),
        (f"{API}?cat=2&page=1", True),
    ]


@pytest.mark.parametrize(
    "seen",
    [
        calls("?day=2026-03-05"),
        calls("?c=1", "?c=sealed"),
        calls("?after=889", "?after=879", first_page=2, loaded=0),
    ],
    ids=["today's date", "cursor from nowhere", "first cursor from nowhere"],
)
def test_what_would_give_stale_rows_is_not_repeated(seen):
    assert recipes_for(seen, "", "") is None


@pytest.mark.parametrize(
    ("seen", "text", "may_gain"),
    [
        (["/all"], "[]", False),
        (["/all"], '{"hasMore": false}', True),
        (["?p=1"], "[]", True),
        (["?p=1", "?p=2"], "[]", False),
    ],
)
def test_a_list_of_one_page_may_have_more_later_only_if_it_speaks_of_pages(seen, text, may_gain):
    (recipe,) = recipes_for(calls(*seen), "", "")
    assert recipe.may_gain_pages(text) == may_gain
