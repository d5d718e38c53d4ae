"""Pictures in the store: named after their URL, checked by their header, and never decoded."""

import warnings
from contextlib import closing
from hashlib import md5, sha1
from io import BytesIO
from typing import Any

from PIL import Image

from newsspider.library.files.stores import Store
from newsspider.text.reasons import Reason

MAX_PIXELS = 64_000_000
# Not SVG, which can hold scripts.
EXTENSIONS = {"JPEG": "jpg", "PNG": "png", "GIF": "gif", "WEBP": "webp", "AVIF": "avif", "BMP": "bmp"}

warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


class BadPicture(Exception):
    def __init__(self, reason: Reason) -> None:
        super().__init__(reason.words)
        self.reason = reason


def path_for(url: str, content: bytes | None = None) -> str:
    """It ends as the content's format does; without content, or for what is no picture, as a JPEG."""
    try:
        return _path(url, EXTENSIONS.get(_header(content)[0], "jpg") if content else "jpg")
    except BadPicture:
        return _path(url, "jpg")


def save(store: Store, path: str, content: bytes, least: tuple[int, int] = (0, 0)) -> dict[str, Any]:
    record = _describe(path, content)
    if record["width"] < least[0] or record["height"] < least[1]:
        raise BadPicture(Reason.SMALL_PICTURE)
    store.write(path, content)
    return record


def find(store: Store, url: str, own_path: str | None = None) -> dict[str, Any] | None:
    for path in [own_path] if own_path else (_path(url, extension) for extension in EXTENSIONS.values()):
        if store.exists(path):
            try:
                with closing(store.open(path)) as file:
                    return _describe(path, file.read())
            except (OSError, BadPicture):
                return None
    return None


def _describe(path: str, content: bytes) -> dict[str, Any]:
    _, width, height = _header(content)
    checksum = md5(content, usedforsecurity=False).hexdigest()
    return {"path": path, "checksum": checksum, "width": width, "height": height}


def _header(content: bytes) -> tuple[str, int, int]:
    """The format is MPO for a camera's JPEG."""
    try:
        with Image.open(BytesIO(content), formats=list(EXTENSIONS)) as image:
            (width, height), kind = image.size, image.format or ""
    except Image.DecompressionBombError:
        raise BadPicture(Reason.TOO_MANY_PIXELS) from None
    except Exception:  # Pillow's readers raise errors of many kinds.
        raise BadPicture(Reason.NOT_A_PICTURE) from None
    if width * height > MAX_PIXELS:
        raise BadPicture(Reason.TOO_MANY_PIXELS)
    return kind, width, height


def _path(url: str, extension: str) -> str:
    name = sha1(url.encode()).hexdigest()
    return f"{name[:2]}/{name}.{extension}"
