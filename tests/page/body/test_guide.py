"""The body, where the site's layout says where it stands."""

import pytest

from newsspider.page.body import Guide, find_body
from newsspider.page.document import parse
from newsspider.page.fields.headline import find_headline
from newsspider.page.lines import read_lines
from newsspider.page.metadata import read_metadata
from newsspider.page.model import Removal
from newsspider.page.state import State
from tests.page.body.test_body import STORY, URL, page, paragraphs

ABOUT = "示例网由示例传媒集团主办，每天为各界读者带来最新的消息，也欢迎大家来信来稿。"
LONGER = f"<div>{paragraphs([ABOUT] * 9)}</div>"


def guided(content, repeated=()):
    """The container has the id `here`, and furniture the class `x`."""
    document = parse(page(content, LONGER), URL)
    lines, metadata, state = read_lines(document), read_metadata(document), State(document)
    furniture = frozenset(node.mem_id for node in document.tree.css(".x"))
    guide = Guide(document.tree.css_first("#here"), furniture, set(repeated).__contains__)
    return lines, find_body(document, lines, metadata, find_headline(state, lines, metadata), state, guide)


@pytest.mark.parametrize("tag", ["div", "span", "font", "story-text"])
@pytest.mark.parametrize("pattern", ["<p>{}</p>", "{}<br>"])
def test_the_body_is_that_of_the_container_whatever_its_tag(tag, pattern):
    lines, body = guided(f"<{tag} id=here>{paragraphs(pattern=pattern)}</{tag}>")
    assert body.paragraphs == [lines[index].text for index in body.kept] == STORY
    assert body.node.id == "here"


@pytest.mark.parametrize("tag", ["div", "span"])
def test_a_container_without_text_gives_its_pictures_and_videos(tag):
    _, body = guided(
        f"<{tag} id=here><img src=/1.jpg><img class=x src=/2.jpg><video src=/3.mp4></video></{tag}>"
    )
    assert body.paragraphs == []
    assert [picture.url[-5:] for picture in body.pictures] + [url[-5:] for url in body.videos] == [
        "1.jpg",
        "3.mp4",
    ]


def test_an_empty_container_gives_no_text():
    assert guided("<div id=here></div>")[1].paragraphs == []


@pytest.mark.parametrize(
    "pattern",
    [
        "<p>{0}</p><div class=x><p>{junk}</p><img src=/2.jpg></div><p>{1}</p><p>{2}</p>",
        "<p>{0}</p><p>{1}</p><p>{2}<a class=x href=/k><span><i></i>{junk}</span></a></p>",
        "<p><b class=x>{junk}</b>{0}</p><p>{1}</p><p>{2}</p>",
        "{0}<div class=x>{junk}</div>{1}<br>{2}",
        "{0}<br><span class=x>{junk}</span><br>{1}<br>{2}",
    ],
)
def test_furniture_goes_with_its_pictures(pattern):
    junk = "好茶配好水，山泉送到家。"
    _, body = guided(f"<div id=here>{pattern.format(*STORY, junk=junk)}</div>")
    assert (body.paragraphs, body.pictures) == (STORY, [])
    assert body.removed == [Removal(junk, ("markup", "repetition"))]


@pytest.mark.parametrize(
    ("pattern", "signs"),
    [
        ("<p>{0}<p>{1}<p>{2}<p>{line}", ("place", "repetition")),
        ("<p>{0}<div class=k7>{line}</div><p>{1}<p>{2}", ("markup", "repetition")),
        ("<p>{0}<p><a href=/k>{line}</a><p>{1}<p>{2}", ("markup", "repetition")),
    ],
)
def test_a_repeated_line_goes_with_a_second_sign(pattern, signs):
    _, body = guided(f"<div id=here>{pattern.format(*STORY, line=ABOUT)}</div>", [ABOUT])
    assert (body.paragraphs, body.removed) == (STORY, [Removal(ABOUT, signs)])


@pytest.mark.parametrize("tag", ["p", "div"])
def test_repetition_alone_removes_nothing(tag):
    content = f"<p>{STORY[0]}</p><{tag}>{ABOUT}</{tag}>{paragraphs(STORY[1:])}"
    assert guided(f"<div id=here>{content}</div>", [ABOUT])[1].paragraphs == [STORY[0], ABOUT, *STORY[1:]]


def test_a_text_that_is_all_repeated_stays():
    assert guided(f"<div id=here>{paragraphs()}</div>", STORY)[1].paragraphs == STORY


def test_a_body_that_is_one_address_keeps_it():
    address = "http://tv.example/video/1"
    assert guided(f"<div id=here><p><a href={address}>{address}</a></div>")[1].paragraphs == [address]
