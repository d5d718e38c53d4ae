"""`scrapy sources add|list|pause|resume|remove`"""

from __future__ import annotations

import argparse
from datetime import datetime
from typing import TYPE_CHECKING

from newsspider.cli import LibraryCommand
from newsspider.commands._actions import print_rows, read_action
from newsspider.errors import BadInput
from newsspider.text.display import counted
from newsspider.text.terminal import printable, typed_program

if TYPE_CHECKING:
    from newsspider.library.sources.sources import Source

_ACTIONS = {"add": ["since", "rules"], "list": ["json"], "pause": [], "resume": [], "remove": []}


class Command(LibraryCommand):
    summary = "Choose the sites, sections, feeds and boards that watch follows"
    details = (
        "A URL may also be a file of them. pause, resume and remove "
        "also take a source's number, or a site's name for all of its sources."
    )
    usage = "add|pause|resume|remove URL ... | list [options]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--since", metavar="DATE", help="add: fill in stories back to then (default: 30d)"
        )
        parser.add_argument(
            "--rules", metavar="FILE", help="add: site rules and boards, kept with the library"
        )
        parser.add_argument("--json", action="store_true", help="list: print one source a line, as JSON")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        action, words = read_action(args, opts, _ACTIONS)
        if action == "add":
            self._add(words, opts)
        elif action == "list":
            self._list(words, opts)
        else:
            self._change(action, words, opts)

    def _add(self, words: list[str], opts: argparse.Namespace) -> None:
        from newsspider.config.seeds import read_seeds
        from newsspider.library.sources import sources
        from newsspider.rules import read_rules

        seeds = read_seeds(words) if words else []
        rules = read_rules(opts.rules)
        now = datetime.now().astimezone()
        given = len(sources.check(seeds, now, since=opts.since, rules=rules))  # Before a library is made.
        with self.writing(opts, create=True) as connection:
            added = len(sources.add(connection, seeds, now, since=opts.since, rules=rules))
        print(
            f"Added {counted(added, 'source')}"
            + (f"; {given - added} already there" if given > added else "")
        )

    def _list(self, words: list[str], opts: argparse.Namespace) -> None:
        from newsspider.library.sources import sources

        if words:
            raise BadInput(f"unexpected {words[0]!r}")
        with self.reading(opts) as connection:
            found = sources.all_sources(connection)
        headings = ("No.", "Source", "Since", "State", "Rules")
        advice = f"No sources yet; add one with: {typed_program()} sources add URL"
        print_rows(opts, map(_record, found), headings, map(_row, found), advice)

    def _change(self, action: str, words: list[str], opts: argparse.Namespace) -> None:
        from newsspider.library.sources import sources

        if not words:
            raise BadInput(f"say which sources to {action}, by URL, site or number")
        change = {"pause": sources.pause, "resume": sources.resume, "remove": sources.remove}[action]
        with self.writing(opts) as connection:
            known = sources.all_sources(connection)
            chosen = {source.number: source for word in words for source in _named(word, known)}
            change(connection, chosen)
        for source in chosen.values():
            print(f"{action.capitalize()}d {printable(source.url)}")


def _named(word: str, known: list[Source]) -> list[Source]:
    from newsspider.config.seeds import read_seeds
    from newsspider.urls import host_of, without_login

    def bare(url: str) -> str:
        return url.partition("://")[2]

    if word.isdecimal():
        found = [source for source in known if str(source.number) == word]
    else:
        found = [source for source in known if word.lower() in (source.site, host_of(source.url))]
        for url in [] if found else read_seeds(word):
            exact = [source for source in known if source.url == url]
            found += exact or [source for source in known if bare(source.url) == bare(url)]
    if not found:
        raise BadInput(f"{without_login(word)} is not a source; `sources list` shows them")
    return found


def _record(source: Source) -> dict[str, object]:
    return {
        "number": source.number,
        "url": source.url,
        "moved_from": source.moved_from,
        "site": source.site,
        "board": source.is_board,
        "since": source.since.isoformat(),
        "paused": source.paused,
        "rules": source.rules,
    }


def _row(source: Source) -> tuple[object, ...]:
    since = "(board)" if source.is_board else source.since
    state = "paused" if source.paused else "active"
    state += f", moved from {source.moved_from}" if source.moved_from else ""
    return source.number, source.url, since, state, ", ".join(source.rules)
