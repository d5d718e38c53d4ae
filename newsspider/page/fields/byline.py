"""Who wrote the story. Editors, photographers and proof-readers are not its authors."""

from newsspider.page.fields.names import BY, distinct, is_person, split_authors, western_names
from newsspider.page.fields.signatures import Credits, bare_signatures, signatures
from newsspider.page.fields.surroundings import Surroundings, elements
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.likeness import letters
from newsspider.page.metadata import Metadata, tidy
from newsspider.page.state.credits import OUTLET

__all__ = ["find_authors", "split_authors"]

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


def find_authors(
    metadata: Metadata, around: Surroundings, language: str | None, source: str | None
) -> tuple[list[str], str]:
    """The names, and where they were found."""
    if language != "zh":
        return next((credit for credit in _western(metadata, around, language) if credit[0]), ([], ""))
    outlets = " ".join([source or "", *metadata.site_names(), _after_headline(metadata, around)])
    account: tuple[list[str], str] = [], ""
    for names, origin in _chinese(metadata, around, source):
        people = [name for name in names if not _is_outlet(name, outlets, is_alone=len(names) == 1)]
        # A platform calls the account the author, and the text may then name the writer.
        if people == [source]:
            account = people, origin
        elif people:
            return people, origin
    return account


def _after_headline(metadata: Metadata, around: Surroundings) -> str:
    return metadata.window_title.partition(around.headline.text or " ")[2]


def _is_outlet(name: str, outlets: str, is_alone: bool) -> bool:
    """An account or a blog may well bear the name of its one author."""
    is_named_like_one = bool(OUTLET.fullmatch(name)) and not is_person(name)
    if is_alone:
        return is_named_like_one and name in outlets
    return is_named_like_one or name in outlets


def _chinese(metadata: Metadata, around: Surroundings, source: str | None) -> Credits:
    """The metas of Chinese pages mostly name the site or the editor, so the last line must agree."""
    yield from signatures(around)
    declared = distinct(name for value in _declared(metadata) for name in split_authors(value))
    yield [name for name in declared if len(name) <= 3 and name[-1] not in "社网报網報"], "JSON-LD author"
    yield from _by_line(around)
    yield from bare_signatures(around, source)
    for meta in ("author", "article:author"):
        name = metadata.metas.get(meta, "")
        if is_person(name) and any(name in text for text in around.body.paragraphs[-1:] if len(text) < 40):
            yield [name], f"meta {meta}"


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
