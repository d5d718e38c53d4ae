"""Chinese words that are written in more than one way, beyond what folding characters can know."""

import re
from functools import cache
from importlib.resources import files
from itertools import islice, product

_MOST_SPELLINGS = 8


def spellings_of(folded: str) -> tuple[str, ...]:
    """The text itself comes first. A lone character is taken as it is."""
    if len(folded) < 2 or folded.isascii():
        return (folded,)
    finder, others = _table("=")
    choices = [(piece, *others.get(piece, ())) for piece in finder.split(folded)]
    return tuple(map("".join, islice(product(*choices), _MOST_SPELLINGS)))


def regional_words(folded: str) -> list[str]:
    """The same text in the words of the mainland, Taiwan or Hong Kong."""
    finder, others = _table("/")
    return [folded.replace(word, other) for word in finder.findall(folded) for other in others[word]]


@cache
def _table(separator: str) -> tuple[re.Pattern[str], dict[str, list[str]]]:
    lines = files("newsspider.text").joinpath("variants.txt").read_text(encoding="utf-8").splitlines()
    entries = (entry for line in lines if not line.startswith("#") for entry in line.split())
    sets = [entry.split(separator) for entry in entries if separator in entry]
    others = {word: [other for other in words if other != word] for words in sets for word in words}
    return re.compile(f"({'|'.join(sorted(others, key=len, reverse=True))})"), others
