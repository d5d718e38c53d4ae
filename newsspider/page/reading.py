"""Everything that is found on a page before it is judged."""

from dataclasses import dataclass
from datetime import datetime

from newsspider.page.body import Body, find_body
from newsspider.page.byline import find_authors
from newsspider.page.document import Document
from newsspider.page.headline import Headline, find_headline
from newsspider.page.language import find_language
from newsspider.page.lines import Line, read_lines
from newsspider.page.metadata import Metadata, read_metadata
from newsspider.page.published import Published, find_published
from newsspider.page.source import find_source
from newsspider.page.surroundings import Surroundings


@dataclass(frozen=True, slots=True)
class Reading:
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


def read_fields(document: Document, fetched_at: datetime | None) -> Reading:
    lines = read_lines(document)
    metadata = read_metadata(document)
    headline = find_headline(document, lines, metadata)
    body = find_body(document, lines, metadata, headline)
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
    return Reading(
        document, lines, metadata, headline, body, around, language, published, source, authors, origins
    )
