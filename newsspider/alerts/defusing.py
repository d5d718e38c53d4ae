"""Text from pages, changed just enough that no chat service reads markup or a mention in it."""

import re
from urllib.parse import quote

from newsspider.library.sources.sources import without_login
from newsspider.text.terminal import printable

# Their full-width twins read the same and mean nothing: @all, <at user_id="all">, [text](url), [name]: url.
_MARKUP = re.compile(r"[@<>]|(?<=\])[(:]")
_FULL_WIDTH_OFFSET = 0xFEE0
_URL = re.compile(r"https?://[!-~]+")
_AFTER_HOST = re.compile(r"(\w+://[^/?#]*)?(.*)", re.DOTALL)
_PLAIN_IN_URLS = "%/:?#&=+,;~!$'*()"


def defused(text: str) -> str:
    """One line."""
    return _MARKUP.sub(lambda found: chr(ord(found[0]) + _FULL_WIDTH_OFFSET), printable(text))


def defused_url(url: str) -> str:
    """It still leads to the same page."""
    origin, rest = _AFTER_HOST.findall(without_login(printable(url)))[0]
    return origin + quote(rest, _PLAIN_IN_URLS)


def defused_line(line: str) -> str:
    """A line of our own, which may be an address."""
    indent, content = line[: len(line) - len(line.lstrip(" "))], line.strip()
    return indent + (defused_url(content) if _URL.fullmatch(content) else defused(content))
