"""Grouping the reports of one happening, a story at a time.

Reports of one happening share rare words, names above all, and are close in time. A story is compared only
with a few events that are listed under its own weightiest words and days, so its cost is bounded.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from heapq import nlargest
from typing import NamedTuple
from zlib import crc32

from newsspider.text.words import Vocabulary, Wordage, rarity

THRESHOLD = 0.22
_DAY = 86_400
# Likeness halves over this time.
_FADING = 3 * _DAY
_RARITY_POWER = 3
_ORDINARY_WORD_RARITY = 0.7
# Many weak likenesses say more than one, up to this many pairs of stories.
_COMPANY_POWER, _MOST_PAIRS = 0.25, 16
# A story whose lead names no day is more often a feature than a report.
_TIMELESS = 0.75
_WORDS_OF_STORY, _WORDS_OF_EVENT = 60, 120
_KEY_WORDS, _KEY_PERIOD = 16, 4 * _DAY
_EVENTS_A_KEY, _CANDIDATES = 6, 10
# Editions of a bulletin are this far apart, and this alike: from one outlet, or from two.
_EDITION_GAP = 8 * 3600
_ONE_OUTLETS_TEMPLATE, _SHARED_TEMPLATE = 0.45, 0.7
_EDITIONS_KEPT, _FIGURES_KEPT, _FEWEST_FIGURES = 8, 10, 3
_LEAD_LENGTH, _FIGURES_LENGTH = 200, 600

_NAMES_A_DAY = re.compile(
    r"\d日|[今昨][天日晚晨]|[近当]日|日前|时间|(?:周|星期)[一二三四五六日]|(?:to|yester|mon|tues|wednes|thurs|fri|satur|sun)day"
)
_DATE = re.compile(r"(\d\d?)月(\d\d?)日")
_FIGURE = re.compile(r"(?<![\d.])\d++(?:\.\d+)?+(?![年月日时点])|\d+\.\d+")
_CHANGES_BY_EDITION = re.compile(r"(?:周|星期)[一二三四五六日天]|[\W\d]")


class Edition(NamedTuple):
    """What tells a story from another day's edition of the same bulletin."""

    outlet: str
    moment: float
    day: str
    headline: int  # without its figures
    date: str  # that its headline names
    figures: list[str]


@dataclass
class Cluster:
    """The reports of one event, without their reprints."""

    size: int
    moment: float  # their mean
    timely: float  # their mean
    words: dict[str, float]  # the mean of their unit vectors
    editions: list[Edition]

    def with_(self, other: "Cluster") -> "Cluster":
        size = self.size + other.size
        mine, theirs = self.size / size, other.size / size
        words = {word: weight * mine for word, weight in self.words.items()}
        for word, weight in other.words.items():
            words[word] = words.get(word, 0.0) + weight * theirs
        editions = self.editions + other.editions
        del editions[_EDITIONS_KEPT // 2 : -_EDITIONS_KEPT // 2]
        moment, timely = (
            self.moment * mine + other.moment * theirs,
            self.timely * mine + other.timely * theirs,
        )
        return Cluster(size, moment, timely, _weightiest(words, _WORDS_OF_EVENT, 1), editions)

    def keys(self, *, nearby: bool = False) -> list[str]:
        """Where it is listed, or with `nearby`, where others like it may be."""
        period, rest = divmod(self.moment, _KEY_PERIOD)
        periods = [period, period + (1 if rest > _KEY_PERIOD / 2 else -1)] if nearby else [period]
        return [f"{period:.0f} {word}" for word in list(self.words)[:_KEY_WORDS] for period in periods]


def cluster_of(story: Wordage, vocabulary: Vocabulary, outlet: str, moment: float, day: str) -> Cluster:
    ordinary = story.lower_case_words
    words = {
        word: weight
        * vocabulary.surprise(word)
        * (_ORDINARY_WORD_RARITY if word in ordinary else rarity(word)) ** _RARITY_POWER
        for word, weight in story.weights.items()
    }
    date = _DATE.search(story.title)
    edition = Edition(
        outlet,
        moment,
        day,
        crc32(_CHANGES_BY_EDITION.sub("", story.title).encode()),
        f"{int(date[1])}-{int(date[2])}" if date else "",
        list(dict.fromkeys(_FIGURE.findall(story.text, 0, _FIGURES_LENGTH)))[:_FIGURES_KEPT],
    )
    timely = 1.0 if _NAMES_A_DAY.search(story.text, 0, _LEAD_LENGTH) else _TIMELESS
    return Cluster(
        1, moment, timely, _weightiest(words, _WORDS_OF_STORY, math.hypot(*words.values())), [edition]
    )


def likeness(one: Cluster, other: Cluster) -> float:
    """They are one event from `THRESHOLD` on."""
    cosine = sum(
        one.words[word] * other.words[word] for word in sorted(one.words.keys() & other.words.keys())
    )
    company = min(one.size * other.size, _MOST_PAIRS) ** _COMPANY_POWER
    score = cosine * company * one.timely * other.timely / (1 + ((one.moment - other.moment) / _FADING) ** 2)
    pairs = ((mine, theirs) for mine in one.editions for theirs in other.editions)
    return 0.0 if score >= THRESHOLD and any(_are_editions(*pair, cosine) for pair in pairs) else score


class Grouping:
    """The events that some stories may touch. They go by number, and in a merge the lower one lasts."""

    def __init__(self, lists: dict[str, list[int]]) -> None:
        self.lists = lists
        self.clusters: dict[int, Cluster] = {}
        self.merged: dict[int, int] = {}
        self.changed_keys: set[str] = set()
        self.changed: set[int] = set()

    def candidates(self, story: Cluster) -> list[int]:
        votes = Counter(event for key in story.keys(nearby=True) for event in self.lists.get(key, ()))
        return nlargest(_CANDIDATES, votes, key=lambda event: (votes[event], event))

    def current(self, event: int) -> int:
        while event in self.merged:
            event = self.merged[event]
        return event

    def place(self, event: int, story: Cluster) -> int:
        """Start an event with a story, and merge it with each that is then like it."""
        self.clusters[event] = story
        self.changed.add(event)
        others = {self.current(other) for other in self.candidates(story)} & self.clusters.keys() - {event}
        while others:
            score, best = max((likeness(self.clusters[event], self.clusters[e]), e) for e in others)
            if score < THRESHOLD:
                break
            event = self.merge([event, best])
            others.remove(best)
        for key in story.keys():  # noqa: SIM118
            listed = dict.fromkeys([event, *map(self.current, self.lists.get(key, ()))])
            self.lists[key] = list(listed)[:_EVENTS_A_KEY]
            self.changed_keys.add(key)
        return event

    def merge(self, events: Iterable[int]) -> int:
        lasting, *others = sorted(set(map(self.current, events)))
        for other in others:
            self.clusters[lasting] = self.clusters[lasting].with_(self.clusters.pop(other))
            self.merged[other] = lasting
            self.changed |= {lasting, other}
        return lasting


def _weightiest(words: dict[str, float], count: int, length: float) -> dict[str, float]:
    return {
        word: round(words[word] / length, 3)
        for word in sorted(words, key=words.__getitem__)[: -count - 1 : -1]
    }


def _are_editions(one: Edition, other: Edition, cosine: float) -> bool:
    if one.date and other.date and one.date != other.date:
        return True
    if one.day == other.day or abs(one.moment - other.moment) < _EDITION_GAP:
        return False
    if one.outlet == other.outlet and one.headline == other.headline:
        return True
    fewer = min(len(one.figures), len(other.figures))
    has_other_figures = fewer >= _FEWEST_FIGURES and len({*one.figures} & {*other.figures}) * 2 <= fewer
    return has_other_figures and cosine > (
        _ONE_OUTLETS_TEMPLATE if one.outlet == other.outlet else _SHARED_TEMPLATE
    )
