"""Sites that scripts build, collected from their home page with `render=no`."""

import json
from datetime import UTC, date, datetime, timedelta
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support.pages import add_stories, headline, links, listing, paragraphs, path_of, story, titles
from tests.support.processes import scrapy
from tests.support.site import Reply, redirect

SHELL = '<html><head><title>示例网</title><script src="/app.js"></script></head><body><div id="app"></div>'


def as_json(value):
    return Reply(json.dumps(value), kind="application/json")


def parameter(text, name):
    return parse_qs(urlsplit(text).query or text).get(name, [""])[0]


def rows_of(numbers):
    return [{"url": path_of(number), "title": headline(number)} for number in numbers]


@pytest.fixture
def crawl(collector, tmp_path):
    def crawl(*sites, rules="", **named):
        if rules:
            (tmp_path / "rules.toml").write_text(rules, "utf-8")
            named["rules"] = tmp_path / "rules.toml"
        named.setdefault("seeds", ",".join(site.url + "/" for site in sites))
        return collector.run(render="no", **named)

    return crawl


def test_addresses_in_data_attributes_need_no_rule(make_site, collector, crawl):
    button, api, rows = (make_site(f"127.0.0.{number}") for number in (1, 2, 3))
    more = '<a href="javascript:;" data-url="/more?page=2">加载更多</a>'
    found = add_stories(button, range(30))
    button["/"] = listing(*found[:6], after=more)
    for page in range(2, 6):
        button[f"/more?page={page}"] = links(*found[6 * page - 6 : 6 * page])
    api["/"] = listing(*add_stories(api, range(30, 45))[:5], after=more)
    api["/more?page=2"] = as_json({"list": rows_of(range(35, 40)), "has_more": True})
    api["/more?page=3"] = as_json({"list": rows_of(range(40, 45)), "has_more": False})
    cards = (f'<li data-link="{url}">{text}</li>' for url, text in add_stories(rows, range(45, 55)))
    rows["/"] = listing(after="".join(cards))
    crawl(button, api, rows, depth=1)
    assert collector.titles() == titles(range(55))
    assert "/more?page=4" not in api.paths


def test_rules_for_posts_cursors_days_and_stories_in_json(make_site, collector, crawl):
    posting, scrolling, daily, shell = (make_site(f"127.0.0.{number}") for number in (1, 2, 3, 4))
    posted = list(range(30))
    posting["/"] = listing(*add_stories(posting, range(31))[:10], after="<button>加载更多</button>")

    def page_of_posted(asked):
        assert asked.headers["Content-Type"] == "application/x-www-form-urlencoded"
        page = int(parameter(asked.body.decode(), "page"))
        return as_json({"rows": rows_of(posted[10 * page - 10 : 10 * page])})

    def after_cursor(asked):
        start = int(parameter(asked.path, "k").removeprefix("a+/") or 100)
        return as_json({"rows": rows_of(range(start, start + 10)), "k": f"a+/{start + 10}" * (start < 120)})

    def story_in_json(asked):
        number = json.loads(asked.body)["id"]
        html = "".join(f"<p>{line}</p>" for line in paragraphs(number))
        return as_json({"data": {"title": headline(number), "html": html, "time": f"{today} 08:00"}})

    today = datetime.now(UTC).date() - timedelta(days=1)
    for site, numbers in ((posting, range(31)), (scrolling, range(100, 130)), (daily, range(200, 206))):
        add_stories(site, numbers, day=str(today))
    posting["/more"] = page_of_posted
    scrolling["/"], scrolling.otherwise = SHELL, after_cursor
    scrolling["/robots.txt"] = Reply("", 404)
    daily["/"] = SHELL
    for back, numbers in ((0, [200, 201]), (2, [202, 203]), (9, [204, 205])):
        daily[f"/{today - timedelta(days=back):%Y%m%d}.json"] = as_json(rows_of(numbers))
    shell["/"], shell["/api/story"] = SHELL, story_in_json
    shell["/api/list"] = lambda asked: as_json([{"id": 300 + n} for n in range(5) if b"1" in asked.body])
    rules = """
        [[site]]
        match = "127.0.0.1"
        paging = { url = "/more", post = "page={page}" }
        [[site]]
        match = "127.0.0.2"
        paging = { url = "/feed?k={cursor}", cursor = "json:k" }
        [[site]]
        match = "127.0.0.3"
        paging = "/{date:%Y%m%d}.json"
        [[site]]
        match = "127.0.0.4"
        paging = { url = "/api/list", post = '{"page": {page}}' }
        links = "json:[].join('', ['/#/news/', to_string(id)])"
        api = { page = "/#/news/{id}", url = "/api/story", post = '{"id": {id}}' }
        title = "json:data.title"
        text = "json:data.html"
        published = "json:data.time"
    """
    named = {"rules": rules, "since": today - timedelta(days=4), "undated": "yes"}
    crawl(posting, scrolling, daily, shell, **named)
    expected = [*range(30), *range(100, 130), *range(200, 204), *range(300, 305)]
    assert collector.titles() == titles(expected)
    first = next(one for one in collector.stories() if one.title == headline(300))
    assert (first.url, first.text.splitlines()) == (f"{shell.url}/#/news/300", paragraphs(300))
    assert (first.language, first.published) == ("zh", f"{today}T08:00:00")

    posted.insert(0, 30)
    posting.log.clear()
    scrolling.log.clear()
    crawl(posting, scrolling, daily, shell, **named)
    assert collector.titles() == titles([30, *expected])
    assert b"page=3" not in [asked.body for asked in posting.log]
    assert not any("k=a%2B%2F120" in path for path in scrolling.paths)


def test_each_item_of_a_page_is_a_story_with_a_stable_id(site, make_site, collector, crawl):
    def show(numbers):
        rows = [
            f"<li><i>09:{number:02}</i>【{headline(number)}】{paragraphs(number, 1)[0]}" for number in numbers
        ]
        pager = '<a href="/flash/?page=2">下一页</a>'
        site["/flash/"] = listing(
            after=f'<h3>2026年3月5日</h3><ul id="flash">{"".join(rows[:10])}</ul>{pager}'
        )
        site["/flash/?page=2"] = listing(
            after=f'<h3>2026年3月5日</h3><ul id="flash">{"".join(rows[10:])}</ul>'
        )

    def feed(asked):
        older = [number for number in in_json if number < int(parameter(asked.path, "before") or 999)]
        rows = [
            {"id": n, "title": headline(n), "content": paragraphs(n, 1)[0], "ctime": 1772700000 + n}
            for n in older
        ]
        return as_json({"rows": rows[:4]})

    live, in_json = make_site("127.0.0.2"), list(range(120, 100, -1))
    live["/"], live["/robots.txt"], live.otherwise = SHELL, Reply("", 404), feed
    rules = """
        [[site]]
        match = "127.0.0.1"
        items = "css:#flash li"
        [[site]]
        match = "127.0.0.2"
        paging = { url = "/feed?before={cursor}", cursor = "json:rows[].id" }
        items = "json:rows"
    """
    site["/"] = listing("/flash/", *add_stories(site, [99]))
    show(range(20, 0, -1))
    assert "failed" not in crawl(site, live, rules=rules).stdout
    assert scrapy("status", "--check", "--library", collector.folder).returncode == 0
    first = {one.title: one for one in collector.stories()}
    assert sorted(first) == titles([*range(1, 21), 99, *in_json])
    assert first[headline(3)].published == "2026-03-05T09:03:00"
    assert first[headline(3)].url.startswith(f"{site.url}/flash/#")
    assert first[headline(103)].url == f"{live.url}/#103"

    show(range(32, 0, -1))
    in_json[:0] = range(125, 120, -1)
    live.log.clear()
    assert "17 new" in crawl(site, live, rules=rules).stdout
    assert {one.id for one in first.values()} < {one.id for one in collector.stories()}
    assert "/feed?before=122" in live.paths
    assert "/feed?before=118" not in live.paths

    ids = [one.id for one in collector.stories()]
    file = collector.folder.parent / "rules.toml"
    file.write_text(rules.replace('"json:rows"', '{ rows = "json:rows", source = "json:\'快讯\'" }'), "utf-8")
    collector.run("reparse", "--prune", rules=file)
    assert [one.id for one in collector.stories()] == ids
    assert {one.source for one in collector.stories() if one.url.endswith(("#103", "#125"))} == {"快讯"}


def publish(site, day, number):
    """An issue of two printed pages, with a story on each."""
    folder = f"/html/{day:%Y-%m/%d}"
    pages = [(f"{folder}/node_{page}.htm", f"第{page}版") for page in (1, 2)]
    for page, (path, _) in enumerate(pages):
        own = f"{folder}/content_{70000 + number + page}.htm"
        site[own] = story(number + page, day=str(day))
        site[path] = listing(*pages, (own, headline(number + page)), after='<div id="calendar"></div>')
    return pages[0][0]


def test_a_newspapers_earlier_issues_are_found_across_days_without_one(make_site, collector, crawl):
    forwarding, linking = make_site("127.0.0.1"), make_site("127.0.0.2")
    newest = date(2026, 3, 5)
    for start, site in ((0, forwarding), (100, linking)):
        for number, back in enumerate([0, 1, 8, 38, 75]):
            publish(site, newest - timedelta(days=back), start + 2 * number)
    forwarding["/"] = redirect(publish(forwarding, newest, 0))
    linking["/"] = listing((publish(linking, newest, 100), "今日报纸"))
    crawl(forwarding, linking)
    assert collector.titles() == titles([*range(8), *range(100, 108)])
    assert min(forwarding.paths[1:]) == f"/html/{newest - timedelta(days=38 + 31):%Y-%m/%d}/node_1.htm"
    assert scrapy("status", "--check", "--library", collector.folder).returncode == 0

    forwarding.log.clear()
    publish(forwarding, newest + timedelta(days=1), 20)
    forwarding["/"] = redirect(publish(forwarding, newest + timedelta(days=3), 22))
    crawl(forwarding, linking)
    assert collector.titles() == titles([*range(8), *range(20, 24), *range(100, 108)])


def test_since_and_until_choose_the_issues_and_fill_a_seeds_date(make_site, collector, crawl):
    paper, templated = make_site("127.0.0.1"), make_site("127.0.0.2")
    for number, day in enumerate([date(2025, 1, 2), date(2025, 1, 9), date(2025, 1, 11), date(2026, 3, 5)]):
        paper["/"] = redirect(publish(paper, day, 2 * number))
        templated[f"/roll?d={day:%y%m%d}"] = listing(*add_stories(templated, [100 + number], day=str(day)))
    crawl(
        seeds=f"{paper.url}/,{templated.url}/roll?d={{date:%y%m%d}}", since="2025-01-08", until="2025-01-12"
    )
    assert collector.titles() == titles([2, 3, 4, 5, 101, 102])
    fronts = sorted(path for path in paper.paths if path.endswith("node_1.htm"))
    assert fronts[:-1] == [f"/html/2025-01/{day:02}/node_1.htm" for day in range(8, 13)]


def test_a_seed_of_days_that_are_over_is_not_read_in_every_run(site, collector, crawl):
    site["/0109/"] = listing(*add_stories(site, [1], day="2025-01-09"))
    named = {"seeds": site.url + "/{date:%m%d}/", "since": "2025-01-08", "until": "2025-01-09"}
    assert "1 new" in crawl(**named).stdout
    site.log.clear()
    crawl(**named)
    assert ("/0108/" in site.paths, "/0109/" in site.paths) == (True, False)
