"""Backups of a large library while `watch` stores stories, each opened and checked.

python benchmarks/backups.py [--megabytes 500] [--backups 20]
"""

import argparse
import random
import resource
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from datetime import datetime
from pathlib import Path
from statistics import median

from harness import ROOT, start_scrapy
from sqlalchemy import func, select

from newsspider.library.files import story_files
from newsspider.library.schema import pictures, stories, story_changes
from newsspider.library.sources import sources
from newsspider.library.storage import Storage

sys.path.append(str(ROOT))
from tests.support.live_site import LiveSite
from tests.support.pages import headline, paragraphs, picture
from tests.support.site import Site
from tests.support.stocking import make_story, stock

SETTINGS = {"NEWS_WATCH_MIN": 1, "NEWS_WATCH_MAX": 10, "DOWNLOAD_DELAY": 0, "AUTOTHROTTLE_ENABLED": False}
STORIES_A_SECOND, PICTURE_BYTES = 10, 250_000


class IllustratedSite(LiveSite):
    def publish(self, section=0, **options):
        self.site[path := f"/{len(self.published)}.png"] = picture(len(self.published))
        return super().publish(section, pictures=[path])


def fill(storage: Storage, megabytes: int) -> None:
    made = []
    for number in range(megabytes * 2**20 // PICTURE_BYTES):
        saved = {"url": f"http://a.example/{number}.jpg", "path": f"{number % 256:02x}/{number}.jpg"}
        storage.images.write(saved["path"], random.randbytes(PICTURE_BYTES))
        text = "\n".join(paragraphs(-number, 8))
        story = make_story(headline(-number), text, image_urls=[saved["url"]], images=[saved])
        story.text_path = story_files.path_for(story)
        story_files.write(storage, story, story.text_path)
        made.append(story)
    stock(storage.database, *made)
    with storage.database.writing() as connection:
        connection.execute(story_changes.delete())  # Or `watch` would spend the time on analysing them.


def count(storage: Storage) -> int:
    with storage.database.reading() as connection:
        return connection.scalar(select(func.count()).select_from(stories))


def is_whole(folder: Path, at_least: int) -> bool:
    with closing(sqlite3.connect(folder / "library.sqlite")) as plain:
        is_sound = plain.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    with Storage(folder) as copy, copy.database.reading() as connection:
        texts = connection.scalars(select(stories.c.text_path)).all()
        saved = connection.scalars(select(pictures.c.path).where(pictures.c.path.is_not(None))).all()
        has_files = all(map(copy.files.exists, texts)) and all(map(copy.images.exists, saved))
    return is_sound and has_files and len(texts) >= at_least


def back_up(library: Path, copy: Path) -> float:
    """Gives its CPU time."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(
        [sys.executable, "-m", "newsspider", "backup", "-O", copy, "--library", library], check=True
    )
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=500)
    parser.add_argument("--backups", type=int, default=20)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, closing(Site()) as site:
        folder, live = Path(name), IllustratedSite(site, sections=1)
        with Storage(folder / "library", create=True) as storage:
            fill(storage, options.megabytes)
            with storage.database.writing() as connection:
                sources.add(connection, [f"{site.url}/"], datetime.now().astimezone())
            filled, watch = (
                count(storage),
                start_scrapy(["crawl", "watch"], ROOT, SETTINGS | {"library": storage.folder}),
            )
            try:
                while count(storage) == filled:
                    assert watch.poll() is None, "watch has ended"
                    time.sleep(1)
                start, first, whole, seconds = time.monotonic(), count(storage), 0, []
                with live.publishing(1 / STORIES_A_SECOND):
                    for number in range(options.backups):
                        copy, before = folder / f"copy{number // 10}", count(storage)
                        seconds.append(back_up(storage.folder, copy))
                        whole += is_whole(copy, before)
                rate = (count(storage) - first) / (time.monotonic() - start)
            finally:
                watch.terminate()
                watch.wait()
            size = sum(stat.size for stat in storage.files.listing("").values())
    print(f"{whole} of {len(seconds)} whole; {size / 2**20:.0f} MB; {rate:.1f} stories stored a second")
    print(f"CPU: {seconds[0]:.1f} s for the first, {median(seconds):.1f} s into an earlier copy")


if __name__ == "__main__":
    main()
