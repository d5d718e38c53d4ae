import json
from datetime import datetime
from html import escape

import pytest

from newsspider.listings.formats import read_listing
from newsspider.listings.texts import FeedText

URL = "http://feeds.example/all.xml"
LINES = ["临江市今天开通了三条公交线路。", "票价为 2 元，1 < 2 & 更便宜。", "首班车六点发车。"]
MARKUP = "".join(f"<p>{escape(line)}</p>" for line in LINES)


def rss(*items):
    return f"<rss><channel><title>示例</title><item>{'</item><item>'.join(items)}</item></channel></rss>"


def atom(*entries):
    return (
        f'<feed xmlns="http://www.w3.org/2005/Atom"><entry>{"</entry><entry>".join(entries)}</entry></feed>'
    )


def read(feed, with_texts=True):
    return read_listing(feed.encode(), URL, with_texts=with_texts)


@pytest.mark.parametrize(
    "feed",
    [
        rss(
            f"<link>/1</link><description>摘要。</description><content:encoded><![CDATA[{MARKUP}]]></content:encoded>"
        ),
        rss(f"<link>/1</link><description>{escape(MARKUP)}</description>"),
        rss(f"<link>/1</link><description>{escape(chr(10).join(LINES))}</description>"),
        atom(f'<link href="/1"/><content type="xhtml"><div>{MARKUP}</div></content>'),
        atom(f'<link href="/1"/><summary>摘要。</summary><content type="html">{escape(MARKUP)}</content>'),
        json.dumps({"version": "jsonfeed.org", "items": [{"url": "/1", "content_text": "\n".join(LINES)}]}),
    ],
)
def test_a_whole_text_is_read_however_the_feed_carries_it(feed):
    [(url, text)] = read(feed).texts.items()
    assert (url, text.page(url).text.splitlines()) == ("http://feeds.example/1", LINES)


@pytest.mark.parametrize(
    "body",
    [
        f"<description>{LINES[0]}</description>",
        f"<description>{escape(MARKUP)}随后[…]</description>",
        f"<content:encoded><![CDATA[{MARKUP}<p><a href='/1'>阅读全文 »</a></p>]]></content:encoded>",
    ],
)
def test_a_summary_is_no_text(body):
    listing = read(rss(f"<link>/1</link>{body}"))
    assert (len(listing.entries), listing.texts) == (1, {})


@pytest.mark.parametrize(
    "place", ["<link>/live/</link><guid>{}</guid>", "<link>/live/123456#p{}</link>", "<link>/</link>", ""]
)
def test_entries_without_a_page_of_their_own_are_briefs_whose_addresses_last(place):
    def item(n):
        return f"<title>快讯{n}</title>{place.format(n)}<description>第{n}条。</description>"

    own = "<title>有自己的页面</title><link>/news/123456.html</link><description>摘要。</description>"
    earlier, later = read(rss(item(2), item(1), own)), read(rss(item(3), item(2)))
    assert [link.url for link in earlier.entries] == ["http://feeds.example/news/123456.html"]
    assert [earlier.briefs[url].title for url in earlier.briefs.keys() & later.briefs.keys()] == ["快讯2"]
    assert len(earlier.briefs | later.briefs) == 3


def test_a_story_listed_twice_and_the_comments_of_a_feed_that_nobody_named_are_no_briefs():
    def items(link):
        return (
            f"<title>标题{n}</title><link>{link.format(n)}</link><description>文字。</description>"
            for n in (1, 2)
        )

    for listing in (
        read(rss(*items("/a/123456.html"))),
        read(rss(*items("/a/123456.html#c{}")), with_texts=False),
    ):
        assert (len(listing.entries), listing.briefs) == (1, {})


def test_an_entry_gives_its_time_in_its_own_zone_its_author_and_its_pictures():
    page = FeedText("", f'{MARKUP}<img src="/a.jpg">', "Thu, 05 Mar 2026 23:30:00 GMT", "张三").page(URL)
    assert (page.title, page.authors, page.language) == (LINES[0], ["张三"], "zh")
    assert page.published.isoformat() == datetime.fromisoformat("2026-03-06T07:30+08:00").isoformat()
    assert [picture.url for picture in page.images] == ["http://feeds.example/a.jpg"]
