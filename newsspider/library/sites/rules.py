"""The library's site rules and boards. A function that changes them runs inside `Database.writing`.

They are one value, since a rule may speak of several sites or of any, and a run needs them all.
"""

from __future__ import annotations

import logging
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection

from newsspider.library.database import replace_rows
from newsspider.library.schema import properties
from newsspider.library.sites.knowledge import Remember, recall
from newsspider.library.storage import Storage
from newsspider.rules import Rules
from newsspider.rules.written import HIDDEN, Written
from newsspider.text.terminal import printable

if TYPE_CHECKING:
    from newsspider.config.plan import Plan

logger = logging.getLogger(__name__)

# A property that differs after every change.
VERSION = "rules"
_EVERY_SITE, _SUBJECT = "*", "rules"


def stored(connection: Connection) -> list[Written]:
    return [Written(**rule) for rule in recall(connection, _EVERY_SITE, _SUBJECT) or ()]


def keep(connection: Connection, rules: Sequence[Written]) -> None:
    """In place of all that are stored."""
    Remember(_EVERY_SITE, _SUBJECT, list(map(asdict, rules))).apply(connection)
    replace_rows(connection, properties, [{"name": VERSION, "value": secrets.token_hex(8)}])


def together_with(connection: Connection, given: Sequence[Written]) -> list[Written]:
    """What the library would hold if these were added."""
    if not given:
        return stored(connection)
    from newsspider.rules.precedence import merge  # Slow to load.

    return merge(stored(connection), given)


def add(connection: Connection, given: Sequence[Written]) -> list[Written]:
    """Gives all that the library then holds."""
    rules = together_with(connection, given)
    if given and rules != stored(connection):
        keep(connection, rules)
    files, tables = {rule.file for rule in given}, [rule.public_table for rule in given]
    for rule in (rule for rule in rules if rule.file in files):
        name, file = printable(rule.name), printable(rule.file_name)
        if rule.public_table not in tables:
            logger.warning("The rule for %s is no longer in %s, but applies until `rules remove`", name, file)
        elif rule.lacks_secrets:
            logger.warning("The rule for %s in %s has %s in place of a login or a header", name, file, HIDDEN)
    return rules


def open_with_rules(plan: Plan, settings: Mapping[Any, Any]) -> Storage:
    """Opens a run's library, which takes the rules that the run was given and gives the plan all it has."""
    storage = Storage(plan.arguments.library, settings, create=not plan.needs_stored_boards)
    try:
        with storage.database.writing() if plan.given_rules else storage.database.reading() as connection:
            plan.take_rules(Rules.of(add(connection, plan.given_rules)))
    except BaseException:
        storage.close()
        raise
    return storage
