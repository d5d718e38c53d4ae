"""Rules files, written and read, with errors that name the file, the key and the cause."""

import json
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from newsspider.errors import BadInput
from newsspider.rules.boards import BoardRule
from newsspider.rules.items import Items
from newsspider.rules.layouts import LayoutRule
from newsspider.rules.page_templates import PageTemplate
from newsspider.rules.sites import SiteRule
from newsspider.rules.story_apis import StoryApi
from newsspider.rules.values import Table
from newsspider.rules.written import Written
from newsspider.text.user_files import parse_toml, read_text_file
from newsspider.urls import host_of

Rule = SiteRule | BoardRule | LayoutRule

_TABLES: dict[str, type[Rule]] = {"site": SiteRule, "board": BoardRule}
_INNER_TABLES: dict[str, type[Table]] = {"paging": PageTemplate, "api": StoryApi, "items": Items}
# Names that people try, and that are not close in spelling to the right one.
_OTHER_NAMES = {
    **dict.fromkeys(("body", "content"), "text"),
    **dict.fromkeys(("date", "time"), "published"),
    **dict.fromkeys(("host", "domain", "url"), "match"),
    **dict.fromkeys(("deny", "skip", "exclude"), "never"),
    "headline": "title",
    "charset": "encoding",
    "extra": "fields",
    "story": "stories",
}
_CAUSES = {
    "missing": "is missing",
    "too_short": "is empty",
    **dict.fromkeys(("dict_type", "model_type"), "must be a table"),
}


def rule_texts(path: Path) -> dict[str, str]:
    """The text of a file, or of each in a folder, by its name."""
    return {str(file): read_text_file(file) for file in _files(path)}


def parse_rules(texts: Mapping[str, str], path: str) -> list[Written]:
    """Takes the text of each file, by its name."""
    documents = {name: _read_toml(text, Path(name)) for name, text in texts.items()}
    rules, claims = [], []
    for kind in _TABLES:
        for file, document in documents.items():
            tables = document.get(kind, [])
            for number, table in enumerate(tables if isinstance(tables, list) else [tables], 1):
                where = f"{file}: [[{kind}]] {number}{_label(table)}"
                rule = _validate(kind, table, where)
                rules.append(_written(rule, table, str(Path(file).expanduser().resolve())))
                claims += [(where, claim) for claim in _claims(rule)]
    if not rules:
        raise BadInput(f"{path} holds no rules; one starts with [[site]] or [[board]]")
    _refuse_repeats(claims)
    return rules


def checked(kind: str, table: dict[str, Any], file: str) -> Written:
    return _written(_validate(kind, table, f"{file}: [[{kind}]]{_label(table)}"), table, file)


def models_of(written: Iterable[Written]) -> tuple[list[SiteRule], list[BoardRule], list[LayoutRule]]:
    rules = [_validate(rule.kind, rule.table, f"the library's rule {rule.name}") for rule in written]
    return (
        [r for r in rules if isinstance(r, SiteRule)],
        [r for r in rules if isinstance(r, BoardRule)],
        [r for r in rules if isinstance(r, LayoutRule)],
    )


def _written(rule: Rule, table: dict[str, Any], file: str) -> Written:
    table = json.loads(json.dumps(table, default=str))  # TOML has times of day, and JSON has not.
    if isinstance(rule, BoardRule):
        return Written("board", table, file, list(dict.fromkeys(map(host_of, rule.urls))), rule.label)
    return Written("site", table, file, list(dict.fromkeys(pattern.host for pattern in rule.patterns())))


def _claims(rule: Rule) -> list[str]:
    if isinstance(rule, BoardRule):
        return [f"name {rule.name!r} for {rule.portal}"]
    layout = f" with layout {rule.layout!r}" if isinstance(rule, LayoutRule) else ""
    return [f"match {pattern.text!r}{layout}" for pattern in rule.match]


def _files(path: Path) -> list[Path]:
    try:
        path = path.expanduser()
        if not path.is_dir():
            return [path]
        # Editors and macOS leave hidden files beside the real ones.
        files = [
            file for file in path.iterdir() if file.suffix.lower() == ".toml" and file.name[0] not in ".~"
        ]
    except (OSError, RuntimeError) as error:
        raise BadInput(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
    if not files:
        raise BadInput(f"{path} holds no .toml file")
    return sorted(files)


def _read_toml(text: str, file: Path) -> dict[str, Any]:
    document = parse_toml(text, file)
    for key in document:
        if key not in _TABLES:
            raise BadInput(f"{file}: {key!r} is unknown here; a rule starts with [[site]] or [[board]]")
    return document


def _validate(kind: str, table: Any, where: str) -> Rule:
    model = LayoutRule if kind == "site" and isinstance(table, dict) and "layout" in table else _TABLES[kind]
    try:
        return model.model_validate(table)
    except ValidationError as error:
        raise BadInput(_on_one_line(f"{where}: {_describe(error, model, table)}")) from None


def _label(table: Any) -> str:
    label = isinstance(table, dict) and (table.get("name") or table.get("match"))
    return f" ({label})" if isinstance(label, str) else ""


def _describe(error: ValidationError, model: type[Table], table: Any) -> str:
    # A misspelt key explains a missing one, so it comes first.
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    key = _key_path(fault["loc"], table)
    cause = _cause(fault, _INNER_TABLES.get(str(fault["loc"][0]), model) if len(fault["loc"]) > 1 else model)
    return f"{key}: {cause}" if key else cause


def _key_path(location: tuple[int | str, ...], table: Any) -> str:
    path = ".".join(part for part in location if isinstance(part, str) and part != "[key]")
    is_listed = (
        len(location) > 1 and isinstance(location[1], int) and isinstance(table.get(location[0]), list)
    )
    return f"{path} (entry {int(location[1]) + 1})" if is_listed else path


def _cause(fault: ErrorDetails, model: type[Table]) -> str:
    if fault["type"] != "extra_forbidden":
        message = fault["msg"].removeprefix("Value error, ").replace("Input should", "must")
        return _CAUSES.get(fault["type"], message)
    keys = [field.alias or name for name, field in model.model_fields.items()]
    key = str(fault["loc"][-1]).lower()
    guesses = [_OTHER_NAMES[key]] if _OTHER_NAMES.get(key) in keys else get_close_matches(key, keys, n=1)
    return f"unknown key; did you mean {guesses[0]}?" if guesses else f"unknown key; use {', '.join(keys)}"


def _refuse_repeats(claims: Iterable[tuple[str, str]]) -> None:
    first_places: dict[str, str] = {}
    for where, claim in claims:
        if (first := first_places.setdefault(claim, where)) != where:
            raise BadInput(_on_one_line(f"{where}: {claim} is already used in {first}"))


def _on_one_line(message: str) -> str:
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in message)


def as_toml(tables: Iterable[tuple[str, dict[str, Any]]]) -> str:
    """The text of a rules file. Each table comes after its kind."""
    return "\n".join(_printable(_as_table(kind, table)) for kind, table in tables)


def _as_table(kind: str, table: dict[str, Any]) -> str:
    # Left to itself, tomli-w would put a short rule on one line, as `site = [{…}]`.
    return tomli_w.dumps({kind: table}).replace(f"[{kind}]", f"[[{kind}]]", 1)


def _printable(text: str) -> str:
    """Learned selectors come from pages. Such characters only occur within quotes, where TOML reads this."""
    return "".join(c if c.isprintable() or c == "\n" else f"\\U{ord(c):08x}" for c in text)
