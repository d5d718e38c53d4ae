"""The text of a PDF or Word file. It is read in a process of its own, which a hostile file can only ruin."""

import logging
import os
import signal
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO

MAX_CHARACTERS = 200_000
MAX_PAGES = 500
MAX_SECONDS = 30
MAX_MEMORY = 2**30
MAX_UNPACKED = 200 * 2**20
_FULL_LINE = 0.7

# The parent's path is passed on, since under Scrapyd the project is an egg that only the parent knows of.
_PROGRAM = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import serve; serve(sys.argv[1])"


class TextReading:
    """One file being read. `stop` may be called from another thread."""

    def __init__(self, extension: str) -> None:
        command = [sys.executable, "-c", _PROGRAM, extension, *map(os.fspath, sys.path)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self._process = subprocess.Popen(command, process_group=0, **pipes)  # type: ignore[call-overload]

    def text_of(self, content: bytes) -> str:
        """As much as was read before a limit or a fault."""
        with self._process:
            try:
                output = self._process.communicate(content, MAX_SECONDS)[0]
            except subprocess.TimeoutExpired:
                self.stop()
                output = self._process.communicate()[0]
        lines = (" ".join(line.split()) for line in output.decode(errors="ignore").splitlines())
        return "\n".join(filter(None, lines))

    def stop(self) -> None:
        self._process.kill()


def serve(extension: str) -> None:
    _limit_this_process()
    logging.disable()
    left = MAX_CHARACTERS
    for text in READERS[extension](BytesIO(sys.stdin.buffer.read())):
        sys.stdout.buffer.write(f"{text}\n"[:left].replace("\0", "").encode(errors="ignore"))
        sys.stdout.buffer.flush()
        if (left := left - len(text) - 1) <= 0:
            break


def _limit_this_process() -> None:
    """Windows has none of these, and macOS refuses the last. The parent keeps the time too."""
    with suppress(AttributeError, ImportError, ValueError, OSError):
        signal.alarm(MAX_SECONDS)
        os.nice(10)
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))


def _pdf_pages(file: BytesIO) -> Iterator[str]:
    from pypdf import PdfReader

    for page in PdfReader(file).pages[:MAX_PAGES]:
        with suppress(Exception):  # One bad page does not cost the others.
            yield _unwrapped(page.extract_text())


def _unwrapped(text: str) -> str:
    """A word may run over the end of a printed line. A line much shorter than the others ends a paragraph."""
    lines = [line.strip() for line in text.splitlines()]
    full = max(map(len, lines), default=0) * _FULL_LINE
    ends = ("\n" if len(line) < full else " " if line[-1:].isascii() else "" for line in lines)
    return "".join(line + end for line, end in zip(lines, ends, strict=True))


def _word_paragraphs(file: BytesIO) -> Iterator[str]:
    """Those in tables too, in the order of the document."""
    import docx
    from docx.oxml.ns import qn

    with zipfile.ZipFile(file) as package:
        if sum(part.file_size for part in package.infolist()) > MAX_UNPACKED:
            return
    for paragraph in docx.Document(file).element.body.iter(qn("w:p")):
        yield paragraph.text


READERS = {"pdf": _pdf_pages, "docx": _word_paragraphs}
