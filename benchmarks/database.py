"""Stories a second that one writer stores, with their index entries, links and acknowledgements.

python benchmarks/database.py [URL of an empty PostgreSQL database]
"""

import sys
import tempfile
import time
from datetime import UTC, datetime

from made_up_site import MadeUpSite

from newsspider import extract
from newsspider.config.arguments import NewsArguments
from newsspider.config.plan import make_plan
from newsspider.frontier.entries import Entry, Visit
from newsspider.frontier.outcomes import Outcome
from newsspider.library.runs.batches import Batch, BatchStore
from newsspider.library.runs.lifecycle import RunRecord
from newsspider.library.storage import Storage
from newsspider.library.stories.story_writer import Draft
from newsspider.parsing.story import Story
from newsspider.text.hashing import id_of, key_of
from newsspider.text.index_keys import index_keys_of

STORIES, A_BATCH, HOST = 5000, 25, "news.example"


def draft(site: MadeUpSite, number: int) -> Draft:
    path = f"/news/2026/{100_000 + number}.html"
    url = f"http://{HOST}{path}"
    page = extract(site.page(path, HOST) or b"", url)
    story = Story(
        id=id_of(url), url=url, site=HOST, title=page.title, text=page.text, fetched_at="2026-03-05"
    )
    return Draft(story, digest=index_keys_of(page.title, page.text))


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
            batch.visits = [Visit(entry, outcome=Outcome.SAVED, fruitful=True) for entry in leased]
            leased = store.exchange(batch).leased.entries
        return len(drafts) / (time.perf_counter() - started)


def main() -> None:
    site = MadeUpSite(STORIES)
    drafts = [draft(site, number) for number in range(STORIES)]
    for name, database in [("SQLite", None), *(("PostgreSQL", url) for url in sys.argv[1:])]:
        print(f"{name}: {rate(database, drafts):.0f} stories a second", flush=True)


if __name__ == "__main__":
    main()
