"""The `newsspider` program, and what its commands share."""

from __future__ import annotations

import argparse
import os
import sys
from abc import abstractmethod
from typing import TYPE_CHECKING

import newsspider.console  # noqa: F401

# isort: split
from scrapy.commands import ScrapyCommand

from newsspider.errors import NewsError
from newsspider.text.terminal import printable

if TYPE_CHECKING:
    from newsspider.library.storage import Storage


class NewsCommand(ScrapyCommand):
    """Turns a `NewsError` into one line and its exit status."""

    requires_crawler_process = False

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        try:
            self.execute(args, opts)
        except NewsError as error:
            print(f"newsspider: {printable(str(error))}", file=sys.stderr)
            self.exitcode = error.exit_status
        except BrokenPipeError:  # Piped into `head`, say.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except KeyboardInterrupt:
            self.exitcode = 130

    @abstractmethod
    def execute(self, args: list[str], opts: argparse.Namespace) -> None: ...


class LibraryCommand(NewsCommand):
    """A command that reads a library."""

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--library", metavar="DIR", help="the library's folder (default: library)")

    def library_folder(self, opts: argparse.Namespace) -> str:
        assert self.settings is not None
        return opts.library or self.settings.get("NEWS_LIBRARY") or "library"

    def open_storage(self, opts: argparse.Namespace) -> Storage:
        from newsspider.library.storage import Storage

        return Storage(self.library_folder(opts), self.settings)


def main() -> None:
    """`newsspider COMMAND` is `scrapy COMMAND` with this project's settings, from any folder."""
    os.environ["SCRAPY_SETTINGS_MODULE"] = "newsspider.settings"
    from scrapy.cmdline import execute

    execute()
