"""Everything that is found on a page before it is judged."""

from dataclasses import dataclass
from datetime import datetime

from newsspider.page.body import Body, find_body
from newsspider.page.document import Document
from newsspider.page.fields.byline import find_authors
from newsspider.page.fields.headline import Headline, find_headline
from newsspider.page.fields.language import find_language
from newsspider.page.fields.published import Published, find_published
from newsspider.page.fields.source import find_source
from newsspider.page.fields.surroundings import Surroundings
from newsspider.page.lines import Line, Lines, read_lines, read_lines_without_menus
from newsspider.page.metadata import Metadata, read_metadata

# With less text outside its menus, a page is read again, whole.
AMPLE_TEXT = 400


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
    lines, headline, body = _find_story(document, metadata)
    language = find_language(
        document, metadata, " ".join([headline.text, *(text[:400] for text in body.paragraphs[:12])])
    )
    around = Surroundings(lines, headline, body)
    published = find_published(document, metadata, around, body, language, fetched_at)
    source, source_origin = find_source(document, metadata, around, body, language)
    authors, authors_origin = find_authors(metadata, around, body.paragraphs, language)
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


def _find_story(document: Document, metadata: Metadata) -> tuple[Lines, Headline, Body]:
    """A page that declares itself an article is trusted to mark its menus too, if a story is then found."""
    if metadata.article or metadata.metas.get("og:type") == "article":
        lines, headline, body = _story_in(read_lines_without_menus(document), document, metadata)
        is_shown = headline.line is not None and body.start is not None
        if is_shown and sum(map(len, body.paragraphs)) >= AMPLE_TEXT:
            return lines, headline, body
    return _story_in(read_lines(document), document, metadata)


def _story_in(lines: Lines, document: Document, metadata: Metadata) -> tuple[Lines, Headline, Body]:
    headline = find_headline(document, lines, metadata)
    return lines, headline, find_body(document, lines, metadata, headline)
