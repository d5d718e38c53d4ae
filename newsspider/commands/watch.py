"""`scrapy watch`: `crawl watch`, with the reader beside it."""

import argparse
from contextlib import closing

from newsspider.cli import LibraryCommand
from newsspider.commands import crawl
from newsspider.errors import BadInput
from newsspider.text.terminal import typed_program
from newsspider.web import options


class Command(LibraryCommand, crawl.Command):
    summary = "Keep collecting from the sources, send alerts and serve the reader"
    details = "It runs until stopped. See the commands sources, topics and alerts."
    usage = "[options]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--rules", metavar="FILE", help="site rules and boards, as with -a rules=FILE")
        parser.add_argument(
            "--heartbeat",
            metavar="URL",
            help="requested while collecting (default: NEWS_HEARTBEAT)",
        )
        options.add_options(parser)

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from newsspider.web import server

        if args:
            raise BadInput(f"unexpected {args[0]!r}; to follow a site: {typed_program()} sources add URL")
        folder = opts.spargs["library"] = (
            opts.library or opts.spargs.get("library") or self.library_folder(opts)
        )
        opts.spargs["rules"] = opts.rules or opts.spargs.get("rules")
        if opts.heartbeat is not None:
            self.settings.set("NEWS_HEARTBEAT", opts.heartbeat, "cmdline")
        reader = options.from_options(folder, self.settings, opts, edit=True)
        with closing(server.ReaderProcess(reader)) as process:
            print(f"Reading at {process.address} (Ctrl-C stops)", flush=True)
            opts.spargs["reader_process"] = process
            crawl.Command.execute(self, ["watch"], opts)
