"""A parsed page to a `Page`."""

from datetime import datetime

from newsspider.page.document import Document
from newsspider.page.model import Page
from newsspider.page.reading import read_fields
from newsspider.page.verdict import judge


def read_page(document: Document, fetched_at: datetime | None) -> Page:
    """Every field is filled, whatever the verdict. Relative dates resolve against `fetched_at`."""
    reading = read_fields(document, fetched_at)
    verdict = judge(reading)
    return Page(
        url=document.url,
        title=reading.headline.text,
        text="\n".join(reading.body.paragraphs),
        published=reading.published.value,
        source=reading.source,
        authors=reading.authors,
        language=reading.language,
        images=reading.body.pictures,
        is_news=verdict.is_news,
        score=verdict.score,
        reasons=verdict.reasons,
        window_title=reading.metadata.window_title,
        origins=reading.origins,
    )
