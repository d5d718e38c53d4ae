"""Site rules and ranking boards, through the real commands."""

import json
import sqlite3
import threading
import time
from contextlib import closing

import pytest

from tests.support.pages import add_stories, headline, listing, paragraphs, path_of, story, titles
from tests.support.processes import scrapy
from tests.support.site import Reply, redirect
from tests.support.watching import follow, patiently, wait_for_stories, watching


@pytest.fixture
def write_rules(tmp_path):
    def write(text):
        (tmp_path / "rules.toml").write_text(text, "utf-8")
        return tmp_path / "rules.toml"

    return write


def test_a_rule_mends_a_page_in_explain_reparse_and_crawl(site, collector, write_rules, tmp_path):
    aside = '<aside><b id="real">真正的标题在这里</b><i id="desk">经济部</i></aside>'
    site["/"] = listing(*add_stories(site, [1], after=aside))
    collector.crawl(site)
    assert collector.titles() == titles([1])
    rules = write_rules('[[site]]\nmatch = "127.0.0.1"\ntitle = "css:#real"\nfields = { desk = "css:#desk" }')
    (tmp_path / "page.html").write_text(site[path_of(1)], "utf-8")
    for page in (site.url + path_of(1), tmp_path / "page.html"):
        assert "真正的标题在这里    <- css:#real" in collector.explain(page, "--rules", rules)

    assert collector.command("rules", "list", "--json") == ""
    collector.run("reparse", "--rules", rules)
    rules.unlink()
    collector.run("reparse")
    assert "<- css:#real" in collector.explain(site.url + path_of(1), "--fields")
    [mended] = collector.stories()
    assert (mended.title, mended.extra) == ("真正的标题在这里", {"desk": "经济部"})
    assert list(collector.files("stories")) == [mended.text_path]
    assert collector.files("versions") == {}  # The page did not change, only its reading.

    site["/"] = listing(path_of(1), *add_stories(site, [2]))
    assert "Rules that found nothing: 1 127.0.0.1: title" in collector.crawl(site).stdout
    assert collector.stories()[1].title == headline(2)

    collector.command("rules", "remove", "127.0.0.1")
    collector.run("reparse")
    assert collector.titles() == titles([1, 2])


def test_a_running_watch_takes_up_a_rule_that_is_added(site, collector, write_rules):
    first = add_stories(site, [1])
    site["/"] = listing(*first)
    follow(collector, site.url + "/", since="2000-01-01")
    given = write_rules('[[site]]\nmatch = "127.0.0.1"\nheaders = { X-Rule = "given" }')
    with watching(collector, rules=given):
        wait_for_stories(collector, [site.url + path_of(1)])
        write_rules('[[site]]\nmatch = "127.0.0.1"\ntitle = "css:#real"\nheaders = { X-Rule = "added" }')
        assert scrapy("rules", "add", given, "--library", collector.folder).returncode == 0
        patiently(lambda: site.log[-1].headers.get("X-Rule") == "added")
        second = add_stories(site, [2], after='<aside><b id="real">真正的标题</b></aside>')
        site["/"] = listing(*first, *second)
        wait_for_stories(collector, [site.url + path_of(2)])
    assert site.log[0].headers["X-Rule"] == "given"
    assert collector.stories()[1].title == "真正的标题"


def test_a_jsonp_list_is_paged_by_a_rule(site, collector, write_rules):
    for page in range(1, 6):
        rows = [
            {"to": path} for path, _ in add_stories(site, range(page * 2, page * 2 + 2) if page < 5 else [])
        ]
        site[f"/api?p={page}"] = Reply(f"show({json.dumps({'rows': rows})});", kind="text/javascript")
    rules = write_rules(
        f'[[site]]\nmatch = "127.0.0.1"\nlinks = "json:rows[].to"\npaging = "{site.url}/api?p={{page}}"\n'
        f'never = "{path_of(9)}"'
    )
    collector.crawl(site, "/api?p=1", rules=rules, depth=1)
    assert collector.titles() == titles(range(2, 9))
    assert "/api?p=6" not in site.paths


@pytest.mark.parametrize("concurrency", [1, 4])
def test_a_sites_concurrency_and_headers(site, make_site, collector, write_rules, concurrency):
    other, lock, active, seen = make_site("127.0.0.2"), threading.Lock(), set(), []

    def slowly(asked):
        with lock:
            active.add(asked.path)
            seen.append(len(active))
        time.sleep(0.3)
        active.remove(asked.path)
        return Reply(status=404)

    site["/"], site.otherwise = listing(*map(path_of, range(10)), path_of(20)), slowly
    site[path_of(20)], site["/a.png"] = story(20, pictures=["/a.png"]), redirect(f"{other.url}/a.png")
    rules = write_rules(
        f'[[site]]\nmatch = "127.0.0.1"\nconcurrency = {concurrency}\nheaders = {{ X-Key = "k" }}'
    )
    collector.crawl(site, rules=rules, CONCURRENT_REQUESTS_PER_DOMAIN=2, NEWS_ALLOW_PRIVATE=True)
    assert max(seen) == concurrency
    assert {asked.headers.get("X-Key") for asked in site.log} == {"k"}
    assert {asked.headers.get("X-Key") for asked in other.log} == {None}


BOARDS = """
[[board]]
name = "by css"
url = "{url}/rank"
rows = "css:#hot tr"
fields = {{ title = "css:a", url = "css:a::attr(href)", clicks = "css:td:last-child" }}

[[board]]
name = "by regex"
url = "{url}/rank"
rows = 'regex:<a href="(?P<url>/news[^"]+)">(?P<title>[^<]+)</a></td><td>(?P<clicks>[^<]+)'

[[board]]
name = "by json"
url = ["{url}/rank.json", "{url}/rank2.json"]
rows = "json:data"
fields = {{ title = "json:t", url = "json:u", clicks = "json:n" }}
"""


def publish_ranking(site, numbers):
    rows = [{"u": path_of(n), "t": headline(n), "n": f"{n}.2万"} for n in numbers]
    cells = "".join(
        f'<tr><td><a href="{row["u"]}">{row["t"]}</a></td><td>{row["n"]}</td></tr>' for row in rows
    )
    site["/rank"] = f'<table id="hot">{cells}</table>'
    for path, part in {"/rank.json": rows[:1], "/rank2.json": rows[1:]}.items():
        site[path] = Reply(json.dumps({"data": part}), kind="application/json")


def exported_ranks(collector, tmp_path):
    assert (
        scrapy("export", "--boards", "--library", collector.folder, "-O", tmp_path / "b.jsonl").returncode
        == 0
    )
    ranks = {}
    for row in map(json.loads, (tmp_path / "b.jsonl").read_text("utf-8").splitlines()):
        ranks.setdefault(row["board"], []).append((row["day"] == "2020-01-01", row["rank"], row["title"]))
    assert len(ranks) == 3
    [same] = {tuple(sorted(rows)) for rows in ranks.values()}
    return [(rank, title) for _, rank, title in same]


def test_one_board_by_css_regex_and_json_over_two_periods(site, collector, write_rules, tmp_path):
    if (left := 3600 - time.time() % 3600) < 60:
        time.sleep(left)  # The runs below must fall into one hour.
    rules = write_rules(BOARDS.format(url=site.url))
    publish_ranking(site, [1, 2])
    collector.run("crawl", "boards", rules=rules)
    with closing(sqlite3.connect(collector.folder / "library.sqlite")) as database, database:
        database.execute("UPDATE board_snapshots SET day = '2020-01-01'")
        assert database.execute("SELECT numbers FROM board_rows").fetchone() == ('{"clicks": 12000}',)
    for numbers in ([3, 1], [2, 3]):
        publish_ranking(site, numbers)
        collector.run(
            "crawl", "boards", rules=rules, HTTPCACHE_ENABLED=True, HTTPCACHE_DIR=tmp_path / "cache"
        )
    expected = [(1, headline(2)), (2, headline(3)), (1, headline(1)), (2, headline(2))]
    assert exported_ranks(collector, tmp_path) == expected

    site["/rank"], site["/rank2.json"] = "<p>维护中</p>", Reply(status=500)
    assert "no snapshot" in collector.run("crawl", "boards", rules=rules, status=1).stderr
    assert exported_ranks(collector, tmp_path) == expected

    with closing(sqlite3.connect(collector.folder / "library.sqlite")) as database, database:
        database.execute("UPDATE board_rows SET title = 'spoilt' WHERE snapshot > 3")
    collector.run("reparse", rules=rules)
    assert exported_ranks(collector, tmp_path) == expected
    assert collector.stories() == []


def test_boards_can_collect_their_stories(site, pg_collector, write_rules):
    rules = write_rules(BOARDS.format(url=site.url))
    add_stories(site, [1, 2, 3], after=listing("/elsewhere"))
    for numbers in ([1, 2], [2, 3]):
        publish_ranking(site, numbers)
        pg_collector.run("crawl", "boards", rules=rules, stories="yes")
    assert [saved.text.splitlines() for saved in pg_collector.stories()] == [paragraphs(n) for n in (1, 2, 3)]
    assert sorted(path for path in site.paths if "rank" not in path) == [path_of(n) for n in (1, 2, 3)]
