"""Chinese or English, as the browser prefers. Templates are in English, and zh.json translates them."""

import json
from functools import cache
from importlib.resources import files

from flask import g, request


def chosen() -> str:
    if "language" not in g:
        wanted = (tag[:2].lower() for tag, quality in request.accept_languages if quality)
        g.language = next((language for language in wanted if language in ("zh", "en")), "en")
    return g.language


def translate(text: str, **values: object) -> str:
    """In English, `one|many` is chosen by `n`."""
    if chosen() == "zh":
        text = chinese().get(text, text)
    if not values:
        return text
    forms = text.split("|")
    return forms[0 if values.get("n") == 1 else -1].format(**values)


@cache
def chinese() -> dict[str, str]:
    return json.loads(files("newsspider.web").joinpath("zh.json").read_bytes())
