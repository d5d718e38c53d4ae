"""`scrapy serve`"""

from __future__ import annotations

import argparse
import logging
import os
import threading
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from newsspider.cli import LibraryCommand
from newsspider.errors import BadInput, NewsError

if TYPE_CHECKING:
    from collections.abc import Callable

    from flask import Flask

    from newsspider.library.storage import Storage


class Command(LibraryCommand):
    def syntax(self) -> str:
        return "[options]"

    def short_desc(self) -> str:
        return "Read and search a library in the browser"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--port", type=int, default=8000, metavar="N", help="default: 8000; 0 is any")
        parser.add_argument(
            "--host", default="127.0.0.1", help="the address to listen on; any but loopback needs a password"
        )
        parser.add_argument("--password", help="ask readers for it (default: NEWS_PASSWORD)")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from newsspider.web.access import is_loopback
        from newsspider.web.app import create_app

        assert self.settings is not None
        password = opts.password or self.settings.get("NEWS_PASSWORD") or os.environ.get("NEWS_PASSWORD")
        if args:
            raise BadInput(f"unexpected argument {args[0]}; write it like: scrapy serve --library DIR")
        if not 0 <= opts.port <= 65535:
            raise BadInput("--port must be from 0 to 65535")
        if not (password or is_loopback(opts.host)):
            raise BadInput(f"serving on {opts.host} needs a password: set NEWS_PASSWORD or give --password")
        with ExitStack() as resources:
            app = create_app(self._opener(opts, resources), password)
            _serve(app, opts.host, opts.port)

    def _opener(self, opts: argparse.Namespace, resources: ExitStack) -> Callable[[], Storage | None]:
        """The reader may be started before the first crawl, but not on a mistyped folder."""
        from newsspider.library.database import SQLITE_FILE

        assert self.settings is not None
        folder = Path(self.library_folder(opts)).expanduser()
        expected = self.settings.get("NEWS_DATABASE") or (opts.library and not folder.is_dir())
        storage, lock = None, threading.Lock()

        def open_once() -> Storage | None:
            nonlocal storage
            with lock:
                if storage is None and (expected or (folder / SQLITE_FILE).is_file()):
                    storage = resources.enter_context(self.open_storage(opts))
            return storage

        open_once()
        return open_once


def _serve(app: Flask, host: str, port: int) -> None:
    from waitress import create_server

    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # A page of thumbnails is no overload.
    host = f"[{host}]" if ":" in host else host
    try:
        server = create_server(app, listen=f"{host}:{port}", ident="newsspider", max_request_body_size=1024)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", "no such address")
        raise NewsError(f"cannot listen on {host}:{port}: {cause}") from None
    # A name may stand for several addresses.
    port = getattr(server, "effective_port", None) or server.effective_listen[0][1]
    print(f"Reading at http://{host}:{port}/ (Ctrl-C stops)", flush=True)
    server.run()
