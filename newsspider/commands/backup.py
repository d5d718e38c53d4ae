"""`scrapy backup -O DIR`"""

import argparse

from newsspider.cli import LibraryCommand
from newsspider.commands._actions import note
from newsspider.errors import BadInput
from newsspider.text.display import counted


class Command(LibraryCommand):
    summary = "Make a whole, checked copy of a library, also while it is being collected into"
    details = "The copy opens with --library DIR. Into an earlier copy, only what changed is added."
    usage = "-O DIR [options]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("-O", dest="output", metavar="DIR", help="a new folder, or an earlier copy")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from newsspider.library.backup import back_up

        if args or not opts.output or "://" in opts.output:
            raise BadInput("name the folder to write, like: scrapy backup -O /backups/library")
        with self.open_storage(opts) as storage:
            copy = back_up(storage, opts.output)
        stories, files = counted(copy.stories, "story", "stories"), counted(copy.files_written, "file")
        note(f"{opts.output} holds {stories}, and was checked; {files} written")
        if copy.files_missing:
            note(f"Pictures and attachments that the library itself has lost: {copy.files_missing}")
