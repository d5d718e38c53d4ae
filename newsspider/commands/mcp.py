"""`scrapy mcp`"""

import argparse
from contextlib import closing

from newsspider.cli import LibraryCommand
from newsspider.config.model_service import require
from newsspider.errors import BadInput


class Command(LibraryCommand):
    summary = "Let an assistant read a library, over the Model Context Protocol"
    details = "The assistant's client starts it, and talks to it on standard input and output."

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        if args:
            raise BadInput(f"unexpected argument {args[0]}; write it like: scrapy mcp --library DIR")
        require("mcp")
        from newsspider.assistants.shelf import Shelf
        from newsspider.library.storage import Storage

        with (
            Storage(self.library_folder(opts), self.settings, read_only=True) as storage,
            closing(Shelf(storage)) as shelf,
        ):
            from newsspider.assistants.server import create_server

            create_server(shelf).run()
