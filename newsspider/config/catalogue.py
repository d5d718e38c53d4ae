"""The outlets that can be added by name."""

import csv
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import accumulate

from newsspider.text.characters import fold


@dataclass(frozen=True, slots=True)
class Outlet:
    name: str
    other_names: tuple[str, ...]
    url: str
    kind: str

    @property
    def keys(self) -> list[str]:
        return [name_key(name) for name in (self.name, *self.other_names)]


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


def at(url: str) -> Outlet | None:
    return next((outlet for outlet in outlets() if outlet.url == url), None)


def of_site(site: str) -> Outlet | None:
    """Of several outlets on one site, the first."""
    return _by_domain().get(site)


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
