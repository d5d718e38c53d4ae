"""`scrapy demo`: crawl a small fictional site on this machine."""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from newsspider.cli import LibraryCommand
from newsspider.errors import BadInput, NewsError
from newsspider.text.terminal import printable

FAST_AND_QUIET = (
    "-s",
    "DOWNLOAD_DELAY=0.02",
    "-s",
    "AUTOTHROTTLE_ENABLED=0",
    "-s",
    "HTTPPROXY_ENABLED=0",
    "-L",
    "WARNING",
)


class Command(LibraryCommand):
    def short_desc(self) -> str:
        return "Crawl a small fictional news site on this machine, and show the result"

    def long_desc(self) -> str:
        return f"{self.short_desc()}. Its library is demo-library, unless --library names another."

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from newsspider.demo.site import serve_demo

        if args:
            raise BadInput(f"unexpected {args[0]!r}")
        library = opts.library or "demo-library"
        with serve_demo() as site:
            print(f"Crawling a fictional site at {site.seeds[0]}\n", flush=True)
            _crawl("news", library=library, seeds=",".join(site.seeds), topic=site.topics_file)
            print("\nTaking a snapshot of its ranking\n", flush=True)
            _crawl("boards", library=library, rules=site.rules_file)
        _show_a_story(library)
        where = f"--library {shlex.quote(library)}"
        print(f"Export the library:     {_program()} export {where} -O stories.xlsx")
        print(f"Open it in a browser:   {_program()} serve {where}")


def _crawl(spider: str, **arguments: object) -> None:
    """In a process of its own, as a user would: a reactor runs once."""
    given = [word for name, value in arguments.items() for word in ("-a", f"{name}={value}")]
    # The demo must not land in a database that is meant for real stories.
    command = [
        sys.executable,
        "-m",
        "newsspider",
        "crawl",
        spider,
        *given,
        *FAST_AND_QUIET,
        "-s",
        "NEWS_DATABASE=",
    ]
    if subprocess.run(command, check=False).returncode:
        raise NewsError("the demo's crawl failed")


def _show_a_story(library: str) -> None:
    from newsspider import open_library

    with open_library(library, database="") as opened:
        story = next(story for story in opened if story.images)
    path = Path(library, story.text_path)
    print(f"\nOne of the files, {printable(str(path))}:\n")
    for line in path.read_text("utf-8").splitlines():
        print(f"    {printable(line)}")
    print()


def _program() -> str:
    """As the user can type it: a virtual environment need not be active."""
    if wrapper := os.environ.get("NEWSSPIDER_COMMAND"):
        return wrapper
    program = Path(sys.argv[0])
    if program.name == "__main__.py":
        return f"python -m {program.parent.name}"
    return (
        program.name if shutil.which(program.name) == str(program) else shlex.quote(os.path.relpath(program))
    )
