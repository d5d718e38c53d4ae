"""A search with NEAR against the same words without it, on the generated stories of search.py.

    python benchmarks/near.py [--stories 100000] [--keep DIR] [--database URL]

Each is the reader's first page, with its count and chart. Times are CPU time on SQLite and by the clock on
PostgreSQL, and the least of three.
"""

import argparse
import re
import sys
import tempfile
import time
from pathlib import Path

from search import WORD_RANKS, Language, filled

from newsspider.library.storage import Storage
from newsspider.web.app import create_app

MOST_SLOW_DOWN = 3


def time_page(storage: Storage, words: str) -> tuple[float, str]:
    client, times = create_app(lambda: storage).test_client(), []
    clock = time.process_time if storage.database.file else time.perf_counter
    for _ in range(3):
        start = clock()
        page = client.get("/", query_string={"q": words})
        times.append(clock() - start)
    assert page.status_code == 200, page.text
    total = re.search(r"<h1>([\d,]+) stor", page.text)
    return min(times), total[1] if total else "0"


def measure(storage: Storage, language: Language) -> float:
    def word(rank: int) -> str:
        return next(word for word in language.words[rank:] if len(word) == 2)

    _, rare, middling, common, commonest = map(word, WORD_RANKS)
    few, many = (f"({', '.join(language.words[3000:30000:step])})" for step in (6000, 300))
    pairs = {
        "a rare word, a common one": (rare, commonest),
        "two common words": (common, commonest),
        "a word, any of 5": (common, few),
        "a rare word, any of 90": (middling, many),
        "a common word, any of 90": (commonest, many),
    }
    print(f"{'':26} {'both':>7} {'ms':>6} {'near':>7} {'ms':>6} {'ratio':>6}")
    ratios = []
    for name, (one, other) in pairs.items():
        (plain, all_found), (near, found) = (
            time_page(storage, f"{one} {s} {other}") for s in ("", "NEAR/30")
        )
        ratios.append(near / plain)
        print(f"{name:26} {all_found:>7} {plain * 1000:6.0f} {found:>7} {near * 1000:6.0f} {ratios[-1]:6.2f}")
    return max(ratios)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--stories", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="make the library here, or use it again")
    parser.add_argument("--database", metavar="URL", help="of PostgreSQL")
    options, language = parser.parse_args(), Language()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch, "library")
        with filled(folder, options.stories, language, options.database) as storage:
            worst = measure(storage, language)
    print(f"at worst {worst:.1f} times as long (target at most {MOST_SLOW_DOWN})")
    sys.exit(worst > MOST_SLOW_DOWN)


if __name__ == "__main__":
    main()
