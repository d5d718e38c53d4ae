"""A page read with what the crawl knows: its site's template, and the link that led to it."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from datetime import date

from newsspider.page.body.wording import is_detail
from newsspider.page.dates import day_of
from newsspider.page.findings import Hints
from newsspider.page.likeness import echo, width
from newsspider.page.model import Page, Referral, Removal
from newsspider.page.template.marks import Kind, Outline, Template, kind_of
from newsspider.page.template.parts import LEAD_ECHO, PARAGRAPH_WIDTH, Part, parts_of

_NAMES = {
    Kind.LINE: "line",
    Kind.LABEL: "line",
    Kind.ENDING: "ending",
    Kind.HEADLINE: "headline",
    Kind.AFFIX: "part of the headline",
    Kind.UNLISTED_AFFIX: "part of the headline",
    Kind.PICTURE: "picture",
}


def cleaned(
    page: Page, read: Callable[[Hints], Page], template: Template, referral: Referral
) -> tuple[Page, Outline, list[Removal]]:
    """`read` reads the page again, where the template was taken for its headline or its text."""
    parts = parts_of(page, referral.text)
    outline = Outline.of([part.mark for part in parts], template, referral.text)
    found, misread = _found(parts, template), []
    label = next((part for part in found if kind_of(part.mark) == Kind.HEADLINE), None)
    junk = [part for part in found if part.line >= 0]
    has_only_junk = bool(junk) and width(_without(page, junk).text) < PARAGRAPH_WIDTH
    if label or has_only_junk:
        masked = frozenset(part.text for part in junk if has_only_junk)
        again = read(Hints(referral.text, page.title if label else "", masked))
        if label and not (referral.text or _has_fitting_title(again)):
            again.title = page.title
        if again.text and (not has_only_junk or _is_better_text(again)):
            again.is_news, again.score = again.is_news or page.is_news, max(again.score, page.score)
            misread = ([label] if label and again.title != page.title else []) + junk * has_only_junk
            page, found = again, _found(parts_of(again, referral.text), template)
    found = [part for part in found if kind_of(part.mark) != Kind.HEADLINE]
    clean = _without(page, found)
    if not (clean.text or clean.images or clean.videos):
        clean, found = page, []
    if referral.published and not _has_own_date(clean, referral.published):
        clean.published, clean.origins["published"] = referral.published, "the feed that lists it"
    removals = {part.text: _removal(part, template) for part in misread + found}
    return clean, outline, list(removals.values())


def _removal(part: Part, template: Template) -> Removal:
    return Removal(_NAMES[Kind(kind_of(part.mark))], part.text, template.counts[part.mark])


def _has_own_date(page: Page, listed: date) -> bool:
    """A feed's date may be that of an update, so it beats only a guess."""
    if page.published is None or page.origins.get("published") == "line below the text":
        return page.published is not None and day_of(page.published) == day_of(listed)
    return page.origins.get("published") != "URL" or day_of(page.published) != day_of(listed)


def _is_better_text(page: Page) -> bool:
    """Without the template's text, the next most wordy thing on the page may be its footer."""
    return page.is_news or _has_fitting_title(page)


def _has_fitting_title(page: Page) -> bool:
    return echo(page.title, page.text) >= LEAD_ECHO and not is_detail(page.title)


def _found(parts: list[Part], template: Template) -> list[Part]:
    """Of a line and its endings, only the longest."""
    hits = set(template.found_in([part.mark for part in parts]))
    found: dict[object, Part] = {}
    position = -1
    for part in parts if hits else ():
        position += kind_of(part.mark) <= Kind.LABEL
        if (position if part.line >= 0 else -1, part.mark) in hits:
            found.setdefault(part.line if part.line >= 0 else part.text, part)
    return list(found.values())


def _without(page: Page, parts: list[Part]) -> Page:
    if not parts:
        return page
    title, lines = page.title, page.text.split("\n")
    for part in sorted(parts, key=lambda part: -len(part.text)):
        if part.line >= 0:
            lines[part.line] = lines[part.line].removesuffix(part.text).rstrip()
        elif kind_of(part.mark) in (Kind.AFFIX, Kind.UNLISTED_AFFIX):
            title = title.removeprefix(part.text).removesuffix(part.text).strip()
    kept = [number for number, line in enumerate(lines) if line]
    pictures = {part.text for part in parts if kind_of(part.mark) == Kind.PICTURE}
    images = [
        replace(each, line=bisect_left(kept, each.line)) for each in page.images if each.url not in pictures
    ]
    return replace(page, title=title or page.title, text="\n".join(filter(None, lines)), images=images)
