"""What one page asks for while it is in the browser, and what it is given."""

import asyncio
import re
from collections import Counter
from time import time

from newsspider.browser.relay import Answer, Ask, Relay
from newsspider.listings.jsonp import load_json
from newsspider.parsing.capture import Capture
from newsspider.rendering.recipes import Call
from newsspider.urls import site_of

# No pictures, fonts, media, frames, beacons or event streams.
FETCHED_KINDS = ("script", "stylesheet", "xhr", "fetch")
METHODS = ("GET", "POST")
# After the page has loaded, and again after each scroll, press or click.
MAX_REQUESTS, MAX_REPEATS = 150, 3
MAX_PAGE_BYTES, MAX_JSON_BYTES, MAX_JSONP_BYTES = 100 * 2**20, 3 * 2**20, 2**19
MAX_DEPARTURES = 200
_CACHE_BUSTER = re.compile(r"\b1\d{9}(?:\d{3})?\b|0\.\d{6,}")
# Leaves the page as it is, where an error would put the browser's own page in its place.
_STAY = Answer(204, {}, b"")


class Traffic:
    def __init__(self, relay: Relay, document: Capture) -> None:
        self._relay = relay
        self._document: Capture | None = document
        self._site = site_of(document.url)
        self._asked: Counter[tuple[str, bytes | None]] = Counter()
        self._bytes = 0
        self._is_prompted = False
        self._fetches: set[asyncio.Future[Answer]] = set()
        self.requests = 0
        self.calls: list[Call] = []
        # Where the page tried to go, or to open a window.
        self.departures: list[str] = []
        # The latest of the site's own scripts and data that was not had: an error, or an HTTP status.
        self.failure: Exception | int | None = None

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

    def navigate(self, ask: Ask) -> Answer:
        """The page is given the body that the crawl has fetched, and can never leave it."""
        document, self._document = self._document, None
        if document:
            # The crawl has read it as HTML, whatever its label.
            _, semicolon, charset = (document.header("content-type") or "").partition(";")
            headers = [*document.headers, ("content-type", f"text/html{semicolon}{charset}")]
            return Answer.of(200, headers, document.body)
        if ask.method == "GET" and len(self.departures) < MAX_DEPARTURES:
            self.departures.append(ask.url)
        return _STAY

    async def fetch(self, ask: Ask) -> Answer | None:
        """None for a request that is refused, or fails."""
        if not self._admits(ask):
            return None
        self.requests += 1
        is_own, is_prompted = site_of(ask.url) == self._site and ask.kind != "stylesheet", self._is_prompted
        fetch = asyncio.ensure_future(self._relay.fetch(ask))
        self._fetches.add(fetch)
        await asyncio.wait([fetch])
        self._fetches.discard(fetch)
        if fetch.cancelled():
            return None
        if isinstance(error := fetch.exception(), Exception):
            self.failure = error if is_own else self.failure
            return None
        answer = fetch.result()
        self._bytes += len(answer.body)
        if is_own and answer.status >= 400 and (answer.status, ask.kind) != (404, "script"):
            self.failure = answer.status
        self._note_call(ask, answer, is_prompted)
        # Without this header, Playwright would let any page read any site's answers.
        only_itself = {"access-control-allow-origin": "/".join(ask.url.split("/")[:3])}
        return answer._replace(headers=only_itself | answer.headers)

    def _admits(self, ask: Ask) -> bool:
        if ask.kind not in FETCHED_KINDS or ask.method not in METHODS or not ask.url.startswith("http"):
            return False
        same = _CACHE_BUSTER.sub("", ask.url), ask.body
        # A cursor may be a time too, but one page of a list does not ask for three more by itself.
        if self._asked[same] >= MAX_REPEATS or self._asked.total() >= MAX_REQUESTS:
            return False
        self._asked[same] += 1
        return self._bytes < MAX_PAGE_BYTES

    def _note_call(self, ask: Ask, answer: Answer, is_prompted: bool) -> None:
        limit = MAX_JSONP_BYTES if ask.kind == "script" else MAX_JSON_BYTES
        if ask.kind == "stylesheet" or len(answer.body) > limit or not answer.is_data:
            return
        text = answer.text
        if (data := load_json(text)) is not None:
            post = (ask.body or b"").decode(errors="replace") if ask.method == "POST" else None
            self.calls.append(
                Call(ask.url, post, tuple(ask.own_headers.items()), text, data, time(), is_prompted)
            )
