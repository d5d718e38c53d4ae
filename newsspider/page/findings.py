"""Everything that is found on a page before it is judged."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache

from selectolax.lexbor import LexborNode

from newsspider.page.body import Body, find_body
from newsspider.page.body.guide import NO_GUIDE, Guide, block_of
from newsspider.page.body.wording import is_east_asian
from newsspider.page.document import Document, ancestors, label_of
from newsspider.page.fields.byline import find_authors
from newsspider.page.fields.headline import Headline, find_headline
from newsspider.page.fields.language import find_language
from newsspider.page.fields.published import Published, find_published
from newsspider.page.fields.section import find_section
from newsspider.page.fields.source import find_source
from newsspider.page.fields.surroundings import Field, Surroundings
from newsspider.page.lines import Line, Lines, read_lines, read_lines_without_menus, tidy
from newsspider.page.metadata import Metadata, read_metadata
from newsspider.page.state import State
from newsspider.page.visibility import unseen_nodes

# With less text outside its menus, a page is read again, whole.
AMPLE_TEXT = 400
MAX_UNSEEN = 500
MAX_FIELD_LINES = 6


@dataclass(frozen=True, slots=True)
class Findings:
    document: Document
    lines: Lines
    metadata: Metadata
    headline: Headline
    body: Body
    around: Surroundings
    language: str | None
    published: Published
    source: Field
    section: Field
    authors: list[str]
    origins: dict[str, str]
    hints: "Hints"


@dataclass(frozen=True, slots=True)
class Hints:
    """What other pages of the site tell of this one."""

    # The text of the link to it.
    listed: str = ""
    # By its layout: the element where each field stands, what is known of the body, and boxes to pass over.
    places: Mapping[str, LexborNode] = field(default_factory=dict)
    guide: Guide = NO_GUIDE
    unseen: frozenset[int] = frozenset()

    def lines_of(self, name: str, lines: Lines) -> list[Line]:
        if (node := self.places.get(name)) is None:
            return []
        block = block_of(lines, node)
        return lines[block.start : min(block.end, block.start + MAX_FIELD_LINES)]


NO_HINTS = Hints()


# A page that is read by its layout may be read once more, for a second opinion.
_lines_of = lru_cache(maxsize=1)(read_lines)


@lru_cache(maxsize=1)
def _data_of(document: Document) -> tuple[Metadata, State]:
    return read_metadata(document), State(document)


def find_fields(document: Document, fetched_at: datetime | None, hints: Hints = NO_HINTS) -> Findings:
    metadata, state = _data_of(document)
    lines, headline, body = _StoryFinder(document, metadata, state, hints).find()
    language = find_language(
        document, metadata, " ".join([headline.text, *(text[:400] for text in body.paragraphs[:12])])
    )
    around = Surroundings(lines, headline, body, state)
    published = find_published(
        document, metadata, around, language, fetched_at, hints.lines_of("published", lines)
    )
    source = find_source(metadata, around, language, hints.lines_of("source", lines))
    section = find_section(document, metadata, lines, headline, hints.lines_of("section", lines))
    authors, authors_origin = find_authors(metadata, around, language, source.value)
    origins = {
        "title": headline.origin,
        "text": body.origin if body.paragraphs else "",
        "published": published.origin,
        "source": source.origin,
        "section": section.origin,
        "authors": authors_origin,
        "images": body.origin if body.pictures else "",
    }
    origins = {name: origin for name, origin in origins.items() if origin}
    return Findings(
        document,
        lines,
        metadata,
        headline,
        body,
        around,
        language,
        published,
        source,
        section,
        authors,
        origins,
        hints,
    )


@dataclass(frozen=True, slots=True)
class _StoryFinder:
    document: Document
    metadata: Metadata
    state: State
    hints: Hints

    def find(self) -> tuple[Lines, Headline, Body]:
        lines, headline, body = self._without(self.hints.unseen)
        nodes = unseen_nodes(self.document, body.node) if body.node else []
        texts = {node.mem_id: tidy(label_of(node)) for node in nodes[:MAX_UNSEEN]}
        whole = "\n".join(body.paragraphs) if texts else ""
        # A text that is mostly hidden is one that a script will bring into view.
        is_stray = 0 < 2 * sum(len(text) for text in texts.values() if text in whole) < len(whole)
        unseen = set(texts) if is_stray else set()
        return self._without(self.hints.unseen | unseen) if unseen else (lines, headline, body)

    def _without(self, unseen: frozenset[int]) -> tuple[Lines, Headline, Body]:
        """A page that declares itself an article is trusted to mark its menus, if a story is then found."""
        document, metadata = self.document, self.metadata
        if metadata.article or metadata.metas.get("og:type") == "article":
            # Chinese sites print a story's source and files outside the element that they call the article.
            root = None if is_east_asian(metadata.window_title) else _main_part(document)
            lines, headline, body = self._among(read_lines_without_menus(root or document.tree.body, unseen))
            is_shown = headline.line is not None and body.start is not None
            if is_shown and sum(map(len, body.paragraphs)) >= AMPLE_TEXT:
                return lines, headline, body
        return self._among(_lines_of(document, unseen))

    def _among(self, lines: Lines) -> tuple[Lines, Headline, Body]:
        hints, state, metadata = self.hints, self.state, self.metadata
        headline = find_headline(state, lines, metadata, hints.listed, hints.lines_of("title", lines))
        return lines, headline, find_body(self.document, lines, metadata, headline, state, hints.guide)


def _main_part(document: Document) -> LexborNode | None:
    """The <main> around the page's first <h1>, or else the outermost <article>."""
    around = {node.tag: node for node in ancestors(document.tree.css_first("h1"))}
    return around.get("main") or around.get("article")
