"""`scrapy rules add|list|show|remove`"""

from __future__ import annotations

import argparse
import sys
from typing import TYPE_CHECKING

from newsspider.cli import LibraryCommand
from newsspider.commands._actions import print_json_lines, print_table, read_action
from newsspider.errors import BadInput
from newsspider.text.terminal import printable, typed_program

if TYPE_CHECKING:
    from collections.abc import Collection

    from newsspider.rules.written import Written

_ACTIONS = {action: ["json"] for action in ("add", "list", "show", "remove")}


class Command(LibraryCommand):
    summary = "Keep the site rules and boards that every crawl, watch and reparse uses"
    details = (
        "FILE may also be a folder. show prints a site's rules and learned"
        " layouts as a rules file. remove also takes a rule's name or one of its matches."
    )
    usage = "add FILE | list | show SITE | remove SITE [options]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--json", action="store_true", help="print one rule a line, as JSON")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        action, words = read_action(args, opts, _ACTIONS)
        words = [word.strip() for word in words if word.strip()]
        if len(words) > (most := {"list": 0, "show": 1}.get(action, len(words))):
            raise BadInput(f"unexpected {words[most]!r}")
        if not words and action != "list":
            example = "rules.toml" if action == "add" else "news.example"
            raise BadInput(f"say what to {action}, like: {typed_program()} rules {action} {example}")
        getattr(self, f"_{action}")(words, opts)

    def _add(self, files: list[str], opts: argparse.Namespace) -> None:
        from newsspider.library.sites import rules
        from newsspider.library.sources import sources
        from newsspider.rules import read_rules

        read = [read_rules(file) for file in files]  # Before a library is made.
        with self.writing(opts, create=True) as connection:
            before = rules.stored(connection)
            for given in read:
                after = rules.add(connection, given)
            followed = {board for source in sources.all_sources(connection) for board in source.boards}
        added = [rule for given in read for rule in given]
        _report("Added", added, opts)
        if after != before and any(rule.kind == "site" for rule in added):
            print(f"To read the stored stories with them: {typed_program()} reparse", file=sys.stderr)
        if any(rule.board and rule.board not in followed for rule in added):
            print(
                f"For watch to take the boards: {typed_program()} sources add --rules FILE", file=sys.stderr
            )

    def _list(self, _: list[str], opts: argparse.Namespace) -> None:
        from newsspider.library.sites import rules

        with self.reading(opts) as connection:
            records = [rule.record() for rule in rules.stored(connection)]
        if opts.json:
            print_json_lines(records)
        elif records:
            rows = (
                (one["kind"], one["name"], ", ".join(one["match"]), ", ".join(one["keys"]), one["file"])
                for one in records
            )
            print_table(("Kind", "Name", "Match", "Keys", "File"), rows)
        else:
            print(f"No rules yet; add some with: {typed_program()} rules add FILE", file=sys.stderr)

    def _show(self, words: list[str], opts: argparse.Namespace) -> None:
        from newsspider.layouts.model import SUBJECT
        from newsspider.library.sites import rules
        from newsspider.library.sites.knowledge import recall
        from newsspider.library.stories.query import storable
        from newsspider.urls import address_of, site_of

        word = storable(words[0])
        site = site_of(address_of("", word if "://" in word else f"http://{word}") or "")
        with self.reading(opts) as connection:
            stored, layouts = rules.stored(connection), recall(connection, site, SUBJECT) or []
        own = [rule for rule in stored if rule.name == word or (site and rule.concerns(site))]
        layouts = [table for table in layouts if all(rule.layout != table["layout"] for rule in own)]
        tables = [(rule.kind, rule.public_table) for rule in own] + [("site", table) for table in layouts]
        if not tables:
            raise BadInput(f"{site or word} has no rule and no learned layout; `rules list` shows the rules")
        if opts.json:
            print_json_lines(
                {"kind": kind, "learned": number >= len(own), "table": table}
                for number, (kind, table) in enumerate(tables)
            )
            return
        from newsspider.rules.files import as_toml

        text = as_toml(tables[: len(own)])
        if any(rule.public_table != rule.table for rule in own):
            text = f"# Added to this library again, each *** keeps the value that it hides.\n{text}"
        if layouts:
            text += "\n" * bool(own) + f"# Learned from the site's pages.\n{as_toml(tables[len(own) :])}"
        sys.stdout.buffer.write(text.encode())

    def _remove(self, words: list[str], opts: argparse.Namespace) -> None:
        from newsspider.library.sites import rules
        from newsspider.library.sources import sources
        from newsspider.rules.precedence import without_site
        from newsspider.urls import without_login

        with self.writing(opts) as connection:
            before = rules.stored(connection)
            followed = {board for source in sources.all_sources(connection) for board in source.boards}
            in_use = [rule for rule in before if rule.board in followed]
            left = free = [rule for rule in before if rule not in in_use]
            for word in words:
                if without_site(free, word) != free:
                    left = without_site(left, word)
                elif without_site(in_use, word) != in_use:
                    raise BadInput(f"{word} is a board that watch takes; first use `sources remove`")
                else:
                    raise BadInput(f"{without_login(word)} has no rule; `rules list` shows them")
            rules.keep(connection, left + in_use)
        kept = {text for rule in left for text in rule.matches}
        _report("Removed", [rule for rule in free if rule not in left], opts, kept)


def _report(done: str, rules: list[Written], opts: argparse.Namespace, but: Collection[str] = ()) -> None:
    """`but` has the matches that were left alone."""
    for rule in rules:
        matches = [text for text in rule.matches if text not in but]
        if opts.json:
            print_json_lines([rule.record() | ({"match": matches} if matches else {})])
        else:
            what = f"the board {rule.board}" if rule.board else f"the rule for {', '.join(matches)}"
            print(f"{done} {printable(what)}")
