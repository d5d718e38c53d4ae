"""`scrapy trends QUERY ...`"""

from __future__ import annotations

import argparse
from dataclasses import asdict
from typing import TYPE_CHECKING

from newsspider.cli import LibraryCommand
from newsspider.commands._actions import note, print_json_lines, print_rows, print_table
from newsspider.commands._analysis import catch_up, note_hints_for
from newsspider.commands._filters import add_filter_options, read_filters
from newsspider.errors import BadInput
from newsspider.text.display import counted

if TYPE_CHECKING:
    from newsspider.library.database import Database
    from newsspider.library.stories.query import Selection

_RISING_WORDS = 20


class Command(LibraryCommand):
    summary = "Count stories over time, or list the words that are rising"
    details = "Each QUERY is the name of a stored topic, or else a query."
    usage = "QUERY ... | --rising [options]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add_filter_options(parser)
        parser.add_argument("--by", choices=("day", "month"), default="day", help="default: day")
        parser.add_argument(
            "--rising", action="store_true", help="list the period's words that rose against the weeks before"
        )
        parser.add_argument("--json", action="store_true", help="print one row a line, as JSON")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from newsspider.library.analysis.trends import narrowing_topics
        from newsspider.library.stories.query import choose

        queries = list(dict.fromkeys(arg for arg in args if arg.strip()))
        if queries and opts.topic:
            raise BadInput("name a topic as one of the queries, without --topic")
        queries += opts.topic or []
        if not (queries or opts.rising):
            raise BadInput("give queries to compare, like: scrapy trends 芯片 '光伏, 风电'; or --rising")
        with self.open_storage(opts) as storage:
            database, filters = storage.database, read_filters(opts)
            del filters["topic"]
            lines = {"": queries} if opts.rising else {query: [query] for query in queries}
            selections = {name: choose(database, topic=topics, **filters) for name, topics in lines.items()}
            first = next(iter(selections.values()))
            if any(selection.tags for selection in selections.values()):
                catch_up(database)
            if opts.rising:
                _print_rising(database, first, opts)
            else:
                _print_counts(database, selections, opts)
            with database.reading() as connection:
                narrowing = narrowing_topics(connection, first)
        if narrowing:
            note(
                f"A crawl's topic ({'; '.join(narrowing)}) kept other stories out of this library, "
                "so totals and shares are of the stories that were kept, not of all that were published"
            )
        for selection in selections.values():
            note_hints_for(selection)


def _print_counts(database: Database, selections: dict[str, Selection], opts: argparse.Namespace) -> None:
    from newsspider.library.analysis.trends import trend
    from newsspider.library.stories.query import count_by_day

    with database.reading() as connection:
        lines = {query: trend(connection, selection, opts.by) for query, selection in selections.items()}
        everything = next(iter(selections.values())).of_topic(None)
        undated = count_by_day(connection, everything).get(None)
    records = ({"query": q, **asdict(point), "share": point.share} for q in lines for point in lines[q])
    rows = (
        (at[0].period, at[0].total, *(f"{p.count} ({p.share:.1%})" if p.total else "-" for p in at))
        for at in zip(*lines.values(), strict=False)
    )
    print_rows(opts, records, (opts.by.capitalize(), "All stories", *lines), rows)
    if undated:
        note(f"{counted(undated, 'undated story is', 'undated stories are')} not counted")


def _print_rising(database: Database, selection: Selection, opts: argparse.Namespace) -> None:
    from newsspider.library.analysis.trends import WEEKS_BEFORE, rising_words

    words = rising_words(database, selection, _RISING_WORDS)
    if not words:
        note(f"No word rose clearly against the {WEEKS_BEFORE} weeks before, or those have too few stories")
    elif opts.json:
        print_json_lines(map(asdict, words))
    else:
        rows = ((w.word, f"{w.count} of {w.total}", f"{w.before} of {w.total_before}") for w in words)
        print_table(("Word", "Stories", f"In the {WEEKS_BEFORE} weeks before"), rows)
