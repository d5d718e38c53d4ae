"""Site rules and boards from TOML files. What reads and applies them is imported only if there are any."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from newsspider.layouts.model import Layout
from newsspider.rules.written import Written
from newsspider.urls import host_of

if TYPE_CHECKING:
    from newsspider.rules.boards import BoardRule
    from newsspider.rules.layouts import LayoutRule
    from newsspider.rules.patterns import SitePattern
    from newsspider.rules.sites import SiteRule


class Rules:
    def __init__(
        self,
        sites: Sequence[SiteRule] = (),
        boards: Sequence[BoardRule] = (),
        layouts: Sequence[LayoutRule] = (),
        written: Sequence[Written] = (),
    ) -> None:
        self.sites = list(sites)
        self.boards = list(boards)
        self.layouts = list(layouts)
        self.written = list(written)
        self._by_host: dict[str, list[tuple[SitePattern, SiteRule]]] = defaultdict(list)
        for site in sites:
            for pattern in site.patterns():
                self._by_host[pattern.host].append((pattern, site))

    @classmethod
    def of(cls, written: Sequence[Written]) -> Rules:
        if not written:
            return cls()
        from newsspider.rules.files import models_of

        return cls(*models_of(written), written)

    def site_for(self, url: str) -> SiteRule | None:
        """The one rule that fits most closely. Rules are not combined."""
        if not self.sites:
            return None
        candidates = (entry for host in _host_and_parents(url) for entry in self._by_host.get(host, ()))
        fitting = [(pattern, site) for pattern, site in candidates if pattern.fits(url)]
        return max(fitting, key=lambda entry: entry[0].closeness)[1] if fitting else None

    def layouts_for(self, url: str) -> list[Layout]:
        return [layout for layout in self._layouts_matching(url) if not layout.where]

    def mends_for(self, url: str) -> list[Layout]:
        return [layout for layout in self._layouts_matching(url) if layout.where]

    def _layouts_matching(self, url: str) -> Iterator[Layout]:
        fitting = (rule for rule in self.layouts if any(one.fits(url) for one in rule.match))
        return (Layout.from_rule(dict(rule), is_written=True) for rule in fitting)

    def tls_for(self, url: str) -> list[str]:
        """What any rule for its host allows, since robots.txt comes from the same server."""
        candidates = (entry for host in _host_and_parents(url) for entry in self._by_host.get(host, ()))
        return [
            one for pattern, site in candidates if site.tls and pattern.fits_server(url) for one in site.tls
        ]


def read_rules(path: str | Path | None) -> list[Written]:
    """Read and check a TOML file, or a folder of them."""
    if not path:
        return []
    from newsspider.rules.files import parse_rules, rule_texts

    return parse_rules(rule_texts(Path(path)), str(path))


def load_rules(path: str | Path | None) -> Rules:
    return Rules.of(read_rules(path))


def _host_and_parents(url: str) -> Iterator[str]:
    host = host_of(url)
    while host:
        yield host
        host = host.partition(".")[2]
    yield ""
