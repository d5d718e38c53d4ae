"""`scrapy events [ID]`, `events merge` and `events split`"""

from __future__ import annotations

import argparse
import re
from datetime import tzinfo
from typing import TYPE_CHECKING

from newsspider.cli import LibraryCommand
from newsspider.commands._actions import print_rows, print_table
from newsspider.commands._analysis import catch_up, note_hints_for
from newsspider.commands._filters import add_filter_options, add_limit_option, read_filters, read_limit
from newsspider.errors import BadInput
from newsspider.text.display import wall_clock
from newsspider.text.terminal import printable

if TYPE_CHECKING:
    from newsspider.library.analysis.events import Event
    from newsspider.library.sites.names import SiteNames


class Command(LibraryCommand):
    summary = "List events by their reach, show one's timeline, or merge and split them"
    usage = "[ID] [options] | merge ID ID… | split STORY_ID…"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add_filter_options(parser)
        add_limit_option(parser)
        parser.add_argument("--json", action="store_true", help="print one event a line, as JSON")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        (self._decide if args[:1] in (["merge"], ["split"]) else self._show)(args, opts)

    def _show(self, args: list[str], opts: argparse.Namespace) -> None:
        from newsspider.library.analysis.events import find_event, main_events
        from newsspider.library.sites.names import site_names
        from newsspider.library.stories.query import choose
        from newsspider.library.time_zone import chosen_zone

        if len(args) > 1 or (args and args[0].startswith("-")):
            raise BadInput(f"unexpected argument {args[-1]}")
        limit = read_limit(opts)
        with self.open_storage(opts) as storage:
            selection = choose(storage.database, **read_filters(opts))
            catch_up(storage.database)
            with storage.database.reading() as connection:
                names, zone = site_names(connection), chosen_zone(connection)
                if not args:
                    found = main_events(connection, selection, limit)
                elif event := find_event(connection, args[0], selection):
                    found = [event]
                else:
                    raise BadInput(f"no event has the id {args[0]}; --topic chooses events by their words")
        if args and not opts.json:
            _print_timeline(found[0], names, zone)
        else:
            headings = ("Event", "Started", "Sites", "Outlets", "Stories", "First", "Headline")
            print_rows(
                opts,
                map(_record, found),
                headings,
                (_row(one, names, zone) for one in found),
                "No story matches",
            )
        note_hints_for(selection)

    def _decide(self, args: list[str], opts: argparse.Namespace) -> None:
        from newsspider.library.analysis import decisions

        action, *words = args
        if any(read_filters(opts).values()):
            raise BadInput(f"filters do not go with {action}")
        ids = re.findall(r"[^\s,，、]+", " ".join(words))
        with self.open_storage(opts) as storage:
            catch_up(storage.database)
            event = (decisions.merge if action == "merge" else decisions.split)(storage.database, ids)
        self._show([event.id], opts)


def _record(event: Event) -> dict[str, object]:
    return {
        "id": event.id,
        "title": event.title,
        "stories": [report.id for report in event.reports],
        "sites": event.sites,
        "outlets": event.outlets,
        "first": event.first.id,
        "started": event.started,
    }


def _row(event: Event, names: SiteNames, zone: tzinfo | None) -> tuple[object, ...]:
    started = wall_clock(event.started, zone) or "undated"
    return (
        event.id,
        started,
        len(event.sites),
        len(event.outlets),
        len(event.reports),
        names.byline(event.first.site, event.first.credit),
        event.title,
    )


def _print_timeline(event: Event, name: SiteNames, zone: tzinfo | None) -> None:
    print(printable(f"{event.id}  {event.title}"), end="\n\n")
    rows = (
        (
            wall_clock(r.published, zone) or "undated",
            name(r.site),
            r.credit or "",
            r.title + " (reprint)" * (not r.original),
            r.url,
        )
        for r in event.reports
    )
    print_table(("Published", "Site", "Credits", "Headline", "Address"), rows)
