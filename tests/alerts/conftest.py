import sys
import time

import pytest

from newsspider.alerts import delivery
from newsspider.alerts.composer import compose_messages
from newsspider.alerts.digests import queue_digests
from newsspider.alerts.schedule import Timing
from newsspider.alerts.setup import add_channel
from newsspider.library.alerts import channels, messages
from newsspider.library.analysis.analyser import catch_up
from newsspider.library.database import clock
from newsspider.library.storage import Storage
from newsspider.library.stories.story_writer import Draft, store
from tests.support.services import MailServer, Robot


class Desk:
    """A library with channels, whose alerts go by a clock that the test moves."""

    timing = Timing(batch_seconds=60, least=120, most=21_600)
    public_url = ""

    def __init__(self, database):
        self.database, self.now, self.robots = database, time.time(), []

    def robot(self, kind="webhook", name=None, **options):
        self.robots.append(robot := Robot(kind, now=lambda: self.now))
        options = {"secret": robot.secret, "language": "en"} | options
        add_channel(self.database, name or kind, kind, robot.url, **options)
        return robot

    def find(self, *found, announce=True):
        store(self.database, [Draft(story, announce=announce) for story in found])
        catch_up(self.database)

    def wait(self, seconds=61, step=None):
        """Does what is due now and after each step."""
        for passed in [0] + [step or seconds] * (seconds // (step or seconds)):
            self.now += passed
            compose_messages(self.database, self.timing)
            queue_digests(self.database, self.public_url)
            for channel in self.read(channels.all_channels):
                while delivery.send_next(self.database, channel, self.timing):
                    pass

    def read(self, function, *arguments):
        with self.database.reading() as connection:
            return function(connection, *arguments)

    def failing(self):
        return {name: cause for name, cause, _ in self.read(messages.failing_channels)}


def _desk(database, monkeypatch):
    desk = Desk(database)
    for name, module in list(sys.modules.items()):
        if name.startswith("newsspider.") and ".alerts." in name and getattr(module, "clock", None) is clock:
            monkeypatch.setattr(module, "clock", lambda _: desk.now)
    yield desk
    for robot in desk.robots:
        robot.close()


@pytest.fixture
def any_desk(database, monkeypatch):
    """On each kind of database."""
    yield from _desk(database, monkeypatch)


@pytest.fixture
def desk(tmp_path, monkeypatch):
    with Storage(tmp_path / "library", create=True) as storage:
        yield from _desk(storage.database, monkeypatch)


@pytest.fixture
def mail(monkeypatch):
    monkeypatch.setattr("socket.getfqdn", lambda *_: "spider.localhost")  # smtplib would ask the DNS.
    server = MailServer()
    yield server
    server.close()
