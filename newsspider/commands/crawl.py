"""`scrapy crawl`, with one-line errors, a summary and a true exit status."""

import argparse
import gc
from contextlib import suppress

from scrapy.commands import crawl
from scrapy.exceptions import UsageError

from newsspider.cli import NewsCommand
from newsspider.errors import BadInput
from newsspider.runtime.workers import start_early


class Command(NewsCommand, crawl.Command):
    def short_desc(self) -> str:
        return "Collect stories (news) or rankings (boards)"

    def syntax(self) -> str:
        return "news|boards [-a NAME=VALUE ...] [options]"

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings is not None
        if not args:
            raise UsageError
        gc.disable()  # Loading makes no garbage; `launch` turns it on again.
        with suppress(ValueError):  # The job reports it.
            start_early(self.settings.getint("NEWS_READERS"))

        from scrapy.spiderloader import get_spider_loader

        from newsspider.runtime.launch import launch

        spiders = get_spider_loader(self.settings)
        if args[0] not in spiders.list():
            raise BadInput(f"unknown spider {args[0]!r}; there are {' and '.join(sorted(spiders.list()))}")
        if len(args) > 1:
            raise BadInput(
                f"unexpected {args[1]!r}; arguments are written -a NAME=VALUE, quoted if they hold spaces"
            )
        launch(spiders.load(args[0]), opts.spargs, self.settings)  # type: ignore[arg-type]
