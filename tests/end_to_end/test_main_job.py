"""A site with known answers, crawled by the real command."""

import json
from urllib.parse import quote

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
from tests.support.site import Reply, redirect

ONE_AT_A_TIME = {"CONCURRENT_REQUESTS": 1, "CONCURRENT_REQUESTS_PER_DOMAIN": 1}


def test_every_story_and_picture_is_saved_and_nothing_else(site, any_collector, tmp_path):
    site["/robots.txt"] = Reply("User-agent: *\nDisallow: /private/\n", kind="text/plain")
    site["/"] = listing(
        "/economy/", "/about.html", "/private/1.html", "/missing.html", "/report", title="示例网"
    )
    site["/economy/"] = listing(*add_stories(site, range(1, 6)))
    site["/about.html"] = (
        "<title>关于我们</title><h1>关于我们</h1><p>本网成立多年，欢迎联系我们。电话：010-0000000</p>"
    )
    site["/private/1.html"] = story(99)
    site["/report"] = Reply(iter(lambda: b"%PDF" * 1000, None), kind="application/pdf")
    site[path_of(1)] = story(1, pictures=["/p/a.png", "/p/b.jpg"])
    site["/p/a.png"], site["/p/b.jpg"] = picture(1), picture(2, "JPEG")

    result = any_collector.run("crawl", "news", "-O", tmp_path / "items.jsonl", seeds=site.url)

    assert any_collector.titles() == titles(range(1, 6))
    assert "/private/1.html" not in site.paths
    assert site.repeated() == []
    items = [json.loads(line) for line in (tmp_path / "items.jsonl").read_text("utf-8").splitlines()]
    first = next(item for item in items if item["title"] == headline(1))
    assert len(items) == 5
    assert first["text"] == "\n".join(paragraphs(1))
    assert (first["published"], first["source"], first["group"]) == (
        "2026-03-05T09:30:00",
        "示例日报",
        first["id"],
    )
    text_file = any_collector.folder / first["text_path"]
    assert first["text_path"] == f"stories/127.0.0.1/2026-03-05/{headline(1)}-{first['id']}.txt"
    header, body = text_file.read_text("utf-8").split("\n\n")
    assert body == first["text"] + "\n"
    assert header.splitlines()[:2] == [f"Title: {headline(1)}", f"URL: {site.url}{path_of(1)}"]
    shown = [
        (text_file.parent / line[7:]).read_bytes()
        for line in header.splitlines()
        if line.startswith("Image: ")
    ]
    assert shown == [site["/p/a.png"].body, site["/p/b.jpg"].body]
    for line in (
        "5 new, 0 already stored",
        "Pictures: 2",
        "1 forbidden by robots.txt",
        "1 HTTP 404",
        "1 not a page",
    ):
        assert line in result.stdout
    assert "'title_filter/rejected/not a story': 3" in result.stderr
    assert paragraphs(1)[0] not in result.stderr


@pytest.fixture
def tree(site):
    site["/"] = listing("/a/", "/b/", "/c/")
    for index, name in enumerate("abc"):
        site[f"/{name}/"] = listing(f"/{name}/sub/")
        site[f"/{name}/sub/"] = listing(*add_stories(site, [index]))
    return site


def test_breadth_first_by_default(tree, collector):
    collector.crawl(tree, **ONE_AT_A_TIME)
    assert tree.paths == ["/", "/a/", "/b/", "/c/", "/a/sub/", "/b/sub/", "/c/sub/", *map(path_of, range(3))]


def test_depth_first(tree, collector):
    collector.crawl(tree, order="depth", **ONE_AT_A_TIME)
    assert tree.paths[:5] == ["/", "/a/", "/a/sub/", path_of(0), "/b/"]
    assert collector.titles() == titles(range(3))


@pytest.mark.parametrize("limit", [{"depth": 2}, {"DEPTH_LIMIT": 2}, {"NEWS_DEPTH": 2}])
def test_depth_is_kept_and_no_story_comes_with_a_reason(tree, collector, limit):
    result = collector.crawl(tree, **limit)
    assert len(tree.paths) == 7
    assert "No new story: none of the pages read is a story" in result.stdout


def test_a_shorter_way_found_later_frees_what_was_too_deep(site, pg_collector):
    site["/"] = listing("/long/", "/short/")
    site["/long/"] = listing("/long/way/")
    site["/long/way/"] = site["/short/"] = listing("/hub/")
    site["/hub/"] = listing(*add_stories(site, [1]))
    pg_collector.crawl(site, order="depth", **ONE_AT_A_TIME)
    assert site.paths == ["/", "/long/", "/long/way/", "/hub/", "/short/", path_of(1)]


def test_limit_is_exact_and_the_next_run_goes_on(site, collector):
    site["/"] = listing(*add_stories(site, range(30)))
    assert "Stopped at the limit" in collector.crawl(site, limit=7).stdout
    assert len(collector.stories()) == len(collector.files("stories")) == 7
    assert "23 new, 7 already stored" in collector.crawl(site).stdout


def test_variants_of_a_url_are_one_page_and_bad_links_cost_only_themselves(site, collector):
    one = path_of(1)
    same = [
        one,
        f"{one}#top",
        f"{one}?utm_source=a&spm=b",
        f"{one};jsessionid=0A1B2C3D4E5F6A7B",
        f"/x/..{one}",
    ]
    bad = [
        "http://[bad",
        "javascript:go()",
        "mailto:a@b.example",
        "http://a.example:x/",
        "file:///etc/passwd",
    ]
    site["/"] = listing(*bad, *same, f"{one}?mine=1", "/q?a=1&b=2", "/q?b=2&a=1&a=1", "/Case", "/case")
    add_stories(site, [1])
    collector.crawl(site, NEWS_TRACKING_PARAMETERS="mine")
    assert sorted(site.paths) == sorted(["/", one, "/q?a=1&b=2", "/Case", "/case"])


def test_base_area_frames_refresh_and_redirects(site, collector):
    add_stories(site, range(1, 6))
    site["/"] = '<frameset><frame src="/frame.html"></frameset>'
    site["/frame.html"] = listing(
        "/forward", "/moved", "/moved-too", "/based/", after=f'<map><area href="{path_of(1)}"></map>'
    )
    site["/forward"] = f'<meta http-equiv="refresh" content="0; url={path_of(2)}">'
    site["/moved"] = site["/moved-too"] = redirect(path_of(3), 301)
    site["/based/"] = listing("100004.html", head='<base href="/news/">') + "</html>" + links(path_of(5))
    collector.crawl(site, depth=2)
    assert collector.titles() == titles(range(1, 6))
    assert site.repeated() == []


def test_a_redirect_that_hands_out_a_cookie_is_followed_and_a_loop_ends(site, collector):
    site["/"] = listing("/gate.html", "/loop", "/ping")
    cookie = {"Set-Cookie": "ok=1; Path=/"}
    site["/gate.html"] = lambda asked: (
        story(1) if "Cookie" in asked.headers else redirect("/gate.html", **cookie)
    )
    site["/loop"], site["/ping"], site["/pong"] = redirect("/loop"), redirect("/pong"), redirect("/ping")
    result = collector.crawl(site)
    assert collector.titles() == titles([1])
    assert "2 too many redirects" in result.stdout


def test_pages_decode_whatever_they_claim(site, collector):
    site["/"] = Reply(listing("/1.html", "/2.html", "/3.html?栏目=要闻").encode("gbk"), kind="text/html")
    site["/1.html"] = Reply(story(1).encode("gbk"))
    site["/2.html"] = Reply(story(2, head='<meta charset="gb2312">'), kind="text/html; charset=iso-8859-1")
    site[f"/3.html?{quote('栏目=要闻', '=', 'gbk')}"] = Reply(story(3).encode("gb18030"), kind=None)
    collector.crawl(site)
    assert [saved.text for saved in collector.stories()] == ["\n".join(paragraphs(n)) for n in (1, 2, 3)]


@pytest.mark.parametrize(
    ("scope", "reached"), [("path", [1]), ("host", [1, 2]), ("site", [1, 2, 3]), ("web", [1, 2, 3, 4])]
)
def test_scopes(site, collector, scope, reached):
    hosts = ["news.daily.example", "sport.daily.example", "other.example"]
    near, beside, far = (f"http://{host}:{site.port}" for host in hosts)
    site["/in/"] = listing("/in/1.html", "/2.html", f"{beside}/3.html", f"{far}/4.html")
    site.pages |= {"/in/1.html": story(1)} | {f"/{number}.html": story(number) for number in (2, 3, 4)}
    names = {"TEST_HOSTS": " ".join(f"{host}=127.0.0.1" for host in hosts)}
    collector.run(seeds=f"{near}/in/", scope=scope, NEWS_ALLOW_PRIVATE=True, env=names)
    assert collector.titles() == titles(reached)


def test_a_seed_that_has_moved_to_another_site_is_followed_there(site, make_site, collector):
    moved = make_site("127.0.0.2")
    site["/"] = redirect(moved.url, 301)
    moved["/"] = listing("/list/")
    moved["/list/"] = listing(*add_stories(moved, [1]))
    collector.crawl(site, NEWS_ALLOW_PRIVATE=True)
    assert collector.titles() == titles([1])


@pytest.mark.parametrize(
    ("arguments", "kept"),
    [
        ({"judge": "suffix"}, [1]),
        ({"judge": "contains"}, [1, 2]),
        ({"judge": "suffix", "words": "百科"}, [4]),
        ({"words": "百科"}, [4]),
    ],
)
def test_judges(site, collector, arguments, kept):
    site["/"] = listing(*add_stories(site, [1, 2, 3, 4]), title="首页")
    for number, suffix in {1: "示例新闻", 2: "资讯中心", 4: "示例百科"}.items():
        site[path_of(number)] = story(number, suffix=suffix)
    collector.crawl(site, **arguments)
    assert collector.titles() == titles(kept)


def test_pictures_on_a_cdn_behind_redirects_and_failing(site, make_site, collector):
    cdn = make_site("127.0.0.2")
    urls = [f"{cdn.url}/a.png", "/moved.png", "/gone.png", "/fake.png", "/huge.png", "/b.gif"]
    lazy = '<p><img src="/blank.gif" data-src="/lazy.png"></p>'
    site["/"] = story(1, pictures=urls).replace("</div></div>", f"{lazy}</div></div>")
    cdn["/a.png"], site["/b.gif"], site["/lazy.png"] = picture(1), picture(2, "GIF"), picture(3)
    site["/moved.png"] = redirect(f"{cdn.url}/guarded.png")
    cdn["/guarded.png"] = lambda asked: picture(4) if asked.headers.get("Referer") else Reply(status=403)
    site["/fake.png"] = Reply("<html>", kind="image/png")
    site["/huge.png"] = Reply(b"GIF89a\x00\x30\x00\x30" + picture(0, "GIF").body[10:], kind="image/gif")

    collector.crawl(site, NEWS_ALLOW_PRIVATE=True)

    [saved] = collector.stories()
    stored = [(collector.folder / "images" / image["path"]).read_bytes() for image in saved.images]
    assert stored == [picture(1).body, picture(4).body, picture(2, "GIF").body, picture(3).body]
    assert [failure["error"] for failure in saved.image_failures] == [
        "HTTP 404",
        "not a picture",
        "too many pixels",
    ]


def test_pictures_can_be_left_out_and_fetched_later(site, collector):
    site["/"] = listing(path_of(1))
    site[path_of(1)], site["/a.png"] = story(1, pictures=["/a.png"]), picture()
    collector.crawl(site, images="no")
    assert "/a.png" not in site.paths
    assert "1 updated" in collector.crawl(site).stdout
    assert len(collector.stories()[0].images) == 1
    assert site.repeated() == ["/"]


def test_stories_may_share_a_picture_under_different_spellings(site, collector):
    spellings = ["/p.png?a=1&b=2", "/p.png?b=2&a=1"]
    site["/"] = listing(*add_stories(site, range(20), pictures=spellings))
    site.pages |= dict.fromkeys(spellings, picture())
    collector.crawl(site)
    saved = [[image["url"] for image in story.images] for story in collector.stories()]
    assert saved == [story.image_urls for story in collector.stories()]
    assert len(saved) == 20
