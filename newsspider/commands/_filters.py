"""The options that choose stories, alike in every command that has them."""

import argparse
from typing import Any


def add_filter_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--site", help="only this site, such as example.com")
    parser.add_argument("--since", metavar="DATE", help="published on or after, such as 2026-12-03 or 7d")
    parser.add_argument("--until", metavar="DATE", help="published on or before")
    parser.add_argument("--originals", action="store_true", help="leave out reprints")


def read_filters(opts: argparse.Namespace) -> dict[str, Any]:
    return {"site": opts.site, "since": opts.since, "until": opts.until, "originals_only": opts.originals}
