"""Everything that is found on a page before it is judged."""

from dataclasses import dataclass
from datetime import datetime

from selectolax.lexbor import LexborNode

from newsspider.page.body import Body, find_body
from newsspider.page.document import Document, label_of
from newsspider.page.fields.byline import find_authors
from newsspider.page.fields.headline import Headline, find_headline
from newsspider.page.fields.language import find_language
from newsspider.page.fields.published import Published, find_published
from newsspider.page.fields.source import find_source
from newsspider.page.fields.surroundings import Surroundings
from newsspider.page.hiding import unseen_nodes
from newsspider.page.lines import Line, Lines, read_lines, read_lines_without_menus, tidy
from newsspider.page.metadata import Metadata, read_metadata
from newsspider.page.state import State

# With less text outside its menus, a page is read again, whole.
AMPLE_TEXT = 400
MAX_UNSEEN = 500


@dataclass(frozen=True, slots=True)
class Findings:
    document: Document
    lines: list[Line]
    metadata: Metadata
    headline: Headline
    body: Body
    around: Surroundings
    language: str | None
    published: Published
    source: str | None
    authors: list[str]
    origins: dict[str, str]


def find_fields(document: Document, fetched_at: datetime | None) -> Findings:
    metadata = read_metadata(document)
    state = State(document)
    lines, headline, body = _find_story(document, metadata, state)
    language = find_language(
        document, metadata, " ".join([headline.text, *(text[:400] for text in body.paragraphs[:12])])
    )
    around = Surroundings(lines, headline, body, state)
    published = find_published(document, metadata, around, language, fetched_at)
    source, source_origin = find_source(metadata, around, language)
    authors, authors_origin = find_authors(metadata, around, language, source)
    origins = {
        "title": headline.origin,
        "text": body.origin if body.paragraphs else "",
        "published": published.origin,
        "source": source_origin,
        "authors": authors_origin,
        "images": body.origin if body.pictures else "",
    }
    origins = {field: origin for field, origin in origins.items() if origin}
    return Findings(
        document, lines, metadata, headline, body, around, language, published, source, authors, origins
    )


def _find_story(document: Document, metadata: Metadata, state: State) -> tuple[Lines, Headline, Body]:
    lines, headline, body = _find_shown_story(document, metadata, state, set())
    nodes = unseen_nodes(document, body.node) if body.node else []
    texts = {node.mem_id: tidy(label_of(node)) for node in nodes[:MAX_UNSEEN]}
    whole = "\n".join(body.paragraphs) if texts else ""
    # A text that is mostly hidden is one that a script will bring into view.
    if 0 < 2 * sum(len(text) for text in texts.values() if text in whole) < len(whole):
        return _find_shown_story(document, metadata, state, set(texts))
    return lines, headline, body


def _find_shown_story(
    document: Document, metadata: Metadata, state: State, unseen: set[int]
) -> tuple[Lines, Headline, Body]:
    """A page that declares itself an article is trusted to mark its menus too, if a story is then found."""
    if metadata.article or metadata.metas.get("og:type") == "article":
        root = (_main_part(document) if metadata.article else None) or document.tree.body
        lines, headline, body = _story_in(read_lines_without_menus(root, unseen), document, metadata, state)
        is_shown = headline.line is not None and body.start is not None
        if is_shown and sum(map(len, body.paragraphs)) >= AMPLE_TEXT:
            return lines, headline, body
    return _story_in(read_lines(document, unseen), document, metadata, state)


def _main_part(document: Document) -> LexborNode | None:
    """The <main> around the page's first <h1>."""
    node = document.tree.css_first("h1")
    while node is not None and node.tag != "main":
        node = node.parent
    return node


def _story_in(
    lines: Lines, document: Document, metadata: Metadata, state: State
) -> tuple[Lines, Headline, Body]:
    headline = find_headline(state, lines, metadata)
    return lines, headline, find_body(document, lines, metadata, headline, state)
