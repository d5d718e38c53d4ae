"""A parsed page to a `Page`."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from newsspider.page.attachments import add_attachments
from newsspider.page.document import Document
from newsspider.page.findings import Findings, find_fields
from newsspider.page.model import Page
from newsspider.page.verdict.score import judge


@contextmanager
def collector_paused() -> Iterator[None]:
    """A page's many lines are all freed at its end, so searching them for garbage only takes time."""
    if was_running := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


def read_page(document: Document, fetched_at: datetime | None) -> Page:
    """Every field is filled, whatever the verdict. Relative dates resolve against `fetched_at`."""
    return page_of(find_fields(document, fetched_at))


def page_of(findings: Findings, fills_layout: bool = False) -> Page:
    verdict = judge(findings, fills_layout)
    page = Page(
        url=findings.document.url,
        title=findings.headline.text,
        text="\n".join(findings.body.paragraphs),
        published=findings.published.value,
        source=findings.source.value,
        authors=findings.authors,
        language=findings.language,
        images=findings.body.pictures,
        videos=findings.body.videos,
        is_news=verdict.is_news,
        score=verdict.score,
        reasons=verdict.reasons,
        window_title=findings.metadata.window_title,
        further={name: value for name, value in _further(findings).items() if value},
        origins=findings.origins,
        removed=findings.body.removed,
    )
    add_attachments(page, findings)
    return page


def _further(findings: Findings) -> dict[str, str | None]:
    """Each is a field of `Story`."""
    return {"section": findings.section.value}
