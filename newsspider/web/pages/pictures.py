"""Stored pictures. An address names a story and never a file, and only what reads as a picture is sent."""

import io
from contextlib import closing

from flask import Blueprint, Response, abort
from PIL import Image, ImageFile, ImageOps

from newsspider.library.stories import lookups
from newsspider.library.stories.query import storable
from newsspider.web.context import storage

pages = Blueprint("pictures", __name__)

_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "BMP")
_THUMBNAIL_SIZE = (336, 224)
_MOST_PIXELS_DECODED = 25_000_000
_UNREADABLE = (OSError, ValueError, SyntaxError, Image.DecompressionBombError)


@pages.get("/story/<id>/picture/<int(max=99999):index>")
def whole(id: str, index: int) -> Response:
    try:
        content = _content(id, index)
        return _response(content, _open(content).get_format_mimetype())
    except _UNREADABLE:
        abort(404)


@pages.get("/story/<id>/thumbnail")
def thumbnail(id: str) -> Response:
    try:
        picture = _open(_content(id, 0))
        picture.draft("RGB", _THUMBNAIL_SIZE)
        if picture.width * picture.height > _MOST_PIXELS_DECODED:
            return whole(id, 0)
        return _response(_reduced(picture), "image/jpeg")
    except _UNREADABLE:
        abort(404)


def _content(story_id: str, index: int) -> bytes:
    with storage().database.reading() as connection:
        path = lookups.picture_path(connection, storable(story_id), index) or abort(404)
    with closing(storage().images.open(path)) as file:
        return file.read()


def _open(content: bytes) -> ImageFile.ImageFile:
    Image.init()
    return Image.open(io.BytesIO(content), formats=[name for name in _FORMATS if name in Image.OPEN])


def _reduced(picture: Image.Image) -> bytes:
    upright = ImageOps.exif_transpose(picture).convert("RGBA")
    small = ImageOps.fit(upright, _THUMBNAIL_SIZE, centering=(0.5, 0.35))
    file = io.BytesIO()
    Image.alpha_composite(Image.new("RGBA", small.size, "white"), small).convert("RGB").save(
        file, "JPEG", quality=85
    )
    return file.getvalue()


def _response(content: bytes, kind: str | None) -> Response:
    # Pillow calls a camera's two-picture JPEG "mpo", which browsers know only as JPEG.
    kind = "image/jpeg" if kind == "image/mpo" else kind
    return Response(content, headers={"Cache-Control": "private, max-age=86400"}, mimetype=kind)
