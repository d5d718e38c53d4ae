"""Addresses that mean another: those of a site that has moved, and those with idle parameters."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from newsspider.urls.hrefs import split
from newsspider.urls.shapes import shape_of
from newsspider.urls.sites import server_of, site_of

SHORTEST_STAMP = 6


class Move(NamedTuple):
    old: str  # a server
    new: str  # a scheme, a server and perhaps a folder, without a last slash
    # Otherwise only its redirects know where each page has gone.
    keeps_paths: bool

    def of(self, url: str) -> str:
        return self.new + rest_of(url) if self.keeps_paths and server_of(url) == self.old else url


@dataclass(frozen=True, slots=True)
class Moves:
    """The oldest first."""

    all: tuple[Move, ...] = ()

    def latest_from(self, server: str) -> Move | None:
        """Unless it has come back since."""
        moves = [move for move in self.all if server in (move.old, server_of(move.new))]
        return moves[-1] if moves and moves[-1].old == server else None

    def concern(self, url: str) -> bool:
        return any(server_of(url) in (move.old, server_of(move.new)) for move in self.all)

    def for_links_on(self, url: str) -> Self:
        """An old server that still answers may have come back to life, so its own links stand."""
        return type(self)(tuple(move for move in self.all if move.old != server_of(url)))

    def current(self, url: str) -> str:
        for move in self.all:
            url = move.of(url)
        return url

    def site_of(self, url: str) -> str:
        for move in self.all:
            url = move.new if server_of(url) == move.old else url
        return site_of(url)

    def former(self, url: str) -> Iterator[str]:
        """Its earlier addresses, as nearly as a scope needs them."""
        for move in reversed(self.all):
            folder, rest = rest_of(move.new), rest_of(url)
            if server_of(url) == server_of(move.new) and rest.startswith(f"{folder}/"):
                yield (url := f"http://{move.old}{rest.removeprefix(folder) if move.keeps_paths else '/'}")


@dataclass(frozen=True, slots=True)
class IdleParameters:
    """Each is known for one shape of address only: `t` may be a time here and a thread there."""

    keys: frozenset[str] = frozenset()

    @classmethod
    def from_json(cls, keys: Iterable[str] | None) -> Self:
        return cls(frozenset(keys or ()))

    def to_json(self) -> Any:
        return sorted(self.keys)

    def dropped_from(self, url: str) -> str:
        if not (self.keys and "?" in url):
            return url
        return without(url, [name for name, key in parameter_keys(url).items() if key in self.keys])


def parameters_of(url: str) -> dict[str, str]:
    return dict(parameter.partition("=")[::2] for parameter in split(url)[3].split("&") if parameter)


def parameter_keys(url: str) -> dict[str, str]:
    shape, parameters = shape_of(url), parameters_of(url).items()
    return {
        name: f"{shape} {name} {'long' if len(value) >= SHORTEST_STAMP else 'short'}"
        for name, value in parameters
    }


def without(url: str, names: Collection[str]) -> str:
    query = split(url)[3]
    kept = "&".join(parameter for parameter in query.split("&") if parameter.partition("=")[0] not in names)
    return url.replace(f"?{query}", kept and f"?{kept}", 1)


def rest_of(url: str) -> str:
    """All that follows the server."""
    return url.partition("://")[2].removeprefix(split(url)[1])
