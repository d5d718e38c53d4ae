"""`scrapy sources find|try|add|list|pause|resume|remove`"""

from __future__ import annotations

import argparse
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING

from newsspider.cli import LibraryCommand
from newsspider.commands._actions import note, print_json_lines, print_rows, read_action
from newsspider.errors import BadInput, NoLibrary
from newsspider.text.display import counted, wall_clock
from newsspider.text.terminal import printable, typed_program

if TYPE_CHECKING:
    from newsspider.library.sites.names import SiteNames
    from newsspider.library.sources.sources import Source
    from newsspider.trial.outcome import Trial

_ACTIONS = {
    "find": ["json"],
    "try": ["json", "rules"],
    "add": ["since", "rules"],
    "list": ["json"],
    "pause": [],
    "resume": [],
    "remove": [],
}


class Command(LibraryCommand):
    summary = "Choose the sites, sections, feeds and boards that watch follows"
    details = (
        "A SOURCE is a URL, an outlet's name or a kind of outlet as find shows them, or a file of these. try "
        "shows its first few stories, and stores nothing. pause, resume and remove "
        "also take a source's number, or a site's name for all of its sources."
    )
    usage = "find [WORDS] | try SOURCE | add|pause|resume|remove SOURCE ... | list [options]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--since", metavar="DATE", help="add: fill in stories back to then (default: 30d)"
        )
        parser.add_argument(
            "--rules",
            metavar="FILE",
            help="add: site rules and boards, kept with the library; try: only used",
        )
        parser.add_argument("--json", action="store_true", help="find, try, list: one object a line")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        action, words = read_action(args, opts, _ACTIONS)
        if act := {"find": self._find, "try": self._try, "add": self._add, "list": self._list}.get(action):
            act(words, opts)
        else:
            self._change(action, words, opts)

    def _find(self, words: list[str], opts: argparse.Namespace) -> None:
        from newsspider.config import catalogue

        found = catalogue.find(" ".join(words)) or catalogue.nearest(" ".join(words))
        records = (
            {"name": one.name, "other_names": one.other_names, "url": one.url, "kind": one.kind}
            for one in found
        )
        rows = ((one.name, one.kind, one.url, ", ".join(one.other_names)) for one in found)
        advice = "The catalogue has no such outlet; add it by its address"
        print_rows(opts, records, ("Outlet", "Kind", "Address", "Also called"), rows, advice)

    def _try(self, words: list[str], opts: argparse.Namespace) -> None:
        from scrapy.settings import SETTINGS_PRIORITIES

        from newsspider.config.seeds import read_sources
        from newsspider.library.sites import rules as stored_rules
        from newsspider.rules import read_rules
        from newsspider.trial.outcome import try_source

        if len(urls := read_sources(words).urls) != 1:
            raise BadInput("try takes one address, or one outlet's name")
        rules = read_rules(opts.rules)
        with suppress(NoLibrary), self.reading(opts) as connection:
            rules = stored_rules.together_with(connection, rules)
        given = {
            name: value
            for name, value in self.settings.copy_to_dict().items()
            if self.settings.getpriority(name) == SETTINGS_PRIORITIES["cmdline"]
        }
        trial = try_source(urls[0], rules, given)
        _print_trial(trial, opts)
        self.exitcode = 0 if trial.stories else 1

    def _add(self, words: list[str], opts: argparse.Namespace) -> None:
        from newsspider.config.seeds import read_sources
        from newsspider.library.sources import sources
        from newsspider.rules import read_rules

        found, rules, now = read_sources(words), read_rules(opts.rules), datetime.now().astimezone()
        for problem in found.problems:
            note(f"newsspider: {problem}")
        if words and not found.listed:
            raise BadInput("no source was added")
        sources.check(found.urls, now, since=opts.since, rules=rules)  # Before a library is made.
        with self.writing(opts, create=True) as connection:
            added = sources.add_listed(connection, found.listed, now, since=opts.since, rules=rules)
        counts = {"already there": added.known, "could not be read": len(found.problems)}
        print(
            f"Added {counted(len(added.new), 'source')}",
            *(f"{n} {what}" for what, n in counts.items() if n),
            sep="; ",
        )
        for source in added.resumed:
            print(f"Resumed {printable(source.url)}, which was paused")
        self.exitcode = BadInput.exit_status if found.problems else 0

    def _list(self, words: list[str], opts: argparse.Namespace) -> None:
        from newsspider.library.sites.names import site_names
        from newsspider.library.sources import sources

        if words:
            raise BadInput(f"unexpected {words[0]!r}")
        with self.reading(opts) as connection:
            found, names = sources.all_sources(connection), site_names(connection)
        headings = ("No.", "Name", "Source", "Since", "State", "Rules")
        advice = f"No sources yet; add one with: {typed_program()} sources add URL"
        print_rows(
            opts,
            (_record(one, names) for one in found),
            headings,
            (_row(one, names) for one in found),
            advice,
        )

    def _change(self, action: str, words: list[str], opts: argparse.Namespace) -> None:
        from newsspider.library.sites.names import site_names
        from newsspider.library.sources import sources

        if not words:
            raise BadInput(f"say which sources to {action}, by name, URL, site or number")
        change = {"pause": sources.pause, "resume": sources.resume, "remove": sources.remove}[action]
        with self.writing(opts) as connection:
            known, names = sources.all_sources(connection), site_names(connection)
            chosen = {source.number: source for word in words for source in _named(word, known, names)}
            change(connection, chosen)
        for source in chosen.values():
            print(f"{action.capitalize()}d {printable(source.url)}")


def _print_trial(trial: Trial, opts: argparse.Namespace) -> None:
    from newsspider.text.reasons import words_of

    if trial.stories:
        fields = ("title", "published", "source", "url", "site")
        records = ({name: getattr(story, name) for name in fields} for story in trial.stories)
        rows = (
            (wall_clock(one.published, None) or "undated", one.source or "", one.title, one.url)
            for one in trial.stories
        )
        print_rows(opts, records, ("Time", "Source", "Headline", "Address"), rows)
    elif opts.json:
        cause = {"state": trial.state, "reason": words_of(trial.reason), "example": trial.example}
        print_json_lines([{"url": trial.url, **cause, "advice": trial.advice}])
    else:
        print(printable(f"No story: {words_of(trial.reason)}, as at {trial.example}"), trial.advice, sep="\n")


def _named(word: str, known: list[Source], names: SiteNames) -> list[Source]:
    from newsspider.config.catalogue import name_key
    from newsspider.config.seeds import read_sources
    from newsspider.urls import host_of, without_login

    def bare(url: str) -> str:
        return url.partition("://")[2]

    if word.isdecimal():
        found = [source for source in known if str(source.number) == word]
    else:
        found = [source for source in known if word.lower() in (source.site, host_of(source.url))]
        site = names.site_called(word)
        is_whole_site = site and name_key(names(site)) == name_key(word)
        found = found or [
            one for one in known if names.of_source(one.url) == word or (is_whole_site and one.site == site)
        ]
        given = read_sources([] if found else [word])
        if given.problems:
            raise given.problems[0]
        for url in given.urls:
            exact = [source for source in known if source.url == url]
            found += exact or [source for source in known if bare(source.url) == bare(url)]
    if not found:
        raise BadInput(f"{without_login(word)} is not a source; `sources list` shows them")
    return found


def _record(source: Source, names: SiteNames) -> dict[str, object]:
    return {
        "number": source.number,
        "name": names.of_source(source.url),
        "url": source.url,
        "moved_from": source.moved_from,
        "site": source.site,
        "board": source.is_board,
        "since": source.since.isoformat(),
        "paused": source.paused,
        "rules": source.rules,
    }


def _row(source: Source, names: SiteNames) -> tuple[object, ...]:
    since = "(board)" if source.is_board else source.since
    state = "paused" if source.paused else "active"
    state += f", moved from {source.moved_from}" if source.moved_from else ""
    return source.number, names.of_source(source.url), source.url, since, state, ", ".join(source.rules)
