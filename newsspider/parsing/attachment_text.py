"""The text of a PDF or Word file. It is read in a process of its own, which a hostile file can only ruin."""

import logging
import os
import signal
import subprocess
import sys
from contextlib import suppress
from importlib import import_module
from io import BytesIO

from newsspider.processes import start_process
from newsspider.text.reasons import Reason, words_of

MAX_CHARACTERS = 200_000
MAX_SECONDS = 30
MAX_MEMORY = 2**30
# Their modules, which only the reading process loads.
READERS = {"pdf": "newsspider.parsing.pdf_text", "docx": "newsspider.parsing.word_text"}
# Starts a line of its output that is a reason, and no text.
_REASON = "\0"


class TextReading:
    """One file being read. `stop` may be called from another thread."""

    def __init__(self, extension: str) -> None:
        self._process = start_process(__name__, "serve", extension, stderr=subprocess.DEVNULL)

    def fields_of(self, content: bytes) -> dict[str, str]:
        """As much `text` as was read before a limit or a fault, and a `text_error` if it is not all."""
        with self._process:
            try:
                output = self._process.communicate(content, MAX_SECONDS)[0]
            except subprocess.TimeoutExpired:
                self.stop()
                output = self._process.communicate()[0]
        lines = [" ".join(line.split()) for line in output.decode(errors="ignore").splitlines()]
        text = "\n".join(line for line in lines if line and line[0] != _REASON)
        reason = next((Reason[line[1:]] for line in lines if line[:1] == _REASON), None)
        if not reason and (self._process.returncode or not text):
            reason = Reason.TEXT_CUT_SHORT if text else Reason.NO_TEXT_IN_FILE
        return {"text": text} | ({"text_error": words_of(reason)} if reason else {})

    def stop(self) -> None:
        self._process.kill()


def serve(extension: str) -> None:
    _limit_this_process()
    logging.disable()
    left = MAX_CHARACTERS
    for found in import_module(READERS[extension]).read(BytesIO(sys.stdin.buffer.read())):
        if isinstance(found, Reason):
            _say(_REASON + found.name)
            continue
        _say(found[:left].replace(_REASON, ""))
        if (left := left - len(found) - 1) < 0:
            _say(_REASON + Reason.TEXT_CUT_SHORT.name)
            break


def _say(text: str) -> None:
    sys.stdout.buffer.write(f"{text}\n".encode(errors="ignore"))
    sys.stdout.buffer.flush()


def _limit_this_process() -> None:
    """Windows has none of these, and macOS refuses the last. The parent keeps the time too."""
    with suppress(AttributeError, ImportError, ValueError, OSError):
        signal.alarm(MAX_SECONDS)
        os.nice(10)
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
