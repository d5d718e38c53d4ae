"""How titles are measured and compared."""

from newsspider.page.lazy_regex import lazy_regex

_NOT_LETTER = lazy_regex(r"[\W_]+")
_ASCII_MARKS = bytes(code for code in range(128) if not chr(code).isalnum())
_OPENING = 20


def letters(text: str) -> str:
    """The text as it is compared: no case, spaces or punctuation."""
    if text.isascii():
        return text.encode().translate(None, _ASCII_MARKS).decode().lower()
    return _NOT_LETTER.sub("", text).casefold()


def width(text: str) -> int:
    """A length that is fair across scripts: a Chinese character counts as two letters."""
    return len(text) if text.isascii() else (len(text) + len(text.encode("utf-8", "replace"))) // 2


def agree(one: str, other: str) -> bool:
    """Whether the letters of two titles are those of one, give or take a cut or a site's name."""
    if 3 * min(len(one), len(other)) < min(max(len(one), len(other)), 2 * _OPENING):
        return False
    return one[:_OPENING] in other or other[:_OPENING] in one


def echo(headline: str, text: str) -> float:
    """The share of a headline's words that a text has too. Each pair of Chinese characters is a word."""
    key, text = letters(headline), text[:3000].casefold()
    if key.isascii():
        words = [word for word in headline.casefold().split() if len(word) > 3]
    else:
        words = [key[start : start + 2] for start in range(len(key) - 1)]
    return sum(word in text for word in words) / (len(words) or 1)
