"""The file that an export is written to."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from newsspider.errors import BadInput
from newsspider.exports.formats import WRITERS, Writer
from newsspider.library.files.stores import writing_to


def writer_for(path: Path) -> Writer:
    if writer := WRITERS.get(path.suffix.lower().removeprefix(".")):
        return writer
    raise BadInput(f"cannot tell the format of {path}: end its name in .{', .'.join(WRITERS)}")


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """An earlier file stays as it was until the new one is whole."""
    with writing_to(path):
        target = path.resolve()
        if target.exists() and not target.is_file():
            raise BadInput(f"cannot write {path}: it is not a plain file")
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{uuid.uuid4().hex}.partial")
        try:
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
