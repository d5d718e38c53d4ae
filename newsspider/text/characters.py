"""Text made comparable: simplified characters, half width, lower case.

One character folds to one, whatever its neighbours, so an offset in folded text is an offset in the original.
Search and reprint indexes hold folded text. That is why the table of traditional characters is a frozen
copy, and not whatever release of OpenCC happens to be installed.
"""

import re
import unicodedata
from functools import cache
from importlib.resources import files

# Folded letters and digits of the scripts that put spaces between words: Latin, Greek and Cyrillic.
LETTER = "[0-9a-z\u00df-\u00f6\u00f8-\u024f\u0300-\u052f\u1e00-\u1fff]"

# Marks that differ between keyboards and regions, but mean the same.
_PUNCTUATION = {
    **dict.fromkeys("‘’『』", "'"),
    **dict.fromkeys("“”「」", '"'),
    **dict.fromkeys("・‧•", "·"),
    "‐": "-",
}
# A footnote's ² or a list's ① would otherwise become part of the word beside it.
_KEPT_FORMS = ("<super>", "<sub>", "<circle>")
_LAST_REMEMBERED = 0xFFFF
# These are most of what changes in a Chinese story.
_COMMON_MARKS = "，“”：；（）！？\u3000\xa0"
_SHORTEST_SEARCHED = 40


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    if len(text) < _SHORTEST_SEARCHED:
        return text.translate(_TABLE)
    # Few characters change, and the table is slow for each that it is asked about.
    text = text.encode("utf-8", "surrogatepass").lower().decode("utf-8", "surrogatepass")
    for mark in _COMMON_MARKS:
        text = text.replace(mark, _TABLE[ord(mark)])
    return _changing_runs().sub(lambda run: run[0].translate(_TABLE), text)


@cache
def _changing_runs() -> re.Pattern[str]:
    """Each begins with a character that may change: any but ASCII, 、。 and simplified Chinese."""
    traditional = "".join(one for one in _replacements() if "\u4e00" <= one <= "\u9fff")
    return re.compile(f"[\x80-\u3000\u3003-\u4dff\ua000-\U0010ffff{traditional}][^\x00-\x7f]*")


class _Table(dict[int, str]):
    """A translation table that fills as characters are met, so that importing it costs nothing."""

    def __missing__(self, code: int) -> str:
        folded = _lower(_plain_form(chr(code)))
        folded = _replacements().get(folded, folded)
        if code <= _LAST_REMEMBERED:
            self[code] = folded
        return folded


_TABLE = _Table()


def _plain_form(character: str) -> str:
    plain = unicodedata.normalize("NFKC", character)
    if len(plain) != 1 or unicodedata.decomposition(character).startswith(_KEPT_FORMS):
        return character
    return plain


def _lower(character: str) -> str:
    folded = character.casefold()
    return folded if len(folded) == 1 else character.lower()[0]


@cache
def _replacements() -> dict[str, str]:
    lines = files("newsspider.text").joinpath("characters.txt").read_text(encoding="utf-8").splitlines()
    pairs = (pair for line in lines if not line.startswith("#") for pair in line.split())
    return {pair[0]: pair[1] for pair in pairs} | _PUNCTUATION
