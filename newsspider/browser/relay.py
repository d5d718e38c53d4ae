"""The browser has no network. What a page asks for is fetched here, as any other request of the crawl is."""

from __future__ import annotations

import asyncio
import re
from collections import Counter
from contextlib import suppress
from time import monotonic, time
from typing import NamedTuple
from weakref import WeakValueDictionary

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http.request import NO_CALLBACK, VerboseCookie

from newsspider.browser.needs import script_files
from newsspider.browser.recipes import Call
from newsspider.listings.jsonp import load_json, starts_like_json
from newsspider.page.document import decode, parse
from newsspider.parsing.capture import Capture
from newsspider.urls import host_of, site_of

CACHE_BYTES = 32 * 2**20
LONGEST_KEPT, KEPT_IN_COSTS = 3600, 10
# More would only wait for the host's turn, and still be sent after their page has closed.
REQUESTS_A_HOST = 2
_NOT_SENT = re.compile(
    r"user-agent|accept-(?:encoding|language)|host|connection|content-length|cookie|sec-.*|:.*"
)
_NOT_PASSED_ON = re.compile(
    r"content-(?:length|encoding|disposition|security.*)|transfer-encoding|connection|link|refresh"
)
_HEADER_NAME = re.compile(r"[\w-]+", re.ASCII)
_MAX_AGE = re.compile(r"max-age=(\d{1,9})")


class Ask(NamedTuple):
    url: str
    method: str = "GET"
    headers: dict[str, str] | None = None
    body: bytes | None = None
    # Playwright's name for what it is: "script", "xhr" and so on.
    kind: str = "fetch"

    @property
    def own_headers(self) -> dict[str, str]:
        """Those that the page has a say in."""
        return {
            name: value
            for name, value in (self.headers or {}).items()
            if not _NOT_SENT.fullmatch(name.lower())
        }


class Fetched(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes
    # How long it took.
    seconds: float = 0

    @classmethod
    def of(cls, status: int, headers: list[tuple[str, str]], body: bytes) -> Fetched:
        joined: dict[str, str] = {}
        for name, value in ((name.lower(), value) for name, value in headers):
            if _HEADER_NAME.fullmatch(name) and value.isprintable() and not _NOT_PASSED_ON.fullmatch(name):
                joined[name] = (
                    f"{joined[name]}\n{value}" if name == "set-cookie" and name in joined else value
                )
        return cls(status, joined, body)

    @property
    def text(self) -> str:
        return decode(self.body)[0]

    @property
    def is_data(self) -> bool:
        """JSON or JSONP, even if it comes as a script."""
        return self.status == 200 and starts_like_json(self.body[:1000].decode(errors="replace"))


class Relay:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        # A request also waits for its host's turn.
        self._patience = 2 * crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
        self._least_kept = crawler.settings.getfloat("NEWS_WATCH_MIN")
        self._hosts: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()
        self._files: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._kept: dict[str, tuple[Fetched, float]] = {}
        self._downloads: set[asyncio.Future[Fetched]] = set()

    async def fetch(self, ask: Ask) -> Fetched:
        """Raises what the download does. A site's pages share their scripts and styles."""
        if ask.kind not in ("script", "stylesheet"):
            return await self._in_turn(ask)
        async with self._files.setdefault(ask.url, asyncio.Lock()):
            answer, expires = self._kept.pop(ask.url, (None, 0.0))
            if answer is None or (
                expires < monotonic() and expires + self._respite(ask.url, answer) < monotonic()
            ):
                answer = await self._in_turn(ask)
                expires = monotonic() + self._lifetime(answer)
            self._kept[ask.url] = answer, expires
            while (
                sum(len(kept.body) + len(url) + 1000 for url, (kept, _) in self._kept.items()) > CACHE_BYTES
            ):
                del self._kept[next(iter(self._kept))]
            return answer

    def _respite(self, url: str, answer: Fetched) -> float:
        """An application of many files would otherwise spend all of its host's turns on them."""
        if answer.is_data or self._lifetime(answer) < 0:
            return 0
        host = host_of(url)
        cost = sum(kept.seconds for other, (kept, _) in self._kept.items() if host_of(other) == host)
        return min(KEPT_IN_COSTS * cost, LONGEST_KEPT) if cost > self._least_kept / 2 else 0

    def _lifetime(self, answer: Fetched) -> float:
        control = answer.headers.get("cache-control", "")
        if answer.status >= 500 or "no-store" in control:
            return -1
        stated = _MAX_AGE.search(control)
        return max(self._least_kept, min(int(stated[1]), LONGEST_KEPT) if stated else 0)

    async def _in_turn(self, ask: Ask) -> Fetched:
        async with self._hosts.setdefault(host_of(ask.url), asyncio.Semaphore(REQUESTS_A_HOST)):
            # Never cancelled, since the middlewares must see a request end.
            download = asyncio.ensure_future(self._download(ask))
            self._downloads.add(download)
            download.add_done_callback(self._forget)
            return await asyncio.wait_for(asyncio.shield(download), self._patience)

    def _forget(self, download: asyncio.Future[Fetched]) -> None:
        self._downloads.discard(download)
        with suppress(asyncio.CancelledError):
            download.exception()

    async def _download(self, ask: Ask) -> Fetched:
        pairs = (pair.strip().partition("=") for pair in (ask.headers or {}).get("cookie", "").split(";"))
        cookies: list[VerboseCookie] = [
            {"name": name, "value": value, "path": "/"} for name, _, value in pairs if name
        ]
        request = Request(ask.url, NO_CALLBACK, ask.method, ask.own_headers, ask.body, cookies)
        start = monotonic()
        response = await self._crawler.engine.download_async(request)
        headers = [
            (name.decode("latin-1"), value.decode("latin-1"))
            for name, values in response.headers.items()
            for value in values
        ]
        return Fetched.of(response.status, headers, response.body)._replace(seconds=monotonic() - start)


# No pictures, fonts, media, frames, beacons or event streams.
FETCHED_KINDS = ("script", "stylesheet", "xhr", "fetch")
METHODS = ("GET", "POST")
# After the page has loaded, and again after each scroll, press or click.
MAX_REQUESTS, MAX_FILES, MAX_REPEATS = 150, 500, 3
MAX_PAGE_BYTES, MAX_JSON_BYTES, MAX_JSONP_BYTES = 100 * 2**20, 3 * 2**20, 2**19
MAX_DEPARTURES = 200
_CACHE_BUSTER = re.compile(r"\b1\d{9}(?:\d{3})?\b|0\.\d{6,}")
# Leaves the page as it is, where an error would put the browser's own page in its place.
_STAY = Fetched(204, {}, b"")


class Traffic:
    def __init__(self, relay: Relay, document: Capture) -> None:
        self._relay = relay
        self._document: Capture | None = document
        self._site = site_of(document.url)
        self._asked: Counter[tuple[str, bytes | None, bool]] = Counter()
        self._bytes = 0
        self._is_prompted = False
        self._fetches: set[asyncio.Future[Fetched]] = set()
        self.requests = 0
        self.calls: list[Call] = []
        # Where the page tried to go, or to open a window.
        self.departures: list[str] = []
        # The latest of the site's own scripts and data that was not had: an error, or an HTTP status.
        self.failure: Exception | int | None = None
        # The same of the scripts that the page names on other sites, by their hosts.
        self.foreign_failures: dict[str, Exception | int] = {}
        self._named = set(script_files(parse(document.body, document.url)) if document.body else ())
        # When the last of its scripts and styles came.
        self.file_at = 0.0

    @property
    def is_busy(self) -> bool:
        return bool(self._fetches)

    def note_prompt(self) -> None:
        self._is_prompted = True
        self._asked.clear()

    def note_click(self) -> None:
        """A page asks for its list again each time it comes back from a story."""
        self._asked.clear()

    def close(self) -> None:
        self._bytes = MAX_PAGE_BYTES
        for fetch in self._fetches:
            fetch.cancel()

    def navigate(self, ask: Ask) -> Fetched:
        """The page is given the body that the crawl has fetched, and can never leave it."""
        document, self._document = self._document, None
        if document:
            # The crawl has read it as HTML, whatever its label.
            _, semicolon, charset = (document.header("content-type") or "").partition(";")
            headers = [*document.headers, ("content-type", f"text/html{semicolon}{charset}")]
            return Fetched.of(200, headers, document.body)
        if ask.method == "GET" and len(self.departures) < MAX_DEPARTURES:
            self.departures.append(ask.url)
        return _STAY

    async def fetch(self, ask: Ask) -> Fetched | None:
        """None for a request that is refused, or fails."""
        if not self._admits(ask):
            return None
        self.requests += 1
        is_prompted = self._is_prompted
        fetch = asyncio.ensure_future(self._relay.fetch(ask))
        self._fetches.add(fetch)
        await asyncio.wait([fetch])
        self._fetches.discard(fetch)
        if fetch.cancelled():
            return None
        if isinstance(error := fetch.exception(), Exception):
            self._note_failure(ask, error)
            return None
        answer = fetch.result()
        self._bytes += len(answer.body)
        if answer.status >= 400 and (answer.status, ask.kind) != (404, "script"):
            self._note_failure(ask, answer.status)
        if ask.kind in ("script", "stylesheet") and not answer.is_data:
            self.file_at = monotonic()
        self._note_call(ask, answer, is_prompted)
        # Without this header, Playwright would let any page read any site's answers.
        only_itself = {"access-control-allow-origin": "/".join(ask.url.split("/")[:3])}
        return answer._replace(headers=only_itself | answer.headers)

    def _note_failure(self, ask: Ask, failure: Exception | int) -> None:
        if site_of(ask.url) == self._site and ask.kind != "stylesheet":
            self.failure = failure
        elif ask.url in self._named:
            self.foreign_failures[host_of(ask.url)] = failure

    def _admits(self, ask: Ask) -> bool:
        if ask.kind not in FETCHED_KINDS or ask.method not in METHODS or not ask.url.startswith("http"):
            return False
        is_file = ask.kind in ("script", "stylesheet")
        same = _CACHE_BUSTER.sub("", ask.url), ask.body, is_file
        so_far = sum(times for (*_, of_file), times in self._asked.items() if of_file == is_file)
        # A cursor may be a time too, but one page of a list does not ask for three more by itself.
        if self._asked[same] >= MAX_REPEATS or so_far >= (MAX_FILES if is_file else MAX_REQUESTS):
            return False
        self._asked[same] += 1
        return self._bytes < MAX_PAGE_BYTES

    def _note_call(self, ask: Ask, answer: Fetched, is_prompted: bool) -> None:
        limit = MAX_JSONP_BYTES if ask.kind == "script" else MAX_JSON_BYTES
        if ask.kind == "stylesheet" or len(answer.body) > limit or not answer.is_data:
            return
        text = answer.text
        if (data := load_json(text)) is not None:
            post = (ask.body or b"").decode(errors="replace") if ask.method == "POST" else None
            self.calls.append(
                Call(ask.url, post, tuple(ask.own_headers.items()), text, data, time(), is_prompted)
            )
