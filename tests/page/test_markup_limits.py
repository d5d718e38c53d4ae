"""The limits are checked on the tree that comes out; benchmarks/hostile.py measures the time."""

import pytest

from newsspider import extract
from newsspider.page import markup_limits
from newsspider.page.document import parse

URL = "https://example.cn/"
COUNT = 12_000


def depth_of(node):
    depth = 0
    while node := node.parent:
        depth += 1
    return depth


@pytest.mark.parametrize(
    "unit",
    [
        "<div>",
        "<div/>",
        "<span>",
        "<b id={}>",
        "<ul><li>",
        "<table><tr><td>",
        "<table><td>",
        "<span><div></span>",
        "<b><div></b>",
        "<a href=x><div>",
        "<form><div></form>",
        "<div><!--</div>-->",
        '<div title="</div>">',
        "<div><script></div></script>",
        "<x{}>",
    ],
)
def test_depth_is_bounded_and_what_lies_below_survives(unit):
    html = "".join(map(unit.format, range(COUNT))) + "<img id=end src=x>deep"
    tree = parse(html, URL).tree
    assert depth_of(tree.css_first("#end")) < 2 * markup_limits.MAX_DEPTH + 20
    assert tree.body.text().endswith("deep")


def test_a_story_keeps_its_paragraphs_and_links_at_any_depth():
    texts = ["水库今天开闸放水，下游的农田陆续得到灌溉。", "放水将持续十天，详情见公告。"]
    story = f"<p>{texts[0]}</p><script>var a;</script><p>放水将持续十天，详情见<a href=/n>公告</a>。</p>"
    html = "<div>" * COUNT + story + "</div>" * COUNT
    assert extract(html, URL).text.splitlines() == texts
    assert parse(html, URL).tree.css_first("a").attributes["href"] == "/n"


@pytest.mark.parametrize(
    "html",
    [
        "<body " + " ".join(f"a{n}=1" for n in range(COUNT)) + ">x",
        "<body " + " ".join(f'a{n}=">"' for n in range(COUNT)) + ">x",
        "".join(f"<body a{n}=1>" for n in range(3000)) + "x",
        *(
            before + "<body " + " ".join(f"a{n}={mark * (n % 50 == 0) or 1}" for n in range(COUNT)) + ">x"
            for before, mark in [("", '"<"'), ("", "<b"), ("", '"><i>"'), ('<!-- <a b=" -->', "'<'")]
        ),
    ],
    ids=["plain", "quoted", "merged", "some quoted <", "some bare <", "some tags", "after a comment"],
)
def test_attributes_are_bounded(html):
    body = parse(html, URL).tree.body
    assert 0 < len(body.attributes) <= markup_limits.MAX_ATTRIBUTES
    assert body.text() == "x"


@pytest.mark.parametrize(
    "opening", ["".join(f"<b id={n}>" for n in range(300)), f"<a href={'x' * 100_000}>"], ids=["many", "long"]
)
def test_unclosed_formatting_is_not_copied_without_end(opening, monkeypatch):
    monkeypatch.setattr(markup_limits, "MAX_COPIED", 1_000_000)
    tree = parse(f"<p>{opening}" + "<p>x" * 2000, URL).tree
    assert len(tree.html) < 2 * markup_limits.MAX_COPIED
    assert tree.body.text() == "x" * 2000


def test_a_page_ends_at_the_limit_of_elements(monkeypatch):
    monkeypatch.setattr(markup_limits, "MAX_ELEMENTS", 100)
    assert len(parse("<p>x" * COUNT, URL).tree.css("p")) == 100


def test_a_long_ordinary_page_is_untouched():
    unit = "<ul><li><a href=x>a</a><li>b</ul><p><b>c</b><p>d<svg><path/></svg>"
    unit += "<table><tr><td>e<td>f<tr><td>g</table>"
    html = (unit * 1000).encode()
    assert markup_limits.tamed(html) == html
