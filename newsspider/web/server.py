"""Running the reader: in this process, or in one of its own beside a crawl.

Flask and the library are imported only in the process that serves.
"""

from __future__ import annotations

import json
import logging
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import asdict, replace
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from newsspider.errors import BadInput, NewsError, NoLibrary
from newsspider.processes import start_process
from newsspider.text.translation import Phrase
from newsspider.web.options import Reader

if TYPE_CHECKING:
    from newsspider.library.storage import Storage

# Waitress takes in a whole request before the app can refuse it in words.
_MOST_BODY_BYTES = 64_000_000
_THREADS = 8


def serve(reader: Reader, announce: Callable[[str], None]) -> None:
    """Until interrupted. `announce` is given the reader's address once it listens."""
    from waitress import create_server

    from newsspider.library.mends import rereading
    from newsspider.web.app import create_app

    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # A page of thumbnails is no overload.
    host = f"[{reader.host}]" if ":" in reader.host else reader.host
    with ExitStack() as resources:
        app = create_app(open_storage := _opener(reader, resources), reader)
        try:
            server = create_server(
                app,
                listen=f"{host}:{reader.port}",
                ident="newsspider",
                threads=_THREADS,
                max_request_body_size=_MOST_BODY_BYTES if reader.edit else 1024,
            )
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", "no such address")
            raise NewsError(f"cannot listen on {host}:{reader.port}: {cause}") from None
        # A name may stand for several addresses.
        port = getattr(server, "effective_port", None) or server.effective_listen[0][1]
        if reader.edit and (storage := open_storage()):
            resources.enter_context(rereading.in_background(storage))
        announce(f"http://{host}:{port}/")
        server.run()


class ReaderProcess:
    """Serves from another process. That ends with this one, even after a kill."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._child: subprocess.Popen[bytes] | None = None
        self.address = self._start()
        self._reader = replace(reader, port=urlsplit(self.address).port or reader.port)

    def keep_up(self) -> float:
        """A step for the supervisor: it fails when the process has ended, and the next starts another."""
        if self._child is None:
            self._start()
        elif self._child.poll() is not None:
            self.close()
            raise NewsError(Phrase("its process has ended"))
        return 1

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            with suppress(OSError), child:  # Closes its pipes and waits for it.
                child.kill()

    def _start(self) -> str:
        child = self._child = start_process(__name__, "serve_parent")
        assert child.stdin and child.stdout
        with suppress(OSError):  # The password goes by pipe, where no other user sees it.
            child.stdin.write(json.dumps(asdict(self._reader), default=str).encode() + b"\n")
            child.stdin.flush()
        answer = json.loads(child.stdout.readline() or '{"error": "the reader did not start"}')
        if "error" in answer:
            self.close()
            raise (BadInput if answer.get("bad_input") else NewsError)(answer["error"])
        return answer["address"]


def serve_parent() -> None:
    """The other end of `ReaderProcess`."""
    reader = Reader(**json.loads(sys.stdin.buffer.readline() or sys.exit()))
    # On Windows, loading NumPy hangs while another thread reads standard input.
    parent = os.dup(sys.stdin.fileno())
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())

    def tell(**answer: object) -> None:
        print(json.dumps(answer), flush=True)

    def end_with_parent() -> None:
        os.read(parent, 1)  # Returns when the parent's end of the pipe closes.
        os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()
    try:
        serve(reader, lambda address: tell(address=address))
    except NewsError as error:
        tell(error=str(error), bad_input=isinstance(error, BadInput))


def _opener(reader: Reader, resources: ExitStack) -> Callable[[], Storage | None]:
    """A reader that only reads may be started before there is a library, and does not make one."""
    from newsspider.library.storage import Storage

    storage, lock = None, threading.Lock()

    def open_once() -> Storage | None:
        nonlocal storage
        with lock:
            if storage is None:
                with suppress(NoLibrary):
                    storage = resources.enter_context(
                        Storage(reader.folder, reader.settings, create=reader.edit)
                    )
        return storage

    open_once()
    return open_once
