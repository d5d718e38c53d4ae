"""Chooses between the body in the markup and those in the page's data."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from selectolax.lexbor import LexborNode

from newsspider.page.body import videos, wording
from newsspider.page.body.container import find_container
from newsspider.page.body.edges import below_the_dateline, is_footer, lead_lines
from newsspider.page.body.embedded import ENOUGH_ECHO, Embedded, as_html, declared_body, embedded_bodies
from newsspider.page.body.gallery import listed_pictures
from newsspider.page.body.guide import (
    NO_GUIDE,
    PLACE,
    REPETITION,
    Guide,
    block_of,
    ids_within,
    without_furniture,
)
from newsspider.page.body.pictures import (
    MAX_CAPTION,
    bare_pictures,
    contained_pictures,
    pictures_among,
    story_pictures,
)
from newsspider.page.body.removals import prune, with_boxed_prose
from newsspider.page.body.rows import joined
from newsspider.page.body.weights import MAX_DISTANCE, Weights
from newsspider.page.document import Document
from newsspider.page.fields.titles import is_site_name
from newsspider.page.likeness import echo, letters
from newsspider.page.lines import Block, Lines, read_fragment_lines
from newsspider.page.model import Picture, Removal
from newsspider.page.roles import describe
from newsspider.page.state import State
from newsspider.page.visibility import NOT_DISPLAYED

if TYPE_CHECKING:
    from newsspider.page.fields.headline import Headline
    from newsspider.page.metadata import Metadata

# With this much prose in the markup, the page's scripts are not searched for a body.
AMPLE = 600
MAX_EMBEDDED_TRIES = 3
MAX_HIDDEN_TRIES = 50


@dataclass(slots=True)
class Body:
    paragraphs: list[str] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    # The body lies within lines[start:end]; None where it is embedded, or there is none.
    start: int | None = None
    end: int | None = None
    node: LexborNode | None = None
    origin: str = ""
    videos: list[str] = field(default_factory=list)
    # The weight of its prose.
    weight: float = 0.0
    is_gallery: bool = False
    # The numbers of the lines that make the text, and what else the container holds.
    kept: list[int] = field(default_factory=list)
    removed: list[Removal] = field(default_factory=list)
    # Those that `kept` counts, without the site's links and furniture within them.
    lines: Lines = field(default_factory=Lines)


def find_body(
    document: Document,
    lines: Lines,
    metadata: Metadata,
    headline: Headline,
    state: State,
    guide: Guide = NO_GUIDE,
) -> Body:
    shown = _shown_body(lines, metadata, headline, guide, document.base_url) if lines else Body()
    if guide.is_chosen:
        return shown
    is_placed = guide.container is not None and bool(shown.paragraphs or shown.pictures)
    is_doubtful = shown.weight < AMPLE or (headline.line is None and not is_placed)
    candidates = [declared] if (declared := declared_body(metadata.article)) else []
    if is_doubtful:
        found = embedded_bodies(document, state, headline.text, is_placed)
        candidates += [each for each in found if each.is_own or shown.weight < 2 * AMPLE]
    body = _best_of(shown, candidates, document.base_url, headline, is_doubtful)
    body.videos = body.videos or shown.videos or videos.declared_videos(metadata, document.base_url)
    if is_doubtful and headline.text and not is_site_name(headline.text, set()):
        first = lines[body.start] if body.start else None
        follows_date = first and first.tag == "p" and wording.is_dateline(lines[(body.start or 0) - 1].text)
        is_story = is_placed or bool(follows_date) or _is_plainly_the_story(body, headline)
        body.videos = body.videos or videos.video_in_data(state, headline.text, document.base_url)
        if not is_story and body.videos:
            body = _described(body, document, metadata, headline)
            is_story = bool(body.paragraphs)
        if not is_story or not body.pictures:
            body = _with_gallery(body, is_story, state, document.base_url, headline)
    # Some systems fill every picture's alternative text with the headline.
    body.pictures = [
        replace(one, caption="") if one.caption == headline.text else one for one in body.pictures
    ]
    return body


def read_fragment(html: str, base_url: str) -> Body:
    """Every line and picture of a piece of HTML."""
    lines = read_fragment_lines(html)
    kept = list(range(len(lines)))
    return assemble(lines, kept, pictures_among(lines, lines.images, kept, base_url))


def _shown_body(lines: Lines, metadata: Metadata, headline: Headline, guide: Guide, base_url: str) -> Body:
    if guide.container is not None:
        known = block_of(lines, guide.container)
        lines, removed = without_furniture(lines, known, guide.furniture) if guide.furniture else (lines, [])
        weights = Weights(lines, headline.line, known)
        body = _text_in(known, weights, metadata, guide, base_url)
        body.removed[:0] = removed
        if not body.kept:
            inside = ids_within(known.node)
            body.pictures = contained_pictures(lines, inside, base_url) or bare_pictures(weights, base_url)
            body.videos = videos.videos_of(
                [one for one in lines.players if one.node.mem_id in inside], base_url
            )
        return body
    weights = Weights(lines, headline.line)
    container = find_container(weights)
    body = _text_in(container, weights, metadata, guide, base_url) if container else Body()
    if body.kept and not is_footer(weights, body.kept, base_url):
        return body
    pictures = bare_pictures(weights, base_url)
    bare = None if pictures else below_the_dateline(weights, body.start or len(lines))
    body = (
        _shown_body(lines, metadata, headline, Guide(bare.node), base_url)
        if bare
        else Body(pictures=pictures)
    )
    below = len(lines) + 1 if headline.line is None else headline.line
    return replace(body, videos=videos.shown_videos(weights, below - 1, below + MAX_DISTANCE, base_url))


def _text_in(container: Block, weights: Weights, metadata: Metadata, guide: Guide, base_url: str) -> Body:
    boxes, kept, removed = prune(weights, container, guide.repeated)
    lines, headline = boxes.lines, weights.headline
    if guide.is_whole:
        lines, removed = weights.lines, []
        kept = [index for index in range(container.start, container.end) if index != headline]
    elif guide.is_chosen:
        kept, removed = with_boxed_prose(boxes, kept, removed, guide.repeated)
    # A flash has no text but its headline. With pictures, they are the story.
    is_flash = headline is not None and [lines[index].text for index in kept[:2]] == [lines[headline].text]
    if is_flash and bare_pictures(weights, base_url):
        removed.append(Removal(lines[kept.pop()].text, (PLACE, REPETITION)))
    if not kept:
        return Body(node=container.node, origin=describe(container.node), removed=removed)
    lead = [] if guide.is_chosen else lead_lines(weights, kept, metadata.descriptions())
    pictures = story_pictures(boxes, kept, base_url, guide.repeated)
    body = assemble(lines, lead + kept, [replace(each, line=each.line + len(lead)) for each in pictures])
    body.start, body.end = (lead or kept)[0], kept[-1] + 1
    body.kept, body.removed, body.lines = lead + kept, removed, lines
    body.node, body.origin = container.node, describe(container.node)
    body.weight = sum(weights.of[index] for index in kept)
    top = body.start if headline is None else min(headline, body.start)
    body.videos = videos.shown_videos(weights, top, body.end, base_url)
    return body


def _best_of(
    shown: Body, candidates: list[Embedded], base_url: str, headline: Headline, is_doubtful: bool
) -> Body:
    # Markup keeps paragraphs and pictures best, so data must offer clearly more.
    body, needed = shown, shown.weight * (1.5 if is_doubtful else 3)
    candidates.sort(key=lambda each: (not each.is_own, each.is_summary, -len(each.html)))
    for embedded in candidates[:MAX_EMBEDDED_TRIES]:
        if wording.size_of(embedded.html) > needed:
            other = _embedded_body(embedded, base_url, headline)
            if other.weight > needed and _may_replace(embedded, other, body, headline):
                body, needed = other, 1.2 * other.weight
    return body


def _embedded_body(embedded: Embedded, base_url: str, headline: Headline) -> Body:
    lines = read_fragment_lines(embedded.html)
    if not lines:
        return Body()
    whole = lines.blocks[-1]
    weights = Weights(lines, 0 if lines[0].text == headline.text else None, whole)
    boxes, kept, removed = prune(weights, whole, NO_GUIDE.repeated)
    if not kept:
        return Body()
    body = assemble(boxes.lines, kept, pictures_among(lines, lines.images, kept, base_url))
    body.origin, body.removed = embedded.origin, removed
    body.videos = videos.videos_of(lines.players, base_url)
    body.weight = boxes.weight * (1 - weights.link_share(whole))
    return body


def _may_replace(embedded: Embedded, other: Body, shown: Body, headline: Headline) -> bool:
    """A brief right below its headline gives way only to data that is plainly the same story."""
    if not _is_brief(shown, headline) or embedded.origin.startswith("JSON-LD"):
        return True
    if embedded.is_own and not embedded.is_summary:
        return True
    return max(shown.paragraphs, key=len)[:20] in "".join(other.paragraphs) or "textarea" in embedded.origin


def _is_brief(body: Body, headline: Headline) -> bool:
    if headline.line is None or body.start is None or not 0 < body.start - headline.line < 6:
        return False
    return any(wording.ends_sentence(text) and not wording.is_tool(text) for text in body.paragraphs)


def _is_plainly_the_story(body: Body, headline: Headline) -> bool:
    """As opposed to the most wordy piece of furniture on a page whose story is a video or a gallery."""
    if not body.paragraphs:
        return False
    if body.start is None or body.weight >= AMPLE or _is_brief(body, headline):
        return True
    return echo(headline.text, " ".join(body.paragraphs)) >= ENOUGH_ECHO


def _described(body: Body, document: Document, metadata: Metadata, headline: Headline) -> Body:
    """A video's text is its description, which the page may keep hidden until it is asked for."""
    nodes = document.tree.css(NOT_DISPLAYED)[:MAX_HIDDEN_TRIES]
    hidden = [node for node in nodes if not node.css_first("li, textarea, script")]
    candidates = [(node.text().strip(), node.inner_html or "") for node in hidden]
    candidates += [(text, as_html(text)) for text in metadata.descriptions()]
    for text, html in candidates:
        key = letters(text[:AMPLE])
        if key in letters(headline.text) or not wording.has_sentence_marks(text):
            continue
        if key[:20] in letters("".join(body.paragraphs)):
            return body
        if echo(headline.text, text) >= ENOUGH_ECHO / 2 and not key.startswith(letters(headline.text)):
            described = _embedded_body(Embedded(html, "description"), document.base_url, headline)
            return replace(described, videos=body.videos)
    return Body(videos=body.videos)


def _with_gallery(body: Body, is_story: bool, state: State, base_url: str, headline: Headline) -> Body:
    """The captions are a gallery's text, each once, since many have one caption for all their pictures."""
    pictures, is_own = listed_pictures(state, headline.text, base_url)
    if not pictures or (is_story and not is_own and body.start is not None):
        return body
    captions = {picture.caption for picture in pictures}
    own = body.paragraphs if is_story and not captions.issuperset(body.paragraphs) else []
    paragraphs, placed = {letters(text): text for text in own}, []
    for picture in pictures:
        placed.append(Picture(picture.url, picture.caption[:MAX_CAPTION], len(paragraphs)))
        if picture.caption:
            paragraphs.setdefault(letters(picture.caption), picture.caption)
    gallery = body if is_story else Body(origin="script data", videos=body.videos)
    return replace(gallery, paragraphs=list(paragraphs.values()), pictures=placed, is_gallery=True)


def assemble(lines: Lines, kept: list[int], pictures: list[Picture]) -> Body:
    texts, counts = joined(lines, kept)
    return Body(texts, [replace(picture, line=counts[picture.line]) for picture in pictures])
