"""`scrapy digest -O FILE`"""

import argparse
from pathlib import Path

from newsspider.cli import LibraryCommand
from newsspider.commands._actions import note
from newsspider.commands._analysis import catch_up
from newsspider.errors import BadInput
from newsspider.text.display import counted


class Command(LibraryCommand):
    summary = "Write a day's digest, or a longer period's report with figures and charts"
    usage = "-O FILE [options]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "-O", dest="output", metavar="FILE", help="a .html, .md, .docx or .txt file to replace"
        )
        parser.add_argument(
            "--topic",
            action="append",
            help="a stored topic or a query; repeat it for more (default: every topic)",
        )
        parser.add_argument(
            "--since", default="24h", metavar="DATE", help="such as 2026-12-03 or 7d (default: 24h)"
        )
        parser.add_argument("--until", metavar="DATE", help="published on or before")
        parser.add_argument(
            "--starred", action="store_true", help="only stories that were starred in the reader"
        )
        parser.add_argument("--language", choices=("zh", "en"), default="zh", help="default: zh")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from newsspider.exports.output import format_of, replacing
        from newsspider.library.analysis.trends import last_day
        from newsspider.reports.digest import make_digest
        from newsspider.reports.digest_formats import render_digest
        from newsspider.reports.documents import FORMATS

        if args or not opts.output:
            raise BadInput("name the file to write, like: scrapy digest -O digest.docx")
        path = Path(opts.output).expanduser()
        kind = format_of(path, FORMATS)
        with self.open_storage(opts) as storage:
            catch_up(storage.database)
            choices = ("topic", "since", "until", "starred", "language")
            digest = make_digest(storage.database, **{name: getattr(opts, name) for name in choices})
            with storage.database.reading() as connection:
                latest = last_day(connection)
        with replacing(path) as file:
            file.write(render_digest(digest, kind))
        note(f"{counted(len(digest.story_ids), 'event')} written to {path}")
        if opts.starred and not digest.stories.count:
            note("No starred story is of this period; a longer --since, such as 30d, may have some")
        elif latest and not digest.stories.count and digest.period.since and latest < digest.period.since:
            note(f"No story is of this period; for the library's last day, add --since {latest}")
