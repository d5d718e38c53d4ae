"""The patterns by which a rule names sites and addresses."""

import re
from urllib.parse import quote

from newsspider.rules import expressions
from newsspider.urls import host_of
from newsspider.urls.day_templates import DATE
from newsspider.urls.hrefs import split

_SCHEME = re.compile(r"(?:https?:|\*:)?//", re.IGNORECASE)
_SIGNS_OF_A_REGEX = re.compile(r"[\\^]|\.[*+]\?|\[0-9\]")
_SAFE = "%/?&=*$!@:;,+()'"
_AUTHORITY = re.compile(r"([\w*-]+(?:\.[\w*-]+)*|\[[0-9a-f:]+\])\.?(?::(\d{1,5}))?")


class UrlPattern:
    """`regex:…`, or an address in which `*` stands for anything.

    It may leave out the scheme or, by starting with `/` or `*`, the host. Unless `whole`, it need only
    fit the start of an address.
    """

    def __init__(self, text: str, whole: bool = False) -> None:
        self.text = text
        self.host = self.port = ""
        self.is_regex = text.startswith(expressions.PREFIX)
        if self.is_regex:
            self._regex = expressions.compile_regex(text.removeprefix(expressions.PREFIX).strip())
            return
        if _SIGNS_OF_A_REGEX.search(text):
            raise ValueError(f"{text!r} looks like a regular expression; start it with {expressions.PREFIX}")
        authority, self.path = self._split(DATE.sub("*", text))
        self._host_wildcards: re.Pattern[str] | None = None
        if authority:
            self._read_authority(authority)
        self._wildcards = _compile_wildcards(quote(self.path, safe=_SAFE), whole)

    def fits(self, url: str) -> bool:
        if self.is_regex:
            return bool(expressions.find_all(self._regex, url, most=1))
        if not self.fits_server(url):
            return False
        _, _, path, query = split(url)
        path = path or "/"
        return bool(self._wildcards.match(path) or (query and self._wildcards.match(f"{path}?{query}")))

    def fits_server(self, url: str) -> bool:
        if self.is_regex:
            return self.fits(url)
        is_on_port = not self.port or self.port == _port(*split(url)[:2])
        return is_on_port and self._fits_host(host_of(url))

    @property
    def detail(self) -> int:
        """Of two patterns that fit an address, the one that spells out more of it wins."""
        return len(
            self.text.removeprefix(expressions.PREFIX) if self.is_regex else self.path.replace("*", "")
        )

    def _split(self, text: str) -> tuple[str, str]:
        if scheme := _SCHEME.match(text):
            return _split_authority(text[scheme.end() :])
        if text.startswith(("/", "*")):
            return "", text
        if "." not in text.partition("/")[0] and not text.startswith("localhost"):
            raise ValueError(f"{text!r} must start with /, * or a host")
        return _split_authority(text)

    def _read_authority(self, authority: str) -> None:
        parts = _AUTHORITY.fullmatch(authority.lower())
        if not parts:
            raise ValueError(f"{self.text!r} is not a host or an address")
        host = parts[1].strip("[]").removeprefix("*.").encode("idna").decode()
        self.port = parts[2] or ""
        # What follows the last wildcard's label is the part to look a host up by.
        self.host = host.rpartition("*")[2].partition(".")[2] if "*" in host else host
        if "*" in host:
            self._host_wildcards = _compile_wildcards(host, whole=True)

    def _fits_host(self, host: str) -> bool:
        if self._host_wildcards:
            return bool(self._host_wildcards.match(host))
        return not self.host or host == self.host or host.endswith(f".{self.host}")


class SitePattern(UrlPattern):
    """A rule's `match`, which starts with a host. That takes in its subdomains."""

    @property
    def closeness(self) -> tuple[bool, int, int, bool]:
        return self.is_regex, len(self.host), 0 if self.is_regex else self.detail, bool(self.port)

    @property
    def identity(self) -> tuple[str, ...]:
        """Alike for the ways of writing one match."""
        if self.is_regex:
            return (self.text,)
        return self._host_wildcards.pattern if self._host_wildcards else self.host, self.port, self.path

    def covers(self, other: "SitePattern") -> bool:
        """Whether it fits the start of what the other one fits."""
        if other.is_regex:
            return self.identity == other.identity
        host = f"[{other.host}]" if ":" in other.host else other.host
        start = quote(other.path.removesuffix("$"), safe=_SAFE)
        return self.fits(f"http://{host}{other.port and ':'}{other.port}{start}")

    def _split(self, text: str) -> tuple[str, str]:
        scheme = _SCHEME.match(text)
        return _split_authority(text[scheme.end() :] if scheme else text)


def _split_authority(text: str) -> tuple[str, str]:
    authority, slash, path = text.partition("/")
    return authority, slash + path or "/"


def _port(scheme: str, authority: str) -> str:
    port = authority.rpartition(":")[2]
    return port if ":" in authority and port.isdigit() else "443" if scheme == "https" else "80"


def _compile_wildcards(text: str, whole: bool) -> re.Pattern[str]:
    end = "$" if whole or text.endswith("$") else ""
    first, *later = map(re.escape, text.removesuffix("$").split("*"))
    # Atomic groups keep many wildcards from backtracking.
    middle = "".join(f"(?>.*?{part})" for part in later[:-1])
    return re.compile(first + middle + (f".*{later[-1]}" if later else "") + end)
