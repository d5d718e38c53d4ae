"""Crawls into one library, with real processes, and looks at the result."""

import json
import re

from newsspider import open_library
from tests.support.commands import command
from tests.support.processes import finish, start_scrapy

QUICK = {
    "DOWNLOAD_DELAY": 0,
    "AUTOTHROTTLE_ENABLED": False,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 8,
    # A worker's start is a fifth of a small crawl. The tests of what workers do ask for one.
    "NEWS_READERS": 0,
}
WORKER = {"NEWS_READERS": 1}


class Collector:
    def __init__(self, folder, database=None):
        self.folder = folder
        self.database = database
        self.settings = QUICK | ({"NEWS_DATABASE": database} if database else {})

    def start(self, *words, env=None, options=None, **named):
        """Names in capitals are settings, the others arguments."""
        named = self.settings | {"library": self.folder} | named
        flags = [
            word
            for name, value in named.items()
            for word in ("-s" if name.isupper() else "-a", f"{name}={value}")
        ]
        return start_scrapy(*(words or ("crawl", "news")), *flags, env=env, **options or {})

    def run(self, *words, status=0, timeout=90, **named):
        result = finish(self.start(*words, **named), timeout)
        assert result.returncode == status, result.stdout + result.stderr
        assert not re.search(r"Traceback|Warning: | ERROR: ", result.stderr), result.stderr
        return result

    def crawl(self, site, path="/", **named):
        return self.run(seeds=site.url + path, **named)

    def command(self, *words, status=0):
        """What a command other than a crawl prints."""
        database = ("-s", f"NEWS_DATABASE={self.database or ''}")
        result = command(*words, "--library", self.folder, *database)
        assert (result.returncode, result.stderr) == (status, "")
        return result.stdout

    def explain(self, *words):
        return self.command("explain", *words)

    def status(self, *words):
        return [json.loads(line) for line in self.command("status", "--json", *words).splitlines()]

    def stories(self):
        with open_library(self.folder, database=self.database) as library:
            return sorted(library, key=lambda story: story.url)

    def titles(self):
        return sorted(story.title for story in self.stories())

    def files(self, folder):
        found = (file for file in (self.folder / folder).rglob("*") if file.is_file())
        return {file.relative_to(self.folder).as_posix(): file.read_bytes() for file in found}
