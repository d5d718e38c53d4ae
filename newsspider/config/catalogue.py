"""The outlets that can be added by name."""

import csv
import difflib
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from itertools import accumulate

from newsspider.text.characters import fold
from newsspider.text.translation import Phrase

KINDS = {
    "central": Phrase("central media"),
    "provincial": Phrase("provincial media"),
    "portal": Phrase("portals"),
    "financial": Phrase("financial media"),
    "technology": Phrase("technology media"),
    "government": Phrase("government sites"),
}
_KIND_WORDS = {
    "central": "中央媒体 中央 央媒",
    "provincial": "地方媒体 地方 省级媒体 省级 省媒 local",
    "portal": "门户网站 门户",
    "financial": "财经媒体 财经 finance",
    "technology": "科技媒体 科技 tech",
    "government": "政府网站 政府 政务 部委",
}
_MOST_NEAR = 4


@dataclass(frozen=True, slots=True)
class Outlet:
    name: str
    other_names: tuple[str, ...]
    url: str
    kind: str

    @property
    def keys(self) -> list[str]:
        return [name_key(name) for name in (self.name, *self.other_names)]


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """Alike for traditional and simplified characters, and whatever the case, the spaces and the marks."""
    return "".join(filter(str.isalnum, fold(name)))


@cache
def outlets() -> tuple[Outlet, ...]:
    _, *rows = csv.reader(
        files("newsspider.config").joinpath("catalogue.csv").read_text("utf-8").splitlines()
    )
    return tuple(
        Outlet(name, tuple(filter(None, others.split("|"))), url, kind) for name, others, url, kind in rows
    )


def called(name: str) -> Outlet | None:
    return _by_key().get(name_key(name))


def is_named_in(text: str) -> bool:
    return any(map(name_key(text).__contains__, _by_key()))


def kind_called(name: str) -> str | None:
    return _kinds_by_key().get(name_key(name))


def of_kind(kind: str) -> list[Outlet]:
    return [outlet for outlet in outlets() if outlet.kind == kind]


def find(words: str) -> list[Outlet]:
    """Those that have each word in a name or their address, or as their kind. The best fits come first."""
    keys, whole = list(filter(None, map(name_key, words.split()))), name_key(words)

    def has(outlet: Outlet, key: str) -> bool:
        texts = (*outlet.keys, name_key(outlet.url.split("/")[2]))
        return outlet.kind == kind_called(key) or any(key in text for text in texts)

    found = [one for one in outlets() if has(one, whole) or all(has(one, key) for key in keys)]
    return sorted(found, key=lambda one: min((key != whole, not key.startswith(whole)) for key in one.keys))


def kinds_like(words: str) -> list[str]:
    key = name_key(words)
    return list(dict.fromkeys(kind for name, kind in _kinds_by_key().items() if name.startswith(key)))


def nearest(name: str) -> list[Outlet]:
    """To a name that is only a part of theirs, or is mistyped."""
    if not (key := name_key(name[:100])):
        return []
    alike = (_by_key()[close] for close in difflib.get_close_matches(key, _by_key(), _MOST_NEAR))
    return list(dict.fromkeys([*find(key), *alike]))[:_MOST_NEAR]


def at(url: str) -> Outlet | None:
    return _by_url().get(url)


def of_site(site: str) -> Outlet | None:
    """Of several outlets on one site, the first."""
    return _by_domain().get(site)


@cache
def _kinds_by_key() -> dict[str, str]:
    return {
        name_key(word): kind for kind in KINDS for word in (kind, KINDS[kind], *_KIND_WORDS[kind].split())
    }


@cache
def _by_url() -> dict[str, Outlet]:
    return {outlet.url: outlet for outlet in outlets()}


@cache
def _by_key() -> dict[str, Outlet]:
    return {key: outlet for outlet in outlets() for key in outlet.keys}


@cache
def _by_domain() -> dict[str, Outlet]:
    """Under every ending of its host, which spares loading the list of public suffixes."""
    return {
        domain: outlet
        for outlet in reversed(outlets())
        for domain in accumulate(
            reversed(outlet.url.split("/")[2].split(".")), lambda end, label: f"{label}.{end}"
        )
    }
