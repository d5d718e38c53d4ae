"""Formats 1 and 2 stored some reasons and errors in English. Only migrations read them back."""

import re
from collections.abc import Iterable
from typing import Any

from sqlalchemy import Column, Connection, select

from newsspider.text.reasons import Reason


def values_in(words: str, templates: Iterable[str]) -> tuple[str, dict[str, Any]] | None:
    """The first template that gives these words, with its values."""
    for template in templates:
        pattern = re.sub(r"\\{(\w+)\\}", _field, re.escape(template))
        if found := re.fullmatch(pattern, words, re.DOTALL):
            readers = {"reason": code_for, "status": int, "count": int}
            return template, {name: readers.get(name, str)(text) for name, text in found.groupdict().items()}  # type: ignore[operator]
    return None


def code_for(words: str) -> str:
    reasons = {reason.words: reason for reason in Reason}
    if not (found := values_in(words, reasons)):
        return words
    reason, values = reasons[found[0]], found[1].values()
    return reason.of(*values) if values else reason.value


def store_codes_in(connection: Connection, column: Column[str]) -> None:
    for words in connection.scalars(select(column).where(column != "").distinct()).all():
        connection.execute(column.table.update().where(column == words).values({column: code_for(words)}))


def _field(name: re.Match[str]) -> str:
    return f"(?P<{name[1]}>{'[0-9]+' if name[1] in ('status', 'count') else '.+?'})"
