"""A few sentences that tell an event, taken word for word from its reports."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from newsspider.text.characters import fold
from newsspider.text.words import Wordage, rarity, words_in

_SENTENCES_READ = 10
# In columns, of which a Chinese character takes two.
_SHORTEST, _LONGEST, _ROOM = 30, 360, 480
_MOST_REPEATED = 0.5
_LEANING_SENTENCE = 0.5

_STOP = re.compile(r"[。！？]+[”’」]?|[.!?][\"”]?(?= [\"“A-Z]|$)")
_PAIRS = (("“", "”"), ("「", "」"), ("（", "）"), ("《", "》"))
_ABBREVIATION = re.compile(r"\b(?:[A-Z]|Mrs?|Ms|Dr|St|Prof|Gov|Sen|Rep|Gen|Jr|No)\.$|\b[A-Z]。$")
# An agency, a place and a day, and then perhaps the reporters.
_DATELINE = re.compile(
    r"(?:[^，。]{2,28}?(?:日[电電]|[讯訊])(?=[\s（(：:，])|[【\[][^】\]]{2,24}[】\]]|原[创創](?=\s))[\s：:，]*(?:[（(][^）)]{2,40}[）)]\s*)?"
)
_NOT_PROSE = re.compile(
    r"^.?(?:原标题|编者按|来源|图|摄影|责任编辑|资料图|点击)|https?:|[|丨▲△]|记者.{0,12}摄"
)
# It leans on the sentence before it.
_LEANS = re.compile(
    r"[\"']?(?:[他她它这那其该此而但也—]|双方|对此|不过|同时|另外|因此|所以|随后|(?:he|she|it|they|this|but|and)\b)"
)


@dataclass(frozen=True)
class _Sentence:
    text: str
    report: int
    place: int
    words: frozenset[str]


def summary(reports: Sequence[tuple[str, str]], most: int = 3) -> list[str]:
    """`reports` are headlines with their texts. The summary opens with a sentence of the first."""
    weights: Counter[str] = Counter()
    for title, text in reports:
        weights.update({word: weight * rarity(word) for word, weight in Wordage(title, text).weights.items()})
    left = [
        _Sentence(sentence, report, place, frozenset(words_in(fold(sentence))))
        for report, (_, text) in enumerate(reports)
        for place, sentence in enumerate(islice(_sentences(text), _SENTENCES_READ))
    ]
    chosen: list[_Sentence] = []
    said: set[str] = set()
    headlines = {word for title, _ in reports for word in words_in(fold(title))}

    def worth(sentence: _Sentence) -> float:
        news = math.fsum(weights[word] for word in sentence.words - said) / math.sqrt(len(sentence.words) + 5)
        follows = any(
            (other.report, other.place + 1) == (sentence.report, sentence.place) for other in chosen
        )
        # Neither of the headlines nor of what it follows: more likely a site's own notice.
        if chosen and sentence.words.isdisjoint(headlines | said if follows else headlines):
            return 0.0
        leans = (not follows and _LEANS.match(fold(sentence.text))) or sentence.text.endswith(("？", "?"))
        return news / math.sqrt(1 + sentence.place) * (_LEANING_SENTENCE if leans else 1)

    while left and len(chosen) < most:
        best = max(left if chosen else [s for s in left if s.report == left[0].report], key=worth)
        if chosen and not worth(best):
            break
        chosen.append(best)
        said |= best.words
        room = _ROOM - sum(_width(sentence.text) for sentence in chosen)
        left = [
            s for s in left if len(s.words & said) < _MOST_REPEATED * len(s.words) and _width(s.text) <= room
        ]
    return [sentence.text for sentence in sorted(chosen, key=lambda s: (s.report, s.place))] or _opening(
        reports
    )


def _sentences(text: str) -> Iterator[str]:
    for line in text[: _SENTENCES_READ * _LONGEST].splitlines():
        dateline = _DATELINE.match(line := line.strip())
        start = dateline.end() if dateline else 0
        for end in _ends(line, start):
            sentence, start = line[start:end].strip(), end
            if _SHORTEST <= _width(sentence) <= _LONGEST and not _NOT_PROSE.search(fold(sentence)):
                yield sentence


def _ends(line: str, start: int) -> Iterator[int]:
    for stop in _STOP.finditer(line, start):
        so_far = line[: stop.end()]
        in_quotation = any(so_far.count(opening) > so_far.count(closing) for opening, closing in _PAIRS)
        if not in_quotation and not _ABBREVIATION.search(so_far[-6:]):
            yield stop.end()


def _opening(reports: Sequence[tuple[str, str]]) -> list[str]:
    """For texts that have no fit sentence."""
    text = next((" ".join(text.split()) for _, text in reports if text.strip()), "")
    length = _LONGEST // 3
    return [text[:length] + "…" * (len(text) > length)] if text else []


def _width(text: str) -> int:
    return len(text) + sum(character >= "\u2e80" for character in text)
