"""Endless spaces and sites without news are given up, and real stories are not given up with them."""

import pytest

from tests.support.pages import add_stories, headline, listing, path_of, story, titles


@pytest.mark.parametrize(
    "onward",
    [
        lambda path: [f"/calendar?month={int(path.partition('=')[2] or 0) + step}" for step in (1, -1)],
        lambda path: [f"{path.rstrip('/')}/{name}/" for name in ("left", "right")],
        lambda path: [f"{path}{'&' if '?' in path else '?'}q{len(path)}="],
    ],
    ids=["calendar", "growing path", "growing query"],
)
def test_endless_spaces_end_without_a_depth_limit(site, collector, onward):
    site["/"] = listing("/calendar", *add_stories(site, range(3)))
    site.otherwise = lambda asked: listing(*onward(asked.path), path_of(1), title="日历")
    result = collector.crawl(site, depth=0, CONCURRENT_REQUESTS_PER_DOMAIN=2)
    assert collector.titles() == titles(range(3))
    assert len(site.paths) < 80
    assert "URL pattern that gives no stories" in result.stdout


def test_many_lists_before_the_first_story_are_not_given_up(site, pg_collector):
    site["/"] = listing("/section/")
    site["/section/"] = listing(*(f"/section/{number}/" for number in range(120)))
    for number in range(120):
        site[f"/section/{number}/"] = listing(*add_stories(site, [number]))
    assert "give" not in pg_collector.crawl(site).stdout.lower()
    assert pg_collector.titles() == titles(range(120))


def test_a_site_without_news_is_given_up(site, collector):
    site["/"] = listing(*(f"/shelf/{number}" for number in range(600)), title="商店")
    site.otherwise = lambda asked: listing("/", title="货架")
    result = collector.crawl(site)
    assert len(site.paths) < 250
    assert "Given up: 127.0.0.1 holds no news" in result.stdout


def test_stories_behind_many_tags_or_levels_are_found(site, collector):
    site["/"] = listing("/news/", "/map/")
    site["/news/"] = listing(*(f"/news/tag/t{number}/" for number in range(60)), *add_stories(site, [100]))
    site["/map/"] = listing(*(f"/map/p{province}/" for province in range(60)))
    for province in range(60):
        site[f"/map/p{province}/"] = listing(f"/map/p{province}/city/")
        site[f"/map/p{province}/city/"] = listing(*add_stories(site, [province]))
    site.otherwise = lambda asked: listing(title="标签")
    collector.crawl(site, depth=0)
    assert collector.titles() == titles([100, *range(60)])


def test_one_story_under_ever_new_urls_ends_even_when_it_is_off_topic(site, collector):
    site.otherwise = lambda asked: story(1, after=listing(f"{path_of(1)}?r={len(site.log)}"))
    collector.crawl(site, path_of(1), depth=0, topic="芯片")
    assert len(site.paths) < 50


def test_a_pager_whose_new_headlines_are_all_dead_ends(site, collector):
    for page in range(1, 400):
        rows = [(path_of(page * 3 + row), headline(page * 3 + row)) for row in range(3)]
        site[f"/list?page={page}"] = listing(*rows, after=f'<a href="/list?page={page + 1}">下一页</a>')
    collector.crawl(site, "/list?page=1")
    assert 20 < sum(path.startswith("/list") for path in site.paths) < 60
