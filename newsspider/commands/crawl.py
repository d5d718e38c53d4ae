"""`scrapy crawl`, with one-line errors, a summary and a true exit status."""

import argparse
import gc
import sys
from contextlib import suppress

from scrapy.commands import crawl
from scrapy.exceptions import UsageError

from newsspider.cli import NewsCommand
from newsspider.commands._questions import ask_after_crawl
from newsspider.crawl.workers import start_early
from newsspider.errors import BadInput


class Command(NewsCommand, crawl.Command):
    summary = "Collect stories (news), rankings (boards) or the library's sources (watch)"
    usage = "news|boards|watch [-a NAME=VALUE ...] [options]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        if not {"-h", "--help"}.isdisjoint(sys.argv):  # Describing them would slow every start.
            parser.epilog = _describe_arguments()
            parser.formatter_class = argparse.RawDescriptionHelpFormatter

    def words(self, args: list[str]) -> list[str]:
        return args  # An unknown option is mostly meant as an argument, and gets that advice.

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        if not args:
            raise UsageError
        gc.disable()  # Loading makes no garbage; `launch` turns it on again.
        with suppress(ValueError):  # The run reports it.
            start_early(self.settings.getint("NEWS_READERS"))

        from scrapy.spiderloader import get_spider_loader

        from newsspider.crawl.launch import launch

        spiders = get_spider_loader(self.settings)
        if args[0] not in spiders.list():
            raise BadInput(f"unknown spider {args[0]!r}; there are {', '.join(sorted(spiders.list()))}")
        if len(args) > 1:
            raise BadInput(
                f"unexpected {args[1]!r}; arguments are written -a NAME=VALUE, quoted if they hold spaces"
            )
        spider = spiders.load(args[0])
        if getattr(spider, "collects_news", False):
            if folder := launch(spider, opts.spargs, self.settings):
                ask_after_crawl(folder, self.settings)
        else:
            self._run_as_scrapy_does(args, opts)

    def _run_as_scrapy_does(self, args: list[str], opts: argparse.Namespace) -> None:
        from scrapy.crawler import AsyncCrawlerProcess

        gc.enable()
        self.crawler_process = AsyncCrawlerProcess(self.settings)
        crawl.Command.run(self, args, opts)


def _describe_arguments() -> str:
    from newsspider.config.arguments import BoardsArguments, NewsArguments, WatchArguments

    news = NewsArguments.names()
    lines = ["arguments of news, each given as -a NAME=VALUE or as the setting NEWS_<NAME>:"]
    lines += [
        f"  {name:13}{NewsArguments.describe(name)}"
        for name in sorted(news, key=lambda name: name != "seeds")
    ]
    for spider, model in (("boards", BoardsArguments), ("watch", WatchArguments)):
        lines += ["", f"{spider} takes {', '.join(name for name in model.names() if name in news)}"]
        lines += [f"  {name:13}{model.describe(name)}" for name in model.names() if name not in news]
    return "\n".join(lines)
