"""Stories a second that one writer stores, with their index entries, links and acknowledgements.

python benchmarks/database.py [URL of an empty PostgreSQL database] [--stories FILE.jsonl.gz]

The file has a story a line, with `title` and `text`. Without one, the stories are generated.
"""

import argparse
import gzip
import json
import tempfile
import time
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path

from made_up_site import MadeUpSite

from newsspider import extract
from newsspider.config.arguments import NewsArguments
from newsspider.config.plan import make_plan
from newsspider.frontier.answers import Answer, Cause, Fate, Receipt
from newsspider.frontier.entries import Entry
from newsspider.frontier.outcomes import decide
from newsspider.library.runs.batches import Batch, BatchStore
from newsspider.library.runs.lifecycle import RunRecord
from newsspider.library.storage import Storage
from newsspider.library.stories.story_writer import Draft
from newsspider.parsing.story import Story
from newsspider.search.index_keys import index_keys_of
from newsspider.text.ids import id_of, key_of

STORIES, A_BATCH, HOST = 5000, 25, "news.example"


def generated() -> list[tuple[str, str]]:
    site = MadeUpSite(STORIES)
    paths = (f"/news/2026/{100_000 + number}.html" for number in range(STORIES))
    pages = (extract(site.page(path, HOST) or b"", f"http://{HOST}{path}") for path in paths)
    return [(page.title, page.text) for page in pages]


def read(file: Path) -> list[tuple[str, str]]:
    with gzip.open(file) as lines:
        return [(story["title"], story["text"]) for story in map(json.loads, lines)]


def draft(number: int, title: str, text: str) -> Draft:
    url = f"http://{HOST}/news/2026/{100_000 + number}.html"
    story = Story(id=id_of(url), url=url, site=HOST, title=title, text=text, fetched_at="2026-03-05")
    return Draft(story, digest=index_keys_of(title, text))


def rate(database: str | None, drafts: list[Draft]) -> float:
    with (
        tempfile.TemporaryDirectory() as folder,
        Storage(folder, {"NEWS_DATABASE": database}, create=True) as storage,
    ):
        plan = make_plan(NewsArguments(seeds=HOST), {}, datetime.now(UTC))
        store = BatchStore(storage, RunRecord(storage, lease_seconds=600), plan)
        store.begin("news", has_frontier=True)
        started, leased = time.perf_counter(), []
        for start in range(0, len(drafts), A_BATCH):
            some = drafts[start : start + A_BATCH]
            batch = Batch(drafts=some, claim={HOST}, wanted={HOST: A_BATCH})
            batch.entries = [Entry(one.story.url, key=key_of(one.story.url)) for one in some]
            saved = Answer(at=0, status=200), [Receipt(Cause(Fate.SAVED))], store.schedule, 0
            batch.outcomes = [decide(entry, *saved) for entry in leased]
            leased = store.exchange(batch).leased.entries
        return len(drafts) / (time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("postgres", nargs="?")
    parser.add_argument("--stories", type=Path)
    options = parser.parse_args()
    texts = read(options.stories) if options.stories else generated()
    on_sqlite = rate(None, [draft(number, *one) for number, one in enumerate(texts)])
    print(f"SQLite: {on_sqlite:.0f} stories a second", flush=True)
    if options.postgres:
        import_module("newsspider.search.signatures")  # Loading NumPy is part of a run's start.
        on_postgres = rate(options.postgres, [draft(number, *one) for number, one in enumerate(texts)])
        print(f"PostgreSQL: {on_postgres:.0f} stories a second, {on_postgres / on_sqlite:.2f} of SQLite's")


if __name__ == "__main__":
    main()
