"""Whether two stories are one text printed twice, and index keys that find such pairs."""

import heapq
import re
from collections import defaultdict
from enum import Enum, auto
from functools import cached_property, lru_cache
from hashlib import blake2b
from typing import NamedTuple

from newsspider.text.characters import fold

# Libraries store keys made with everything from here to `_key`. Stories keyed in different ways are
# less likely to be compared.
_NOTICE = re.compile(  # It is several times as fast when each choice begins with a plain character.
    "免责声明[]】: ].*|版权声明[]】: ].*|特别声明[]】: ].*|郑重声明[]】: ].*|风险提示:.*|disclaimer:.*"
    "|版权所有|版权归|未经.{0,12}(?:授权|许可).{0,20}转载|得转载|止转载|绝转载|转载请|如[有需涉].{0,4}(?:侵权|转载)"
    "|不代表本[网站报台]|仅代表作者|不构成.{0,6}投资建议|责任编辑|责编:|原标题:|扫码关注|扫描二维码"
    "|all rights reserved|©"
)
_SENTENCE_END = re.compile(r"[。!?\n]|\. |$")
_MARKS = r"\x00-/:-@\[-`{-\xbf\u060c\u061f\u06d4\u0964\u2000-\u2bff\u3000-\u303f\ufe10-\ufe6f\ufeff"
_CLAUSE = re.compile(rf"[^{_MARKS}]+(?:\.[0-9][^{_MARKS}]*)*")
_has_digit = re.compile(rb"[0-9]").search
# Sizes are bytes of UTF-8, which carry about as much in any script.
_SHORTEST_STORY = 60
_SHORTEST_CLAUSE = 24
_KEYED_PART = 48
_WINDOWED_PART = 600
_OPENING_CLAUSES = 8
_GENERAL_KEYS, _OPENING_KEYS, _FIGURE_KEYS = 8, 3, 2
_CHARACTERS_READ = 20_000

_DIGITS = r"[0-9]+(?:[.,][0-9]+)*"
_NUMERALS = "〇零一二三四五六七八九十百千"
# Letters of the scripts that put spaces between words, from Latin to Sinhala, less the marks above.
_WORD = r"[a-z\xc0-\u060b\u0620-\u06d3\u06d5-\u0963\u0966-\u0dff\u1e00-\u1fff]+"
_TOKEN = re.compile(rf"{_DIGITS}|[{_NUMERALS}]+|{_WORD}|[^{_MARKS}]")
_FIRST_SENTENCE = re.compile(r"[^。!?]{8,60}?(?:[。!?]|\.\s)")
# In tokens: a Chinese character, a word or a number.
_RUN = 5
_CONTEXT = 3
# In bytes: what an outlet may put in place of another's dateline, and more than any footer holds.
_DATELINE = 50
_LONG_STORY = 1800
# Of the shorter text, in the longer.
_LEAST_SHARE = 0.6

# Most texts that share a key share little else, which a few pieces of the shorter one show.
_PIECES, _PIECE_BYTES, _FEWEST_PIECES_FOUND = 24, 15, 8
_MARK = re.compile(f"[{_MARKS}]")

_MOST_CHANGED_FIGURES = 6
_DIGITS_MASK, _NUMERALS_MASK = "#", "@"
# Numbers, by the words around them.
_Figures = dict[tuple[str, ...], set[str]]


def sketch(text: str) -> tuple[int, ...]:
    """Up to 13 signed 64-bit keys. A story and its reprint almost always share one."""
    clauses = _CLAUSE.findall("".join(_story_part(text[:_CHARACTERS_READ]).split()))
    encoded = [clause.encode(errors="replace") for clause in clauses]
    if sum(map(len, encoded)) < _SHORTEST_STORY:
        return ()
    starts = (clause[:_KEYED_PART] for clause in encoded if len(clause) >= _SHORTEST_CLAUSE)
    keys = {start: _key(start) for start in starts}
    in_order = list(keys.values())
    chosen = {
        *heapq.nsmallest(_GENERAL_KEYS, in_order),
        # The opening outlasts cuts and long footers; figures tell apart bulletins from one template.
        *heapq.nsmallest(_OPENING_KEYS, in_order[:_OPENING_CLAUSES]),
        *heapq.nsmallest(_FIGURE_KEYS, (key for start, key in keys.items() if _has_digit(start))),
    }
    if len(chosen) < _GENERAL_KEYS:
        chosen.update(heapq.nsmallest(_GENERAL_KEYS - len(chosen), _window_keys(b"".join(encoded))))
    return tuple(sorted(chosen))


def _story_part(text: str) -> str:
    """Folded, and without sentences of legal notices and credits, which many stories of a site share."""
    text = fold(text)
    kept, at = [], 0
    while notice := _NOTICE.search(text, at):
        before = text[at : notice.start()]
        kept.append(before[: max(map(before.rfind, ("。", "!", "?", "\n", ". "))) + 1])
        end = _SENTENCE_END.search(text, notice.end())
        at = end.end() if end else len(text)
    return "\n".join([*kept, text[at:]])


def _window_keys(content: bytes) -> set[int]:
    """For a text with few clauses: one that is very short, or has no punctuation."""
    offsets = range(min(len(content) - _SHORTEST_CLAUSE, _WINDOWED_PART))
    character_starts = (offset for offset in offsets if not 0x80 <= content[offset] < 0xC0)
    return {_key(content[start : start + _SHORTEST_CLAUSE]) for start in character_starts}


def _key(content: bytes) -> int:
    return int.from_bytes(blake2b(content, digest_size=8).digest(), "big", signed=True)


class Likeness(Enum):
    NONE = auto()
    # Short texts that are alike after openings of their own, as under one footer.
    SAME_ENDING = auto()
    # One is a short text and the other adds a lead to it, unless that text is only the other's footer.
    ADDED_LEAD = auto()
    REPRINT = auto()

    @property
    def is_reprint(self) -> bool:
        return self in (Likeness.ADDED_LEAD, Likeness.REPRINT)


class _Overlap(NamedTuple):
    """How much of one text is also in another. Sizes are bytes."""

    size: int
    share: float
    # What it has of its own before the first shared passage.
    opening: float
    # The share of it that is its own, and lies between shared passages.
    rewritten: float
    # Whether the opening is more than the dateline that outlets swap for their own.
    opens_with_news: bool


class Wording:
    """A text prepared for comparison, worth keeping when it is compared with several others."""

    def __init__(self, text: str, limit: int | None = _CHARACTERS_READ) -> None:
        self._printed = text[:limit]

    @cached_property
    def text(self) -> str:
        return _story_part(self._printed)

    @cached_property
    def tokens(self) -> list[str]:
        return _TOKEN.findall(self.text)

    @cached_property
    def runs(self) -> list[int]:
        return list(map(hash, zip(*(self.tokens[start:] for start in range(_RUN)), strict=False)))

    @cached_property
    def run_set(self) -> set[int]:
        return set(self.runs)

    def is_reprint_of(self, other: "Wording") -> bool:
        return self.likeness(other).is_reprint

    def likeness(self, other: "Wording") -> Likeness:
        """The same answer in both directions."""
        if not _share_much(self._printed, other._printed) or min(self.size, other.size) < _SHORTEST_STORY:
            return Likeness.NONE
        shorter, longer = sorted((self, other), key=lambda one: (one.size, one.text))
        if (overlap := shorter.overlap(longer)).share < _LEAST_SHARE:
            return Likeness.NONE
        likeness = _likeness(overlap, longer.overlap(shorter))
        return Likeness.NONE if likeness.is_reprint and _figures_differ(self, other) else likeness

    @cached_property
    def size(self) -> int:
        return len("".join(self.tokens).encode(errors="replace"))

    def overlap(self, other: "Wording") -> _Overlap:
        found = bytes(map(other.run_set.__contains__, self.runs))
        # A few shared words, such as a name or a dateline, are not yet a passage.
        passage = min(3 * _RUN, len(found) // 3 + 1)
        shared = end = 0
        length = opening = len(self.tokens)
        for stretch in re.finditer(b"\x01+", found):
            start = max(stretch.start(), end)
            if len(stretch[0]) >= passage:
                opening = min(opening, start - shared)
            end = stretch.end() + _RUN - 1
            shared += end - start
        return _Overlap(
            size=self.size,
            share=shared / length,
            opening=self.size * opening / length,
            rewritten=max(end - shared - opening, 0) / length,
            opens_with_news=opening > self._longest_dateline,
        )

    @cached_property
    def _longest_dateline(self) -> float:
        """In tokens. A dateline is short, and less than a whole sentence."""
        longest = len(self.tokens) * min(_DATELINE / self.size, 0.25)
        sentence = _FIRST_SENTENCE.match(self.text)
        return min(longest, max(_RUN, 0.8 * len(_TOKEN.findall(sentence[0])))) if sentence else longest

    @cached_property
    def figures(self) -> dict[str, _Figures]:
        """Its numbers in digits, and those in Chinese numerals."""
        figures: dict[str, _Figures] = {_DIGITS_MASK: defaultdict(set), _NUMERALS_MASK: defaultdict(set)}
        masked = [_mask(token) for token in self.tokens]
        for index, mask in enumerate(masked):
            if mask in figures:
                context = tuple(masked[max(0, index - _CONTEXT) : index + 2])
                figures[mask][context].add(self.tokens[index].replace(",", ""))
        return figures


def _share_much(one: str, other: str) -> bool:
    shorter, longer = sorted(map(_letters, (one, other)), key=lambda letters: (len(letters), letters))
    starts = ((len(shorter) - _PIECE_BYTES) * number // (_PIECES - 1) for number in range(_PIECES))
    return sum(shorter[start : start + _PIECE_BYTES] in longer for start in starts) >= _FEWEST_PIECES_FOUND


@lru_cache(maxsize=256)
def _letters(text: str) -> bytes:
    return _MARK.sub("", _story_part(text)).encode(errors="replace")


def are_reprints(a_text: str, b_text: str) -> bool:
    return Wording(a_text).is_reprint_of(Wording(b_text))


def same_text(a_text: str, b_text: str) -> bool:
    """Whether these are versions of one story, such as for print and for phones.

    One of them is then not kept, so this allows only additions on one side, and never a change.
    """
    shorter, longer = sorted((Wording(a_text, None), Wording(b_text, None)), key=lambda text: text.size)
    if shorter.size < _SHORTEST_STORY:
        return _TOKEN.findall(fold(a_text)) == _TOKEN.findall(fold(b_text))
    return _only_adds(longer.tokens, shorter.tokens) and len(shorter.tokens) >= 0.8 * len(longer.tokens)


def _only_adds(longer: list[str], shorter: list[str]) -> bool:
    """Whether `longer` is `shorter` with passages added, and not merely a word such as "not"."""
    position = 0
    for index, token in enumerate(shorter):
        if longer[position : position + 1] != [token]:
            resumption = shorter[index : index + _RUN]
            position += _RUN if index else 1
            while longer[position : position + len(resumption)] != resumption:
                position += 1
                if position >= len(longer):
                    return False
        position += 1
    return True


def _likeness(shorter: _Overlap, longer: _Overlap) -> Likeness:
    if min(shorter.rewritten, longer.rewritten) > 0.2:
        return Likeness.NONE
    shared = shorter.size * shorter.share
    if shorter.opens_with_news and longer.opens_with_news:
        # What they share may be a footer or a quoted statement, unless there is too much of it.
        is_long = shared >= max(_LONG_STORY, 5 * min(shorter.opening, longer.opening))
        return (
            Likeness.REPRINT if is_long and min(shorter.share, longer.share) >= 0.7 else Likeness.SAME_ENDING
        )
    # A story that is a small part of a digest must not tie the digest's other stories together.
    is_continued = longer.opening <= 4 * _DATELINE and shorter.share >= 0.8
    if longer.share < (0.2 if is_continued else 0.5):
        return Likeness.NONE
    has_lead = shorter.opens_with_news or longer.opens_with_news
    return Likeness.ADDED_LEAD if has_lead and shared < _LONG_STORY else Likeness.REPRINT


def _mask(token: str) -> str:
    # Apart, so that an editor's 3 for 三 is not a changed figure.
    if "0" <= token[0] <= "9":
        return _DIGITS_MASK
    return _NUMERALS_MASK if token[0] in _NUMERALS else token


def _figures_differ(one: Wording, other: Wording) -> bool:
    """Reprints keep the figures, bar a correction. A template is filled with new ones."""
    is_long = min(one.size, other.size) >= _LONG_STORY
    # Numerals are counted apart, since most of them are parts of words that a template keeps.
    for mask in (_DIGITS_MASK, _NUMERALS_MASK):
        ours, theirs = one.figures[mask], other.figures[mask]
        contexts = ours.keys() & theirs.keys()
        changed = sum(_is_changed(ours[context], theirs[context]) for context in contexts)
        if changed > min(max(len(contexts) // 8, is_long), _MOST_CHANGED_FIGURES):
            return True
    return False


def _is_changed(values: set[str], others: set[str]) -> bool:
    return not (values <= others or others <= values)
