"""A story whose text stands in a frame."""

from newsspider.page.body.wording import ends_sentence
from newsspider.page.findings import Findings
from newsspider.page.likeness import agree, letters
from newsspider.page.links.collector import is_unseen, is_widget
from newsspider.urls import address_of, looks_like_story, site_of

MOST_LINES_BELOW = 8


def text_frame(findings: Findings, listed: str, tracking_parameters: tuple[str, ...]) -> str | None:
    """The address of a frame of the same site, which follows a headline and a dateline in place of a text."""
    document, headline, body = findings.document, findings.headline, findings.body
    if headline.line is None or findings.published.line is None or body.videos:
        return None
    own = [index for index in body.kept if ends_sentence(findings.lines[index].text)]
    is_linked = bool(listed) and agree(letters(headline.text), letters(listed))
    if (body.paragraphs and body.node is None) or not (is_linked or looks_like_story(document.url)):
        return None
    for frame in findings.lines.players:
        is_below = 0 < frame.line - headline.line <= MOST_LINES_BELOW
        if frame.node.tag != "iframe" or not is_below or is_unseen(frame.node):
            continue
        if any(headline.line < index <= frame.line + MOST_LINES_BELOW // 2 for index in own):
            return None
        href = frame.node.attributes.get("src") or ""
        url = address_of(document.base_url, href, extra_parameters=tracking_parameters)
        if url and url != document.url and site_of(url) == site_of(document.url) and not is_widget(url):
            return url
    return None
