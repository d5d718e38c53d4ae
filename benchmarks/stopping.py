"""Seconds from Ctrl-C or SIGTERM to the end of a busy crawl, and of one whose downloads all hang.

python benchmarks/stopping.py
"""

import signal
import tempfile
import time

from harness import FULL_SPEED, ROOT, serve, start_scrapy
from made_up_site import MadeUpSite


def main() -> None:
    site = MadeUpSite(100_000)
    for name, latency in (("busy", 0), ("hanging", 600)):
        for sign in (signal.SIGINT, signal.SIGTERM):
            with serve(lambda _: site.page, 20, latency) as server, tempfile.TemporaryDirectory() as library:
                given = {"seeds": ",".join(server.urls), "library": library, "depth": 0} | FULL_SPEED
                process = start_scrapy(["crawl", "news"], ROOT, given)
                time.sleep(6)
                process.send_signal(sign)
                sent = time.monotonic()
                status = process.wait()
                print(
                    f"{name}, {sign.name}: {time.monotonic() - sent:.1f} s, exit status {status}", flush=True
                )


if __name__ == "__main__":
    main()
