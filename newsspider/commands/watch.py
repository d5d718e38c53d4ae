"""`scrapy watch`: `crawl watch`, with the reader beside it."""

import argparse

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
        options.add_options(parser)

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from newsspider.web import server

        if args:
            raise BadInput(f"unexpected {args[0]!r}; to follow a site: {typed_program()} sources add URL")
        folder = opts.spargs["library"] = (
            opts.library or opts.spargs.get("library") or self.library_folder(opts)
        )
        opts.spargs["rules"] = opts.rules or opts.spargs.get("rules")
        with server.beside(options.from_options(folder, self.settings, opts, edit=True)) as address:
            print(f"Reading at {address} (Ctrl-C stops)", flush=True)
            crawl.Command.execute(self, ["watch"], opts)
