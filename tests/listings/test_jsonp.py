import pytest

from newsspider.listings.jsonp import load_json


@pytest.mark.parametrize(
    "wrapper",
    [
        *["%s", "\ufeff %s\n", "cb(%s);", "/**/ window.cb && cb( %s )", "try{feed(%s);}catch(e){};"],
        *["var data = %s; var n = 1;", "// made today\nwindow['d']=%s", "(%s)"],
    ],
)
def test_wrappers_are_taken_off(wrapper):
    assert load_json(wrapper % '{"a": ["x)", 1]}') == {"a": ["x)", 1]}


def test_object_literals_are_read():
    script = r"""var d = [{url: 'http://a.test/', // a note
        't': 'it\'s "x: y"\x21', n: undefined, 2: "a\'b",},]"""
    assert load_json(script) == [{"url": "http://a.test/", "t": 'it\'s "x: y"!', "n": None, "2": "a'b"}]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "<p>[1]</p>",
        "see [1]",
        "function f() {}",
        "x = {a: run()}",
        '{"a": ',
        "[" * 100_000,
        f"[{'9' * 9000}]",
    ],
    ids=lambda text: text[:12],
)
def test_anything_else_is_none(text):
    assert load_json(text) is None
