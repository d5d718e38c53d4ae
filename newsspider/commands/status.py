"""`scrapy status`: each site's health, and how whole its collection is."""

import argparse

from newsspider.cli import LibraryCommand
from newsspider.commands._actions import print_json_lines
from newsspider.text.terminal import printable


class Command(LibraryCommand):
    summary = "Tell which sites are in trouble, and how whole a site's collection is"
    usage = "[SITE ...] [options]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--json", action="store_true", help="one object a line, with each site's coverage"
        )
        parser.add_argument("--check", action="store_true", help="exit 1 if anything is unhealthy")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from newsspider.library.files import disk
        from newsspider.reports import status

        with self.open_storage(opts) as storage, storage.database.reading() as connection:
            rows = status.own_rows(connection) * (opts.check or not args) + status.rows(connection, args)
            if opts.json:
                print_json_lines(status.record(connection, row, in_full=bool(args)) for row in rows)
            else:
                lines = (status.details if args else status.table)(connection, rows)
                print(*map(printable, lines), sep="\n")
                if not args:
                    print(f"{disk.measure(storage, connection).words}.")
        if opts.check and not all(row.healthy for row in rows):
            self.exitcode = 1
