"""Whole crawls of saved sites beside stock Scrapy with trafilatura, in one run. Linux only.

    python benchmarks/sites.py SITES [NAME ...] [--alone]

SITES is a folder of saved crawls, NAME.tar.xz, with the `replay.py` that serves them as a proxy and the
`score.py` that judges a story. Start-up is included in the times.
"""

import argparse
import ctypes
import json
import os
import resource
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from harness import FULL_SPEED, ROOT, start_scrapy

from newsspider.urls import site_of

SET_CHILD_SUBREAPER = 36
STOCK_SETTINGS = {"LOG_LEVEL": "INFO", "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}
HEADINGS = ("wall s", "CPU s", "requests", "reached", "non-stories", "flawless", "source aside", "of")


@contextmanager
def replaying(replay: Any, site: Any) -> Iterator[Any]:
    server = replay.make_server(site, as_saved=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with server:
        yield server
        server.shutdown()


def timed(words: list[str], folder: Path, named: dict[str, Any], server: Any) -> dict[str, float]:
    """The proxy is a thread of this process, so its time is not among the children's."""
    with tempfile.TemporaryFile("w+") as output:
        cpu, started = children_cpu(), time.monotonic()
        proxy = f"http://127.0.0.1:{server.server_port}"
        status = start_scrapy(words, folder, FULL_SPEED | named, output, proxy).wait()
        wall = time.monotonic() - started
        with suppress(ChildProcessError):
            while True:
                os.wait()
        if status:
            output.seek(0)
            sys.exit(output.read())
    return {"wall": wall, "cpu": children_cpu() - cpu}


def children_cpu() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def newsspider(site: Any, server: Any, rows: Path, given: dict[str, str]) -> dict[str, float]:
    library = rows.with_suffix("")
    named = {"seeds": site.home, "library": library, "depth": 0, "images": "no", "render": "no"}
    times = timed(["crawl", "news"], ROOT, named | given, server)
    export = [sys.executable, "-m", "newsspider", "export", "--library", library, "-O", rows]
    subprocess.run(export, cwd=ROOT, capture_output=True, check=True)
    return times


def stock(site: Any, server: Any, rows: Path, given: dict[str, str]) -> dict[str, float]:
    words = ["runspider", str(Path(__file__).resolve().with_name("stock_spider.py")), "-O", str(rows)]
    return timed(
        words, rows.parent, STOCK_SETTINGS | {"seed": site.home, "domain": site_of(site.home)}, server
    )


def judged(replay: Any, score: Any, site: Any, asked: list[str], rows: Path) -> dict[str, float]:
    with rows.open("rb") as lines:
        stored = {replay.key_of(json.loads(line)["url"]) for line in lines}
    flaws = score.evaluate(site, rows).values()
    return {
        "requests": len(asked),
        "labelled": len(site.labels),
        "reached": len(site.labels.keys() & map(replay.key_of, asked)),
        "non-stories": len(stored - site.stories),
        "scored": len(flaws),
        "flawless": sum(not found for found in flaws),
        "source aside": sum(found.keys() <= {"source"} for found in flaws),
    }


def report(name: str, results: dict[str, Counter[str]]) -> None:
    for crawler, one in results.items():
        shares = (f"{one[key] / one['scored']:.3f}" if one["scored"] else "-" for key in HEADINGS[5:7])
        times, reached = (f"{one[key]:.1f}" for key in ("wall", "cpu")), f"{one['reached']}/{one['labelled']}"
        show(
            f"{name} {crawler}", *times, one["requests"], reached, one["non-stories"], *shares, one["scored"]
        )
    if "stock" in results:
        ratios = (results["stock"][key] / results["newsspider"][key] for key in ("wall", "cpu"))
        show(f"{name} ratio", *(f"{ratio:.2f}" for ratio in ratios))


def show(name: str, *cells: object) -> None:
    print(f"{name:20}" + "".join(f"{cell:>13}" for cell in cells), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="SITES")
    parser.add_argument("names", nargs="*", metavar="NAME", help="by default, each site that has labels")
    parser.add_argument("--alone", action="store_true", help="leave the stock crawler out")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder for the libraries and exports")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="an argument or SETTING of newsspider",
    )
    options = parser.parse_args()
    saved = {path.name.removesuffix(".tar.xz"): path for path in sorted(options.folder.glob("*.tar.xz"))}
    if not saved or set(options.names) - saved.keys():
        parser.error(f"{options.folder} has these sites: {', '.join(saved) or 'none'}")
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists, and a crawl into an old library would have nothing to do")
    given = dict(pair.split("=", 1) for pair in options.set)
    sys.path.insert(0, str(options.folder))
    replay, score = import_module("replay"), import_module("score")
    # A worker that outlives its crawl then becomes a child of this process, and its time is counted.
    ctypes.CDLL(None).prctl(SET_CHILD_SUBREAPER, 1)

    totals: dict[str, Counter[str]] = defaultdict(Counter)
    show("", *HEADINGS)
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.keep or Path(temporary)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        for name in options.names or saved:
            site, results = replay.Site(saved[name]), {}
            if not (site.labels or options.names):
                continue
            # Once and beforehand, or the proxy would do it for each request, on the crawl's cores.
            site.pages = {url: site.without_dead_links(url) for url in site.pages}
            for crawl in [newsspider] if options.alone else [newsspider, stock]:
                crawler = crawl.__name__
                rows = folder / f"{name}-{crawler}.jsonl"
                with replaying(replay, site) as server:
                    times = crawl(site, server, rows, given)
                results[crawler] = Counter(times | judged(replay, score, site, server.log, rows))
                totals[crawler].update(results[crawler])
            report(name, results)
    report("all", totals)


if __name__ == "__main__":
    main()
