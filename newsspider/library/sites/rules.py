"""The library's site rules and boards. A function that changes them runs inside `Database.writing`.

They are one value, since a rule may speak of several sites or of any, and a run needs them all.
"""

from __future__ import annotations

import json
import logging
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection

from newsspider.library.analysis.schema import named_queries
from newsspider.library.database import replace_rows
from newsspider.library.schema import properties
from newsspider.library.sites.knowledge import Remember, recall
from newsspider.library.storage import Storage
from newsspider.library.time_zone import chosen_zone, now_of
from newsspider.library.vault import seal, unseal
from newsspider.rules import Rules
from newsspider.rules.written import HIDDEN, Written
from newsspider.text.terminal import printable

if TYPE_CHECKING:
    from newsspider.config.plan import Plan

logger = logging.getLogger(__name__)

# A property that differs after every change.
VERSION = "rules"
LACKS_SECRETS = (
    f"has {HIDDEN} in place of a login or a header: add it again with those,"
    " or set the NEWS_SECRET_KEY that it was stored with"
)
_EVERY_SITE, _SUBJECT = "*", "rules"


def stored(connection: Connection) -> list[Written]:
    """Without the key, their secrets are `HIDDEN`."""
    found = []
    for rule in recall(connection, _EVERY_SITE, _SUBJECT) or ():
        whole = (sealed := rule.pop("sealed", None)) and unseal(connection, sealed)
        found.append(Written(**rule | {"table": json.loads(whole) if whole else rule["table"]}))
    return found


def keep(connection: Connection, rules: Sequence[Written]) -> None:
    """In place of all that are stored."""
    before = recall(connection, _EVERY_SITE, _SUBJECT) or ()

    def sealed(rule: Written) -> str | None:
        if rule.table != rule.public_table:
            return seal(connection, json.dumps(rule.table))
        # A machine that lacks the key must not take the secrets from one that has it.
        return next((old.get("sealed") for old in before if old["table"] == rule.table), None)

    kept = [asdict(rule) | {"table": rule.public_table, "sealed": sealed(rule)} for rule in rules]
    Remember(_EVERY_SITE, _SUBJECT, kept).apply(connection)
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
    for rule in (rule for rule in rules if rule.lacks_secrets):
        logger.warning("The rule for %s %s", printable(rule.name), LACKS_SECRETS)
    return rules


def open_with_rules(plan: Plan, settings: Mapping[Any, Any]) -> Storage:
    """Opens a run's library, which takes the rules that the run was given and gives the plan all it has."""
    storage = Storage(plan.arguments.library, settings, create=not plan.needs_stored_boards)
    try:
        with storage.database.writing() if plan.given_rules else storage.database.reading() as connection:
            plan.take_rules(Rules.of(add(connection, plan.given_rules)))
            plan.take_topics(named_queries(connection))
            plan.take_time(now_of(connection), chosen_zone(connection))
    except BaseException:
        storage.close()
        raise
    return storage
