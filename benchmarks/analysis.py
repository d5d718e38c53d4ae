"""What topics and events cost for a new story as the library grows, and how long retagging it takes.

    python benchmarks/analysis.py STORIES.jsonl.gz [--stories 100000] [--keep DIR]

STORIES has a `title`, a `text` and a `source` on each line. Each story of the library is made of the shuffled
words of one of these, and of made-up names that three stories share. There are 500 a day. Times are CPU time.
"""

import argparse
import gzip
import json
import random
import resource
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from html import escape
from pathlib import Path
from statistics import median
from typing import Any

import psutil
import rjieba
from sqlalchemy import Connection

import newsspider
from newsspider.library.analysis.analyser import catch_up
from newsspider.library.analysis.topics import set_topic
from newsspider.library.database import Database, insert_rows
from newsspider.library.schema import stories, story_changes, story_texts
from newsspider.library.storage import Storage
from newsspider.library.stories import search_index
from newsspider.search.tokens import story_tokens

TOPICS = {"教育": ("教育", "about"), "汽车": ("汽车, 车企", "about"), "旅游": ("旅游", "mention")}
STORIES_A_DAY, STORIES_AN_EVENT, MOST_WORDS = 500, 3, 900
BATCH, TURNS, STEPS, TIMED_BATCH, TIMED_PAGES = 500, 10, 5, 40, 300
MOST_GROWTH, MOST_READINGS = 1.3, 2
_NAME_CHARACTERS = "澜苇鹭砚霁蛎屿澄邵闵岚珩瑾翊昶骁琰璟曜珂蘅芷萱霖沐汀"


class Newsroom:
    def __init__(self, path: Path, count: int) -> None:
        with gzip.open(path, "rt", encoding="utf-8") as file:
            self.models = [json.loads(line) for line in file]
        self.words = [(rjieba.cut(s["title"]), rjieba.cut(s["text"])[:MOST_WORDS]) for s in self.models]
        self.start = datetime.now(UTC) - timedelta(days=count / STORIES_A_DAY)

    def story(self, number: int) -> tuple[dict[str, Any], str]:
        event, chance = random.Random(number // STORIES_AN_EVENT), random.Random(-number)
        title, words = event.choice(self.words)
        names = ["".join(event.choices(_NAME_CHARACTERS, k=2)) for _ in range(3)]
        text = "".join(chance.choices(words + names * (len(words) // 150 + 1), k=len(words)))
        moment = (self.start + timedelta(days=number / STORIES_A_DAY)).replace(microsecond=0)
        site, source = f"site{chance.randrange(50)}.example", chance.choice(self.models)["source"]
        row = {"number": number, "id": str(number), "url": f"http://{site}/{number}.html", "site": site}
        row |= {"title": names[0] + "".join(title), "source": source, "outlet": source and source.lower()}
        row |= {"published": moment.isoformat(), "day": f"{moment:%Y-%m-%d}", "language": "zh"}
        row |= dict.fromkeys(("moment", "fetched_at"), moment.timestamp())
        row |= {"group_id": str(number), "original": True, "twin_key": number, "complete": True, "score": 1}
        return row | {"authors": [], "page_urls": [], "extra": {}, "text_path": ""}, text

    def store(self, connection: Connection, numbers: range) -> None:
        made = {number: self.story(number) for number in numbers}
        insert_rows(connection, stories, [row for row, _ in made.values()])
        insert_rows(connection, story_texts, [{"story": n, "text": text} for n, (_, text) in made.items()])
        insert_rows(connection, story_changes, [{"story": number, "announce": False} for number in made])
        search_index.add(connection, {n: story_tokens(row["title"], text) for n, (row, text) in made.items()})


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def grow(database: Database, newsroom: Newsroom, start: int, end: int) -> float:
    """Gives the milliseconds that analysing took a story."""
    spent = 0.0
    for first in range(start + 1, end + 1, BATCH):
        with database.writing() as connection:
            newsroom.store(connection, range(first, min(first + BATCH, end + 1)))
        spent += cpu_seconds(lambda: catch_up(database))
    return 1000 * spent / (end - start)


def compare(libraries: dict[int, Database], newsroom: Newsroom, added: int, at_once: int) -> list[float]:
    """The libraries take turns, so that the machine's load falls on both. They go by their sizes."""
    times: dict[int, list[float]] = {size: [] for size in libraries}
    for turn in range(TURNS):
        for size, database in libraries.items():
            firsts = (size + added + (turn * STEPS + step) * at_once for step in range(STEPS))
            # The first step of a turn also reads the library's models.
            times[size] += [grow(database, newsroom, first, first + at_once) for first in firsts][1:]
    small, big = costs = list(map(median, times.values()))
    print(
        f"a new story, {at_once} at once: {small:.2f} ms, then {big:.2f} ms; ratio {big / small:.2f}",
        flush=True,
    )
    return costs


def reading_milliseconds(newsroom: Newsroom) -> float:
    """Of the stories' own pages with a hundred links around them, which is less than real pages have."""
    rows = (
        f'<li><a href="/2026/{n}.html">{escape(s["title"])}</a></li>'
        for n, s in enumerate(newsroom.models[:100])
    )
    links, pages = f"<ul>{''.join(rows)}</ul>", []
    for row, text in map(newsroom.story, range(1, TIMED_PAGES + 1)):
        title, body = escape(row["title"]), "".join(f"<p>{escape(line)}</p>" for line in text.splitlines())
        page = (
            f"<title>{title}</title><h1>{title}</h1><div>{row['day']}</div><article>{body}</article>{links}"
        )
        pages.append((page.encode(), row["url"]))
    newsspider.extract(*pages[0])
    return 1000 * cpu_seconds(lambda: [newsspider.extract(*page) for page in pages]) / len(pages)


def retag(database: Database, name: str, query: str, match: str) -> None:
    writing, turns, sizes = database.writing, [], []

    @contextmanager
    def timed(**options: Any) -> Iterator[Connection]:
        start = time.thread_time()
        with writing(**options) as connection:
            yield connection
        turns.append(time.thread_time() - start)

    database.writing = timed
    set_topic(database, name, query, match)
    process = psutil.Process()
    seconds = cpu_seconds(
        lambda: catch_up(database, progress=lambda _: sizes.append(process.memory_info().rss))
    )
    del database.writing
    print(
        f"retagging for {match}: {seconds:.0f} s; writing for {sum(turns):.1f} s, "
        f"at most {1000 * max(turns):.0f} ms at once; "
        f"{sizes[1] >> 20} MB at first, {sizes[-1] >> 20} MB at last"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("models", type=Path, metavar="STORIES")
    parser.add_argument("--stories", type=int, default=100_000)
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="leave the libraries in DIR/small and DIR/big"
    )
    options = parser.parse_args()
    newsroom = Newsroom(options.models, options.stories)
    few, many = options.stories // 10, options.stories
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        with Storage(folder / "small", create=True) as small:
            for name, topic in TOPICS.items():
                set_topic(small.database, name, *topic)
            print(
                f"the first {few} stories: {grow(small.database, newsroom, 0, few):.2f} ms each", flush=True
            )
        shutil.copytree(folder / "small", folder / "big")
        with Storage(folder / "small") as small, Storage(folder / "big") as big:
            on_the_way = grow(big.database, newsroom, few, many)
            print(f"up to {many}: {on_the_way:.2f} ms each", flush=True)
            libraries = {few: small.database, many: big.database}
            costs = compare(libraries, newsroom, 0, TIMED_BATCH)
            alone = compare(libraries, newsroom, TURNS * STEPS * TIMED_BATCH, 1)
            reading = reading_milliseconds(newsroom)
            print(f"reading a story's page: {reading:.2f} ms", flush=True)
            retag(big.database, "旅游", "旅游, 游客 -股价", "mention")
            retag(big.database, "教育", "教育, 高校", "about")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")
    has_grown = any(big > small * MOST_GROWTH for small, big in (costs, alone))
    return int(has_grown or max(costs[1], on_the_way) > reading * MOST_READINGS)


if __name__ == "__main__":
    sys.exit(main())
