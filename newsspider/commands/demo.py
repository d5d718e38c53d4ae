"""`scrapy demo`: crawl a small fictional site on this machine."""

import argparse
import os
import signal
import subprocess
import sys
from pathlib import Path

from newsspider.cli import LibraryCommand
from newsspider.errors import BadInput, NewsError
from newsspider.text.terminal import printable, quoted, typed_program

PROGRAM = (sys.executable, "-m", "newsspider")
# The demo must not land in a database that is meant for real stories.
SETTINGS = ("DOWNLOAD_DELAY=0.02", "AUTOTHROTTLE_ENABLED=0", "HTTPPROXY_ENABLED=0", "NEWS_DATABASE=")
FAST_AND_QUIET = (*(word for setting in SETTINGS for word in ("-s", setting)), "-L", "WARNING")


class Command(LibraryCommand):
    summary = "Crawl a small fictional news site on this machine, and show the result"
    details = "Its library is demo-library, unless --library names another."

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--watch", action="store_true", help="watch the site as it publishes, in a temporary library"
        )
        parser.add_argument("--port", type=int, default=0, metavar="N", help="of the reader, with --watch")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from newsspider.demo.site import serve_demo

        if args:
            raise BadInput(f"unexpected {args[0]!r}")
        if opts.watch:
            from newsspider.demo.live import show_live

            signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that `watch` is stopped too.
            os.environ["no_proxy"] = "127.0.0.1"  # For its webhook.
            show_live([*PROGRAM, "watch", "--port", str(opts.port), *FAST_AND_QUIET], opts.library)
            return
        library = opts.library or "demo-library"
        with serve_demo() as site:
            print(f"Crawling a fictional site at {site.seeds[0]}\n", flush=True)
            _crawl("news", library=library, seeds=",".join(site.seeds), topic=site.topics_file)
            print("\nTaking a snapshot of its ranking\n", flush=True)
            _crawl("boards", library=library, rules=site.rules_file)
        _show_a_story(library)
        where = f"--library {quoted(library)}"
        print(f"Export the library:     {typed_program()} export {where} -O stories.xlsx")
        print(f"Open it in a browser:   {typed_program()} serve {where}")
        print(f"See it live:            {typed_program()} demo --watch")


def _crawl(spider: str, **arguments: object) -> None:
    """In a process of its own, as a user would: a reactor runs once."""
    given = [word for name, value in arguments.items() for word in ("-a", f"{name}={value}")]
    if subprocess.run([*PROGRAM, "crawl", spider, *given, *FAST_AND_QUIET], check=False).returncode:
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
