"""Reading an action, such as `sources add`, and printing what it gives."""

import argparse
import json
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from newsspider.errors import BadInput
from newsspider.text.terminal import printable


def read_action(
    args: list[str], opts: argparse.Namespace, actions: Mapping[str, Collection[str]]
) -> tuple[str, list[str]]:
    """The action and the words after it. `actions` names the options that go with each."""
    action, *words = args or ["list"]
    if action not in actions:
        raise BadInput(f"say what to do first: {', '.join(actions)}")
    for options in actions.values():
        for option in options:
            if option not in actions[action] and getattr(opts, option) not in (None, False):
                raise BadInput(f"--{option} does not go with {action}")
    return action, words


def note(words: object) -> None:
    print(printable(str(words)), file=sys.stderr)


def print_rows(
    opts: argparse.Namespace,
    records: Iterable[Mapping[str, Any]],
    headings: Sequence[str],
    rows: Iterable[Sequence[object]],
    if_none: str = "",
) -> None:
    """The `records` with --json, and else the `rows` as a table."""
    if opts.json:
        print_json_lines(records)
    elif (rows := list(rows)) or not if_none:
        print_table(headings, rows)
    else:
        note(if_none)


def print_json_lines(records: Iterable[Mapping[str, Any]]) -> None:
    for record in records:
        line = json.dumps(record, ensure_ascii=False)
        line = "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in line)
        sys.stdout.buffer.write(f"{line}\n".encode())
    sys.stdout.flush()


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.cells import cell_len, set_cell_size

    lines = [[printable(str(cell)) for cell in row] for row in (headings, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(set_cell_size, line, widths)).rstrip())
