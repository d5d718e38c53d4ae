import datetime
import json
import random

import pytest
from scrapy import Request, Spider
from scrapy.utils.request import fingerprint

from newsspider.crawl.stored_requests import restored, stored_form
from newsspider.frontier.keys import url_key
from newsspider.items import NewsItem
from newsspider.text.ids import key_of

SPIDER = Spider("any")
ITEM = NewsItem(id="1", url="u", site="s", title="标题", text="正文", fetched_at="2026")
LEAVES = [None, True, 0, -1.5, "", "文\n", "\0\ud800", b"\xff", datetime.date(2026, 3, 5), "$", ITEM]


def value(chance, depth=3):
    kind = chance.choice([list, tuple, dict, None] if depth else [None])
    if kind is None:
        return chance.choice(LEAVES)
    inner = [value(chance, depth - 1) for _ in range(chance.randrange(3))]
    return {chance.choice(["a", "$", 1, (1, 2)]): one for one in inner} if kind is dict else kind(inner)


def test_any_request_of_plain_values_comes_back_the_same():
    chance = random.Random(1)
    for _ in range(300):
        extras = {"meta": {"mine": value(chance)}, "cb_kwargs": {"it": value(chance)}, "cookies": {"a": "b"}}
        made = Request(
            "http://a.example/", method="PUT", body=chance.randbytes(4), headers={"A": b"\xe9"}, **extras
        )
        text = json.dumps(stored_form(made, SPIDER), ensure_ascii=False).encode()
        assert restored(made.url, 0, json.loads(text), SPIDER).to_dict() == made.to_dict()


def test_a_plain_get_takes_no_room_and_an_object_is_refused():
    assert stored_form(Request("http://a.example/"), SPIDER) is None
    with pytest.raises(ValueError, match="it holds a object"):
        stored_form(Request("http://a.example/", meta={"mine": object()}), SPIDER)


@pytest.mark.parametrize(
    "stored",
    [
        {"_class": "subprocess.Popen"},
        {"meta": {"$": "item", "of": ["subprocess.Popen", {}]}},
        {"callback": "x"},
    ],
)
def test_a_library_cannot_name_code_to_run(stored):
    with pytest.raises(ValueError, match=r"no request|no item|not found"):
        restored("http://a.example/", 0, stored, SPIDER)


def test_a_key_is_the_start_of_scrapys_fingerprint_as_in_format_1():
    chance = random.Random(2)
    for _ in range(500):
        path = "".join(
            chance.choices(["/", "a", "Z", ".", "..", "~", "%7E", "?", "b=1", "&", "新", "#.", "_"], k=6)
        )
        request = Request(f"http://a.example{chance.choice(['', ':81'])}/{path}")
        assert url_key(request.url) == key_of(fingerprint(request)), request.url
    assert url_key("http://a.example/#/1") != url_key("http://a.example/#/2")
