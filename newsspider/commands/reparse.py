"""`scrapy reparse`: read saved pages again, with no network."""

import argparse
from pathlib import Path

from scrapy.commands import BaseRunSpiderCommand

from newsspider.cli import LibraryCommand
from newsspider.errors import BadInput


class Command(LibraryCommand, BaseRunSpiderCommand):
    summary = "Read the archive, other WARC files or saved HTML again, with no network"
    usage = "[WARC file or folder ...] [-a NAME=VALUE ...] [options]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--rules", metavar="FILE", help="site rules to add, as with -a rules=FILE")
        parser.add_argument("--stored-only", action="store_true", help="update stored stories, but add none")
        parser.add_argument(
            "--add-left-out",
            action="store_true",
            help="also add the stories that a crawl left out for their topic or date",
        )
        parser.add_argument("--prune", action="store_true", help="delete stored stories that are now refused")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from newsspider.config.arguments import NewsArguments, StoryArguments
        from newsspider.crawl.launch import launch
        from newsspider.library.storage import Storage
        from newsspider.reparse.saved_pages import sources_in
        from newsspider.reparse.spider import ReparseSpider

        if unknown := [word for word in args if word.startswith("-")]:
            raise BadInput(f"unknown option {unknown[0]}")
        if opts.stored_only and opts.add_left_out:
            raise BadInput("--stored-only adds no story, so it cannot go with --add-left-out")
        # A crawl's own command line can be reused: what only steers downloads means nothing here.
        route = NewsArguments.model_fields.keys() - StoryArguments.model_fields.keys()
        given = {name: value for name, value in opts.spargs.items() if name not in route}
        given["library"] = opts.library or given.get("library") or self.library_folder(opts)
        given["rules"] = opts.rules or given.get("rules")
        for path in args:
            sources_in(Path(path).expanduser())
        if not args:
            Storage(given["library"], self.settings).close()  # Its own archive needs a library that exists.
        launch(
            ReparseSpider,
            given,
            self.settings,
            _paths=args,
            _prunes=opts.prune,
            _stored_only=opts.stored_only,
            _adds_left_out=opts.add_left_out,
        )
