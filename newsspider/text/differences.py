"""A text's sentences, and what differs between two versions of it."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from newsspider.text.characters import LETTER

# Stretches in order, each "same", "removed" or "added".
Compared = list[tuple[str, str]]

SENTENCE = re.compile(r"\S.*?(?:[。！？]+[”’」』）]*|(?<!\b[A-Z])[.!?][\"”]?(?= [\"“A-Z])|$)", re.MULTILINE)
_TOKEN = re.compile(rf"\d+(?:[.,]\d+)*|{LETTER}+|.", re.IGNORECASE | re.DOTALL)
# Comparing takes time as the square of the length, and marks within two unlike texts are only noise.
_MOST_TOKENS, _LEAST_LIKENESS = 2000, 0.5
# What is the same by chance between two changes.
_LONGEST_COINCIDENCE = 2


def lost_and_gained(before: str, after: str) -> tuple[list[str], list[str]]:
    """Sentences."""
    old, new = (dict.fromkeys(SENTENCE.findall(text)) for text in (before, after))
    return [one for one in old if one not in new], [one for one in new if one not in old]


def compare(before: list[str], after: list[str]) -> Iterator[Compared]:
    """Line by line. Lines that were changed come together, with the words that differ."""
    for kind, start, end, new_start, new_end in SequenceMatcher(None, before, after, False).get_opcodes():
        old, new = before[start:end], after[new_start:new_end]
        if kind == "equal":
            yield from ([("same", line)] for line in old)
            continue
        pairs = zip(old, new, strict=True) if len(old) == len(new) else [("\n".join(old), "\n".join(new))]
        for one, other in pairs:
            yield from _compare_words(one, other)


def _compare_words(before: str, after: str) -> list[Compared]:
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    matcher = SequenceMatcher(None, old, new, False) if len(old + new) <= 2 * _MOST_TOKENS else None
    if not matcher or matcher.ratio() < _LEAST_LIKENESS:
        return [[part] for part in (("removed", before), ("added", after)) if part[1]]
    parts, done, new_done = [], 0, 0
    for start, new_start, size in matcher.get_matching_blocks():
        if size > _LONGEST_COINCIDENCE or start + size == len(old) or not (start or new_start):
            parts += [("removed", old[done:start]), ("added", new[new_done:new_start])]
            parts.append(("same", old[start : start + size]))
            done, new_done = start + size, new_start + size
    return [[(kind, "".join(tokens)) for kind, tokens in parts if tokens]]
