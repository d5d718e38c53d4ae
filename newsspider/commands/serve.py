"""`scrapy serve`"""

import argparse

from newsspider.cli import LibraryCommand
from newsspider.commands._questions import ask_in_background
from newsspider.errors import BadInput
from newsspider.web import options


class Command(LibraryCommand):
    summary = "Read and search a library in the browser"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        options.add_options(parser)
        parser.add_argument(
            "--edit", action="store_true", help="allow changes to sources, topics, marks, stars and alerts"
        )

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from newsspider.web import server

        if args:
            raise BadInput(f"unexpected argument {args[0]}; write it like: scrapy serve --library DIR")
        reader = options.from_options(self.library_folder(opts), self.settings, opts, edit=opts.edit)
        if opts.edit:
            ask_in_background(reader.folder, reader.settings)
        server.serve(reader, lambda address: print(f"Reading at {address} (Ctrl-C stops)", flush=True))
