"""Turns a link's href into the address that a browser would request."""

import codecs
import re
from functools import lru_cache
from urllib.parse import quote

from w3lib.url import safe_url_string

MAX_URL_LENGTH = 2083

# No-break and ideographic spaces around an href are slips of an editor, never part of the address.
_PADDING = "".join(map(chr, range(0x21))) + "\xa0\u3000\ufeff"
_LINE_BREAKS = str.maketrans("", "", "\t\n\r")
_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*+):")
_PARTS = re.compile(r"(?:([A-Za-z]++)://([^/?#]*+))?([^?#]*+)\??([^#]*+)")
# At the start of a word. Without a scheme, only a password tells it from a mail address.
_LOGIN = re.compile(r'(?<![^\s",;，、；])(?:(\w+://)[^/?#\s"]*|[^\s/@:",;，、；]+:[^\s/@"]+)@')
_ORIGIN = re.compile(r"https?://(?:(?:[a-z0-9_-]{1,63}\.?\b)++\.?|\[[0-9a-f:.]+\])(?::\d+)?")
# Most hosts are so plain that the slow check is not needed.
_PLAIN_HOST = re.compile(r"(?:[a-z0-9]{1,30}+(?:-[a-z0-9]{1,30}+)?\.){1,3}[a-z]{2,12}")
# What Scrapy would escape. An address free of these passes through a Request unchanged.
_UNSAFE_IN_PATH = re.compile(r"[^A-Za-z0-9:/?@!$&'()*+,;=._~%-]+")
_UNSAFE_IN_QUERY = re.compile(r"[^A-Za-z0-9:/?@!$&()*+,;=._~%-]+")
# Without its slash, a route has a number under a path or a story's name, which an anchor has not.
_ROUTE = re.compile(
    r"!?(/[^/?#][^#]*+|(?:[a-z][\w.-]*+[/?]|(?:\w++=\w*+&)*(?:(?:news|article|story|content|detail|show|view|post"
    r"|info|doc|item)s?(?:_?id)?|id)=)[^#\d]*+\d[^#]*+)",
    re.IGNORECASE,
)
_DOT_SEGMENT = re.compile(r"/(?:\.|%2[eE]){1,2}(?:/|$)")


def resolve(base: str, href: str, encoding: str = "utf-8") -> str | None:
    """The ASCII address that `href` leads to, or None if it is malformed, too long or not http(s).

    As in a browser, the query is sent in the page's `encoding` and the path in UTF-8. A login is left out.
    """
    href = href.strip(_PADDING)
    if not href.isprintable():
        href = href.translate(_LINE_BREAKS)
    href, _, fragment = href.partition("#")
    if len(href) > MAX_URL_LENGTH:
        return None
    reference, question_mark, query = href.partition("?")
    url = _locate(base, reference.replace("\\", "/"))
    if url is None:
        return None
    if not reference and not question_mark:
        query, encoding = split(base)[3], "utf-8"
    if query:
        url = f"{url}?{_escape(query, _UNSAFE_IN_QUERY, encoding)}"
    if fragment:  # It is never sent, so a long one must not cost the link.
        whole = f"{url}#{_escape(fragment[:MAX_URL_LENGTH], _UNSAFE_IN_PATH)}"
        url = whole if len(whole) <= MAX_URL_LENGTH else url
    return url if len(url) <= MAX_URL_LENGTH else None


def without_login(text: str) -> str:
    """Of any of the addresses in it."""
    return _LOGIN.sub(r"\1", text)


def split(url: str) -> tuple[str, str, str, str]:
    """Scheme, authority, path and query. Unlike urlsplit it never raises, and is several times faster."""
    match = _PARTS.match(url)
    assert match  # Every part of the pattern is optional.
    return match.groups("")  # type: ignore[return-value]


def route_of(url: str) -> str:
    """What follows `#` or `#!`, if a scripted site tells its pages apart by it; or nothing."""
    found = _ROUTE.match(url.partition("#")[2])
    return found[1] if found else ""


def route_as_path(url: str) -> str:
    """`#story=7` says what `#/story/7` does."""
    route = route_of(url)
    return route if route[:1] in "/" else "/" + (route if "?" in route else route.replace("=", "/"))


def without_dot_segments(path: str) -> str:
    if not _DOT_SEGMENT.search(path):
        return path
    kept: list[str] = []
    for segment in path.split("/")[1:]:
        dots = segment.lower().replace("%2e", ".")
        if dots == "..":
            del kept[-1:]
        elif dots != ".":
            kept.append(segment)
    if dots in (".", ".."):
        kept.append("")
    return "/" + "/".join(kept)


def _locate(base: str, reference: str) -> str | None:
    """All that precedes the query. The origin is kept apart, so that each host is checked only once."""
    scheme, authority, base_path = _split_base(base)
    if written := _SCHEME.match(reference):
        reference = reference[written.end() :]
        if written[1].lower() != scheme:
            scheme, reference = written[1].lower(), "//" + reference
    if reference.startswith("//"):
        authority, _, path = reference.lstrip("/").partition("/")
        path = "/" + path
    elif reference.startswith("/"):
        path = reference
    else:
        path = base_path[: base_path.rfind("/") + 1] + reference if reference else base_path
    origin = _origin(scheme, authority)
    return origin and origin + without_dot_segments(_escape(path, _UNSAFE_IN_PATH))


@lru_cache(maxsize=64)
def _split_base(base: str) -> tuple[str, str, str]:
    scheme, authority, path, _ = split(base)
    return scheme.lower(), authority, path or "/"


@lru_cache(maxsize=4096)
def _origin(scheme: str, authority: str) -> str | None:
    if scheme not in ("http", "https") or not authority:
        return None
    if _PLAIN_HOST.fullmatch(authority):
        return f"{scheme}://{authority}"
    try:
        origin = safe_url_string(f"{scheme}://{authority.rpartition('@')[2]}/").removesuffix("/")
    except ValueError:
        return None
    return origin if _ORIGIN.fullmatch(origin) else None


def _escape(text: str, unsafe: re.Pattern[str], encoding: str = "utf-8") -> str:
    if not unsafe.search(text):
        return text
    codec = _query_codec(encoding)
    return unsafe.sub(lambda run: _escape_run(run[0], codec), text)


def _escape_run(run: str, codec: str) -> str:
    try:
        return quote(run.encode(codec), safe="")
    except UnicodeError:
        # Browsers send a character that the page's charset lacks as a character reference.
        return quote(run.encode(codec, "xmlcharrefreplace"), safe="")


@lru_cache(maxsize=64)
def _query_codec(encoding: str) -> str:
    try:
        name = codecs.lookup(encoding).name
    except (LookupError, ValueError):
        return "utf-8"
    return "utf-8" if name.startswith("utf") else name
