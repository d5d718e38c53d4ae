"""A story as the words that it uses, and how much each of them says."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

from newsspider.text.characters import fold

# News puts what matters first. Each stretch of the body ends at one of these, and counts for less.
_STRETCH_ENDS = (0, 150, 400, 1000, 2500)
_STRETCH_WEIGHTS = (0.85, 0.6, 0.36, 0.2)
_HEADLINE_WEIGHT = 2.0
# The words behind the counts in the segmenter's dictionary.
_DICTIONARY_TOTAL = 60_000_000
# Stories imagined beside the real ones, so that a word in all of a handful is not taken for a common one.
_IMAGINED_STORIES = 50

_LONGEST_WORD = 30
# A word that someone seeks is taken to be at least this common, whether or not the dictionary has it.
_SOUGHT_COUNT = 2000
# The characters on either side that decide whether it is whole. Anything longer is no chance meeting.
_CONTEXT = 4

_HAN = "\u3400-\u9fff"
_HAN_RUN = re.compile(f"[{_HAN}]{{2,}}")
_HAN_BEFORE, _HAN_AFTER = re.compile(f"[{_HAN}]*\\Z"), re.compile(f"[{_HAN}]*")
_OTHER_WORD = re.compile(f"[^\\W_{_HAN}]{{2,{_LONGEST_WORD}}}")
_ENGLISH_FILLERS = """
    about after all also an and any are as at be because been before being but by can could did do does for
    from had has have he her him his how if in into is it its just more most mr ms my new no not now of on
    one or other our out over said say says she so some such than that the their them then there these they
    this those to two under up was we were what when where which while who will with would year you your
"""
_FILLERS = frozenset(_ENGLISH_FILLERS.split())


class Wordage:
    """A story's headline and text, folded. Its words are found only if they are asked for."""

    def __init__(self, title: str, text: str) -> None:
        self.title, self.text = fold(title), fold(text)
        self._as_written = text[: _STRETCH_ENDS[-1]]

    @cached_property
    def weights(self) -> dict[str, float]:
        """Grows with a word's mentions, and more with early ones."""
        counts: dict[str, float] = {}
        stretches = (self.text[start:end] for start, end in pairwise(_STRETCH_ENDS))
        for text, weight in ((self.title, _HEADLINE_WEIGHT), *zip(stretches, _STRETCH_WEIGHTS, strict=True)):
            for word in words_in(text):
                counts[word] = counts.get(word, 0.0) + weight
        return {word: math.log1p(count) for word, count in counts.items()}

    def overlap(self, other: "Wordage") -> float:
        """The share of the shorter story's words that the other has too."""
        mine, theirs = self.weights.keys(), other.weights.keys()
        return len(mine & theirs) / (min(len(mine), len(theirs)) or 1)

    @cached_property
    def lower_case_words(self) -> set[str]:
        """In a script that has capitals, these are not names."""
        return {word for word in _OTHER_WORD.findall(self._as_written) if word.islower() and word.isalpha()}


def words_in(folded: str) -> list[str]:
    """Of two characters or more, without figures. The Chinese ones come first."""
    others = [word for word in _OTHER_WORD.findall(folded) if not word.isdigit() and word not in _FILLERS]
    if not (runs := _HAN_RUN.findall(folded)):
        return others
    import rjieba

    return [word for word in rjieba.cut(" ".join(runs)) if 1 < len(word) <= _LONGEST_WORD] + others


def is_whole(folded: str, start: int, end: int) -> bool:
    """Whether a stretch reads as a word, alone or in a compound: 和服 does in 和服店, and not in 产品和服务.

    It does if some reading that keeps it in one piece is as likely as any other.
    """
    if not 1 < end - start <= _CONTEXT:
        return True
    left = _HAN_BEFORE.search(folded, max(start - _CONTEXT, 0), start)[0]  # type: ignore[index]
    right = _HAN_AFTER.match(folded, end, end + _CONTEXT)[0]  # type: ignore[index]
    if not (left or right) or not _HAN_RUN.fullmatch(word := folded[start:end]):
        return True
    alone = max(_likelihood(word), math.log(_SOUGHT_COUNT / _DICTIONARY_TOTAL))
    readings = [_likelihood(left) + alone + _likelihood(right)]
    for more in (1, 2):  # at either end of a compound
        readings.append(_likelihood(left[:-more]) + _chance(left[-more:] + word) + _likelihood(right))
        readings.append(_likelihood(left) + _chance(word + right[:more]) + _likelihood(right[more:]))
    return max(readings) >= _likelihood(left + word + right) - 1e-9


@lru_cache(maxsize=50_000)
def _likelihood(han: str) -> float:
    """The logarithm of that of its best reading. Longer words are read by their parts."""
    lengths = range(1, min(len(han), 3) + 1)
    return max((_chance(han[:length]) + _likelihood(han[length:]) for length in lengths), default=0)


def _chance(word: str) -> float:
    import rjieba

    if rjieba.has_word(word):
        return math.log(rjieba.suggest_freq(word) / _DICTIONARY_TOTAL)
    return -math.log(_DICTIONARY_TOTAL) if len(word) == 1 else -math.inf


@lru_cache(maxsize=100_000)
def rarity(word: str) -> float:
    """In Chinese at large, from about 0.3 to 1. The dictionary lacks most names, and so they get 1."""
    if not _HAN_RUN.match(word):
        return 1.0
    import rjieba

    count = rjieba.suggest_freq(word) if rjieba.has_word(word) else 1
    return 1 - math.log(max(count, 1)) / math.log(_DICTIONARY_TOTAL)


@lru_cache(maxsize=100_000)
def is_name(word: str) -> bool:
    """Of a person, a place or a body, as any word may be that the dictionary lacks."""
    if not _HAN_RUN.match(word):
        return True
    import rjieba

    return not rjieba.has_word(word) or rjieba.tag(word)[0][1].startswith(("nr", "ns", "nt", "nz"))


def names_something(word: str) -> bool:
    """Whether it may be a noun or a verb, and so is no figure, time, adverb or the like."""
    if not _HAN_RUN.match(word):
        return True
    import rjieba

    return not rjieba.has_word(word) or rjieba.tag(word)[0][1].startswith(("n", "v", "j", "l"))


@dataclass(frozen=True)
class Vocabulary:
    """In how many stories of a sample each word occurs. Words that occur in one are left out."""

    stories: int
    counts: dict[str, int]

    def surprise(self, word: str) -> float:
        """Its inverse document frequency."""
        return math.log((self.stories + _IMAGINED_STORIES) / (self.counts.get(word, 1) + 1))


def vocabulary_of(sample: Iterable[Wordage]) -> Vocabulary:
    counts: Counter[str] = Counter()
    stories = 0
    for story in sample:
        counts.update(story.weights.keys())
        stories += 1
    return Vocabulary(stories, {word: count for word, count in counts.items() if count > 1})
