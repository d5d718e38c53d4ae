"""Memory over many rendered pages, browser included, and with a page that takes all it can get.

python benchmarks/browser.py
"""

import argparse
import json
import tempfile
from collections import defaultdict
from contextlib import suppress
from statistics import mean

import psutil
from harness import FULL_SPEED, ROOT, Pages, serve, start_scrapy

APP = b"""fetch(location.pathname.replace("news", "api")).then((answer) => answer.json()).then((story) => {
  document.title = story.title;
  document.body.innerHTML = `<h1>${story.title}</h1><div>2026-03-05 09:30</div><p>${story.lines.join("<p>")}`;
})"""
SHELL = b'<!doctype html><meta charset="utf-8"><div id="app"></div><script src="/app.js"></script>'
GREEDY = (
    b"<script>document.write; for (const kept = []; ; ) kept.push(new Uint8Array(2 ** 26).fill(1))</script>"
)
PARTS = 5


def shell_site(count: int, shell: bytes) -> Pages:
    def pages(path: str, _: str) -> bytes | None:
        if path == "/":
            return "".join(
                f'<a href="/news/{100000 + n}.html">第{n}号报道</a>' for n in range(count)
            ).encode()
        if path.startswith("/api/"):
            number = int(path[5:11])
            lines = [
                f"记者获悉，第{number}号工程的第{line}段已经完工，惠及{number * line}户居民。" * 3
                for line in range(9)
            ]
            return json.dumps({"title": f"第{number}号工程今天通过验收", "lines": lines}).encode()
        return shell if path.startswith("/news/") else APP if path == "/app.js" else None

    return pages


def megabytes(process: psutil.Process) -> float:
    """Proportional set size, since the browser's processes share most of their pages."""
    total = 0
    with suppress(psutil.Error):
        for one in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                total += one.memory_full_info().pss
    return total / 2**20


def measure(count: int, shell: bytes, interval: float) -> tuple[list[tuple[int, float]], str]:
    """Samples of the pages rendered so far and the memory in use, and the crawl's summary."""
    with (
        serve(lambda _: shell_site(count, shell)) as server,
        tempfile.TemporaryDirectory() as library,
        tempfile.TemporaryFile("w+") as output,
    ):
        given = {"seeds": server.urls[0], "library": library, "LOG_LEVEL": "WARNING"} | FULL_SPEED
        process, samples, rendered = start_scrapy(["crawl", "news"], ROOT, given, output), [], 0
        while process.poll() is None:
            rendered += sum(path.startswith("/api/") for _, path in server.requests())
            samples.append((rendered, megabytes(process)))
            with suppress(psutil.TimeoutExpired):
                process.wait(interval)
        output.seek(0)
        return samples, output.read()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=1000)
    count = parser.parse_args().pages
    samples, summary = measure(count, SHELL, interval=2)
    parts = defaultdict(list)
    for rendered, size in samples:
        if 0 < rendered < count:
            parts[rendered * PARTS // count].append(size)
    print(summary)
    for part, sizes in parts.items():
        print(
            f"up to page {(part + 1) * count // PARTS}: mean {mean(sizes):.0f} MB, peak {max(sizes):.0f} MB"
        )
    samples, summary = measure(1, GREEDY, interval=0.2)
    print(f"{summary}\na page that allocates without end: peak {max(size for _, size in samples):.0f} MB")


if __name__ == "__main__":
    main()
