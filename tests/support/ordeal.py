"""A real `watch` on sites that publish, and the faults that it must outlast. Each lasts for a `with`."""

import itertools
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import threading
from collections import Counter
from contextlib import ExitStack, closing, contextmanager, suppress

import psutil

from newsspider.library.database import WRITER_LOCK
from newsspider.library.schema import run_counts
from tests.support.collector import WORKER, Collector
from tests.support.live_site import LiveSite
from tests.support.pages import picture
from tests.support.processes import ROOT, environment, is_listening, wait_until
from tests.support.services import Robot
from tests.support.site import Reply, Site
from tests.support.watching import IN_SECONDS, alert, column, follow, patiently, stored, told

MOVING = "moving.example"
ADDRESSES = ("127.0.0.2", "127.0.0.3")


class Ordeal(ExitStack):
    def __init__(self, folder, postgres=None, sites=1, hasty=True, **settings):
        super().__init__()
        self.postgres, self.log, self._switches = postgres, folder / "log", folder / "faults"
        self.collector = Collector(folder / "library", postgres and postgres.new_database())
        self._settings, self._hasty = self.collector.settings | IN_SECONDS | WORKER | settings, hasty
        self.robot = self.enter_context(closing(Robot("webhook")))
        self.heartbeat = self._site()
        self.heartbeat["/ping"] = Reply()
        self._homes = [self._site(ADDRESSES[0])]
        self._homes.append(self._site(ADDRESSES[1], port=self._homes[0].port))
        self._homes[0].url = f"http://{MOVING}:{self._homes[0].port}"
        others = (self._site(f"127.0.0.{number + 4}") for number in range(sites - 1))
        self.sites = [LiveSite(site, sections=2) for site in (self._homes[0], *others)]
        self._homes[1].pages, self._numbers = self._homes[0].pages, itertools.count()
        self._switches.mkdir()
        (self._switches / MOVING).write_text(ADDRESSES[0])
        self.collector.folder.mkdir()
        mount = ["mount", "-t", "tmpfs", "-o", "size=100m", "tmpfs", self.collector.folder]
        self.has_own_disk = subprocess.run(mount, check=False, capture_output=True).returncode == 0
        if self.has_own_disk:
            self.callback(subprocess.run, ["umount", "-l", self.collector.folder], check=True)

    def start(self):
        alert(self.collector, self.robot, language="en")
        for live in self.sites:
            follow(self.collector, f"{live.site.url}/")
        command = [sys.executable, "-m", "tests.support.faulty_scrapy", "watch", "--port", "0"]
        command += ["--library", self.collector.folder, "--heartbeat", f"{self.heartbeat.url}/ping"]
        command += [word for name, value in self._settings.items() for word in ("-s", f"{name}={value}")]
        variables = environment(TEST_FAULTS=str(self._switches), TEST_HASTY="yes" * self._hasty)
        streams = {"stdout": subprocess.PIPE, "stderr": self.enter_context(self.log.open("w")), "text": True}
        self.watch = self.enter_context(psutil.Popen(command, cwd=ROOT, env=variables, **streams))
        self.callback(lambda: self.watch.poll() is None and self.watch.kill())
        self.reader_port = int(re.search(r":(\d+)/", self.watch.stdout.readline())[1])
        patiently(lambda: stored(self.collector) >= {url for live in self.sites for url in live.old})

    def publish(self):
        number = next(self._numbers)
        live = self.sites[number % len(self.sites)]
        live.site[f"/p/{number}.png"] = picture(number)
        return live.publish(pictures=[f"/p/{number}.png"])

    @property
    def published(self):
        return [url for live in self.sites for url in live.published]

    @property
    def health_messages(self):
        return [body["text"] for body in self.robot.taken if body["kind"] == "health"]

    def wait_until_all_is_told(self):
        wait_until(lambda: set(told(self.robot)) >= set(self.published) or self.watch.poll(), seconds=180)

    def figures(self):
        """All are 0 if nothing was lost, repeated or blamed on a site."""
        found, times = {story.url: story for story in self.collector.stories()}, Counter(told(self.robot))
        kept = [found[url] for url in self.published if url in found]
        files = [[story.text_path, *(f"images/{image['path']}" for image in story.images)] for story in kept]
        return {
            "not stored": len(self.published) - len(kept),
            "without text file or picture": sum(
                sum((self.collector.folder / path).is_file() for path in paths) != 2 for paths in files
            ),
            "not told": sum(not times[url] for url in self.published),
            "told twice": sum(count > 1 for count in times.values()),
            "kinds of failure counted": sum(
                "failed" in fate for fate in column(self.collector, run_counts.c.outcome)
            ),
            "alerts that blame a site": sum("watch on" not in text for text in self.health_messages),
            "exits": int(self.watch.poll() is not None),
        }

    @contextmanager
    def full_disk(self):
        filler = self.collector.folder / "filler"
        with filler.open("wb") as file:

            def fill():
                with suppress(OSError):
                    free = shutil.disk_usage(filler).free
                    os.posix_fallocate(file.fileno(), filler.stat().st_size, free)

            with _repeatedly(fill):
                yield
        filler.unlink()

    @contextmanager
    def locked_database(self):
        if self.postgres:
            import psycopg

            with psycopg.connect(self.collector.database) as other:
                other.execute(f"SELECT pg_advisory_xact_lock({WRITER_LOCK}); LOCK runs IN EXCLUSIVE MODE")
                yield
        else:
            with closing(sqlite3.connect(self.collector.folder / "library.sqlite", timeout=60)) as other:
                other.execute("BEGIN IMMEDIATE")
                yield

    @contextmanager
    def database_away(self):
        self.postgres.stop()
        try:
            yield
        finally:
            self.postgres.start()

    @contextmanager
    def file_held_once(self):
        (self._switches / "replace").touch()
        yield
        wait_until(lambda: not (self._switches / "replace").exists())

    @contextmanager
    def exception_in(self, task):
        (self._switches / task).touch()
        yield
        (self._switches / task).unlink()

    def parsers_killed(self):
        return _repeatedly(lambda: [parser.kill() for parser in self._children("parsing.worker")])

    @contextmanager
    def parsers_hung(self):
        for parser in self._children("parsing.worker"):
            parser.suspend()
        yield

    @contextmanager
    def reader_killed(self):
        [reader] = self._children("web.server")
        reader.kill()
        yield
        wait_until(lambda: not reader.is_running() and is_listening(self.reader_port))

    @contextmanager
    def address_changed(self):
        """The old server goes on answering, with its lists as they were."""
        old, new = self._homes
        lists = {asked.path: old.otherwise(asked) for asked in list(old.log) if "/section" in asked.path}
        new.otherwise, old.otherwise = old.otherwise, lambda asked: lists.get(asked.path, Reply(status=404))
        self._homes.reverse()
        (self._switches / "next").write_text(new.host)
        (self._switches / "next").replace(self._switches / MOVING)
        yield

    def _site(self, *arguments, **named):
        return self.enter_context(closing(Site(*arguments, **named)))

    def _children(self, module):
        for child in self.watch.children():
            with suppress(psutil.Error):
                if module in " ".join(child.cmdline()):
                    yield child


@contextmanager
def _repeatedly(action):
    def repeat():
        while not is_over.wait(0.1):
            with suppress(psutil.Error):
                action()

    is_over = threading.Event()
    action()
    (thread := threading.Thread(target=repeat, daemon=True)).start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()
