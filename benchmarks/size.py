"""Speed and peak memory, workers included, of a crawl of 10,000 pages and of one of 100,000.

python benchmarks/size.py
"""

import argparse

from harness import FULL_SPEED, crawl, serve
from made_up_site import MadeUpSite


def measure(pages: int) -> tuple[float, float]:
    site = MadeUpSite(pages * 25 // 26)
    with serve(lambda _: site.page) as server:
        run = crawl(seeds=server.urls[0], depth=0, **FULL_SPEED)
        fetched = len(server.requests())
    print(next(line for line in run.output.splitlines() if line.startswith("Stories")))
    print(f"{fetched} pages: {fetched / run.seconds:.0f} a second, {run.peak_megabytes:.0f} MB", flush=True)
    return fetched / run.seconds, run.peak_megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=10_000, help="of the smaller crawl")
    pages = parser.parse_args().pages
    (speed, memory), (later_speed, later_memory) = measure(pages), measure(10 * pages)
    print(f"speed {later_speed / speed - 1:+.0%}, memory {later_memory / memory - 1:+.0%}")


if __name__ == "__main__":
    main()
