import json
import random

import pytest

from newsspider import extract
from newsspider.page.state.literals import read_script


@pytest.mark.parametrize(
    ("code", "value"),
    [
        (r"var v = 'a\x0a\u4e2d\'';", "a\n中'"),
        ("let v = `a\nb`", "a\nb"),
        ("var v = 'a' + \"b\"\nv += 'c'", "abc"),
        ("window.page['v'] = other || '' || 'b'", "b"),
        ("var v = ready ? find('x') : ('b').trim()", "b"),
        ("var v = 'yes' === 'no' ? 0 : '7' * 1", "7"),
        ("var u = 'a', v = {k: u, 'l': [1, decode('b')], m() { return 1 }, }", {"k": "a", "l": [1, "b"]}),
        ("/* v = 'no' */ // v = 'no'\nif (/'[/]/.test(s)) { v = 'a' }", "a"),
        ('try { v = {"k": [true, null]} } catch (e) {}', {"k": [True, None]}),
    ],
)
def test_a_variable(code, value):
    assert read_script(code)[0]["v"] == value


def made_up(chance, depth=0):
    kind = chance.randrange(4 if depth < 4 else 2)
    if kind == 0:
        return chance.randrange(1, 10**12)
    if kind == 1:
        return "".join(chance.choices("a文'\"\\/\n{}[](),;:=😀", k=chance.randrange(1, 9)))
    items = [made_up(chance, depth + 1) for _ in range(chance.randrange(1, 4))]
    return items if kind == 2 else {f"k{n}": item for n, item in enumerate(items)}


def literal(value):
    if isinstance(value, dict):
        return "{ " + "".join(f"{key} : {literal(item)},\n" for key, item in value.items()) + "}"
    return f"[/**/{', '.join(map(literal, value))}]" if isinstance(value, list) else json.dumps(value)


def test_any_value_is_read_back_from_its_literal():
    chance = random.Random(1)
    for value in (made_up(chance) for _ in range(300)):
        assert read_script(f"f(1); var v = {literal(value)}; g()")[0]["v"] == value


def test_no_script_makes_a_page_unreadable():
    chance = random.Random(2)
    pieces = [
        *"{}[]()'\"`/\\,;:=+?.\n",
        "function",
        "return",
        "=>",
        " a ",
        "1780899600",
        "'潮汐电站并网发电'",
        "'<p>文。</p>'",
        "'/a.jpg'",
    ]
    scripts = ["".join(chance.choices(pieces, k=80)) for _ in range(300)]
    scripts += [
        "(" * 5000,
        "a=" * 5000,
        "function(){" * 5000,
        "a='x';" + "a+=a;" * 5000,
        "(function(a){a.b={c:a}})({d:1})",
    ]
    for script in scripts:
        html = f"<h1>潮汐电站并网发电</h1><script>t = '潮汐电站并网发电'; {script}</script>"
        assert extract(html, "http://news.example/1").title == "潮汐电站并网发电"
