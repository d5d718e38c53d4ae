"""Stories and terms as tokens, such that a term occurs in a story exactly where its tokens do, in a row.

A word of a spaced script is one token, and so is every other character, punctuation included. That finds
Chinese words of any length without segmenting them. Libraries hold these tokens: to change them is to
change the library's format.
"""

import re
from collections.abc import Iterable
from itertools import chain, product

from newsspider.text.characters import LETTER, fold
from newsspider.topics.terms import UNSPACED, Term

# Folded text has no full-width signs, so these marks cannot come from a page.
EVERY_STORY = "＊"  # what a query of nothing but exclusions subtracts from
_IN_HEADLINE = "＾"  # begins each token of the headline's second copy, which is quick to search alone
_BORDER = "｜"
_GAP = "＿"

_WORDS = re.compile(f"({LETTER}{LETTER}*+(?: {LETTER}++)*+)")
# White space is a token, except between two words, and one blank between a word and a Chinese character.
_BETWEEN_WORDS = re.compile(rf"\s(?<={LETTER}\s)(?!(?<= ){LETTER})\s*+(?={LETTER})")
_GAPS = re.compile(rf"\s(?!(?<={LETTER} )(?:{LETTER}|{UNSPACED})|(?<={UNSPACED} ){LETTER})\s*+")
_OPTIONAL_SPACE = re.compile(f"(?<={UNSPACED}) | (?={UNSPACED})")
# Each optional space doubles a phrase's spellings, so one with more is sought in overlapping stretches.
_OPTIONAL_SPACES_AT_ONCE = 5


def story_tokens(title: str, text: str) -> str:
    """Separated by single blanks, with one at either end too."""
    headline = _tokens(fold(title))
    parts = (EVERY_STORY, _mark_headline(headline), _BORDER, headline, _BORDER, _tokens(fold(text)))
    return f" {' '.join(filter(None, parts))} "


def side_tokens(texts: Iterable[str]) -> str:
    """To append to a story's tokens. No phrase runs from one of these texts into another."""
    return "".join(f"{_BORDER} {tokens} " for text in texts if (tokens := _tokens(fold(text))))


def term_phrases(term: Term, *, in_headline: bool = False) -> list[list[str]]:
    """The term occurs in a story that has one phrase from each of these lists."""
    stretches = [list(chain(*alike)) for alike in zip(*map(_stretches, term.spellings), strict=True)]
    if in_headline or term.title_only:
        return [[_mark_headline(phrase) for phrase in phrases] for phrases in stretches]
    return stretches


def _stretches(text: str) -> list[list[str]]:
    pieces = [_tokens(piece) for piece in _OPTIONAL_SPACE.split(text)]
    step = _OPTIONAL_SPACES_AT_ONCE
    return [_spellings(pieces[at : at + step + 1]) for at in range(0, len(pieces) - 1 or 1, step)]


def _tokens(folded: str) -> str:
    # Whole runs are spaced out at once, without an object for each character.
    runs = _WORDS.split(_GAPS.sub(_GAP, _BETWEEN_WORDS.sub(" ", folded)))
    runs[::2] = [run.strip(" ").replace("", " ") for run in runs[::2]]
    return "".join(runs).strip(" ")


def _mark_headline(tokens: str) -> str:
    return tokens and _IN_HEADLINE + tokens.replace(" ", f" {_IN_HEADLINE}")


def _spellings(pieces: list[str]) -> list[str]:
    choices = [(f" {piece}", f" {_GAP} {piece}") for piece in pieces[1:]]
    return [pieces[0] + "".join(rest) for rest in product(*choices)]
