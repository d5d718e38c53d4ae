"""Each of the reader's screens, in a library and in one that is ten times as large.

    python benchmarks/screens.py [--stories 100000] [--keep DIR]

The libraries are those of search.py: a year of fifty sites, so each day, site and topic is ten times as full
in the larger one. Here they also get events of five stories, seven topics, stars and sources. Times are CPU
time with warm caches, the median of several. Today's rising words are found anew each time.
"""

import argparse
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path
from statistics import median

from search import END, Language, filled
from sqlalchemy import Text, cast, literal, select

from newsspider.library.analysis import analyser, topics
from newsspider.library.analysis.schema import story_events
from newsspider.library.analysis.schema import topics as topic_rows
from newsspider.library.schema import stories
from newsspider.library.sources import sources
from newsspider.library.storage import Storage
from newsspider.library.stories import lookups
from newsspider.web.app import create_app
from newsspider.web.options import Reader

MOST_SLOW_DOWN = 3
REPEATS = 5


def furnish(storage: Storage, words: list[str]) -> None:
    database = storage.database
    with database.reading() as connection:
        if sources.all_sources(connection):
            return
    for number in range(7):
        topics.set_topic(database, f"t{number}", words[number])
    with database.writing() as connection:
        connection.execute(topic_rows.update().values(retag_below=0))  # The stories came with their tags.
        connection.execute(stories.update().values(outlet=stories.c.source))
        event = literal("e") + cast(stories.c.number // 5, Text)
        placed = select(stories.c.number, event, literal(0))
        connection.execute(story_events.insert().from_select(list(story_events.c), placed))
        sources.add(connection, [f"http://site{number}.example/" for number in range(50)], datetime.now())
        for number in range(1, 1000, 25):
            lookups.set_star(connection, str(number), True)
    analyser.catch_up(database)


def screens(rare: str, common: str, source: str) -> dict[str, str]:
    return {
        "Stories": "/",
        "a search, rare word": f"/?q={rare}",
        "a search, word in 1 of 20": f"/?q={common}",
        "a topic's stories": "/?topic=t1",
        "a site's stories": "/?site=site1.example",
        "a source's stories": f"/?source={source}",
        "a day's stories": f"/?since={END:%Y}-06-01&until={END:%Y}-06-01",
        "starred stories": "/?starred=yes",
        "a topic's feed": "/feed.atom?topic=t1",
        "a story": "/story/500",
        "Today": "/today",
        "Today, 7 days": "/today?since=7d",
        "since the last visit": "/today/new?after=0",
        "main events": "/events",
        "an event": "/event/e100",
        "Trends, four topics": "/trends",
        "Trends, two queries": f"/trends?q={rare}&q={common}",
        "Trends, by month": f"/trends?q={rare}&by=month",
        "Digest": "/digest",
        "Topics": "/topics",
        "a topic": "/topic?name=t1",
        "stories to mark": "/topic/teach?name=t1",
        "Sources": "/sources",
        "a site": "/site?name=site1.example",
        "Alerts": "/alerts",
        "Boards": "/boards",
        "Runs": "/runs",
        "first use": "/start",
    }


def time_screens(storage: Storage, paths: dict[str, str]) -> dict[str, float]:
    app = create_app(lambda: storage, Reader(edit=True))
    client, found = app.test_client(), {}
    for name, path in paths.items():
        times = []
        for _ in range(1 + REPEATS):
            app.extensions.pop("rising_words", None)
            start = time.process_time()
            response = client.get(path, follow_redirects=True)
            times.append(time.process_time() - start)
            assert response.status_code == 200, path
        found[name] = median(times[1:])
    return found


def measure(folder: Path, count: int, only: str) -> bool:
    language = Language()
    rare, common = (next(word for word in language.words[rank:] if len(word) == 2) for rank in (40_000, 1500))
    paths = {name: path for name, path in screens(rare, common, language.words[650]).items() if only in name}
    times = []
    for name, size in (("small", count // 10), ("large", count)):
        with filled(folder / name, size, language) as storage:
            furnish(storage, language.words[500:])
            times.append(time_screens(storage, paths))
    print(f"{'':28}{count // 10:>9,}{count:>9,}")
    for name in paths:
        small, large = (found[name] for found in times)
        print(f"{name:28}{small * 1000:6.0f} ms{large * 1000:6.0f} ms{large / small:6.1f}x")
    return all(times[1][name] <= MOST_SLOW_DOWN * times[0][name] for name in paths)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--stories", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="make the libraries here, or use them again")
    parser.add_argument("--only", default="", metavar="WORDS", help="the screens whose name has these")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)) / str(options.stories)
        sys.exit(not measure(folder, options.stories, options.only))


if __name__ == "__main__":
    main()
