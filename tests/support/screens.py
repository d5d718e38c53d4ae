"""Looking at the reader's pages: parsed, or in Chromium."""

import re
import signal
from contextlib import contextmanager

import pytest

from newsspider.text.translation import Translator
from tests.support.processes import BROWSER, GUARD, environment, finish, start_scrapy

DESK, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 700}
QUICK = {"NEWS_WATCH_MIN": 1, "NEWS_WATCH_MAX": 2, "NEWS_ALERT_SECONDS": 0}
# Chromium would otherwise call its maker's servers.
_QUIET = [
    *("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def texts(page, selector):
    return page.css(selector).xpath("normalize-space()").getall()


def text(page, selector="main"):
    return " ".join(texts(page, selector))


def address(page, words):
    """Of the first link with these words."""
    return page.xpath("//a[normalize-space()=$words]/@href", words=words).getall()[0]


@contextmanager
def chromium():
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    if not BROWSER:
        pytest.skip("Chromium is not installed (apt-get install chromium)")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=GUARD / "chromium", env=environment(), args=_QUIET)


@contextmanager
def watched_tab(browser, reader, **options):
    """No page may log an error, as a broken policy or picture would, or ask another host for anything."""
    tab, complaints = browser.new_page(base_url=reader, **options), []
    tab.set_default_timeout(180_000)
    # Bad input is rightly answered with a 400, which Chromium logs.
    tab.on("console", lambda message: "status of 400" in message.text or complaints.append(message.text))
    tab.on("pageerror", lambda error: complaints.append(error))
    tab.on("request", lambda request: request.url.startswith((reader, "data:")) or complaints.append(request))
    try:
        yield tab
    finally:
        tab.close()
    assert not complaints, complaints


@contextmanager
def watching(collector):
    settings = [
        word for pair in (collector.settings | QUICK).items() for word in ("-s", "{}={}".format(*pair))
    ]
    process = start_scrapy("watch", "--library", collector.folder, "--port", 0, "-L", "ERROR", *settings)
    try:
        yield re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0]
    finally:
        process.send_signal(signal.SIGINT)
        done = finish(process)
    assert "Traceback" not in done.stderr, done.stderr


class Analyst:
    """Finds things by their words, in her language, and checks that each screen fits her window."""

    def __init__(self, tab, language):
        self.tab, self.t, self.tn = tab, Translator(language).t, Translator(language).tn

    def go(self, section):
        self.follow(self.tab.locator("header").get_by_role("link", name=self.t(section), exact=True))

    def follow(self, control):
        self.check_fit()
        with self.tab.expect_navigation():
            control.first.click()
        self.check_fit()

    def check_fit(self):
        assert self.tab.evaluate("document.documentElement.scrollWidth <= innerWidth"), self.tab.url

    def button(self, words, within="main", **values):
        return self.tab.locator(within).get_by_role("button", name=self.t(words, **values), exact=True)

    def link(self, words):
        return self.tab.locator("main").get_by_role("link", name=words)

    def sees(self, words, within="body"):
        self.tab.locator(within).get_by_text(words).first.wait_for()

    def headlines(self):
        return sorted(self.tab.locator(".hit h2").all_inner_texts())

    def downloads(self, words):
        with self.tab.expect_download() as download:
            self.link(words).first.click()
        return download.value.path().read_bytes()
