"""How many fingerprinted links a second the frontier checks, with 100,000 known URLs and with 10 million.

python benchmarks/frontier.py
"""

import random
import resource
import tempfile
import time
from dataclasses import replace

from newsspider.frontier.entries import Entry
from newsspider.library.frontier import links, rounds
from newsspider.library.storage import Storage

CHECKED, BATCH = 300_000, 2000
# Spreads numbers over the keys as fingerprints are spread, with a product that SQLite can still hold.
FACTOR, MODULUS, STRETCH = 2_654_435_761, 2**32, 2**31
FILL = f"""
WITH RECURSIVE n(i) AS (SELECT ? UNION ALL SELECT i + 1 FROM n WHERE i + 1 < ?)
INSERT INTO frontier (crawl, key, url, host, state, kind, depth, hop, priority, shape, parent, found_round)
SELECT 1, i * {FACTOR} % {MODULUS} * {STRETCH}, 'http://news.example/2026/' || i || '.html', 'news.example',
       'done', 'page', 2, 1, 0, 0, i / 50, 1 FROM n
"""


def entry(number: int) -> Entry:
    return Entry(f"http://news.example/2026/{number}.html", depth=3, key=number * FACTOR % MODULUS * STRETCH)


def rate(storage: Storage, crawl: rounds.Crawl, known: int, share_new: float) -> float:
    chance, seconds = random.Random(1), 0.0
    for _ in range(CHECKED // BATCH):
        unknown = (chance.random() < share_new for _ in range(BATCH))
        batch = [entry(chance.randrange(known) + known * 100 * is_new) for is_new in unknown]
        started = time.perf_counter()
        with storage.database.writing() as connection:
            links.add(connection, crawl, batch)
        seconds += time.perf_counter() - started
    return CHECKED / seconds


def main() -> None:
    for known in (100_000, 10_000_000):
        with tempfile.TemporaryDirectory() as folder, Storage(folder, create=True) as storage:
            with storage.database.writing() as connection:
                crawl = replace(rounds.begin(connection, "benchmark", []), depth_limit=3)
                connection.exec_driver_sql(FILL, (0, known))
            rates = [f"{rate(storage, crawl, known, share):,.0f} with {share:.0%} new" for share in (0, 0.1)]
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(
                f"{known:,} known: links a second: {', '.join(rates)}; peak memory {peak:.0f} MB", flush=True
            )


if __name__ == "__main__":
    main()
