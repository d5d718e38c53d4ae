"""Values that every database takes. PostgreSQL refuses a NUL, and no driver sends a lone surrogate."""

import json
import re
from collections.abc import Callable
from typing import Any

from sqlalchemy import Dialect, String

_REPLACEMENT = "\ufffd"
_REFUSED = re.compile("[\x00\ud800-\udfff]")
_JSON_NUL = re.compile(r"(?<!\\)((?:\\\\)*)\\u0000")
_encode_json = json.JSONEncoder(ensure_ascii=False).encode


def clean(value: Any) -> Any:
    """Text with the refused characters replaced; anything else as it is."""
    if not isinstance(value, str):
        return value
    try:
        if "\0" not in value and (value.isascii() or value.encode("utf-16-le")):
            return value
    except UnicodeEncodeError:
        pass
    return _REFUSED.sub(_REPLACEMENT, value)


def json_text(value: Any) -> str:
    text = clean(_encode_json(value))
    return _JSON_NUL.sub(rf"\1{_REPLACEMENT}", text) if "\\u0000" in text else text


def clean_parameters(dialect: Dialect) -> None:
    """Pass every text parameter of an engine's statements through `clean`."""

    class CleanString(dialect.colspecs.get(String, String)):  # type: ignore[misc]
        def bind_processor(self, dialect: Dialect) -> Callable[[Any], Any]:
            return clean

    dialect.colspecs = {**dialect.colspecs, String: CleanString}
