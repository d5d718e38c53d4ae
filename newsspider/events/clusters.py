"""Grouping the reports of one happening: the most alike first, by their TF-IDF centroids, fading over days.

A story is compared only with a few events that are listed under its own weightiest words and days, so its
cost is bounded. `benchmarks/events.py` scores any change here on days that it was not tuned on.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from heapq import heappop, heappush, nlargest

from newsspider.events.columns import Edition, are_editions, edition_of, newsiness
from newsspider.text.words import Vocabulary, Wordage, is_name, rarity

THRESHOLD = 0.145
# Two lone stories are more often alike by chance, and no later story parts them.
_LONE_PAIR = 0.8
_DAY = 86_400
# Likeness halves over this time.
_FADING = 2.5 * _DAY
# Against a name: a Chinese word of the same rarity, and a word that is written in lower case.
_NO_NAME, _LOWER_CASE = 0.65, 0.4
# The centroid of a loose theme is short. Scaled up in full, it would draw in all else on that theme.
_LEAST_COHESION = 0.2
_WORDS_OF_STORY, _WORDS_OF_EVENT, _EDITIONS_KEPT = 80, 120, 8
_KEY_WORDS, _KEY_PERIOD = 16, 4 * _DAY
_EVENTS_A_KEY, _CANDIDATES = 6, 10


@dataclass(frozen=True)
class Cluster:
    """The reports of one event, without their reprints."""

    size: int
    moment: float  # their mean
    newsiness: float  # their mean
    words: dict[str, float]  # the weightiest part of the mean of their unit vectors
    cohesion: float  # the square of that mean's length
    editions: list[Edition]

    def dot(self, other: "Cluster") -> float:
        return math.fsum(self.words[w] * other.words[w] for w in self.words.keys() & other.words.keys())

    def with_(self, other: "Cluster") -> "Cluster":
        size = self.size + other.size
        mine, theirs = self.size / size, other.size / size
        words = {word: weight * mine for word, weight in self.words.items()}
        for word, weight in other.words.items():
            words[word] = words.get(word, 0.0) + weight * theirs
        return Cluster(
            size,
            mine * self.moment + theirs * other.moment,
            mine * self.newsiness + theirs * other.newsiness,
            _weightiest(words, _WORDS_OF_EVENT, 1),
            mine**2 * self.cohesion + theirs**2 * other.cohesion + 2 * mine * theirs * self.dot(other),
            nlargest(_EDITIONS_KEPT, self.editions + other.editions),
        )

    def keys(self, *, nearby: bool = False) -> list[str]:
        """Where it is listed, or with `nearby`, where others like it may be."""
        period, rest = divmod(self.moment, _KEY_PERIOD)
        periods = [period, period + (1 if rest > _KEY_PERIOD / 2 else -1)] if nearby else [period]
        return [f"{period:.0f} {word}" for word in list(self.words)[:_KEY_WORDS] for period in periods]


def cluster_of(story: Wordage, vocabulary: Vocabulary, site: str, moment: float) -> Cluster:
    lower_case = story.lower_case_words
    words = {
        word: weight
        * vocabulary.surprise(word)
        * (_LOWER_CASE if word in lower_case else rarity(word) * (1 if is_name(word) else _NO_NAME))
        for word, weight in story.weights.items()
    }
    words = _weightiest(words, _WORDS_OF_STORY, math.hypot(*words.values()))
    return Cluster(1, moment, newsiness(story), words, 1, [edition_of(story, site, moment)])


def likeness(one: Cluster, other: Cluster, least: float = 0) -> float:
    """They are one event from `THRESHOLD` on. It is 0 if it is less than `least`."""
    dot = one.dot(other)
    cosine = dot / math.sqrt(max(one.cohesion, _LEAST_COHESION) * max(other.cohesion, _LEAST_COHESION))
    # Features on one theme are alike too. One that is like a report is more often about what it reports.
    lesser, greater = sorted((one.newsiness, other.newsiness))
    score = cosine * greater**2 * lesser**0.25 / (1 + ((one.moment - other.moment) / _FADING) ** 2)
    score *= _LONE_PAIR if one.size == other.size == 1 else 1
    return 0.0 if score < least or are_editions(one.editions, other.editions, dot) else score


class Grouping:
    """The events that some stories may touch. They go by number, and in a merge the lower one lasts."""

    def __init__(self, lists: dict[str, list[int]]) -> None:
        self.lists = lists
        self.clusters: dict[int, Cluster] = {}
        self.merged: dict[int, int] = {}
        self.decided: set[int] = set()  # by the user. No two of these merge
        self.changed: set[int] = set()
        self._changed_keys: set[str] = set()

    def current(self, event: int) -> int:
        while event in self.merged:
            event = self.merged[event]
        return event

    def start(self, event: int, cluster: Cluster) -> list[int]:
        """Gives the events that may be like it."""
        votes = Counter(other for key in cluster.keys(nearby=True) for other in self.lists.get(key, ()))
        self.clusters[event] = cluster
        self.changed.add(event)
        for key in cluster.keys():  # noqa: SIM118
            self.lists.setdefault(key, []).insert(0, event)
            self._changed_keys.add(key)
        return nlargest(_CANDIDATES, votes, key=lambda other: (votes[other], other))

    def settle(self, candidates: Mapping[int, Iterable[int]], threshold: float = THRESHOLD) -> None:
        """Merge the most alike, again and again. What has grown is compared anew with all its neighbours."""
        near = defaultdict(set)
        for event, others in candidates.items():
            for other in others:
                near[self.current(event)].add(other)
                near[self.current(other)].add(event)
        best: list[tuple[float, int, int, int]] = []

        def compare(event: int, others: Iterable[int]) -> None:
            for other in set(map(self.current, others)) & self.clusters.keys() - {event}:
                mine, theirs = self.clusters[event], self.clusters[other]
                if score := likeness(mine, theirs, threshold):
                    heappush(best, (-score, event, other, mine.size + theirs.size))

        for event, others in candidates.items():
            compare(self.current(event), others)
        while best:
            _, *pair, size = heappop(best)
            is_fresh = (
                self.merged.keys().isdisjoint(pair) and sum(self.clusters[e].size for e in pair) == size
            )
            if is_fresh and not self.decided.issuperset(pair):
                lasting = self.join(pair)
                near[lasting] = near.pop(pair[0]) | near.pop(pair[1])
                compare(lasting, near[lasting])

    def join(self, events: Iterable[int]) -> int:
        """Merge them, but for those that the user keeps apart."""
        lasting, *others = sorted(set(map(self.current, events)))
        for other in others:
            if {lasting, other} <= self.decided:
                continue
            self.clusters[lasting] = self.clusters[lasting].with_(self.clusters.pop(other))
            self.merged[other] = lasting
            self.changed |= {lasting, other}
            if other in self.decided:
                self.decided.add(lasting)
        return lasting

    def take_changed_lists(self) -> dict[str, list[int]]:
        keys, self._changed_keys = self._changed_keys, set()
        lists = ((key, dict.fromkeys(map(self.current, self.lists[key]))) for key in keys)
        return {key: list(events)[:_EVENTS_A_KEY] for key, events in lists}


def _weightiest(words: dict[str, float], count: int, length: float) -> dict[str, float]:
    return {word: round(words[word] / length, 3) for word in nlargest(count, words, key=words.__getitem__)}
