"""`watch` at seconds' pace, on a site of 20 sections where one gets a story every two seconds.

python benchmarks/watch_live.py                 the delay and the requests, after half a minute
python benchmarks/watch_live.py --minutes 60    and whether memory, open files and tables level off
"""

import argparse
import sys
import tempfile
import time
from contextlib import closing, suppress
from datetime import datetime
from statistics import median

import psutil
from harness import ROOT, start_scrapy
from sqlalchemy import func, select

from newsspider.alerts.setup import add_channel
from newsspider.library.analysis.topics import set_topic
from newsspider.library.migrations import all_tables
from newsspider.library.schema import stories
from newsspider.library.sources import sources
from newsspider.library.storage import Storage

sys.path.append(str(ROOT))
from tests.support.live_site import LiveSite
from tests.support.services import Robot
from tests.support.site import Site

SETTINGS = {"NEWS_WATCH_MIN": 1, "NEWS_WATCH_MAX": 30, "NEWS_ALERT_SECONDS": 1}
SETTINGS |= {"DOWNLOAD_DELAY": 0, "AUTOTHROTTLE_ENABLED": False}
WARM_UP_SECONDS, SECONDS_BETWEEN_STORIES, QUIET_SECTION, SAMPLES = 30, 2, 13, 12


class Observer:
    """Notes when each story is first in the library, and when the webhook first has it."""

    def __init__(self, storage: Storage, robot: Robot) -> None:
        self.database = storage.database
        self.stored: dict[str, float] = {}
        self.told: dict[str, float] = {}
        self._last = 0
        robot.before = self._note_told

    def watch_for(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            time.sleep(0.1)
            with self.database.reading() as connection:
                query = select(stories.c.number, stories.c.url).where(stories.c.number > self._last)
                for number, url in connection.execute(query):
                    self.stored[url], self._last = time.monotonic(), max(self._last, number)

    def sample(self, process: psutil.Process, storage: Storage) -> dict[str, int]:
        megabytes = files = 0
        for one in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                megabytes, files = megabytes + one.memory_info().rss / 2**20, files + one.num_fds()
        found = {"memory, MB": round(megabytes), "open files": files, "threads": process.num_threads()}
        archived = sum(file.stat().st_size for file in storage.folder.glob("archive/**/*") if file.is_file())
        found["CPU, s"] = round(sum(process.cpu_times()[:2]))
        found["archive, KB"] = archived // 1024
        with self.database.reading() as connection:
            for name, table in sorted(all_tables().tables.items()):
                found[name] = connection.scalar(select(func.count()).select_from(table))
        return found

    def _note_told(self, body: dict) -> None:
        for story in body["stories"]:
            self.told.setdefault(story["url"], time.monotonic())


def set_up(storage: Storage, site: Site, robot: Robot) -> None:
    set_topic(storage.database, "水利", "水库")
    add_channel(storage.database, "all", "webhook", robot.url, secret=robot.secret)
    with storage.database.writing() as connection:
        sources.add(connection, [f"{site.url}/"], datetime.now().astimezone())


def report(live: LiveSite, observer: Observer, start: float, end: float, quiet: str) -> None:
    measured = {url: at for url, at in live.published.items() if start <= at <= end and url != quiet}
    for name, times in (("stored", observer.stored), ("told", observer.told)):
        delays = [times.get(url, float("inf")) - at for url, at in measured.items()]
        late = times.get(quiet, float("inf")) - live.published[quiet]
        print(f"{name}: {sum(url in times for url in measured)} of {len(measured)}, ", end="")
        print(f"median {median(delays):.1f} s, longest {max(delays):.1f} s; the quiet one {late:.1f} s")
    looks = sum(start <= at <= end for at in live.looks())
    print(f"requests for lists: {looks * 60 / (end - start):.0f} a minute")
    print(f"of the back catalogue: {sum(url in observer.stored for url in live.old)} stored, ", end="")
    print(f"{sum(url in observer.told for url in live.old)} told, of {len(live.old)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=1)
    seconds = parser.parse_args().minutes * 60
    with (
        tempfile.TemporaryDirectory() as folder,
        Storage(folder, create=True) as storage,
        closing(Site()) as site,
        closing(Robot("webhook")) as robot,
    ):
        live, observer, samples = LiveSite(site), Observer(storage, robot), []
        set_up(storage, site, robot)
        named = SETTINGS | {"library": folder, "LOG_LEVEL": "WARNING"}
        process = start_scrapy(["crawl", "watch"], ROOT, named, sys.stderr)
        try:
            while not live.looks() and process.poll() is None:
                observer.watch_for(0.1)
            with live.publishing(SECONDS_BETWEEN_STORIES):
                observer.watch_for(WARM_UP_SECONDS)
                start, quiet = time.monotonic(), live.publish(QUIET_SECTION)
                for _ in range(SAMPLES):
                    observer.watch_for(seconds / SAMPLES)
                    samples.append(observer.sample(process, storage))
                    if seconds > 600:
                        print(f"{(time.monotonic() - start) / 60:.0f} minutes: {samples[-1]}", flush=True)
                end = time.monotonic()
                observer.watch_for(10)
        finally:
            process.terminate()
            process.wait()
    report(live, observer, start, end, quiet)
    print(f"\n{'minute':22}", *(f"{seconds / 60 * n / SAMPLES:6.3g}" for n in range(1, SAMPLES + 1)))
    for name in samples[0]:
        if any(sample[name] for sample in samples):
            print(f"{name:22}", *(f"{sample[name]:6}" for sample in samples))


if __name__ == "__main__":
    main()
