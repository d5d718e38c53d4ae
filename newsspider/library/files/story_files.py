"""A story as a .txt file: its name, which is safe on every system, and its content."""

import os
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import fields
from pathlib import PurePosixPath

from newsspider.library.files.stores import Store
from newsspider.library.storage import Storage
from newsspider.parsing.story import Story, why_no_text

# With the id and the folders, this stays within Windows' 260 characters and every system's 255 bytes a name.
MAX_NAME_CHARACTERS = 60
MAX_NAME_BYTES = 180
_LINES = {field.name: field.metadata["line"] for field in fields(Story) if "line" in field.metadata}
_UNSAFE = re.compile(r'[<>:"/\\|?*\s]+')
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|com[\d¹²³]|lpt[\d¹²³])(?= *(\.|$))", re.IGNORECASE)


def path_for(story: Story) -> str:
    day = story.published[:10] if story.published else "undated"
    return f"stories/{_safe(story.site) or 'site'}/{day}/{_safe(story.title) or 'untitled'}-{story.id}.txt"


def version_path_for(story: Story) -> str:
    """Where an earlier text is kept, as deep as stories are so that its Image lines still hold."""
    path = PurePosixPath(story.text_path)
    stamp = re.sub(r"\D", "", story.fetched_at)[:14]
    return str(PurePosixPath("versions", *path.parts[1:-1], f"{path.stem}-{stamp}.txt"))


def write(storage: Storage, story: Story, path: str) -> None:
    storage.files.write(path, _render(story, storage.files, storage.images))


def write_missing(storage: Storage, stories: Iterable[Story]) -> int:
    missing = [story for story in stories if not storage.files.exists(story.text_path)]
    for story in missing:
        write(storage, story, story.text_path)
    return len(missing)


def _render(story: Story, files: Store, images: Store) -> bytes:
    header = [("Title", story.title), ("URL", story.url)]
    header += [(label, _as_text(getattr(story, name))) for name, label in _LINES.items()]
    if not story.complete:
        header.append(("Incomplete", story.incomplete_reason or "some of its pages could not be fetched"))
    if reason := why_no_text(story):
        header.append(("No text", reason.words))
    header += [
        ("Image", _way_to(f"{images.location}/{image['path']}", story, files)) for image in story.images
    ]
    saved = (attachment["path"] for attachment in story.attachments if "path" in attachment)
    header += [("Attachment", _way_to(f"{files.location}/{path}", story, files)) for path in saved]
    lines = [f"{name}: {' '.join(value.splitlines())}".rstrip() for name, value in header]
    return "\n".join([*lines, "", story.text, ""]).encode("utf-8", "replace")


def _as_text(value: object) -> str:
    return ", ".join(value) if isinstance(value, list) else "" if value is None else str(value)


def _way_to(picture: str, story: Story, files: Store) -> str:
    """From the text file's folder, if there is a way."""
    if ("://" in picture) != ("://" in files.location):
        return picture
    try:
        folder = f"{files.location}/{story.text_path.rpartition('/')[0]}"
        return os.path.relpath(picture, folder).replace(os.sep, "/")
    except ValueError:  # Another drive.
        return picture


def _safe(text: str) -> str:
    spaced = _UNSAFE.sub(" ", unicodedata.normalize("NFC", text[: 4 * MAX_NAME_CHARACTERS]))
    name = "".join(c for c in spaced if not unicodedata.category(c).startswith("C")).strip(" .-")
    name = name[:MAX_NAME_CHARACTERS].encode()[:MAX_NAME_BYTES].decode(errors="ignore").rstrip(" .")
    return _DEVICE.sub(r"\1_", name, count=1) if _DEVICE.match(name) else name
