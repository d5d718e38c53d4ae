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
_NOT_ASCII = re.compile("[^\x00-\x7f]+")


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    encoded = text.encode("utf-8", "surrogatepass")
    if len(encoded) > len(text) * 1.2:
        return text.translate(_TABLE)
    # Mostly ASCII, which bytes lower many times faster than a table can.
    lowered = encoded.lower().decode("utf-8", "surrogatepass")
    return _NOT_ASCII.sub(lambda run: run[0].translate(_TABLE), lowered)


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
