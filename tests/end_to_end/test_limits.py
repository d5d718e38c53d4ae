"""One site with everything too large, too deep or too slow, under a cap on memory and time."""

import gzip
import itertools
import resource
import time
import zlib
from contextlib import suppress

import psutil

from newsspider.page.links.collector import MAX_LINKS
from tests.support.pages import add_stories, links, listing, paragraphs, path_of, picture, story, titles
from tests.support.processes import finish
from tests.support.site import Reply, redirect

MB = 2**20


def drip(_):
    return Reply(time.sleep(0.2) or b"<p>" for _ in itertools.count())


def bomb(start, size):
    packer = zlib.compressobj(1, wbits=31)
    return packer.compress(start) + b"".join(packer.compress(b" " * MB) for _ in range(size)) + packer.flush()


def endless_story(asked):
    page = int(asked.path.removeprefix("/long/700123").removesuffix(".html").lstrip("_") or 1)
    pager = f'<div class="pages"><b>{page}</b><a href="/long/700123_{page + 1}.html">下一页</a></div>'
    return story(20, text=paragraphs(page + 500), after=pager)


def otherwise(asked):
    if asked.path.startswith("/hop/"):
        return redirect(f"/hop/{int(asked.path[5:]) + 1}")
    return endless_story(asked) if asked.path.startswith("/long/") else Reply(status=404)


def test_each_excess_costs_only_itself(site, collector):
    excesses = {
        "/large.html": Reply(b"<p>" + b"x" * 40 * MB),
        "/endless.html": lambda asked: Reply(itertools.repeat(b"<p>endless</p>" * 5000)),
        "/bomb.html": Reply(bomb(b"<p>", 1000), headers={"Content-Encoding": "gzip"}),
        "/drip.html": drip,
        "/nested.html": "<div>" * 200_000,
        "/dense.html": "<p>a</p><b>c</b>" * 600_000,
        "/links.html": links(*(f"http://elsewhere.example/{number}" for number in range(2 * MAX_LINKS))),
    }
    pictures = {
        "/pixels.png": Reply(b"GIF89a\xff\xff\xff\xff" + picture(0, "GIF").body[10:], kind="image/gif"),
        "/bytes.png": lambda asked: Reply(itertools.repeat(b"\x89PNG" * 20_000), kind="image/png"),
        "/drip.png": drip,
        "/good.png": picture(),
    }
    site.pages |= excesses | pictures
    site.otherwise = otherwise
    site["/robots.txt"] = Reply(f"Sitemap: {site.url}/map.xml.gz", kind="text/plain")
    site["/map.xml.gz"] = Reply(bomb(b"<urlset>", 1000), kind="application/gzip")
    site["/"] = listing(
        *excesses, "/hop/1", "/long/700123.html", "/" + "x" * 5000, *add_stories(site, range(20))
    )
    site[path_of(0)] = story(0, pictures=pictures)
    site[path_of(1)] = Reply(gzip.compress(story(1).encode()), headers={"Content-Encoding": "gzip"})
    cap = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_DATA, (1500 * MB, 1500 * MB))}

    process = collector.start(seeds=site.url, DOWNLOAD_TIMEOUT=10, NEWS_READERS=2, options=cap)
    peak = peak_memory(process, seconds=150)
    result = finish(process, timeout=1)

    assert result.returncode == 0
    assert collector.titles() == titles(range(21))
    assert peak < 600 * MB
    long, first = collector.stories()[:2]
    assert (len(long.page_urls), long.complete) == (100, False)
    assert [failure["error"] for failure in first.image_failures] == [
        "too many pixels",
        "too large",
        "timed out",
    ]
    assert len(first.images) == 1
    for reason in (
        "3 too large",
        "1 timed out",
        "1 too many redirects",
        "links past the first",
        "part of a feed",
    ):
        assert reason in result.stdout
    assert max(map(len, site.paths)) < 100
    print(f"peak memory {peak / MB:.0f} MB")


def peak_memory(process, seconds):
    """Of the crawl and its workers together."""
    peak, deadline, parent = 0, time.monotonic() + seconds, psutil.Process(process.pid)
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(psutil.Error):
            family = [parent, *parent.children()]  # Costly, and a new worker is still small when it is found.
            for _ in range(10):
                peak = max(peak, sum(one.memory_info().rss for one in family))
                time.sleep(0.02)
    return peak
