"""A rule as the user wrote it, which is how a library keeps it."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import PureWindowsPath
from typing import Any, Literal, Self

from newsspider.text.ids import id_of

HIDDEN = "***"
_LOGIN = re.compile(r"(?<=://)[^/?#]*@")


@dataclass(frozen=True, slots=True)
class Written:
    kind: Literal["site", "board"]
    # May hold cookies and proxy passwords: show only `public_table`.
    table: dict[str, Any] = field(repr=False)
    # The whole path, which tells a file that is given again from another of its name.
    file: str
    # Those that it speaks of. An empty one stands for any, as with a `regex:` match.
    hosts: list[str]
    # A board's portal and name.
    board: str | None = None

    @property
    def matches(self) -> list[str]:
        match = self.table.get("match", [])
        return [text.strip() for text in (match if isinstance(match, list) else [match])]

    @property
    def name(self) -> str:
        return self.table.get("name") or self.layout or self.matches[0]

    @property
    def layout(self) -> str:
        """A site may have many layouts, beside its rule."""
        return self.table.get("layout", "")

    @property
    def is_mend(self) -> bool:
        return bool(self.table.get("where"))

    @property
    def file_name(self) -> str:
        return PureWindowsPath(self.file).name  # It knows both kinds of slash.

    @property
    def public_table(self) -> dict[str, Any]:
        return {key: _without_secrets(key, value) for key, value in self.table.items()}

    @property
    def lacks_secrets(self) -> bool:
        return HIDDEN in self.table.get("headers", {}).values() or f"{HIDDEN}@" in json.dumps(self.table)

    def concerns(self, site: str) -> bool:
        return any(
            not host or f".{host}".endswith(f".{site}") or site.endswith(f".{host}") for host in self.hosts
        )

    def with_secrets_of(self, earlier: Self) -> Self:
        """So that what `rules show` prints can be edited and added again."""
        public = earlier.public_table
        table = {
            key: earlier.table[key] if key in public and public[key] == value else value
            for key, value in self.table.items()
        }
        if "headers" in table:
            known = earlier.table.get("headers", {})
            table["headers"] = {
                name: known.get(name, value) if value == HIDDEN else value
                for name, value in table["headers"].items()
            }
        return replace(self, table=table)

    def record(self) -> dict[str, Any]:
        """What may be shown or shared. The digest changes with the rule, but gives no secret away."""
        return {
            "kind": self.kind,
            "name": self.name,
            "match": self.matches or self.hosts,
            "keys": [key for key in self.table if key not in ("match", "name")],
            "file": self.file_name,
            "digest": id_of(json.dumps(self.public_table, sort_keys=True)),
        }


def digest_of(rules: Iterable[Written]) -> str:
    """Changes when the site rules do, but not with comments, layout, file or mends. Libraries store it."""
    tables = [rule.table for rule in rules if rule.kind == "site" and not rule.is_mend]
    return id_of(json.dumps([{"site": tables}], sort_keys=True)) if tables else ""


def _without_secrets(key: str, value: Any) -> Any:
    if key == "headers" and isinstance(value, dict):
        return dict.fromkeys(value, HIDDEN)
    if isinstance(value, dict):
        return {name: _without_secrets(name, inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [_without_secrets(key, inner) for inner in value]
    if key == "proxy":  # It may be written without a scheme.
        return re.sub(r"^(\s*\w+://)?.*@", rf"\1{HIDDEN}@", value)
    return _LOGIN.sub(f"{HIDDEN}@", value) if key in ("url", "first", "paging") else value
