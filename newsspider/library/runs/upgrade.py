"""The runs' share of each migration."""

from sqlalchemy import Connection, column, select

from newsspider.library.old_words import values_in
from newsspider.library.schema import runs

_FORMAT_2_ERRORS = (
    "no seed could be fetched: {url}: {reason} (and {count} more)",
    "no seed could be fetched: {url}: {reason}",
    "no snapshot could be taken: {reason}",
    "cannot write {path}: {cause}",
    "cannot use {place}: {cause}",
    "database {name}: {cause}",
)


def from_format_2(connection: Connection) -> None:
    message = column("message")  # type: ignore[var-annotated]
    for run_id, words in connection.execute(select(runs.c.id, message).where(message != "")).all():
        template, values = values_in(words, _FORMAT_2_ERRORS) or (words, {})
        connection.execute(
            runs.update().filter_by(id=run_id).values(error={"template": template, "values": values})
        )
    connection.exec_driver_sql("ALTER TABLE runs DROP COLUMN message")
