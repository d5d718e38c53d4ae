"""Looking at the reader's pages: parsed, or in Chromium."""

from contextlib import contextmanager

import pytest

from tests.support.processes import BROWSER, GUARD, environment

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
