"""Pictures in the store: named after their URL, checked by their header, and never decoded."""

import warnings
from contextlib import closing
from hashlib import md5, sha1
from io import BytesIO
from typing import Any

from PIL import Image

from newsspider.library.files.stores import Store

MAX_PIXELS = 64_000_000
# Not SVG, which can hold scripts.
EXTENSIONS = {"JPEG": "jpg", "PNG": "png", "GIF": "gif", "WEBP": "webp", "AVIF": "avif", "BMP": "bmp"}

warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


class BadPicture(Exception):
    pass


def save(store: Store, url: str, content: bytes, least: tuple[int, int] = (0, 0)) -> dict[str, Any]:
    record = _describe(url, content)
    if record["width"] < least[0] or record["height"] < least[1]:
        raise BadPicture("smaller than IMAGES_MIN_WIDTH or IMAGES_MIN_HEIGHT")
    store.write(record["path"], content)
    return record


def find(store: Store, url: str) -> dict[str, Any] | None:
    for extension in EXTENSIONS.values():
        if store.exists(path := _path(url, extension)):
            try:
                with closing(store.open(path)) as file:
                    return _describe(url, file.read())
            except (OSError, BadPicture):
                return None
    return None


def _describe(url: str, content: bytes) -> dict[str, Any]:
    try:
        with Image.open(BytesIO(content), formats=list(EXTENSIONS)) as image:
            (width, height), kind = image.size, image.format or ""
    except Image.DecompressionBombError:
        raise BadPicture("too many pixels") from None
    except Exception:  # Pillow's readers raise errors of many kinds.
        raise BadPicture("not a picture") from None
    if width * height > MAX_PIXELS:
        raise BadPicture("too many pixels")
    path = _path(url, EXTENSIONS.get(kind, "jpg"))  # Cameras' JPEGs are reported as MPO.
    checksum = md5(content, usedforsecurity=False).hexdigest()
    return {"url": url, "path": path, "checksum": checksum, "width": width, "height": height}


def _path(url: str, extension: str) -> str:
    name = sha1(url.encode()).hexdigest()
    return f"{name[:2]}/{name}.{extension}"
