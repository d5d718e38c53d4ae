"""Stories that plain links do not reach, stories of several pages, and the filters."""

import gzip
import json
from datetime import date, timedelta

import pytest

from tests.support.pages import (
    add_stories,
    headline,
    links,
    listing,
    paragraphs,
    path_of,
    picture,
    story,
    titles,
)
from tests.support.site import Reply


def rss(site, numbers):
    items = "".join(
        f"<item><title>{text}</title><link>{site.url}{path}</link></item>"
        for path, text in add_stories(site, numbers)
    )
    return Reply(
        f'<rss version="2.0"><channel><title>示例网</title>{items}</channel></rss>',
        kind="application/rss+xml",
    )


def sitemap(site, paths, index=False):
    outer, inner = ("sitemapindex", "sitemap") if index else ("urlset", "url")
    entries = "".join(f"<{inner}><loc>{site.url}{path}</loc></{inner}>" for path in paths)
    return f'<?xml version="1.0"?><{outer} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{outer}>'


def test_stories_only_in_a_feed_or_a_sitemap(site, collector):
    add_stories(site, [3, 4])
    site["/"] = listing(head='<link rel="alternate" type="application/rss+xml" href="/feed">')
    site["/feed"] = rss(site, [1, 2])
    site["/robots.txt"] = Reply(f"Sitemap: {site.url}/index.xml", kind="text/plain")
    site["/index.xml"] = Reply(sitemap(site, ["/a.xml.gz"], index=True), kind="text/xml")
    site["/a.xml.gz"] = Reply(
        gzip.compress(sitemap(site, map(path_of, [3, 4])).encode()), kind="application/gzip"
    )
    collector.crawl(site, depth=1)
    assert collector.titles() == titles([1, 2, 3, 4])


def test_feeds_and_json_lists_as_seeds(site, collector, tmp_path):
    site["/feeds/rss.xml"] = rss(site, [1])
    rows = [{"title": text, "url": site.url + path} for path, text in add_stories(site, [2, 3])]
    site["/api/list"] = Reply(f"show({json.dumps({'data': rows})})", kind="application/javascript")
    opml = tmp_path / "feeds.opml"
    opml.write_text(f'<opml><body><outline xmlUrl="{site.url}/feeds/rss.xml"/></body></opml>')
    collector.run(seeds=f"{opml},{site.url}/api/list", scope="path")
    assert collector.titles() == titles([1, 2, 3])


def name_of(page):
    return f"index_{page}.html" if page else "index.html"


PAGERS = {
    "link": lambda page, last: f'<a href="{name_of(page + 1)}">下一页</a>' * (page < last),
    "createPageHTML": lambda page, last: (
        f'<script>createPageHTML({last + 1}, {page}, "index", "html");</script>'
    ),
    "countPage": lambda page, last: f"<script>var currentPage = {page}; var countPage = {last + 1};</script>",
    "onclick": lambda page, last: (
        f"<a onclick=\"location.href='{name_of(page + 1)}'\">下一页</a>" * (page < last)
    ),
    "option": lambda page, last: (
        '<select onchange="location=this.value">'
        + "".join(
            f'<option value="{name_of(n)}"{" selected" * (n == page)}>{n + 1}</option>'
            for n in range(last + 1)
        )
        + "</select>"
    ),
}


def add_archive(site, folder, pages, pager="link"):
    """Each page is a list of links."""
    for number, rows in enumerate(pages):
        site[f"/{folder}/{name_of(number)}"] = listing(
            *rows, after=f'<div class="page">{PAGERS[pager](number, len(pages) - 1)}</div>'
        )


def test_every_kind_of_pager_is_walked_past_the_depth_limit(site, collector):
    for index, pager in enumerate(PAGERS):
        add_archive(
            site,
            pager,
            [add_stories(site, [index * 10 + 2 * n, index * 10 + 2 * n + 1]) for n in range(5)],
            pager,
        )
    records = "".join(f"<record><![CDATA[{links(row)}]]></record>" for row in add_stories(site, [50, 51]))
    site["/hanweb/index.html"] = listing(
        after=f'<script type="text/xml"><datastore>{records}</datastore></script>'
    )
    site["/"] = listing(*(f"/{folder}/index.html" for folder in (*PAGERS, "hanweb")))
    collector.crawl(site, depth=2)
    assert collector.titles() == titles(range(52))
    assert site.repeated() == []


def test_a_second_run_pages_only_as_far_as_there_is_news(site, pg_collector):
    def publish(count):
        rows = add_stories(site, range(count))[::-1]
        add_archive(site, "all", [rows[start : start + 3] for start in range(0, count, 3)])

    publish(45)
    pg_collector.crawl(site, "/all/index.html", depth=1)
    publish(50)
    site.log.clear()
    assert "5 new, 45 already stored" in pg_collector.crawl(site, "/all/index.html", depth=1).stdout
    assert [path for path in site.paths if path.startswith("/all/")] == [
        f"/all/{name_of(n)}" for n in range(3)
    ]


def test_an_endless_pager_ends(site, collector):
    def page(asked):
        number = int(asked.path.partition("=")[2] or 1)
        return listing(*add_stories(site, range(3)), after=f'<a href="/list?page={number + 1}">下一页</a>')

    site.otherwise = page
    collector.crawl(site, "/list", depth=0)
    assert len(collector.stories()) == 3
    assert len(site.paths) < 40


@pytest.mark.parametrize("shows_days", [True, False])
def test_since_and_until_also_stop_the_paging(site, collector, shows_days):
    days = [date(2026, 3, 31) - timedelta(days=number) for number in range(90)]
    rows = []
    for number, day in enumerate(days):
        [(path, text)] = add_stories(site, [number], day=day)
        rows.append((path, f"{text}</a><span>{day}</span><a>" if shows_days else text))
    rows[0] = add_stories(site, [0], day=None)[0]
    add_archive(site, "all", [rows[start : start + 3] for start in range(0, 90, 3)])
    result = collector.crawl(site, "/all/index.html", since="2026年3月22日", until="2026/3/25")
    assert collector.titles() == titles(range(6, 10))
    assert "1 no date" in result.stdout
    assert len(site.paths) <= (16 if shows_days else 24)
    collector.crawl(site, "/all/index.html", since="2026-03-22", until="2026-03-25", undated="yes")
    assert collector.titles() == titles([0, *range(6, 10)])


def test_topics_filter_and_tag(site, collector, tmp_path):
    texts = {1: "新的晶片工厂投产，AI芯片产量翻番。", 2: "芯片公司的股价上涨。", 3: "港口吞吐量创下新高。"}
    site["/"] = listing(*add_stories(site, [1, 2, 3, 4]))
    for number, text in texts.items():
        site[path_of(number)] = story(number, text=[*paragraphs(number), text])
    assert "3 off topic" in collector.crawl(site, topic="芯片 ai -股价").stdout
    named = tmp_path / "topics.toml"
    named.write_text('chips = "芯片"\nports = "港口，产量"\n', "utf-8")
    collector.crawl(site, topic=named)
    tags = [sorted(topic["name"] for topic in saved.topics) for saved in collector.stories()]
    assert tags == [["chips", "ports", "芯片 ai -股价"], ["chips"], ["ports"]]
    assert site.repeated() == ["/"]


def test_best_fetches_what_fits_the_topic_first(site, collector):
    rows = add_stories(site, range(40))
    site[path_of(35)] = story(35, title="青川县首条芯片生产线建成投产")
    rows[35] = (path_of(35), "青川县首条芯片生产线建成投产")
    site["/"] = listing(*rows)
    collector.crawl(site, topic="芯片", order="best", CONCURRENT_REQUESTS=1)
    assert site.paths[1] == path_of(35)
    assert len(site.paths) == 41


def add_paged_story(site, count=3):
    paths = ["/news/20260305/700123.html", *(f"/news/20260305/700123_{n}.html" for n in range(2, count + 1))]
    for number, path in enumerate(paths):
        pager = "".join(
            f"<b>{n + 1}</b>" if n == number else f'<a href="{other}">{n + 1}</a>'
            for n, other in enumerate(paths)
        )
        after = f'<div class="pages">{pager}</div><a href="{path_of(9)}">下一篇</a>'
        site[path] = story(1, text=paragraphs(10 + number), pictures=[f"/{number}.png"], after=after)
        site[f"/{number}.png"] = picture(number)
    return paths


@pytest.mark.parametrize("met", [[0], [2], [1, 2, 0]])
def test_a_story_of_three_pages_is_one_file_whichever_is_met(site, collector, met):
    paths = add_paged_story(site)
    site["/"] = listing(*(paths[index] for index in met))
    result = collector.crawl(site, depth=1)
    [saved] = collector.stories()
    assert saved.text.splitlines() == paragraphs(10) + paragraphs(11) + paragraphs(12)
    assert (saved.url, saved.complete) == (site.url + paths[0], True)
    assert [(image["url"], image["line"]) for image in saved.images] == [
        (f"{site.url}/{n}.png", 3 * n + 3) for n in range(3)
    ]
    assert len(collector.files("stories")) == 1
    assert site.repeated() == []
    assert "1 new, 0 already" in result.stdout


def test_a_missing_page_leaves_the_story_incomplete_until_it_is_back(site, pg_collector):
    paths = add_paged_story(site)
    site["/"] = listing(paths[0])
    page, site[paths[1]] = site[paths[1]], Reply(status=500)
    pg_collector.crawl(site, depth=1)
    [saved] = pg_collector.stories()
    assert (saved.text.splitlines(), saved.complete) == (paragraphs(10) + paragraphs(12), False)
    assert b"Incomplete:" in pg_collector.files("stories")[saved.text_path]

    site[paths[1]] = page
    site.log.clear()
    pg_collector.crawl(site, depth=1)
    [saved] = pg_collector.stories()
    assert (len(saved.text.splitlines()), saved.complete) == (9, True)
    assert site.paths == ["/", paths[1], "/1.png"]


def test_reprints_share_a_group_and_one_sites_copies_are_stored_once(site, make_site, pg_collector):
    other, text = make_site("127.0.0.2"), paragraphs(1, 6)
    canonical = '<link rel="canonical" href="/">'
    site["/"] = listing(path_of(1), "/print/1", path_of(2), path_of(3))
    site[path_of(1)] = site["/print/1"] = story(1, text=text)
    add_stories(site, [2, 3], head=canonical)
    other["/"] = story(7, text=["据示例日报消息。", *text[:-1]], day="2026-03-06")
    pg_collector.crawl(other)
    pg_collector.crawl(site)
    found = {saved.title: saved for saved in pg_collector.stories()}
    assert pg_collector.titles() == titles([1, 2, 3, 7])
    assert found[headline(1)].group == found[headline(7)].group != found[headline(2)].group
    assert (found[headline(1)].original, found[headline(7)].original) == (True, False)


def test_a_first_page_is_fetched_where_the_pager_says(site, collector):
    site["/"] = listing("/a/77.html?page=2", "/a/77.html?page=1")
    for page in (1, 2):
        pager = f'<div class="pages"><b>{page}</b> <a href="?page={3 - page}">{3 - page}</a></div>'
        site[f"/a/77.html?page={page}"] = story(1, text=paragraphs(page), after=pager)
    collector.crawl(site)
    [saved] = collector.stories()
    assert saved.text.splitlines() == paragraphs(1) + paragraphs(2)
    assert len(site.paths) == 3
