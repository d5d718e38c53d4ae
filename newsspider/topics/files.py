"""Files of named topics: TOML, or plain `name: topic` lines."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from newsspider.errors import BadInput
from newsspider.text.user_files import parse_toml, read_text_file
from newsspider.topics.query import Topic, parse_topic
from newsspider.topics.syntax import NO_NAMES, Named

_FILE_NAME = re.compile(
    r"(?:\.{0,2}[/\\]|~/|[a-z]:[/\\]).*|[^,，\"“]*\.(?:toml|txt|topics|ya?ml|json|csv|ini)", re.I
)
# TOML wants quotes around a Chinese name, which nobody expects.
_BARE_NAME = re.compile(r"^[ \t]*(\w[\w .-]{0,99}?) *=(?= *[\"'\[])", re.MULTILINE)
_QUOTED_VALUE = re.compile(r"""[^:：=]*=\s*(["'])((?:(?!\1).)*)\1""")
_NAMED_LINE = re.compile(r"([^:：=＝]*)[:：=＝](.*)")
# A line that starts with one of these has no name of its own.
_TITLE_PREFIXES = ("title", "标题", "標題")


class NamedTopic(NamedTuple):
    name: str
    topic: str
    # For messages: the file, with a line or a key.
    where: str


def load_topics(value: str, named: Named | None = NO_NAMES) -> list[Topic]:
    """`value` is a topic, or the path of a file of named topics, which may use each other's names."""
    if not names_a_file(value):
        return [parse_topic(value, named=named)]
    topics, entries = [], read_entries(Path(value))
    if named is not None:
        named = {**named, **{entry.name: entry.topic for entry in entries if entry.name != entry.topic}}
    for entry in entries:
        try:
            topics.append(parse_topic(entry.topic, entry.name, named))
        except BadInput as error:
            raise BadInput(f"{entry.where}: {error}") from None
    return topics


def names_a_file(value: str) -> bool:
    # Unlike Path.is_file, this does not raise for a topic that is too long to be a file's name.
    return os.path.isfile(value) or bool(_FILE_NAME.fullmatch(value))  # noqa: PTH113


def read_entries(path: Path) -> list[NamedTopic]:
    text = read_text_file(path)
    try:
        table = parse_toml(_BARE_NAME.sub(r'"\1" =', text), path)
    except BadInput:
        if path.suffix.lower() == ".toml":
            raise
        entries = list(_line_entries(text, path))
    else:
        entries = list(_toml_entries(table, path))
    if not entries:
        raise BadInput(f"{path} holds no topics; write one a line, like chips: 芯片, 半导体")
    names = set()
    for entry in entries:
        if entry.name in names:
            raise BadInput(f"{entry.where}: the name {entry.name!r} is used twice")
        names.add(entry.name)
    return entries


def _toml_entries(table: dict[str, Any], path: Path) -> Iterator[NamedTopic]:
    for name, value in table.items():
        if name == "topics" and isinstance(value, dict):
            yield from _toml_entries(value, path)
            continue
        alternatives = value if isinstance(value, list) else [value]
        if not all(isinstance(alternative, str) for alternative in alternatives):
            raise BadInput(f'{path}, {name!r}: a topic is text in quotes, like chips = "芯片, 半导体"')
        yield NamedTopic(name, ", ".join(alternatives), f"{path}, {name!r}")


def _line_entries(text: str, path: Path) -> Iterator[NamedTopic]:
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line and not line.startswith("#") and line != "[topics]":
            yield NamedTopic(*_name_and_topic(line), f"{path}, line {number}")


def _name_and_topic(line: str) -> tuple[str, str]:
    named = _NAMED_LINE.fullmatch(line)
    if not named or _is_prefixed_term(named[1]):
        return line, line
    name, topic = named[1].strip(), named[2].strip()
    if quoted := _QUOTED_VALUE.fullmatch(line):  # The same as it would mean in TOML, so not a phrase.
        topic = quoted[2]
    return name or topic, topic


def _is_prefixed_term(before_colon: str) -> bool:
    return re.split(r"[\s,，-]", before_colon.lower())[-1] in _TITLE_PREFIXES
