"""Many slow hosts with the default politeness: the rate reached, against the rate allowed.

python benchmarks/hosts.py
"""

import tempfile
from pathlib import Path

from harness import crawl, serve
from made_up_site import MadeUpSite

from newsspider.settings import DOWNLOAD_DELAY

HOSTS, LATENCY, STORIES_A_HOST = 200, 0.2, 30


def main() -> None:
    site = MadeUpSite(STORIES_A_HOST, sections=1)
    with serve(lambda _: site.page, HOSTS, LATENCY) as server, tempfile.TemporaryDirectory() as folder:
        seeds = Path(folder, "seeds.txt")
        seeds.write_text("\n".join(server.urls))
        run = crawl(seeds=seeds)
        times = [at for at, _ in server.requests()]
    least = (len(times) / HOSTS - 1) * DOWNLOAD_DELAY
    print(next(line for line in run.output.splitlines() if line.startswith("Stories")))
    print(f"{len(times)} requests in {times[-1] - times[0]:.1f} s; politeness allows {least:.1f} s")
    print(f"{least / (times[-1] - times[0]):.0%} of the allowed rate")
    print(f"{least / run.seconds:.0%} with start-up and ending")


if __name__ == "__main__":
    main()
