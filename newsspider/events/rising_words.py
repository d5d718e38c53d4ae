"""The words that more stories use than before."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from newsspider.text.words import Wordage, names_something, rarity, words_in
from newsspider.topics.terms import Term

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

    @property
    def is_clear(self) -> bool:
        has_risen = self.count * self.total_before >= _LEAST_RISE * self.before * self.total
        return self.count >= _FEWEST_STORIES and has_risen and self.surprise >= _LEAST_SURPRISE


def rising(now: Iterable[tuple[str, Wordage]], earlier: Iterable[Wordage]) -> list[Rising]:
    """By headlines and leads, the most surprising first. `now` has each story with its outlet."""
    subjects: Counter[str] = Counter()
    leads, earlier_leads = [], list(map(_lead, earlier))
    for outlet, story in now:
        leads.append((outlet, _lead(story)))
        for word in set(words_in(story.title)):
            subjects[word] += 1 if word in story.text else -1
    if len(earlier_leads) < _FEWEST_EARLIER_STORIES:
        return []
    # What only one of several outlets says is its own habit.
    fewest_outlets, found = min(len({outlet for outlet, _ in leads}), 2), []
    for word in sorted(word for word, headlines in subjects.items() if headlines >= _FEWEST_HEADLINES):
        if rarity(word) >= _LEAST_RARITY and names_something(word):
            term = Term(word, word)
            outlets = [outlet for outlet, lead in leads if word in lead and term.pattern.search(lead)]
            before = sum(1 for lead in earlier_leads if word in lead and term.pattern.search(lead))
            if len(set(outlets)) >= fewest_outlets:
                found.append(Rising(word, len(outlets), len(leads), before, len(earlier_leads)))
    return clearest(found)


def clearest(words: Iterable[Rising]) -> list[Rising]:
    """Those that have clearly risen, the most surprising first."""
    return sorted((one for one in words if one.is_clear), key=lambda one: -one.surprise * rarity(one.word))


def _lead(story: Wordage) -> str:
    return f"{story.title} {story.text[:_LEAD_LENGTH]}"
