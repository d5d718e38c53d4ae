"""An entry as a `Page`: its term, its lines and its facts."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from newsspider.page.body import wording
from newsspider.page.body.choice import assemble
from newsspider.page.body.pictures import pictures_among
from newsspider.page.body.weights import HEADINGS, Weights
from newsspider.page.document import Document
from newsspider.page.entries.sections import TimedEntry, is_dateline, style_of, without_marks
from newsspider.page.fields.language import find_language
from newsspider.page.fields.published import declared_date
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.likeness import letters
from newsspider.page.lines import Line, Lines, read_lines
from newsspider.page.metadata import read_metadata
from newsspider.page.model import Page
from newsspider.page.reader import read_page
from newsspider.page.roles import describe

_TITLE_PARTS = lazy_regex(r"\s?[_|｜]\s?|\s[-–—]\s|——|(?<=[^\x00-\x7f])-(?=[^\x00-\x7f])")
_QUALIFIERS = lazy_regex(r"\s?[(（][^()（）]*[)）](?=$|\s?[_|｜–—-])")


def read_entry(document: Document, fetched_at: datetime) -> Page:
    """Its `is_news` says whether the page is an entry."""
    metadata, lines = read_metadata(document), read_lines(document)
    page = Page(document.url, window_title=metadata.window_title)
    headline = _term(lines, metadata.window_title)
    if headline is None:
        return replace(page, reasons=["it shows no term that its title names"])
    weights = Weights(lines, None)
    entry = TimedEntry(weights, headline)
    kept = entry.text_lines()
    page.title, page.origins["title"] = without_marks(lines[headline].text), f"<{lines[headline].tag}>"
    objection = entry.objection(kept)
    for index in kept:
        lines[index].text = without_marks(_without_term(lines[index], page.title))
    kept = _join_facts(lines, [index for index in kept if lines[index].text])
    body = assemble(lines, kept, pictures_among(lines, entry.images(), kept, document.base_url))
    page.text, page.images = "\n".join(body.paragraphs), body.pictures
    page.language = find_language(document, metadata, page.text[:2000])
    # The dates in an entry are those of its subject and its references.
    page.published, origin = declared_date(metadata)
    page.origins |= {"text": describe(entry.container.node)} | ({"published": origin} if origin else {})
    if any(map(is_dateline, lines[headline + 1 : headline + 3])):
        story = read_page(document, fetched_at)
        page.published, page.source, page.authors = story.published, story.source, story.authors
        page.origins = story.origins | page.origins
    page.is_news, page.score = objection is None, float(objection is None)
    page.reasons = [objection or "it is an entry: a term that the title names, and its explanation"]
    return page


def _term(lines: Lines, window_title: str) -> int | None:
    titles = window_title, _QUALIFIERS.sub("", window_title)
    names = {letters(_TITLE_PARTS.split(title)[0]) for title in titles} - {""}
    found = [
        index
        for index, line in enumerate(lines)
        if line.tag in HEADINGS or "tit" in (line.node.attributes.get("class") or "").lower()
        if not line.text.startswith("#")  # A topic of discussion.
        if len(line.text) < 200 and not names.isdisjoint(map(letters, _spellings(line)))
    ]
    return min(found, key=lambda index: lines[index].tag != "h1", default=None)


def _spellings(line: Line) -> Iterator[str]:
    yield _QUALIFIERS.sub("", without_marks(line.text))
    yield without_marks(line.text)


def _without_term(line: Line, term: str) -> str:
    """Some sites put the term before each heading, unseen, for search engines."""
    is_apart = line.tag in HEADINGS and line.opening.text_content == term and line.text != term
    return line.text.removeprefix(term) if is_apart else line.text


def _join_facts(lines: Lines, kept: list[int]) -> list[int]:
    """A name and its value make one line."""
    joined: list[int] = []
    for index in kept:
        line, above = lines[index], lines[joined[-1]] if joined else None
        if above and above.tag == "dt" and line.tag == "dd":
            squeezed = above.text.replace(" ", "")
            name = squeezed if wording.is_east_asian(squeezed) and len(squeezed) < 5 else above.text
            is_first = lines[index - 1] is above
            value = _without_toggle(line)
            above.text = f"{name.rstrip(':：')}：{value}" if is_first else f"{above.text} {value}"
        else:
            joined.append(index)
    repeated = _repeated_facts(lines, [index for index in joined if lines[index].tag == "dt"])
    return [index for index in joined if index not in repeated and not _is_bare_name(lines, index)]


def _without_toggle(line: Line) -> str:
    toggle = line.text[-2:]
    is_button = toggle in ("展开", "收起") and any(
        link.text().strip() == toggle for link in line.node.css("a")
    )
    return line.text.removesuffix(toggle).rstrip() if is_button else line.text


def _repeated_facts(lines: Lines, facts: list[int]) -> set[int]:
    """Those of a card that the full box has too, and the folded copy of a long value."""
    styles: dict[str, tuple[str, str]] = {}
    repeated, following = set(), ""
    for index in reversed(facts):
        text, style = lines[index].text, style_of(lines[index].block)
        value = letters(text.partition("：")[2])
        if value and (styles.setdefault(value, style) != style or following.startswith(letters(text))):
            repeated.add(index)
        following = letters(text)
    return repeated


def _is_bare_name(lines: Lines, index: int) -> bool:
    return lines[index].tag == "dt" and "：" not in lines[index].text and len(lines[index].text) < 7
