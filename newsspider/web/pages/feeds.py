"""Any topic or search as an Atom feed (RFC 4287)."""

from urllib.parse import urljoin

from flask import Blueprint, Response, request
from lxml import etree
from lxml.builder import ElementMaker

from newsspider.library.stories.story_reader import load_stories, utc_text
from newsspider.library.stories.story_writer import with_likely_zone
from newsspider.parsing.story import Story
from newsspider.text.ids import id_of
from newsspider.text.terminal import printable
from newsspider.web import freshness, searches
from newsspider.web.context import link, names, storage
from newsspider.web.filters import is_web_address
from newsspider.web.language import t

pages = Blueprint("feeds", __name__)

ENTRIES = 50
_SUMMARY_CHARACTERS = 500
_NAMESPACE = "http://www.w3.org/2005/Atom"
_atom = ElementMaker(namespace=_NAMESPACE, nsmap={None: _NAMESPACE})


@pages.get("/feed.atom")
def atom() -> Response:
    form = searches.typed() | {"sort": ""}
    if form["topic"]:
        freshness.catch_up()
    selection = searches.selection(form)
    with storage().database.reading() as connection:
        stories = load_stories(
            connection, searches.listed(connection, selection, form | {"sort": "newest"}, ENTRIES)
        )
    subject = " · ".join(searches.subject(form))
    feed = _atom.feed(
        _atom.id(f"urn:newsspider:feed:{id_of(link('feeds.atom', form))}"),
        _atom.title(printable(f"{subject or t('Stories')} · newsspider")),
        _atom.updated(max((story.fetched_at for story in stories), default=utc_text(0))),
        _atom.author(_atom.name("newsspider")),
        _atom.link(rel="self", href=_absolute(link("feeds.atom", form))),
        _atom.link(rel="alternate", type="text/html", href=_absolute(link("results.index", form))),
        *map(_entry, stories),
    )
    response = Response(
        etree.tostring(feed, encoding="utf-8", xml_declaration=True), mimetype="application/atom+xml"
    )
    response.add_etag()
    response.make_conditional(request)
    return response


def _entry(story: Story) -> etree._Element:
    stored = _absolute(link("story.show", id=story.id))
    entry = _atom.entry(
        _atom.id(f"urn:newsspider:story:{story.id}"),
        _atom.title(printable(story.title)),
        _atom.updated(story.fetched_at),
        _atom.author(_atom.name(printable(story.source or names()(story.site)))),
        _atom.link(rel="alternate", href=printable(story.url) if is_web_address(story.url) else stored),
        _atom.link(rel="related", href=stored),
        _atom.summary(printable(story.text[:_SUMMARY_CHARACTERS])),
        *(_atom.category(term=printable(topic["name"])) for topic in story.topics),
    )
    if story.published:  # Atom's times must have a zone.
        entry.append(_atom.published(with_likely_zone(story.published, story.language).isoformat()))
    return entry


def _absolute(path: str) -> str:
    return urljoin(request.host_url, path)
