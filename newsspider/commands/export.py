"""`scrapy export -O FILE`"""

import argparse
import re
from pathlib import Path

from newsspider.cli import LibraryCommand
from newsspider.commands._actions import note
from newsspider.commands._analysis import catch_up, note_hints_for
from newsspider.commands._filters import add_filter_options, read_filters
from newsspider.errors import BadInput
from newsspider.text.display import counted


class Command(LibraryCommand):
    summary = "Export a library's stories, rankings or daily counts"
    usage = "-O FILE [options]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "-O", dest="output", metavar="FILE", help="a .jsonl, .json, .csv, .xlsx or .xml file to replace"
        )
        add_filter_options(parser)
        kind = parser.add_mutually_exclusive_group()
        kind.add_argument("--boards", action="store_true", help="export ranking rows")
        kind.add_argument("--daily", action="store_true", help="export counts per site, day and topic")
        parser.add_argument("--fields", metavar="A,B", help="only these fields, in this order")
        parser.add_argument(
            "--manifest",
            action="store_true",
            help="also write FILE.manifest.json, which says how FILE was made",
        )
        parser.add_argument("--xslt", metavar="FILE", help="pass the XML through this stylesheet")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from newsspider.exports import records
        from newsspider.exports.cells import Cells
        from newsspider.exports.formats import WRITERS
        from newsspider.exports.manifest import Contents, write_manifest
        from newsspider.exports.output import format_of, replacing
        from newsspider.exports.stylesheets import stylesheet_writer
        from newsspider.library.stories.query import choose

        _check(args, opts)
        path, cells = Path(opts.output).expanduser(), Cells()
        write = (
            stylesheet_writer(Path(opts.xslt).expanduser())
            if opts.xslt
            else WRITERS[format_of(path, WRITERS)]
        )
        read = records.daily_records if opts.daily else records.story_records
        read = records.board_records if opts.boards else read
        with self.open_storage(opts) as storage:
            selection = choose(storage.database, **read_filters(opts))
            tally, fields = Contents(), re.findall(r"[^\s,，]+", opts.fields or "")
            if selection.tags or not opts.boards:
                catch_up(storage.database)
            chosen = tally.of(read(storage.database, selection))
            chosen = chosen.only(fields) if fields else chosen
            with replacing(path) as file:
                count = write(chosen, file, cells)
            manifest = opts.manifest and write_manifest(storage.database, selection, path, tally)
        nouns = ("row", "rows") if opts.boards or opts.daily else ("story", "stories")
        note(f"{counted(count, *nouns)} written to {path}")
        for change, times in cells.changes.items():
            note(f"{counted(times, 'value')}: {change}")
        if manifest:
            note(f"Its manifest is {manifest}")
        note_hints_for(selection)


def _check(args: list[str], opts: argparse.Namespace) -> None:
    if args:
        raise BadInput(f"unexpected argument {args[0]}; write it like: scrapy export -O stories.csv")
    if not opts.output:
        raise BadInput("name the file to write, like: scrapy export -O stories.csv")
    for option in ("originals", "source", "section", "starred"):
        if opts.boards and getattr(opts, option):
            raise BadInput(f"--{option} chooses stories, so it cannot go with --boards")
    if opts.xslt and opts.output.lower().endswith(".xlsx"):
        raise BadInput("a stylesheet writes text, so --xslt cannot make an .xlsx file")
