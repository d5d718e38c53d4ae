"""Running `watch` at seconds' pace, and changing its library meanwhile."""

import re
import time
from contextlib import closing, contextmanager
from datetime import datetime

from sqlalchemy import select

from newsspider.alerts.setup import add_channel
from newsspider.library.database import Database
from newsspider.library.schema import stories
from newsspider.library.sources import sources
from newsspider.library.storage import Storage
from tests.support.processes import finish, wait_until

IN_SECONDS = {"NEWS_WATCH_MIN": 0.5, "NEWS_WATCH_MAX": 3, "NEWS_ALERT_SECONDS": 0.5, "NEWS_LEASE_SECONDS": 5}


@contextmanager
def opened(collector):
    with Storage(collector.folder, {"NEWS_DATABASE": collector.database}, create=True) as storage:
        yield storage.database


def follow(collector, url, **options):
    with opened(collector) as database, database.writing() as connection:
        return sources.add(connection, [url] if url else [], datetime.now().astimezone(), **options)


def alert(collector, robot, name="desk", **options):
    with opened(collector) as database:
        add_channel(database, name, robot.kind, robot.url, secret=robot.secret, **options)


@contextmanager
def running(process):
    try:
        yield process
    finally:
        process.terminate()
        result = finish(process)
        print(result.stderr)
    assert process.returncode == 0
    assert not re.search("Traceback| ERROR: |will try again", result.stderr)


def watching(collector, **settings):
    return running(collector.start("crawl", "watch", **IN_SECONDS | settings))


def patiently(condition):
    """For a condition that is costly to test."""
    return wait_until(lambda: time.sleep(0.3) or condition(), seconds=120)


def column(collector, wanted):
    """`collector.stories()` would do the analysis that `watch` is to do."""
    with (
        closing(Database(collector.folder, collector.database)) as database,
        database.reading() as connection,
    ):
        return connection.scalars(select(wanted)).all()


def stored(collector):
    return set(column(collector, stories.c.url))


def wait_for_stories(collector, urls):
    patiently(lambda: stored(collector) >= set(urls))


def told(robot):
    return [story["url"] for story in robot.stories]
