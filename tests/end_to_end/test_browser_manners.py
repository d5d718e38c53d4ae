"""The browser keeps the crawl's promises, whatever a page does."""

import re
import select
import signal
import socket
import threading
from contextlib import suppress

import psutil
import pytest

from tests.support.pages import headline, listing, path_of, titles
from tests.support.processes import BROWSER, finish, wait_until
from tests.support.scripted import as_json, script, shell, story_shell
from tests.support.site import Reply, redirect

pytestmark = pytest.mark.skipif(not BROWSER, reason="Chromium is not installed (apt-get install chromium)")

PRIVATE_CALLS = """
const there = "http://HOST/";
fetch(there), fetch("/bounce"), navigator.sendBeacon(there), new EventSource(there), import(there + "a.js");
new WebSocket("ws://HOST/"), window.open(there);
new Worker(URL.createObjectURL(new Blob([`fetch("${there}"); new WebSocket("ws://HOST/")`])));
document.body.insertAdjacentHTML("beforeend", `<iframe src="${there}"></iframe><iframe></iframe>
  <link rel="preconnect" href="${there}"><link rel="prefetch" href="${there}">
  <object data="${there}"></object>`);
for (const Peer of [window.RTCPeerConnection, frames[1].RTCPeerConnection].filter(Boolean)) {
  const peer = new Peer({ iceServers: [{ urls: ["stun:HOST"] }] });
  peer.createDataChannel(""), peer.setLocalDescription();
}
"""
MISCHIEF = [
    "alert(1), confirm(2), prompt(3), print(); onbeforeunload = (event) => event.preventDefault()",
    """for (let n = 0; n < 50; n++) window.open("/never/window");
    Object.assign(document.createElement("a"), { href: "/never/tab", target: "_blank" }).click()""",
    """Object.assign(document.createElement("a"), { href: "/never/a.zip", download: "a.zip" }).click();
    location = "/never/b.zip" """,
    """document.body.insertAdjacentHTML("beforeend", `<form action="/never/form">
      <button>加载更多</button></form>
      <i style="background: url(/never/a.png); font-family: f">字</i>
      <video autoplay src="/never/a.mp4"></video>
      <style>@font-face { font-family: f; src: url(/never/f.woff2) }</style>`);
    new Image().src = "/never/b.png", document.forms[0].submit();
    fetch("/never/delete", { method: "DELETE" })""",
    """fetch("/forbidden/list"), setInterval(() => fetch(`/poll?_=${Date.now()}`), 100);
    setInterval(() => (document.title += ""), 20)""",
]


def offer(site, pages):
    for number, page in enumerate(pages):
        site[path_of(number)] = page
    site["/"] = listing(*((path_of(number), headline(number)) for number in range(len(pages))))


def browsers_of(process):
    """Its driver is one of them."""
    found = []
    for child in psutil.Process(process.pid).children(recursive=True):
        with suppress(psutil.Error):
            found += [child] * ("python" not in child.name())
    return found


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def private():
    """A port on another loopback address, for TCP and UDP. Whatever arrives there stays to be seen."""
    with socket.create_server(("127.0.0.9", 0)) as stream, socket.socket(type=socket.SOCK_DGRAM) as datagrams:
        datagrams.bind(stream.getsockname())
        yield stream, datagrams


def test_no_page_does_harm(site, collector, private):
    host = "{}:{}".format(*private[0].getsockname())
    codes = [PRIVATE_CALLS.replace("HOST", host), *MISCHIEF]
    offer(site, [*(story_shell(number, code) for number, code in enumerate(codes)), shell("for (;;);")])
    site["/robots.txt"] = Reply("User-agent: *\nDisallow: /forbidden/", kind="text/plain")
    site["/bounce"] = redirect(f"http://{host}/")

    result = collector.crawl(site, render="yes", DOWNLOAD_TIMEOUT=6)

    assert collector.titles() == titles(range(len(codes)))
    assert "1 hung or crashed the browser twice" in result.stdout
    assert "/bounce" in site.paths
    assert select.select(private, [], [], 0)[0] == []
    assert [path for path in site.paths if re.match("/never|/forbidden", path)] == []
    assert 1 <= sum(path.startswith("/poll") for path in site.paths) <= 3
    assert all(asked.headers["User-Agent"].startswith("newsspider/") for asked in site.log)


def test_a_pages_requests_take_turns_and_the_proxy(make_site, collector):
    proxy, site = make_site(), "http://news.example"
    parts = "".join(f'<script src="/{name}.js"></script>' for name in "abc")
    proxy[f"{site}/"] = listing(*((path_of(number), headline(number)) for number in range(2)))
    for number in range(2):
        proxy[site + path_of(number)] = story_shell(number).replace("<script>", f"{parts}<script>")
    for name in "abc":
        proxy[f"{site}/{name}.js"] = script("")

    collector.run(seeds=site, env={"http_proxy": proxy.url}, DOWNLOAD_DELAY=0.4)

    assert collector.titles() == titles(range(2))
    assert sorted(path for path in proxy.paths if path.endswith(".js")) == [f"{site}/{n}.js" for n in "abc"]
    # A busy machine can bring two arrivals closer, but hardly all of them.
    assert sum(gap > 0.2 for gap in proxy.gaps()) >= len(proxy.gaps()) - 1


@pytest.fixture
def held(site):
    """A story whose page waits for an answer. Gives the events of its being asked, and being let go."""
    is_asked, is_free = threading.Event(), threading.Event()

    def answer(asked):
        is_asked.set()
        is_free.wait(60)
        return as_json({})

    page = (
        story_shell(0)
        .replace("<script>", "<script>fetch('/wait').then(() => {")
        .replace("</script>", "})</script>")
    )
    offer(site, [page])
    site["/wait"] = answer
    yield is_asked, is_free
    is_free.set()


@pytest.mark.parametrize("mishap", [signal.SIGKILL, signal.SIGSTOP], ids=["crash", "hang"])
def test_a_broken_browser_costs_one_retry(site, collector, held, mishap):
    process = collector.start(seeds=site.url, DOWNLOAD_TIMEOUT=6)
    assert held[0].wait(90)
    browsers = browsers_of(process)
    for browser in browsers:
        with suppress(psutil.Error):
            browser.send_signal(mishap)
    held[1].set()
    result = finish(process)
    assert (result.returncode, "Traceback" in result.stderr) == (0, False), result.stderr
    assert collector.titles() == titles([0])
    assert site.paths.count("/wait") == 2
    wait_until(lambda: all(map(is_gone, browsers)))


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL], ids=["stopped", "killed"])
def test_no_browser_outlives_the_crawl(site, collector, held, ending):
    process = collector.start(seeds=site.url, DOWNLOAD_TIMEOUT=600)
    assert held[0].wait(90)
    browsers = browsers_of(process)
    assert len(browsers) > 2
    process.send_signal(ending)
    assert "Traceback" not in finish(process, timeout=45).stderr
    wait_until(lambda: all(map(is_gone, browsers)))
    assert collector.titles() == []
