"""Features, and the editions of a column: stories that are alike without being one event."""

import re
from collections.abc import Sequence
from itertools import pairwise, product
from typing import NamedTuple

from newsspider.text.words import Wordage, words_in

_UNDATED, _COLUMN = 0.7, 0.4
_LEAD_LENGTH, _READ_LENGTH, _LONGEST_HEADING = 200, 2500, 16
_ITEMS_OF_A_LIST, _LEAST_ADDRESSES, _CHARACTERS_AN_ADDRESS = 8, 3, 300
_EDITION_GAP, _BOILERPLATE, _SHARE_OF_EDITIONS = 12 * 3600, 0.8, 0.25

_WEEKDAY = r"(?:周|星期)[一二三四五六日天]|(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_MONTH = r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(rf"\d\d?月\d\d?日|{_MONTH} \d\d?\b|\b\d\d? {_MONTH}")
_DAY = re.compile(rf"\d日|[今昨][天日晚晨]|[近当]日|日前|today|yesterday|{_WEEKDAY}|{_DATE.pattern}")
_QUOTATION = re.compile(r'[“"「][^”"」]*[”"」]')
_ADDRESS = re.compile(r"[你您]|\byour?\b")
_ITEM = re.compile(r"\W?(?:\d\d?|[一二三四五六七八九十])[、.)](?!\d)|[【●▲■◆•★]")


class Edition(NamedTuple):
    moment: float
    site: str
    date: str  # that its headline names
    headline: str  # its words, without dates and figures


def newsiness(story: Wordage) -> float:
    """A report says when it happened. A round-up is a list of items, and a horoscope or advice says "you"."""
    text = story.text[:_READ_LENGTH]
    lines = filter(None, map(str.strip, text.splitlines()))
    items = sum(
        bool(_ITEM.match(line)) or (len(line) <= _LONGEST_HEADING < len(after) and line[-1] not in '。.!?"”')
        for line, after in pairwise(lines)
    )
    addresses = len(_ADDRESS.findall(_QUOTATION.sub("", text)))
    if items >= _ITEMS_OF_A_LIST or addresses >= max(_LEAST_ADDRESSES, len(text) / _CHARACTERS_AN_ADDRESS):
        return _COLUMN
    return 1.0 if _DAY.search(text, 0, _LEAD_LENGTH) else _UNDATED


def edition_of(story: Wordage, site: str, moment: float) -> Edition:
    date = _DATE.search(story.title)
    day = str(int(re.findall(r"\d+", date[0])[-1])) if date else ""
    return Edition(moment, site, day, " ".join(words_in(_DAY.sub(" ", _DATE.sub(" ", story.title)))))


def are_editions(ones: Sequence[Edition], others: Sequence[Edition], mean_cosine: float) -> bool:
    """By many of their pairs, since a long story too has a few updates that read like editions."""
    count = sum(_are_editions(*pair, mean_cosine) for pair in product(ones, others))
    return count >= _SHARE_OF_EDITIONS * len(ones) * len(others)


def _are_editions(one: Edition, other: Edition, cosine: float) -> bool:
    if one.date and other.date and one.date != other.date:
        return True
    if one.site != other.site:
        return False
    is_repeated = cosine >= _BOILERPLATE or one.headline == other.headline
    if is_repeated and abs(one.moment - other.moment) >= _EDITION_GAP:
        return True
    # One form of headline, filled in for each sign, town or team.
    mine, theirs = one.headline.split(), other.headline.split()
    return len(mine) == len(theirs) > 1 and sum(map(str.__ne__, mine, theirs)) == 1
