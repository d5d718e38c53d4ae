"""Pictures that a page lists in its data, with their captions."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from newsspider.page.body import wording
from newsspider.page.body.pictures import MAX_CAPTION, MAX_PICTURES, absolute
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.likeness import agree, echo, letters, width
from newsspider.page.lines import read_fragment_lines, tidy
from newsspider.page.model import Picture
from newsspider.page.state import Record, State
from newsspider.page.state.records import has_headline, title_of

# Shorter words beside a picture are its format, colour or photographer.
MIN_CAPTION_WIDTH = 10
MAX_LISTS = 200

_MAY_LIST_PICTURES = lazy_regex(r"\.(?:jpe?g|png|webp)\b")
_PICTURE = lazy_regex(r"[./=_](?:jpe?g|png|gif|webp|avif)(?![a-z0-9])", re.I)
_PICTURE_WORD = lazy_regex(r"im(?:g|age)|pic|photo", re.I)
_LESSER = lazy_regex(r"thumb|small|mini|preview|cover|download|\d\d", re.I)
_NOT_OF_THE_STORY = lazy_regex(r"avatar|icon|logo|head_?im|share|qr|banner|watermark|emoj|video|poster", re.I)
_LINK_KEY = lazy_regex(r"(?:\w*_)?(?:url|link|href)|\w+(?:Url|Link)")
_NO_WORDS = lazy_regex(r"[!-~]*|[\d\W年月日]*")


def listed_pictures(state: State, headline: str, base_url: str) -> tuple[list[Picture], bool]:
    """The longest list, and whether its data names the story. Each picture's `line` is 0."""
    lists = (
        (pictures, record.is_own or is_named)
        for record in state.records(headline, _MAY_LIST_PICTURES)
        if not record.is_listed
        for key, items in record.fields.items()
        if isinstance(items, list) and not _NOT_OF_THE_STORY.search(key)
        for is_named in [_names_the_story(record, items, headline)]
        if (pictures := _pictures(record, key, items[:MAX_PICTURES], headline, base_url))
        if record.is_own or is_named or _has_captions(pictures, headline)
    )
    found = [([], False), *islice(lists, MAX_LISTS)]
    return max(found, key=lambda one: (one[1], sum(bool(each.caption) for each in one[0]), len(one[0])))


def _names_the_story(record: Record, items: list[Any], headline: str) -> bool:
    """By the title of its first picture, or of a record beside the list."""
    near = [*items[:1], *(record.fields.values() if record.key else ())]
    return any(has_headline(each, letters(headline)) for each in near[:20])


def _has_captions(pictures: list[Picture], headline: str) -> bool:
    captions = [picture.caption for picture in pictures]
    is_prose = sum(map(wording.ends_sentence, captions)) > 1
    return len(pictures) > 1 and all(captions) and (is_prose or echo(headline, " ".join(captions)) > 0.3)


def _pictures(record: Record, key: str, items: list[Any], headline: str, base_url: str) -> list[Picture]:
    addresses = [_address(key, item) for item in items]
    if sum(map(bool, addresses)) * 2 <= len(items) or _are_teasers(items):
        return []
    captions = [_caption(item, headline) for item in items]
    if not any(captions):
        captions = next(_parallel_captions(record, len(items)), captions)
    found = {
        url: Picture(url, caption)
        for address, caption in zip(addresses, captions, strict=True)
        if (url := absolute(address.replace("&amp;", "&"), base_url))
    }
    return list(found.values())


def _address(list_key: str, item: Any) -> str:
    """Of an item's sizes, the one without a mark of being a smaller copy."""
    fields = item if isinstance(item, dict) else {"": item}
    is_sized = "width" in fields and _PICTURE_WORD.search(list_key)
    found = [
        (bool(_LESSER.search(key)), not _PICTURE.search(value), position, value)
        for position, (key, value) in enumerate(fields.items())
        if _is_address(value) and not _NOT_OF_THE_STORY.search(key) and not value.endswith("html")
        if _PICTURE.search(value) or _PICTURE_WORD.search(key) or is_sized
    ]
    return min(found)[-1] if found else ""


def _is_address(value: Any) -> bool:
    return isinstance(value, str) and value.startswith(("http", "/", "./", "../")) and " " not in value


def _are_teasers(items: list[Any]) -> bool:
    """Items that each have a title and a page of their own are other stories."""
    records = [item for item in items if isinstance(item, dict)]
    pages = {
        value.partition("#")[0]
        for item in records
        for key, value in item.items()
        if _is_address(value) and _LINK_KEY.fullmatch(key)
        if not (_PICTURE.search(value) or _PICTURE_WORD.search(key) or "width" in item)
    }
    return len(pages) > 1 and len({*map(title_of, records), *(str(item.get("name")) for item in records)}) > 2


def _caption(item: Any, headline: str) -> str:
    values = item.values() if isinstance(item, dict) else [item]
    texts = [_plain(value) for value in values if isinstance(value, str) and not _NO_WORDS.fullmatch(value)]
    titles = [
        text for text in texts if len(text) <= len(headline) + 4 and agree(letters(text), letters(headline))
    ]
    own = [text for text in texts if width(text) >= MIN_CAPTION_WIDTH and not (headline and text in titles)]
    return max(own, key=len, default="")


def _parallel_captions(record: Record, count: int) -> Iterator[list[str]]:
    lists = [value for value in record.fields.values() if isinstance(value, list) and len(value) == count]
    captions = [[_caption(text, "") if isinstance(text, str) else "" for text in each] for each in lists[:9]]
    return iter(sorted(filter(any, captions), key=lambda each: -len("".join(set(each)))))


def _plain(text: str) -> str:
    text = text[: 10 * MAX_CAPTION]
    if "<" in text or "&" in text:
        return " ".join(line.text for line in read_fragment_lines(text))
    return tidy(text)
