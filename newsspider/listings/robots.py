"""What parsers of robots.txt leave to their callers: whose group applies, and the sitemaps."""

import re

from newsspider.urls import address_of

OWN_TOKEN = "newsspider"

_TOKEN = r"[A-Za-z_-]+"
_COMPATIBLE = re.compile(rf"compatible; *({_TOKEN})")
_AGENT_LINE = re.compile(r"^([ \t]*user[ -]?agent[ \t]*:)[ \t]*([^\r\n]*)", re.IGNORECASE | re.MULTILINE)
_SITEMAP_LINE = re.compile(r"^[ \t]*site-?map[ \t]*:[ \t]*(\S+)", re.IGNORECASE | re.MULTILINE)
# No product token holds a digit.
_SOMEONE_ELSE = "0"


def product_token(user_agent: str) -> str:
    """The crawler's name, also within a browser's, as in `Mozilla/5.0 (compatible; name/1.0)`."""
    if OWN_TOKEN in re.findall(_TOKEN, user_agent.lower()):
        return OWN_TOKEN
    found = _COMPATIBLE.search(user_agent) or re.search(f"({_TOKEN})", user_agent)
    return found[1].lower() if found else OWN_TOKEN


def only_for(token: str, robots: str) -> str:
    """Parsers take a group for `news` as newsspider's. By RFC 9309, 2.2.1, the whole token must match."""

    def renamed(line: re.Match[str]) -> str:
        named = re.match(rf"\*|{_TOKEN}", line[2])
        name = named[0].lower() if named else _SOMEONE_ELSE
        return f"{line[1]} {name if name in ('*', token) else _SOMEONE_ELSE}"

    return _AGENT_LINE.sub(renamed, "\n".join(robots.splitlines()))


def sitemaps_in(robots: str, url: str) -> list[str]:
    named = (address_of(url, written) for written in _SITEMAP_LINE.findall("\n".join(robots.splitlines())))
    return list(dict.fromkeys(filter(None, named)))
