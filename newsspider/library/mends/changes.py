"""A site's mends among the library's rules. A function that changes them runs inside `Database.writing`."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from newsspider.layouts.model import Layout, name_for
from newsspider.library.mends import rereading
from newsspider.library.sites import rules
from newsspider.rules import Rules
from newsspider.rules.written import Written

# In place of a rule's file.
ORIGIN = "reader"


@dataclass(frozen=True, slots=True)
class Choice:
    """One field's position, on the pages that have the marks in `where`."""

    field: str
    position: str
    where: tuple[str, ...]
    is_whole: bool = False


def mends_of(written: Sequence[Written], site: str) -> list[Layout]:
    """The latest first, which is the order in which they apply."""
    own = {rule.layout: rule for rule in written if rule.is_mend and rule.concerns(site)}
    return [Layout.from_rule(dict(rule)) for rule in Rules.of(list(own.values())).layouts]


def with_choice(
    written: Sequence[Written], sites: Sequence[str], choice: Choice, example: str
) -> list[Written]:
    """`sites` are the site's name and its former ones. What it overrules stays behind it, for an undo."""
    known, field = mends_of(written, sites[0]), choice.field
    for mend in known:
        is_alike = mend.where == choice.where and (field in mend.whole) == choice.is_whole
        if is_alike and (field, choice.position) in mend.choices:
            return list(written)
        if mend.where == choice.where and field not in mend.positions:
            return _replaced(written, mend.with_choice(field, choice.position, choice.is_whole))
        if field in mend.positions:
            break
    name = "mend-" + name_for(repr(choice), repr([one.name for one in known] + [sites[0]]))
    new = Layout(name, where=choice.where, example=example).with_choice(
        field, choice.position, choice.is_whole
    )
    return [_written(new, [new.as_rule(site)["match"] for site in sites], ORIGIN), *written]


def save(connection: Connection, sites: Sequence[str], choice: Choice, example: str) -> Layout:
    """Gives the mend that holds it."""
    before = rules.stored(connection)
    _keep(connection, sites[0], before, after := with_choice(before, sites, choice, example))
    holding = (one for one in mends_of(after, sites[0]) if (choice.field, choice.position) in one.choices)
    return next(one for one in holding if one.where == choice.where)


def undo(connection: Connection, site: str, name: str, field: str, position: str) -> bool:
    """False if there is no such choice, as after a second click."""
    before = rules.stored(connection)
    for mend in mends_of(before, site):
        if mend.name == name and (field, position) in mend.choices:
            _keep(connection, site, before, _replaced(before, mend.without_choice(field, position)))
            return True
    return False


def _keep(connection: Connection, site: str, before: list[Written], after: list[Written]) -> None:
    if after != before:
        rules.keep(connection, after)
        rereading.begin(connection, site, [rule for rule in before if rule.is_mend and rule.concerns(site)])


def _replaced(written: Sequence[Written], mend: Layout) -> list[Written]:
    """A site that has moved has a copy of it for each address."""
    return [
        _written(mend, rule.matches, rule.file) if rule.layout == mend.name else rule
        for rule in written
        if rule.layout != mend.name or mend.choices
    ]


def _written(mend: Layout, matches: list[str], file: str) -> Written:
    from newsspider.rules.files import checked  # Slow to load.

    return checked("site", {"match": matches if matches[1:] else matches[0]} | mend.as_rule(""), file)
