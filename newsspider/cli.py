"""The `newsspider` program, and what its commands share."""

from __future__ import annotations

import argparse
import os
import sys
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING

import newsspider.console  # noqa: F401

# isort: split
from scrapy.commands import ScrapyCommand

from newsspider import __version__
from newsspider.errors import BadInput, NewsError
from newsspider.text.terminal import printable, typed_program

if TYPE_CHECKING:
    from scrapy.settings import Settings
    from sqlalchemy import Connection

    from newsspider.library.storage import Storage

# The commands, as --help lists them.
_TASKS = {
    "Collect": ("demo", "watch", "sources", "crawl"),
    "Read": ("serve", "search", "mcp"),
    "Follow a subject": ("topics", "events", "trends", "alerts"),
    "Hand in": ("digest", "export"),
    "Check and mend": ("status", "explain", "rules", "reparse"),
    "Keep the library": ("backup", "delete"),
}


class NewsCommand(ScrapyCommand):
    """Turns a `NewsError` into one line and its exit status."""

    requires_crawler_process = False
    settings: Settings
    # For --help.
    summary, details, usage = "", "", "[options]"

    def short_desc(self) -> str:
        return self.summary

    def long_desc(self) -> str:
        return f"{self.summary}. {self.details}"

    def syntax(self) -> str:
        return self.usage

    def words(self, args: list[str]) -> list[str]:
        """Scrapy leaves the options that it does not know among them."""
        if unknown := [arg for arg in args if arg.startswith("--") and arg != "--"]:
            raise BadInput(f"unknown option {unknown[0].partition('=')[0]}")  # Its value may be a secret.
        return [arg for arg in args if arg != "--"]

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        try:
            self.execute(self.words(args), opts)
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
        return opts.library or self.settings.get("NEWS_LIBRARY") or "library"

    def open_storage(self, opts: argparse.Namespace, create: bool = False) -> Storage:
        from newsspider.library.storage import Storage

        return Storage(self.library_folder(opts), self.settings, create=create)

    @contextmanager
    def reading(self, opts: argparse.Namespace) -> Iterator[Connection]:
        with self.open_storage(opts) as storage, storage.database.reading() as connection:
            yield connection

    @contextmanager
    def writing(self, opts: argparse.Namespace, create: bool = False) -> Iterator[Connection]:
        with self.open_storage(opts, create) as storage, storage.database.writing() as connection:
            yield connection


def main() -> None:
    """`newsspider COMMAND` is `scrapy COMMAND` with this project's settings, from any folder."""
    os.environ["SCRAPY_SETTINGS_MODULE"] = "newsspider.settings"
    if sys.argv[1:] == ["help"] or all(word.startswith("-") for word in sys.argv[1:]):
        print(*_overview(), sep="\n")
        return
    from scrapy.cmdline import execute

    execute()


def _overview() -> Iterator[str]:
    ours, program = _names_in("newsspider.commands"), typed_program()
    yield f"newsspider {__version__}\n\nUsage: {program} COMMAND [options]"
    for task, names in _TASKS.items():
        yield f"\n{task}"
        for name in filter(ours.__contains__, names):
            yield f"  {name:9} {import_module(f'newsspider.commands.{name}').Command.summary}"
    yield f"\nScrapy's own\n  {', '.join(sorted(_names_in('scrapy.commands') - ours))}"
    yield f"\n`{program} COMMAND --help` lists a command's options."


def _names_in(package: str) -> set[str]:
    modules = iter_modules(import_module(package).__path__)
    return {module.name for module in modules if not module.name.startswith("_")}
