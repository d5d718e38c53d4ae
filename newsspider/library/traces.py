"""What older formats left of secrets: logins in addresses, and replaced rows in the database's files."""

import json
import logging
import time
from collections.abc import Iterable

from sqlalchemy import JSON, Connection, MetaData, Text, cast, or_, select

from newsspider.library.database import Database, DatabaseError, replace_rows
from newsspider.library.schema import properties
from newsspider.library.values import json_text
from newsspider.urls import without_login

logger = logging.getLogger(__name__)

# A property, so that wiping is taken up again after a kill.
_UNWIPED = "unwiped"
_CHECKPOINT_TRIES = 3
_WITH_ADDRESSES = ("sources", "crawls", "runs", "frontier", "pages", "site_health")
_HELD_SECRETS = (*_WITH_ADDRESSES, "alert_channels", "site_knowledge")


def drop_logins(connection: Connection, tables: MetaData) -> None:
    """In the migration, whose commit `wipe` must follow."""
    for table in (tables.tables[name] for name in _WITH_ADDRESSES):
        texts = [cast(column, Text) for column in table.c if isinstance(column.type, (Text, JSON))]
        suspects = select(table).where(or_(*(text.like("%:%@%") for text in texts)))
        for row in connection.execute(suspects).all():
            if (plain := json.loads(without_login(json_text(row._asdict())))) != row._asdict():
                key = {column.name: getattr(row, column.name) for column in table.primary_key}
                connection.execute(table.update().filter_by(**key).values(plain))
    replace_rows(connection, properties, [{"name": _UNWIPED, "value": ""}])


def wipe(database: Database) -> None:
    """What cannot be done now, as on a full disk, is left to the next opening."""
    with database.reading() as connection:
        if not connection.execute(select(properties).filter_by(name=_UNWIPED)).first() or database.read_only:
            return
    try:
        with database.turn(_UNWIPED) as is_ours:
            if is_ours and rewrite(database, _HELD_SECRETS):
                with database.writing() as connection:
                    connection.execute(properties.delete().filter_by(name=_UNWIPED))
    except DatabaseError as error:
        logger.warning("Secrets of an older release may still be read in the database's files: %s", error)


def rewrite(database: Database, tables: Iterable[str]) -> bool:
    """Old rows stay in free pages and the journal until then. False if a reader kept the journal."""
    with database.reading() as connection:
        if database.file:
            connection.exec_driver_sql("VACUUM")
            for _ in range(_CHECKPOINT_TRIES):  # It does not wait for another's checkpoint.
                if not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one().busy:
                    return True
                time.sleep(1)
            return False
        connection.execution_options(isolation_level="AUTOCOMMIT")
        connection.exec_driver_sql(f"VACUUM (FULL, ANALYZE) {', '.join(tables)}")
        return True
