"""What every page needs: the library, the reader's options, and the request's arguments."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import date
from typing import BinaryIO
from zoneinfo import ZoneInfo

from flask import Flask, Response, current_app, g, request, send_file, url_for

from newsspider.errors import NewsError
from newsspider.library.sites.names import SiteNames, site_names
from newsspider.library.storage import Storage
from newsspider.library.stories.query import storable
from newsspider.library.time_zone import chosen_zone, now_of, zone_of
from newsspider.text.terminal import printable, quoted
from newsspider.web.options import Reader

_LAST_PAGE = 1_000_000
_LONGEST_FILE_NAME = 180  # bytes


class EmptyLibrary(Exception):
    """Answered with the first-use page."""


def provide(app: Flask, open_storage: Callable[[], Storage | None], options: Reader) -> None:
    app.extensions.update(open_storage=open_storage, reader=options)
    app.jinja_env.globals.update(
        link=link, here=here, command=command, zone=_zone_if_open, editable=options.edit
    )


def storage() -> Storage:
    if opened := current_app.extensions["open_storage"]():
        return opened
    raise EmptyLibrary


def names() -> SiteNames:
    """Templates have the filter `site_name`."""
    if "names" not in g:
        with storage().database.reading() as connection:
            g.names = site_names(connection)
    return g.names


def zone() -> ZoneInfo:
    if "zone" not in g:
        with storage().database.reading() as connection:
            g.zone = zone_of(connection)
    return g.zone


def stories_zone() -> ZoneInfo | None:
    if "stories_zone" not in g:
        with storage().database.reading() as connection:
            g.stories_zone = chosen_zone(connection)
    return g.stories_zone


def today() -> date:
    with storage().database.reading() as connection:
        return now_of(connection).date()


def _zone_if_open() -> ZoneInfo | None:
    with suppress(EmptyLibrary, NewsError):
        return zone()
    return None


def reader() -> Reader:
    return current_app.extensions["reader"]


def argument(name: str) -> str:
    """The first that is not empty, so a form can keep a value for a field that is left blank."""
    return next(filter(None, (storable(value).strip() for value in request.args.getlist(name))), "")


def page_number() -> int:
    return min(max(request.args.get("page", 1, int), 1), _LAST_PAGE)


def count_pages(rows: int, a_page: int) -> int:
    return -(-rows // a_page)


def link(endpoint: str, kept: Mapping[str, object] | None = None, /, **changes: object) -> str:
    """An address with no empty arguments."""
    arguments = {
        name: value for name, value in {**(kept or {}), **changes}.items() if value not in (None, "")
    }
    return url_for(endpoint, **arguments)  # type: ignore[arg-type]


def here() -> str:
    return request.script_root + request.full_path.removesuffix("?")


def download_of(file: BinaryIO, words: Iterable[str], kind: str) -> Response:
    """Named for what it holds, with no character that a file system refuses."""
    name = " ".join(re.sub(r'[\\/:*?"<>|]', " ", printable(" ".join(words))).split())
    name = name.encode()[:_LONGEST_FILE_NAME].decode(errors="ignore").strip(". ") or "stories"
    return send_file(file, "application/octet-stream", as_attachment=True, download_name=f"{name}.{kind}")


def command(words: str) -> str:
    """A command for this library, that works as typed where the reader was started."""
    options = reader()
    folder = quoted(options.folder)
    library = f" -a library={folder}" if words.startswith("crawl") else f" --library {folder}"
    return f"{options.program} {words}{library if options.folder != 'library' else ''}"
