"""Each finder says which line it read, and can be told where to read."""

from datetime import datetime

import pytest

from newsspider.page.document import parse
from newsspider.page.fields.headline import find_headline
from newsspider.page.fields.published import find_published
from newsspider.page.fields.section import find_section
from newsspider.page.fields.source import find_source
from newsspider.page.findings import find_fields
from tests.support.pages import paragraphs

HEADLINE = "临溪大桥提前两个月通车"
TEXT = "".join(f"<p>{line}</p>" for line in paragraphs(1))


def found_in(header, below="", head="", above=""):
    html = f"<title>{HEADLINE}</title>{head}{above}<h1>{HEADLINE}</h1>{header}<div>{TEXT}</div>{below}"
    return find_fields(parse(html, "http://news.example/1.html"), None)


def at(found, words):
    return [line for line in found.lines if words in line.text]


def published_at(found, words):
    return find_published(found.document, found.metadata, found.around, "zh", None, at(found, words))


def source_at(found, words):
    return find_source(found.metadata, found.around, "zh", at(found, words))


def test_each_field_names_its_line():
    found = found_in("<p>2021-06-15</p><p>来源：青禾日报</p>", above="<p><a href=/>首页</a> > 本地</p>")
    lines = [found.lines.index(field.line) for field in (found.section, found.published, found.source)]
    assert (found.headline.line, lines) == (1, [0, 2, 3])


def test_a_date_in_the_headlines_element_has_that_line():
    found = find_fields(
        parse(f"<title>{HEADLINE}</title><h1>{HEADLINE}<i>2021-06-15</i></h1>{TEXT}", "http://a.example/"),
        None,
    )
    assert found.published.line is found.lines[0]
    assert published_at(found, HEADLINE).origin == "the layout's dateline"


def test_what_is_only_declared_has_no_line():
    found = found_in(
        "", head='<meta name="PubDate" content="2021-06-15"><meta name="source" content="青禾网">'
    )
    assert (found.source.value, found.source.line, found.published.line) == ("青禾网", None, None)


def test_the_given_dateline_wins_and_is_completed_by_metadata():
    head = '<meta name="PubDate" content="2021-06-15 08:18">'
    found = found_in("<p>2021-06-01</p>", "<div>06-15</div>", head)
    assert published_at(found, "06-15").value == datetime(2021, 6, 15, 8, 18)


def test_a_given_date_may_run_over_several_lines():
    found = found_in("<p>2020-01-01</p>", "<div><p>2021</p><p>06/15</p><p>08:18</p></div>")
    assert published_at(found, "2021").value == datetime(2021, 6, 15, 8, 18)


@pytest.mark.parametrize(
    "place", ["<p id=a>来源：田间客</p>", "<p id=a>来源：</p><p>田间客</p>", "<p id=a>田间客</p>"]
)
def test_the_given_source_wins(place):
    found = found_in(f"<p>来源：青禾日报</p>{place}")
    lines = [line for line in found.lines if line.node.id == "a"]
    source = find_source(found.metadata, found.around, "zh", lines)
    assert (source.value, [source.line]) == ("田间客", lines)


def test_a_place_without_a_value_leaves_the_search_as_it_was():
    found = found_in("<p>2021-06-15 来源：青禾日报</p><p>字号：大 中 小</p>")
    assert published_at(found, "字号") == found.published
    assert source_at(found, "字号") == found.source


@pytest.mark.parametrize(("below", "name"), [("", None), ("<p>本文来源：青禾日报</p>", "青禾日报")])
def test_a_blank_label_means_that_the_header_names_no_source(below, name):
    found = found_in("<p>来源： 点击：12</p><p>2021-06-15 青禾在线</p>", below)
    for source in (found.source, source_at(found, "点击")):
        assert (source.value, [source.line]) == (name, at(found, "点击"))


def test_the_given_headline_wins_without_its_badge():
    found = found_in("<div><span>原创</span>两岸车程缩短了一半</div>")
    headline = find_headline(found.around.state, found.lines, found.metadata, at=at(found, "两岸"))
    assert (headline.text, headline.line) == ("两岸车程缩短了一半", 1)


def test_the_given_trail_needs_no_marks():
    found = found_in("", above="<p><a href=/bd/>本地</a></p>")
    section = find_section(found.document, found.metadata, found.lines, found.headline, at(found, "本地"))
    assert (found.section.value, section.value) == (None, "本地")
