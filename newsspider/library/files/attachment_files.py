"""Attachments in the store: named after their URL, with the extension that their content shows."""

import re
from contextlib import closing, suppress
from hashlib import md5, sha1
from typing import Any

from sqlalchemy import Connection, Text, cast, select

from newsspider.library.files.stores import Store
from newsspider.library.schema import story_texts

MOST_SAVED = 20  # for one story

_PDF_HEADER_WITHIN = 1024
_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# What only a package of each kind has: the name of a part, a media type, or the name of a stream.
_IN_ZIP = {
    "docx": b"word/document",
    "xlsx": b"xl/workbook",
    "pptx": b"ppt/presentation",
    "ofd": b"OFD.xml",
    "odt": b"opendocument.text",
    "ods": b"opendocument.spreadsheet",
    "odp": b"opendocument.presentation",
}
_IN_COMPOUND_FILE = {"doc": "WordDocument", "xls": "Workbook", "ppt": "PowerPoint Document"}
_EXTENSIONS = ("pdf", *_IN_ZIP, *_IN_COMPOUND_FILE, "rtf")


def extension_of(content: bytes) -> str | None:
    """None for anything but a document, such as the captcha that a download script may send."""
    if content.startswith(_ZIP):
        return next((kind for kind, sign in _IN_ZIP.items() if sign in content), None)
    if content.startswith(_COMPOUND_FILE):
        streams = _IN_COMPOUND_FILE.items()
        return next((kind for kind, name in streams if name.encode("utf-16-le") in content), None)
    if content.startswith(b"{\\rtf"):
        return "rtf"
    return "pdf" if re.search(rb"%PDF-\d", content[:_PDF_HEADER_WITHIN]) else None


def path_for(url: str, extension: str | None) -> str:
    name = sha1(url.encode()).hexdigest()
    return f"attachments/{name[:2]}/{name}" + (f".{extension}" if extension else "")


def save(store: Store, path: str, content: bytes) -> dict[str, Any]:
    store.write(path, content)
    return _describe(path, content)


def find(store: Store, url: str) -> dict[str, Any] | None:
    """It may have been saved for another story, or by a run that was killed."""
    for path in (path_for(url, extension) for extension in _EXTENSIONS):
        with suppress(FileNotFoundError), closing(store.open(path)) as file:
            return _describe(path, file.read())
    return None


def are_missing(store: Store, attachments: list[dict[str, Any]]) -> bool:
    return not all("path" in one and store.exists(one["path"]) for one in attachments[:MOST_SAVED])


def in_use(connection: Connection) -> set[str]:
    attached = select(story_texts.c.attachments).where(cast(story_texts.c.attachments, Text) != "[]")
    return {one["path"] for some in connection.scalars(attached) for one in some if "path" in one}


def _describe(path: str, content: bytes) -> dict[str, Any]:
    return {"path": path, "checksum": md5(content, usedforsecurity=False).hexdigest(), "size": len(content)}
