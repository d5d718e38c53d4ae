"""Where text files, pictures and the archive are kept: a folder, or an S3 bucket."""

import errno
import os
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple, Protocol
from urllib.parse import urlsplit
from urllib.request import url2pathname

from newsspider.errors import BadInput, LibraryError

_PROCESS = uuid.uuid4().hex


class Stat(NamedTuple):
    size: int
    changed_at: float


class Store(Protocol):
    """Paths are relative, with `/`. A failure is a `LibraryError`, a missing file `FileNotFoundError`."""

    location: str

    def write(self, path: str, content: bytes) -> None:
        """All or nothing."""

    def open(self, path: str, offset: int = 0) -> IO[bytes]: ...

    def exists(self, path: str) -> bool: ...

    def delete(self, path: str) -> None: ...

    def listing(self, folder: str) -> dict[str, Stat]:
        """Every file below it; '' is the whole store."""


def open_store(location: str, scratch: Path, aws: Mapping[str, Any], acl: str | None = None) -> Store:
    """`aws` holds Scrapy's AWS_* settings; botocore's own configuration supplies what is left out."""
    scheme, separator, _ = location.partition("://")
    if not separator:
        return FolderStore(Path(location).expanduser(), scratch)
    if scheme == "file":
        return FolderStore(Path(url2pathname(urlsplit(location).path)), scratch)
    if scheme == "s3":
        from newsspider.library.files.s3 import S3Store

        return S3Store(location, aws, acl)
    raise BadInput("cannot store files at {location}: give a folder or an s3:// address", location=location)


def remove_partial_files(scratch: Path) -> None:
    """This process's, as it is about to end without waiting for its writes."""
    for file in scratch.glob(f"{_PROCESS}-*.partial"):
        file.unlink(missing_ok=True)


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        failure = LibraryError("cannot write {path}: {cause}", path=path, cause=error.strerror or error)
        # On Windows, a virus scanner or an editor holds a file for a moment.
        failure.passing = isinstance(error, PermissionError)
        raise failure from error


class FolderStore:
    def __init__(self, root: Path, scratch: Path) -> None:
        self.root = root.resolve()
        self.location = str(self.root)
        self._scratch = scratch

    def write(self, path: str, content: bytes) -> None:
        target = self.root / path
        with writing_to(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            try:
                self._write_through_scratch(target, content)
            except OSError as error:
                if error.errno != errno.EXDEV:
                    raise
                self._scratch = self.root / ".work"  # A rename cannot cross disks.
                self._write_through_scratch(target, content)

    def _write_through_scratch(self, target: Path, content: bytes) -> None:
        self._scratch.mkdir(parents=True, exist_ok=True)
        partial = self._scratch / f"{_PROCESS}-{uuid.uuid4().hex}.partial"
        try:
            with partial.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())  # The database is about to say that this file exists.
            partial.replace(target)
        except OSError:
            partial.unlink(missing_ok=True)
            raise

    def open(self, path: str, offset: int = 0) -> IO[bytes]:
        file = self._inside(path).open("rb")
        file.seek(offset)
        return file

    def exists(self, path: str) -> bool:
        return (self.root / path).is_file()

    def delete(self, path: str) -> None:
        with writing_to(self.root / path):
            (self.root / path).unlink(missing_ok=True)

    def listing(self, folder: str) -> dict[str, Stat]:
        found: dict[str, Stat] = {}
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(self.root / folder) as entries:
            for entry in entries:
                path = f"{folder}/{entry.name}" if folder else entry.name
                with suppress(FileNotFoundError):
                    if entry.is_dir(follow_symlinks=False):
                        found |= self.listing(path)
                    elif entry.is_file():
                        found[path] = Stat(entry.stat().st_size, entry.stat().st_mtime)
        return found

    def _inside(self, path: str) -> Path:
        """A top folder such as archive/ may be a link to another disk; nothing below it may lead out."""
        parts = PurePosixPath(path).parts
        if len(parts) > 1 and ".." not in parts and "\0" not in path and not path.startswith("/"):
            file = (self.root / path).resolve()
            if file.is_relative_to((self.root / parts[0]).resolve()) and file.is_file():
                return file
        raise FileNotFoundError(errno.ENOENT, "not in the library", path)
