"""What a crawl that is left alone for months meets."""

import sqlite3
import time
from contextlib import closing

import pytest

from tests.support import bad_answers
from tests.support.formats import unpack
from tests.support.pages import add_stories, headline, listing, path_of, picture, story, titles
from tests.support.processes import finish, wait_until
from tests.support.site import Reply
from tests.support.watching import opened


def test_robots_txt_by_our_product_token_and_a_sitemap_on_another_site(site, make_site, collector):
    other = make_site("127.0.0.2")
    groups = f"User-agent: news\nDisallow: /\n\nUser-agent: NewsSpider\nDisallow: {path_of(1)}\n"
    site["/robots.txt"] = Reply(f"{groups}Sitemap: {other.url}/map.xml", kind="text/plain")
    site["/"] = listing(*add_stories(site, [1, 2]))
    site[path_of(3)], other[path_of(4)] = story(3), story(4)
    entries = "".join(
        f"<url><loc>{url}</loc></url>" for url in (site.url + path_of(3), other.url + path_of(4))
    )
    other["/map.xml"] = Reply(f"<urlset>{entries}</urlset>", kind="application/xml")
    collector.crawl(site, USER_AGENT="Mozilla/5.0 (compatible; newsspider/0.1)", NEWS_ALLOW_PRIVATE=True)
    assert collector.titles() == titles([2, 3])


def test_a_picture_whose_host_refuses_a_referer_a_deleted_picture_and_a_nul_in_an_etag(site, pg_collector):
    site["/"] = Reply(listing(*add_stories(site, [1], pictures=["/a.png"])), headers={"ETag": '"a\0b"'})
    site["/a.png"] = lambda asked: Reply(status=403) if "Referer" in asked.headers else picture()
    pg_collector.crawl(site)
    pictures = pg_collector.files("images")
    [path] = pictures
    (pg_collector.folder / path).unlink()
    pg_collector.crawl(site)
    assert pg_collector.files("images") == pictures
    assert site.paths.count(path_of(1)) == 1


def test_the_clock_is_set_back(site, collector):
    site["/"] = listing(*add_stories(site, [1]))
    with opened(collector) as database, database.writing() as connection:
        # A run that is slow to end would forget the host, whose rest is over by then.
        connection.exec_driver_sql(
            "CREATE TRIGGER kept BEFORE DELETE ON hosts BEGIN SELECT RAISE(IGNORE); END"
        )
    collector.crawl(site, DOWNLOAD_DELAY=1)
    with closing(sqlite3.connect(collector.folder / "library.sqlite")) as database, database:
        assert database.execute("UPDATE hosts SET ready_at = ready_at + 28800").rowcount == 1
        database.execute("UPDATE frontier SET visited_at = visited_at + 28800")
        database.execute("UPDATE crawls SET round_started_at = round_started_at + 28800")
    site["/"] = listing(*add_stories(site, [1, 2]))
    assert "1 new" in collector.crawl(site, DOWNLOAD_DELAY=1).stdout


def test_runs_that_cron_starts_during_a_long_one_bring_news_and_do_not_pile_up(site, collector):
    slow = {"seeds": site.url, "DOWNLOAD_DELAY": 0.1, "NEWS_READERS": 0}
    site["/old/"] = listing(*add_stories(site, range(100, 2100)))
    processes = []
    try:
        for number in range(3):
            site["/"] = listing("/old/", *add_stories(site, range(number + 1)))
            processes.append(collector.start(**slow))
            wait_until(lambda number=number: path_of(number) in site.paths)
            time.sleep(0.5)
        spare = finish(processes.pop())
        assert (spare.returncode, "still at work" in spare.stdout) == (0, True)
        assert [process.poll() for process in processes] == [None, None]
    finally:
        for process in processes:
            process.kill()
            finish(process)


def test_a_catalogue_on_another_host_of_the_site_is_given_up(site, collector):
    def answer(asked):
        if asked.headers["Host"].startswith("shop."):
            return listing(
                *(f"/{asked.path.strip('/')}x{name}/" for name in "abcdefghijklmnopqrstuvwxyz"), title="商城"
            )
        return site.pages.get(asked.path.removeprefix("http://www.news.example"), Reply(status=404))

    site["/"] = listing("/list/")
    site["/list/"] = listing(
        *add_stories(site, [1, 2]), *(f"http://shop.news.example/c{n}x/" for n in "abcdefghij")
    )
    site.otherwise = answer
    collector.run(seeds="http://www.news.example/", env={"http_proxy": site.url}, depth=4)
    assert collector.titles() == titles([1, 2])
    assert len(site.paths) < 200


def fill_old_site(site, is_well):
    """Behind a proxy, so that its addresses are those in the stored library."""
    rows = [(path_of(number), headline(number)) for number in range(30)]
    pages = {path_of(number): story(number) for number in range(30)}
    pages |= {"/": listing(*rows[:5], "/china/", "/world/", title="首页"), "/china/": listing(*rows[5:8])}
    pages["/world/"] = listing(*rows[8:25], after='<a href="/world/index_2.html">下一页</a>')
    pages["/world/index_2.html"] = listing(*rows[25:])
    if not is_well:
        pages |= dict.fromkeys([path_of(0), "/china/"], Reply(status=405))
        pages |= dict.fromkeys(map(path_of, (1, 2, 3)), bad_answers.maintenance())
    site.pages = {f"http://news.example{path}": page for path, page in pages.items()}
    return {"seeds": "http://news.example/", "topic": "记者 -股价", "env": {"http_proxy": site.url}}


@pytest.mark.parametrize("number", [1, 2])
def test_a_crawl_that_an_old_format_left_half_done_is_finished(number, site, any_collector):
    """The library is that of the site when it was not well, killed as it asked for story 15."""
    collector = unpack(f"{number}-half-done", any_collector)
    stored = {story.url: story for story in collector.stories() if story.title in titles(range(30))}
    assert 3 < len(stored) < 20
    collector.run(**fill_old_site(site, is_well=True))
    assert {*collector.titles()} >= {*titles(range(8, 30))}
    if number == 2:  # What failed in the resumed round waits for the next. Format 1 had dropped it.
        collector.run(**fill_old_site(site, is_well=True))
    assert collector.titles() == titles(range(30))
    assert [story for story in collector.stories() if story.url in stored] == list(stored.values())
    assert len(stored.keys() & site.paths) <= 2  # Those that were in hand at the kill.
