"""`scrapy search QUERY`"""

from __future__ import annotations

import argparse
from datetime import tzinfo
from typing import TYPE_CHECKING

from newsspider.cli import LibraryCommand
from newsspider.commands._actions import note, print_json_lines
from newsspider.commands._analysis import catch_up, note_hints_for
from newsspider.commands._filters import add_filter_options, add_limit_option, read_filters, read_limit
from newsspider.errors import BadInput
from newsspider.text.display import counted, wall_clock
from newsspider.text.terminal import printable

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from newsspider.library.sites.names import SiteNames
    from newsspider.parsing.story import Story
    from newsspider.topics.terms import Term


class Command(LibraryCommand):
    summary = "Search a library"
    details = (
        "In QUERY a comma is or, a space is and, a minus is not, brackets group, "
        "quotes make a phrase and title: looks in headlines only."
    )
    usage = "[options] QUERY"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add_filter_options(parser)
        add_limit_option(parser)
        parser.add_argument("--json", action="store_true", help="print one story a line, as JSON")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from newsspider.library.sites.names import site_names
        from newsspider.library.stories import query
        from newsspider.library.time_zone import chosen_zone

        words = " ".join(args)
        if not (opts.topic or words.strip()):
            raise BadInput("give words to search for, like: scrapy search 芯片")
        limit = read_limit(opts)
        with self.open_storage(opts) as storage:
            selection = query.choose(storage.database, query=words, **read_filters(opts))
            if opts.json or selection.tags:
                catch_up(storage.database)
            with storage.database.reading() as connection:
                numbers, names = query.best(connection, selection, limit), site_names(connection)
                zone = chosen_zone(connection)
                total = query.count(connection, selection) if len(numbers) == opts.limit else len(numbers)
            stories = query.load_lazily(storage.database, numbers)
            if opts.json:
                print_json_lines(map(vars, stories))
            else:
                _print_results(stories, names, zone, selection.query.wanted if selection.query else ())
        note(_summary(len(numbers), total))
        note_hints_for(selection)


def _summary(shown: int, total: int) -> str:
    if shown < total:
        return f"{shown} of {total} stories; --limit shows more"
    return counted(total, "story", "stories") if total else "No story matches"


def _print_results(
    stories: Iterable[Story], name: SiteNames, zone: tzinfo | None, terms: Sequence[Term]
) -> None:
    from rich.console import Console
    from rich.text import Text

    from newsspider.parsing.story import searched_text
    from newsspider.search.snippets import Marked, mark, snippet

    console = Console(soft_wrap=True)

    def highlighted(parts: Marked, style: str = "") -> Text:
        # Where there is no colour, as in a pipe, brackets show the matches.
        shape = "{}" if console.color_system or style else "[{}]"
        stretches = [(shape.format(printable(t)), "bold red") if hit else printable(t) for t, hit in parts]
        return Text.assemble(*stretches, style=style)

    in_body = [term for term in terms if not term.title_only]
    for story in stories:
        day, reprint = wall_clock(story.published, zone) or "undated", None if story.original else "reprint"
        facts = (day, name(story.site), story.section, story.source, reprint, story.url)
        console.print(highlighted(mark(story.title, terms), "bold"))
        console.print(Text(printable("  " + " · ".join(filter(None, facts))), "dim"))
        console.print(Text("  ") + highlighted(snippet(searched_text(story), in_body)), end="\n\n")
