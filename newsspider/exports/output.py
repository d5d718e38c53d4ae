"""The file that an export is written to."""

import os
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from newsspider.errors import BadInput
from newsspider.library.files.stores import writing_to


def format_of(path: Path, formats: Collection[str]) -> str:
    if (kind := path.suffix.lower().removeprefix(".")) not in formats:
        raise BadInput(f"cannot tell the format of {path}: end its name in .{', .'.join(formats)}")
    return kind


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
