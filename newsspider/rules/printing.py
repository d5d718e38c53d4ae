"""Rules as the text of a rules file."""

from collections.abc import Iterable
from typing import Any

import tomli_w


def as_toml(tables: Iterable[tuple[str, dict[str, Any]]]) -> str:
    """Each table comes after its kind."""
    return "\n".join(_printable(_one(kind, table)) for kind, table in tables)


def _one(kind: str, table: dict[str, Any]) -> str:
    # Left to itself, tomli-w would put a short rule on one line, as `site = [{…}]`.
    return tomli_w.dumps({kind: table}).replace(f"[{kind}]", f"[[{kind}]]", 1)


def _printable(text: str) -> str:
    """Learned selectors come from pages. Such characters only occur within quotes, where TOML reads this."""
    return "".join(c if c.isprintable() or c == "\n" else f"\\U{ord(c):08x}" for c in text)
