import shutil
import time
from types import SimpleNamespace

import pytest
from parsel import Selector

from newsspider.alerts.disk_news import tell_of_disk
from newsspider.alerts.setup import add_channel
from newsspider.library.alerts import messages
from newsspider.library.cleanup import tidy
from newsspider.library.files import disk
from newsspider.library.files.disk import DAY, Use
from newsspider.web.app import create_app
from newsspider.web.options import Reader
from tests.support.commands import command
from tests.support.stocking import library_options


@pytest.mark.parametrize(
    ("samples", "days"),
    [
        ([(0, 10, 100)], None),
        ([(0, 10, 100), (2, 30, 80)], 8),
        ([(0, 10, 100), (0.01, 11, 99)], 99),  # A burst is not taken for the whole day's pace.
        ([(0, 10, 100), (2, 10, 80), (4, 10, 60)], 6),  # Another program fills it.
        ([(0, 10, 100), (2, 10, 100), (4, 10, 20)], None),  # One large download.
    ],
)
def test_days_left(samples, days):
    assert disk.days_left([Use(day * DAY, size, free) for day, size, free in samples]) == days


def test_a_filling_disk_is_shown_and_told_once_while_there_is_a_week(storage, database_url, monkeypatch):
    add_channel(storage.database, "desk", "webhook", "http://127.0.0.1:9/", language="en")
    options, start, told = library_options(storage, database_url), time.time() - 7 * DAY, []
    for day in range(8):
        monkeypatch.setattr(disk, "clock", lambda _, at=start + day * DAY: at)
        monkeypatch.setattr(
            shutil, "disk_usage", lambda _, free=(13.5 - day) * 1e8: SimpleNamespace(free=int(free))
        )
        with (storage.folder / f"{day}.bin").open("wb") as file:
            file.truncate(10**8)
        tidy(storage)
        tell_of_disk(storage.database)
        with storage.database.reading() as connection:
            told.append(len(messages.history(connection)))
    assert told == [0, 0, 0, 0, 1, 1, 1, 1]
    status = command("status", "--check", *options)
    assert (status.returncode, "The disk is filling up" in status.stdout) == (1, True)
    assert "650.0 MB is free. Days until the disk is full: about " in status.stdout.splitlines()[-1]
    page = (
        create_app(lambda: storage, Reader(str(storage.folder)))
        .test_client()
        .get("/runs", headers={"Accept-Language": "en"})
    )
    assert "650.0 MB is free" in Selector(page.text).css("#disk::text").get()
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**10))
    tidy(storage)
    assert command("status", "--check", *options).returncode == 0
