"""Every page of the reader, in the library of busy_desk.py.

    python benchmarks/screens.py [--stories 100000] [--keep DIR] [ADDRESS ...]

It follows the reader's own links, and times one address of each route for each set of arguments, beside some
costly ones that only a form leads to. It fails if a route was not reached, or a page took over a second.
Times are CPU time, the median of three, each in a reader that has kept nothing from an earlier request.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from urllib.parse import parse_qs, unquote, urljoin, urlsplit

from busy_desk import busy_desk
from flask import Flask
from parsel import Selector
from search import Language

from newsspider.library.storage import Storage
from newsspider.web.app import create_app
from newsspider.web.options import Reader

MOST_SECONDS = 1
REPEATS = 3
# Of the arguments that links add to a search one by one, only so many at once are followed.
MOST_ARGUMENTS = 4


def typed_addresses(language: Language, count: int) -> list[str]:
    rare, common, commonest = (
        next(word for word in language.words[rank:] if len(word) == 2) for rank in (40_000, 1500, 250)
    )
    return [
        *(f"/?q={word}" for word in (rare, common, commonest)),
        f"/?q={commonest}&topic=t1&since=7d",
        "/?starred=yes",
        "/?page=1000",
        f"/download.xlsx?q={rare}",
        f"/story/{count - 1}",
        f"/story/{count - 1}/mend?field=text&at=4",
        *(f"/{page}?since=7d" for page in ("today", "events", "digest")),
        "/digest?topic=t0&topic=t1&topic=t2&since=7d",
        "/today/new?after=0",
        f"/trends?q={rare}&q={common}&q={commonest}",
        f"/trends?q={rare}&by=month",
        *(f"/topic/teach?name={name}" for name in ("t0", "t1")),
        "/site/delete?name=site1.example",
        "/start",
        "/sources?q=site1&state=active",
        "/sources/suggestions?q=人明网",
    ]


class Visitor:
    def __init__(self, storage: Storage) -> None:
        self.app: Flask = create_app(lambda: storage, Reader(edit=True))
        self._fresh = dict(self.app.extensions)
        self._routes = self.app.url_map.bind("")
        self.unseen = {
            rule.endpoint for rule in self.app.url_map.iter_rules() if "GET" in (rule.methods or ())
        }

    def tour(self, addresses: list[str], follow: bool) -> Iterator[tuple[str, float, bool]]:
        """Each address, its seconds, and whether it is a page."""
        kinds = set(map(self._kind, addresses))
        for address in addresses:  # It grows.
            self.unseen.discard(self._kind(address)[0])
            visits = [self._visit(address) for _ in range(REPEATS)]
            html = visits[0][1]
            yield address, median(seconds for seconds, _ in visits), html is not None
            for link in Selector(html or "<p>").xpath("//@href | //@src").getall() if follow else ():
                link = urljoin(address, link).partition("#")[0]
                if link.startswith("/") and self._is_wanted(link) and (kind := self._kind(link)) not in kinds:
                    kinds.add(kind)
                    addresses.append(link)

    def _visit(self, address: str) -> tuple[float, str | None]:
        self.app.extensions = dict(self._fresh)
        start = time.process_time()
        with self.app.test_client().get(address, follow_redirects=True) as response:
            assert response.status_code == 200, (address, response.status)
            is_download = "attachment" in response.headers.get("Content-Disposition", "")
            text = None if is_download else response.text if response.mimetype == "text/html" else ""
        return time.process_time() - start, text

    def _kind(self, address: str) -> tuple[str, frozenset[str]]:
        parts = urlsplit(address)
        return self._routes.match(unquote(parts.path))[0], frozenset(parse_qs(parts.query))

    def _is_wanted(self, address: str) -> bool:
        endpoint, names = self._kind(address)
        if endpoint in self.unseen:
            return endpoint != "results.download"  # It may be of the whole library.
        is_file = "download" in endpoint or endpoint == "feeds.atom"
        most = 1 if is_file else 2 if endpoint == "results.index" else MOST_ARGUMENTS
        return len(names) <= most and "lang" not in names and endpoint != "results.download"


def measure(folder: Path, count: int, only: list[str]) -> bool:
    language, slowest = Language(), 0.0
    with busy_desk(folder, count, language) as storage:
        visitor = Visitor(storage)
        for address, seconds, is_page in visitor.tour(
            only or ["/", *typed_addresses(language, count)], not only
        ):
            slowest = max(slowest, seconds * is_page)
            remark = " (a file)" if not is_page else " SLOW" * (seconds > MOST_SECONDS)
            print(f"{seconds * 1000:6.0f} ms  {unquote(address)[:100]}{remark}", flush=True)
    print(f"slowest page: {slowest * 1000:.0f} ms (target {MOST_SECONDS * 1000})")
    if unseen := set() if only else visitor.unseen:
        print("no link leads to", *sorted(unseen))
    return slowest <= MOST_SECONDS and not unseen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("addresses", nargs="*", metavar="ADDRESS", help="only these, such as /today")
    parser.add_argument("--stories", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="make the library here, or use it again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not measure(options.keep or Path(scratch, "library"), options.stories, options.addresses))


if __name__ == "__main__":
    main()
