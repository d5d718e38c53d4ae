"""What every page needs: the library, and the request's arguments."""

from collections.abc import Callable

from flask import Flask, current_app, request, url_for

from newsspider.library.storage import Storage
from newsspider.library.stories.query import storable

_LAST_PAGE = 1_000_000


class EmptyLibrary(Exception):
    """Answered with a page that says how to fill it."""


def provide(app: Flask, open_storage: Callable[[], Storage | None]) -> None:
    app.extensions["open_storage"] = open_storage


def storage() -> Storage:
    if opened := current_app.extensions["open_storage"]():
        return opened
    raise EmptyLibrary


def argument(name: str) -> str:
    return storable(request.args.get(name, ""))


def page_number() -> int:
    return min(max(request.args.get("page", 1, int), 1), _LAST_PAGE)


def link(endpoint: str, kept: dict[str, str] | None = None, /, **changes: object) -> str:
    """An address with no empty arguments."""
    arguments = {name: value for name, value in ((kept or {}) | changes).items() if value not in (None, "")}
    return url_for(endpoint, **arguments)  # type: ignore[arg-type]
