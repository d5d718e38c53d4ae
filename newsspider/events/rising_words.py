"""The words that more stories use than before."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from newsspider.text.words import Wordage, names_something, rarity, words_in

# Footers and background lie beyond it.
_LEAD_LENGTH = 400
_FEWEST_STORIES = 3
# Less those whose bodies lack the word, as they do a label or a lure.
_FEWEST_HEADLINES = 2
_FEWEST_EARLIER_STORIES = 10
_LEAST_RISE = 2.5
# The log-likelihood ratio that chance reaches for one word in a hundred.
_LEAST_SURPRISE = 6.63
# Words as common as 表示 rise and fall with the kind of story, and not with the news.
_LEAST_RARITY = 0.5


@dataclass(frozen=True)
class Rising:
    """`count` of `total` stories have the word, against `before` of `total_before`."""

    word: str
    count: int
    total: int
    before: int
    total_before: int

    @property
    def surprise(self) -> float:
        """Dunning's log-likelihood ratio."""
        share = (self.count + self.before) / (self.total + self.total_before)
        sides = ((self.count, self.total), (self.before, self.total_before))
        return 2 * sum(seen * math.log(seen / (share * total)) for seen, total in sides if seen)


def rising(now: Iterable[tuple[str, Wordage]], earlier: Iterable[Wordage]) -> list[Rising]:
    """The most surprising first. `now` has each story with its outlet."""
    counts: Counter[str] = Counter()
    before: Counter[str] = Counter()
    subjects: Counter[str] = Counter()
    outlets = defaultdict(set)
    total = total_before = 0
    for outlet, story in now:
        total += 1
        for word in set(words_in(story.title)):
            subjects[word] += 1 if word in story.text else -1
        for word in _lead_words(story):
            counts[word] += 1
            outlets[word].add(outlet)
    for story in earlier:
        total_before += 1
        before.update(_lead_words(story))
    if total_before < _FEWEST_EARLIER_STORIES:
        return []
    # What only one of several outlets says is its own habit.
    fewest_outlets = min(len(set().union(*outlets.values())), 2)
    found = [
        Rising(word, counts[word], total, before[word], total_before)
        for word in sorted(subjects)
        if subjects[word] >= _FEWEST_HEADLINES
        and counts[word] >= _FEWEST_STORIES
        and counts[word] / total >= _LEAST_RISE * before[word] / total_before
        and len(outlets[word]) >= fewest_outlets
        and rarity(word) >= _LEAST_RARITY
        and names_something(word)
    ]
    found.sort(key=lambda word: -word.surprise * rarity(word.word))
    return [word for word in found if word.surprise >= _LEAST_SURPRISE]


def _lead_words(story: Wordage) -> set[str]:
    return set(words_in(f"{story.title} {story.text[:_LEAD_LENGTH]}"))
