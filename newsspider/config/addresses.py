"""Addresses as people type them: without a scheme, in quotes, after a name, or several to a line."""

import logging
import re
import unicodedata
from functools import partial
from pathlib import Path

from newsspider.errors import BadInput
from newsspider.urls import address_of, without_login
from newsspider.urls.day_templates import check_dates, keeping_dates
from newsspider.urls.sites import has_public_suffix

logger = logging.getLogger(__name__)

_SCHEME = re.compile(r"[a-z][a-z0-9+-]*://|https?:", re.IGNORECASE)
_AUTHORITY = re.compile(
    r"(?:[^\s/@:]+:[^\s/@]*@)?(?P<host>\[[0-9a-fA-F:.]+\]|[\w.-]+)(?::(?P<port>\d+))?(?=[/?#]|$)"
)
_LOCAL_HOST = re.compile(r"\[.*\]|\d{1,3}(?:\.\d{1,3}){3}|(?:.*\.)?localhost", re.IGNORECASE)
_DOMAIN = re.compile(r"[\w.-]+\.(?:[a-z]{2,}|xn--[a-z0-9-]+)\.?", re.IGNORECASE | re.ASCII)
_RESERVED_ENDINGS = (".test", ".example", ".invalid", ".local", ".internal")
_PATH_START = re.compile(r"[.~\\]|/(?!/)|[A-Za-z]:[\\/]")
_FILE_ENDING = re.compile(
    r"\.(?:txt|text|csv|tsv|opml|xml|lst|list|urls|json|toml|ya?ml|xlsx?|dat)$", re.IGNORECASE
)
_WIDE_START = re.compile(r"(?:[^/／:：]{4,5}[:：][/／]{2})?[^/／?#]*／?")
_SEPARATOR = re.compile(r"([,，、;；|])")
_WRAPPING = "\"'`<>“”‘’「」《》【】（）。,，、;；|\ufeff\u200b"
_INSIDE_PATH = re.compile(r"[^:/]/|\?")
# A name or a number with no space after it.
_LABEL = re.compile(
    r"^(?:[^/.]{0,60}?[^\x00-\x7f/]|\d{1,4}[.)]|[\w-]{1,60}:)(?=https?://)|^[^/.]{0,60}?(?:[：（]|[^\x00-\x7f]:)(?=[a-z][\w-]*\.)"
)
# 甲报(a.example), or a link in Markdown.
_BRACKETED = re.compile(r"^\[?([^/.()\[\]]{0,60})\]?\(([^\s.]+\.\S+)\)$")


class Guessed(str):
    """An https address that was written without a scheme, so plain http may be tried as well."""


def seed_of(word: str) -> str:
    check_dates(word)
    url = keeping_dates(partial(address_of, ""), _with_scheme(word)) if is_address(word) else None
    if url is None:
        raise BadInput("{text} is not an http or https URL", text=repr(without_login(word)[:200]))
    if without_login(word) != word:
        logger.warning("The login was left out of %s; give it as a rule's Authorization header", url)
    return url if _SCHEME.match(word) or url.startswith("http:") else Guessed(url)


def is_meant_as_address(word: str) -> bool:
    return "://" in word or is_address(word)


def is_file(name: str) -> bool:
    try:
        path = Path(name).expanduser()
        return path.exists() and not path.is_dir()
    except (OSError, ValueError, RuntimeError):
        return False


def names_a_file(word: str) -> bool:
    if _SCHEME.match(word):
        return False
    first = word.removeprefix("//").partition("/")[0]
    is_on_a_host = first != word and is_address(first)
    return bool(_PATH_START.match(word) or (_FILE_ENDING.search(word) and not is_on_a_host))


def words_in(text: str) -> list[str]:
    parted = (_LABEL.sub(r"\g<0> ", _BRACKETED.sub(r"\1 \2", run)) for run in re.split(r'[\s"]+', text))
    runs = (piece for run in parted for piece in run.split())
    words = (_unwrapped(word) for run in runs for word in _split_at_commas(run))
    return [word for word in words if word]


def _split_at_commas(run: str) -> list[str]:
    """A comma within a path or query belongs to the URL, unless another address or a name follows it."""
    first, *rest = _SEPARATOR.split(run)
    words = [first]
    for separator, piece in zip(rest[::2], rest[1::2], strict=True):
        has_path = is_address(words[-1]) and _INSIDE_PATH.search(words[-1]) and not words[-1].endswith("/")
        is_name = not piece[:1].isascii() and words[-1].isascii()
        if has_path and not is_name and not _starts_a_seed(_unwrapped(piece)):
            words[-1] += separator + piece
        else:
            words.append(piece)
    return words


def _unwrapped(word: str) -> str:
    """Without quotes around it, and with what a Chinese keyboard made of its scheme and host put right."""
    word = word.strip(_WRAPPING)
    return _WIDE_START.sub(
        lambda start: unicodedata.normalize("NFKC", start[0]).replace("。", "."), word, count=1
    )


def _starts_a_seed(piece: str) -> bool:
    """Stricter than is_address, since the tail of /a,b.html looks like a host too."""
    if _SCHEME.match(piece) or is_file(piece):
        return True
    found = _AUTHORITY.match(piece)
    if not found or not is_address(piece):
        return False
    host = found["host"]
    return bool(
        found["port"] or _LOCAL_HOST.fullmatch(host) or host.endswith(_RESERVED_ENDINGS)
    ) or has_public_suffix(host)


def is_address(word: str) -> bool:
    if _SCHEME.match(word):
        return True
    found = _AUTHORITY.match(word.removeprefix("//"))
    if not found:
        return False
    host = found["host"]
    if not host.isascii():
        return "." in host.strip(".") and has_public_suffix(host)
    is_named_machine = bool(found["port"]) and host[0].isalpha()
    return bool(is_named_machine or _LOCAL_HOST.fullmatch(host) or _DOMAIN.fullmatch(host))


def _with_scheme(word: str) -> str:
    word = word.removeprefix("//")
    found = _AUTHORITY.match(word)
    if _SCHEME.match(word) or not found:
        return word
    is_plain = found["port"] != "443" and (found["port"] or _LOCAL_HOST.fullmatch(found["host"]))
    return f"{'http' if is_plain else 'https'}://{word}"
