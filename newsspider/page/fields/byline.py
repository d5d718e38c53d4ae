"""Who wrote the story. Editors, photographers and proof-readers are not its authors."""

from collections.abc import Iterator

from newsspider.page.fields.names import BY, HAN, distinct, split_authors, western_names
from newsspider.page.fields.surroundings import Surroundings, elements
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.likeness import letters
from newsspider.page.metadata import Metadata, tidy
from newsspider.page.state.credits import OUTLET

__all__ = ["find_authors", "split_authors"]

_MAY_BE_SIGNED = lazy_regex("[者撰笔文员員]")
_LABELLED = lazy_regex(
    r"(?:作\s?者|撰[稿文]人?|执笔人?|(?<![\w/])文(?:字|/图)?)\s?[:：/／|丨｜]\s?(?P<anyone>.{0,80})"
    r"|(?<![摄攝]影)(?:记者|記者|通讯员|通訊員)"
    r"(?P<person>[\s:：/／].{1,80}|[^\s，。]{2,3}(?:[/／、 ].{0,40})?$)"
)
_IN_BRACKETS = lazy_regex(r"[（(【〔\[]([^（()）【】〔〕\[\]]{2,80})[）)】〕\]]")
_REPORTER = lazy_regex(r"(?<![摄攝]影)(?:记者|記者|通讯员|通訊員|作者[:：\s]|^文[/／])(?![注按][:：])")
_PHOTO_CREDIT = lazy_regex(r"[摄攝](?![影像])|[摄攝]影\W?$")
_WIRE_OPENING = lazy_regex(rf"[电電讯訊]\s?(?:记者|記者)\s?([{HAN}、 ]{{2,20}}?)\s?[报報][道導]")
_BYLINE_PARTS = lazy_regex(r" [|·•–—-] |(?<=\d) (?=[Bb]y )")
_METAS = (
    "author",
    "article:author",
    "parsely-author",
    "sailthru.author",
    "dc.creator",
    "byl",
    "citation_author",
)
_MARKED = '[rel~="author"], [itemprop~="author"], [class*="author" i], [class*="byline" i]'

Credits = Iterator[tuple[list[str], str]]


def find_authors(
    metadata: Metadata, around: Surroundings, language: str | None, source: str | None
) -> tuple[list[str], str]:
    """The names, and where they were found."""
    if language != "zh":
        return next((credit for credit in _western(metadata, around, language) if credit[0]), ([], ""))
    outlets = " ".join([source or "", *metadata.site_names(), _after_headline(metadata, around)])
    for names, origin in _chinese(metadata, around, around.body.paragraphs):
        if people := [name for name in names if not _is_outlet(name, outlets, is_alone=len(names) == 1)]:
            return people, origin
    return [], ""


def _after_headline(metadata: Metadata, around: Surroundings) -> str:
    return metadata.window_title.partition(around.headline.text or " ")[2]


def _is_outlet(name: str, outlets: str, is_alone: bool) -> bool:
    """An account or a blog may well bear the name of its one author."""
    return name in outlets and (not is_alone or bool(OUTLET.fullmatch(name)))


def _chinese(metadata: Metadata, around: Surroundings, paragraphs: list[str]) -> Credits:
    """The metas of Chinese pages mostly name the site or the editor."""
    yield from _labelled(around)
    yield from _signed(paragraphs)
    declared = distinct(name for value in _declared(metadata) for name in split_authors(value))
    yield [name for name in declared if len(name) <= 3 and name[-1] not in "社网报網報"], "JSON-LD author"
    yield from _by_line(around)


def _western(metadata: Metadata, around: Surroundings, language: str | None) -> Credits:
    # A Japanese name has a space between its two parts.
    split = western_names if language == "ja" else split_authors
    declared = distinct(name for value in _declared(metadata) for name in split(value))
    if len(declared) == 1 and letters(declared[0]) in map(letters, metadata.site_names()):
        yield from _by_line(around)
    yield declared, "JSON-LD author"
    for name in filter(metadata.metas.__contains__, _METAS):
        yield distinct(split(tidy(metadata.metas[name]))), f"meta {name}"
    yield from _by_line(around)
    yield from _marked_up(around)


def _declared(metadata: Metadata) -> list[str]:
    return metadata.names(metadata.article.get("author") or metadata.article.get("creator"))


def _people(text: str) -> list[str]:
    """In running text only what is short enough to be a name counts."""
    return [name for name in split_authors(text) if len(name) <= 4 or "·" in name or name.isascii()]


def _labelled(around: Surroundings) -> Credits:
    for line in around.head + around.foot + around.above[:2]:
        match = _MAY_BE_SIGNED.search(line.text) and _LABELLED.search(line.text)
        if match and not _PHOTO_CREDIT.search(match[0]):
            yield _people(match["person"]) if match["person"] else split_authors(match["anyone"]), "byline"


def _signed(paragraphs: list[str]) -> Credits:
    """（记者 甲 乙） at the start or the end of the text."""
    for text in [text[:120] for text in paragraphs[:4]] + [text[-90:] for text in paragraphs[-3:]]:
        for inside in _IN_BRACKETS.findall(text):
            if _REPORTER.search(inside) and not _PHOTO_CREDIT.search(inside):
                yield _people(inside), "signature in the text"
        if match := _WIRE_OPENING.search(text):
            yield _people(match[1]), "signature in the text"


def _by_line(around: Surroundings) -> Credits:
    texts = [line.text for line in around.head + around.above[:3]]
    for text, following in zip(texts, [*texts[1:], ""], strict=False):
        for part in _BYLINE_PARTS.split(f"{text} {following}" if BY.fullmatch(f"{text} ") else text):
            if BY.match(part):
                yield [name for name in split_authors(part) if not name[0].islower()], "byline"


def _marked_up(around: Surroundings) -> Credits:
    for line in around.head + around.above[:3]:
        texts = [
            text for node in elements(line, _MARKED) if (text := tidy(node.text())) and text in line.text
        ]
        innermost = [text for text in texts if not any(other != text and other in text for other in texts)]
        yield distinct(name for text in innermost for name in split_authors(text)), "author markup"
