"""Format 2 kept rules with each source, and a crawl only noted its file's name."""

import json
import logging
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sqlalchemy import Connection, inspect, select

from newsspider.errors import BadInput
from newsspider.library.schema import run_counts, runs
from newsspider.library.sites import rules
from newsspider.library.sources.schema import sources
from newsspider.library.sources.sources import boards_of
from newsspider.rules import read_rules
from newsspider.rules.written import Written
from newsspider.text.terminal import printable

logger = logging.getLogger(__name__)


def from_format_2(connection: Connection) -> None:
    for given in (*_of_runs(connection), *_of_sources(connection)):
        rules.keep(connection, rules.together_with(connection, given))


def _of_runs(connection: Connection) -> Iterator[list[Written]]:
    """The files that are still there, so that the next `reparse` does not undo what they mended."""
    found = connection.execute(select(runs.c.id, runs.c.arguments).order_by(runs.c.id))
    last_runs = {run.arguments["rules"]: run.id for run in found if run.arguments.get("rules")}
    if not last_runs:
        return
    sites = connection.scalars(select(run_counts.c.site).distinct()).all()
    folders = [Path()]
    if connection.dialect.name == "sqlite":  # A crawl is mostly started in the folder that holds its library.
        folders.insert(0, Path(connection.engine.url.database or "").parent.parent)
    for path in sorted(last_runs, key=last_runs.__getitem__):
        for folder in folders:
            with suppress(BadInput, RuntimeError):
                # By now the name may be that of another library's file.
                written = read_rules(folder / Path(path).expanduser())
                if own := [rule for rule in written if any(map(rule.concerns, sites))]:
                    logger.warning("The rules in %s now stay with the library", printable(path))
                    yield own
                    break
        else:
            logger.warning(
                "Rules now stay with the library, but %s was not found. Add it with `rules add`,"
                " or `reparse` will undo what it mended",
                printable(path),
            )


def _of_sources(connection: Connection) -> Iterator[list[Written]]:
    if "rules" not in (column["name"] for column in inspect(connection).get_columns(sources.name)):
        return
    query = "SELECT number, url, is_board, CAST(rules AS TEXT) FROM sources ORDER BY paused DESC, rules_at"
    for number, url, is_board, texts in connection.exec_driver_sql(query).all():
        if texts := json.loads(texts):
            from newsspider.rules.files import parse_rules  # Slow to load.

            given = parse_rules(texts, ", ".join(texts))
            boards = boards_of(given, url if is_board else None)
            connection.execute(sources.update().filter_by(number=number).values(boards=boards))
            yield given
    for column in ("rules", "rules_at"):
        connection.exec_driver_sql(f"ALTER TABLE sources DROP COLUMN {column}")
