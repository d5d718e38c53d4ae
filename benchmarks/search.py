"""The reader's first page of results against `grep -r`, and its start page as the library grows.

    python benchmarks/search.py [--stories 100000] [--keep DIR]

The stories are generated: about 1,500 characters each, with characters and words as unevenly frequent as in
Chinese. A page is timed whole, with its ranking, count, chart, snippets and HTML. All times are CPU time
with warm caches, the median of several; grep only lists the files, in the C locale, which is its fastest.
"""

import argparse
import os
import random
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from pathlib import Path
from statistics import median
from typing import Any

from sqlalchemy import Connection

from newsspider.library.schema import stories, story_texts, story_topics
from newsspider.library.storage import Storage
from newsspider.library.stories import search_index
from newsspider.search.tokens import story_tokens
from newsspider.text.characters import fold
from newsspider.web.app import create_app

LEAST_SPEED_UP = 20
MOST_SLOW_DOWN = 2
# Places in the list of words by frequency, from a rare name to a word in about a third of the stories.
WORD_RANKS = (40_000, 10_000, 2_500, 800, 250)
BATCH = 100
END = datetime(2026, 12, 1, tzinfo=UTC)


class Language:
    def __init__(self) -> None:
        self.rng = rng = random.Random(1)
        characters = [c for c in map(chr, range(0x4E00, 0x9FA6)) if fold(c) == c]
        characters = rng.sample(characters, 4000)
        weights = list(accumulate(1 / (rank + 15) for rank in range(len(characters))))
        lengths = rng.choices((2, 3, 4), (14, 3, 2), k=50_000)
        self.words = ["".join(rng.choices(characters, cum_weights=weights, k=n)) for n in lengths]
        self._weights = list(accumulate(1 / (rank + 3) for rank in range(len(self.words))))
        self._clauses = [self.clause() for _ in range(300_000)]

    def clause(self) -> str:
        return "".join(self.rng.choices(self.words, cum_weights=self._weights, k=self.rng.randint(4, 9)))

    def text(self) -> str:
        paragraphs = range(self.rng.randint(4, 20))
        return "\n".join("，".join(self.rng.choices(self._clauses, k=8)) + "。" for _ in paragraphs)


def story_rows(language: Language, numbers: range, count: int) -> Iterator[dict[str, Any]]:
    """A year of fifty sites; every fifth story counts as a reprint of the one before."""
    for number in numbers:
        moment = END - timedelta(days=365 * (1 - number / count))
        site, day, is_reprint = f"site{number % 50}.example", f"{moment:%Y-%m-%d}", number % 5 == 0
        yield {
            "number": number,
            "id": str(number),
            "url": f"http://{site}/{number}.html",
            "site": site,
            "title": language.clause(),
            "published": moment.isoformat(timespec="seconds"),
            "day": day,
            "moment": moment.timestamp(),
            "source": language.words[number % 700],
            "authors": [],
            "language": "zh",
            "group_id": str(number - is_reprint),
            "original": not is_reprint,
            "twin_key": number,
            "page_urls": [],
            "complete": True,
            "score": 1,
            "extra": {},
            "text_path": f"stories/{site}/{day}/{number}.txt",
            "fetched_at": moment.timestamp(),
        }


def store(connection: Connection, folder: Path, rows: list[dict[str, Any]], language: Language) -> None:
    texts = [{"story": row["number"], "text": language.text()} for row in rows]
    tags = [{"story": r["number"], "topic": f"t{r['number'] % 7}", "terms": [], "relevance": 1} for r in rows]
    for table, values in ((stories, rows), (story_texts, texts), (story_topics, tags)):
        connection.execute(table.insert(), values)
    for row, text in zip(rows, texts, strict=True):
        search_index.add(connection, {row["number"]: story_tokens(row["title"], text["text"])})
        file = folder / row["text_path"]
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"Title: {row['title']}\nURL: {row['url']}\n\n{text['text']}\n", encoding="utf-8")


def filled(folder: Path, count: int, language: Language, database: str | None = None) -> Storage:
    if folder.exists():
        return Storage(folder, {"NEWS_DATABASE": database})
    storage = Storage(folder, {"NEWS_DATABASE": database}, create=True)
    for first in range(1, count + 1, BATCH):
        rows = list(story_rows(language, range(first, min(first + BATCH, count + 1)), count))
        with storage.database.writing() as connection:
            store(connection, folder, rows, language)
    return storage


def time_page(storage: Storage, words: str = "") -> tuple[float, int]:
    """Seconds, and the number of stories that the page reports."""
    client = create_app(lambda: storage).test_client()
    times = []
    for _ in range(9):
        start = time.process_time()
        html = client.get("/", query_string={"q": words}).text
        times.append(time.process_time() - start)
    total = re.search(r"<h1>([\d,]+) stor", html)
    assert total, html
    return median(times), int(total[1].replace(",", ""))


def time_grep(folder: Path, word: str) -> tuple[float, int]:
    """Seconds, and the number of files that have the word."""
    times = []
    for _ in range(3):
        start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        command = ["grep", "-rlF", word, str(folder / "stories")]
        found = subprocess.run(command, capture_output=True, env=os.environ | {"LC_ALL": "C"}).stdout
        times.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start)
    return median(times), found.count(b"\n")


def measure(folder: Path, count: int) -> bool:
    language = Language()
    with (
        filled(folder / "small", count // 10, language) as small,
        filled(folder / "large", count, language) as large,
    ):
        speed_ups = []
        print(f"{'matches':>8} {'page ms':>8} {'grep ms':>8} {'faster':>7}")
        for rank in WORD_RANKS:
            word = next(word for word in language.words[rank:] if len(word) == 2)
            (page, total), (grep, files) = time_page(large, word), time_grep(large.folder, word)
            assert total == files, f"the reader finds {total} stories, and grep {files}"
            speed_ups.append(grep / page)
            print(f"{total:8,} {page * 1000:8.1f} {grep * 1000:8.0f} {grep / page:6.1f}x")
        before, after = time_page(small)[0], time_page(large)[0]
    print(f"first page: median {median(speed_ups):.0f} times faster than grep (target {LEAST_SPEED_UP})")
    print(f"slowest word: {min(speed_ups):.0f} times faster")
    print(
        f"start page: {before * 1000:.1f} ms at {count // 10:,} stories, {after * 1000:.1f} ms at {count:,}"
    )
    print(f"that is {after / before:.2f} times as long (target at most {MOST_SLOW_DOWN})")
    return median(speed_ups) >= LEAST_SPEED_UP and after <= MOST_SLOW_DOWN * before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--stories", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="make the libraries here, or use them again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not measure((options.keep or Path(scratch)) / str(options.stories), options.stories))


if __name__ == "__main__":
    main()
