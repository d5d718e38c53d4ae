"""The options that choose stories, alike in every command that has them."""

import argparse
from functools import partial
from typing import Any

from newsspider.errors import BadInput


class _Once(argparse.Action):
    """A repeat would silently replace the first."""

    def __call__(
        self, parser: argparse.ArgumentParser, opts: argparse.Namespace, value: Any, *_: Any
    ) -> None:
        if getattr(opts, self.dest) not in (None, value):
            raise argparse.ArgumentError(self, "give it only once")
        setattr(opts, self.dest, value)


def add_filter_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--topic", action="append", help="a stored topic or a query; repeat it for any of several"
    )
    once = partial(parser.add_argument, action=_Once)
    once("--source", help="only stories whose source has this in its name, such as 新华")
    once("--site", help="only this site, such as example.com or 人民网")
    once("--section", help="only this section of a site, such as 财经")
    once("--since", metavar="DATE", help="published on or after, such as 2026-12-03 or 7d")
    once("--until", metavar="DATE", help="published on or before")
    parser.add_argument("--originals", action="store_true", help="leave out reprints")
    parser.add_argument("--starred", action="store_true", help="only stories that were starred in the reader")


def read_filters(opts: argparse.Namespace) -> dict[str, Any]:
    names = ("topic", "source", "site", "section", "since", "until", "starred")
    return {name: getattr(opts, name) for name in names} | {"originals_only": opts.originals}


def add_limit_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--limit", type=int, default=20, metavar="N", help="show at most N (default: 20; 0 is all)"
    )


def read_limit(opts: argparse.Namespace) -> int | None:
    """None for all."""
    if opts.limit < 0:
        raise BadInput("--limit cannot be negative")
    return min(opts.limit, 2**31) or None
