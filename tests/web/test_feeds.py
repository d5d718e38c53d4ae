from functools import partial

import feedparser
import pytest
from parsel import Selector

from newsspider.web.app import create_app
from newsspider.web.options import Reader
from tests.support.screens import address
from tests.support.stocking import REPORT, make_story, stock, tags


def test_a_search_or_a_topic_is_a_feed(database, client, page):
    odd = "<script>货轮</script> & \x08\uffff"
    stock(
        database,
        make_story("泊位改造", REPORT, id="1", published="2026-12-01T08:00+08:00", topics=tags("港口")),
        make_story("转载", REPORT, published="2026-12-02", site="b.example"),
        make_story(odd, odd, id="2", published="2026-12-03T08:00:00", url="javascript:alert(1)"),
        make_story("天气", "晴", published="2026-12-04"),
    )
    response = client.get(address(page("/", q="货轮"), "Atom feed"))
    feed = feedparser.parse(response.data)
    assert (feed.bozo, feed.version, response.mimetype) == (False, "atom10", "application/atom+xml")
    assert [(entry.title, entry.title_detail.type) for entry in feed.entries] == [
        ("<script>货轮</script> &", "text/plain"),
        ("泊位改造", "text/plain"),
    ]
    assert [entry.link for entry in feed.entries] == ["http://localhost/story/2", "http://a.example/1.html"]
    assert [entry.get("published") for entry in feed.entries] == [
        "2026-12-03T08:00:00+08:00",
        "2026-12-01T08:00:00+08:00",
    ]
    assert (
        client.get(feed.feed.links[0].href, headers={"If-None-Match": response.get_etag()[0]}).status_code
        == 304
    )

    of_topic = page("/", topic="港口").css("link[type='application/atom+xml']::attr(href)").get()
    assert [entry.id for entry in feedparser.parse(client.get(of_topic).data).entries] == [feed.entries[1].id]
    assert feedparser.parse(client.get("/feed.atom?q=雪").data).version == "atom10"


@pytest.mark.parametrize("prefix", ["", "/%E6%96%B0%E9%97%BB"], ids=["taken off", "passed on"])
def test_behind_a_proxy_every_link_leads_through_it(storage, prefix):
    stock(storage.database, make_story("泊位改造", REPORT, id="1"))
    options = Reader(str(storage.folder), password="b", edit=True, public_url="https://desk.example/新闻/")
    get = partial(create_app(lambda: storage, options).test_client().get, auth=("a", "b"))
    feed = feedparser.parse(get(f"{prefix}/feed.atom").data)
    public = "https://desk.example/新闻"
    assert [feed.feed.links[0].href, feed.entries[0].links[1].href] == [
        f"{public}/feed.atom",
        f"{public}/story/1",
    ]
    for path in ("", "/story/1", "/sources", "/topics", "/alerts"):
        shown = Selector(get(prefix + path or "/", follow_redirects=True).text)
        links = shown.xpath("//@href | //@src | //@action | //input[@name='back']/@value").getall()
        assert {link.split("/")[1] for link in links if link.startswith("/")} == {"新闻"}
