"""The library as the crawl's memory: second runs, other arguments, `reparse` and `explain`."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from io import BytesIO

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from tests.end_to_end.test_coverage import add_paged_story
from tests.support.collector import Collector
from tests.support.pages import add_stories, headline, listing, paragraphs, path_of, picture, story, titles
from tests.support.site import Reply


def with_etag(page):
    tag = f'"{hash(page)}"'
    return lambda asked: (
        Reply(status=304) if asked.headers.get("If-None-Match") == tag else Reply(page, headers={"ETag": tag})
    )


def test_a_second_run_fetches_lists_and_failures_but_no_stored_story(site, pg_collector):
    site["/"] = with_etag(listing("/section/", "/dead.html", path_of(8), path_of(9)))
    site["/section/"] = with_etag(listing(*add_stories(site, range(3))))
    site[path_of(8)], site[path_of(9)] = Reply(status=503), story(9, pictures=["/a.png"])
    site["/a.png"] = Reply(status=500)
    assert "4 new, 0 already stored" in pg_collector.crawl(site).stdout

    site["/section/"] = with_etag(listing(*add_stories(site, range(4))))
    site[path_of(8)], site["/a.png"] = story(8), picture()
    site.log.clear()
    assert "2 new, 4 already stored, 1 updated" in pg_collector.crawl(site).stdout
    assert sorted(site.paths) == sorted(["/", "/section/", path_of(3), path_of(8), "/a.png"])
    assert "not modified" in pg_collector.explain(site.url)

    site.log.clear()
    assert "0 new, 6 already stored" in pg_collector.crawl(site).stdout
    assert sorted(site.paths) == ["/", "/section/"]


def test_refresh_keeps_the_earlier_text_of_changed_and_vanished_stories(site, pg_collector):
    site["/"] = listing(*add_stories(site, [1, 2, 3]))
    pg_collector.crawl(site)
    before = pg_collector.files("stories")
    site[path_of(1)] = story(1, title="更正：青川县道路改造尚未完成", text=paragraphs(11))
    del site.pages[path_of(2)]

    assert "0 new, 3 already stored, 1 updated" in pg_collector.crawl(site, refresh="2d").stdout

    changed, gone, same = pg_collector.stories()
    assert changed.text.splitlines() == paragraphs(11)
    assert (gone.text.splitlines(), bool(gone.gone_at), same.gone_at) == (paragraphs(2), True, None)
    assert pg_collector.files("stories").keys() == {changed.text_path, gone.text_path, same.text_path}
    assert list(pg_collector.files("versions").values()) == [
        text for path, text in before.items() if headline(1) in path
    ]


def test_other_arguments_are_not_starved_and_the_folder_can_move(site, collector, tmp_path):
    site["/"] = listing(path_of(1), title="首页")
    site[path_of(1)] = story(1, after=listing(*add_stories(site, [2])))
    collector.crawl(site, judge="suffix", depth=1)
    collector.crawl(site, depth=1)
    assert collector.titles() == titles([1])
    moved = Collector(collector.folder.rename(tmp_path / "新 folder?"))
    moved.crawl(site, depth=2)
    assert moved.titles() == titles([1, 2])
    assert site.repeated() == ["/"]


def test_a_library_from_a_newer_version_is_refused_untouched(site, collector):
    site["/"] = story(1)
    collector.crawl(site)
    with closing(sqlite3.connect(collector.folder / "library.sqlite")) as database, database:
        database.execute("UPDATE properties SET value = '999' WHERE name = 'format'")
    before = collector.files(".")
    assert "newer newsspider" in collector.crawl(site, status=1).stderr
    assert collector.files(".") == before


def test_reparse_rebuilds_text_files_and_even_the_database(site, collector):
    site["/"] = listing(add_paged_story(site)[1], *add_stories(site, [2, 3]))
    collector.crawl(site, depth=1)
    files, stories, asked = collector.files("stories"), collector.stories(), len(site.log)
    [warc] = (collector.folder / "archive").iterdir()
    assert subprocess.run([sys.executable, "-m", "warcio.cli", "check", warc], check=False).returncode == 0

    shutil.rmtree(collector.folder / "stories")
    assert "0 new, 3 already stored" in collector.run("reparse").stdout
    assert (collector.files("stories"), collector.stories()) == (files, stories)

    warc.write_bytes(warc.read_bytes() + warc.read_bytes()[:100])
    (collector.folder / "library.sqlite").unlink()
    collector.run("reparse", collector.folder / "archive")
    assert [(s.text, s.images) for s in collector.stories()] == [(s.text, s.images) for s in stories]
    assert len(site.log) == asked


def test_reparse_adds_what_a_crawl_left_out_only_when_asked(site, collector, tmp_path):
    flashes = "".join(f'<li data-id="{n}">{headline(n)}。{paragraphs(n)[0]}</li>' for n in (2, 4))
    site["/flash/"] = f'<html><title>快讯</title><ul id="flash">{flashes}</ul></html>'
    site["/"] = listing(add_paged_story(site)[1], *add_stories(site, [2, 3]), "/flash/")
    (tmp_path / "rules.toml").write_text('[[site]]\nmatch = "127.0.0.1/flash/"\nitems = "css:#flash li"')
    collector.crawl(site, topic="第2号", rules=tmp_path / "rules.toml")
    kept = collector.stories()
    assert len(kept) == 2
    for options in ([], ["--stored-only"], []):
        collector.run("reparse", *options)
        assert collector.stories() == kept
    assert "1 new" in collector.run("reparse", topic="第3号").stdout
    assert "2 new" in collector.run("reparse", "--add-left-out").stdout


def test_reparse_deletes_only_when_asked(site, pg_collector):
    site["/"] = listing(*add_stories(site, [1, 2, 3]))
    pg_collector.crawl(site, topic="第1号,第2号")
    shutil.rmtree(pg_collector.folder / "stories")
    pg_collector.run("reparse", "--stored-only", topic="第2号,第3号")
    assert pg_collector.titles() == titles([1, 2])
    assert len(pg_collector.files("stories")) == 2
    assert (
        "1 new, 2 already stored, 1 deleted"
        in pg_collector.run("reparse", "--prune", topic="第2号,第3号").stdout
    )
    assert pg_collector.titles() == titles([2, 3])
    assert len(pg_collector.files("stories")) == 2


def test_reparse_takes_other_warc_files_and_saved_pages(collector, tmp_path):
    saved = tmp_path / "saved"
    saved.mkdir()
    (saved / "a.html").write_bytes(
        f"<!-- saved from url=(0026)http://one.example/a.html -->{story(1)}".encode("gbk")
    )
    (saved / "乙.htm").write_text(story(2, pictures=["http://one.example/a.png"]), "utf-8")
    with (tmp_path / "other.warc").open("wb") as file:
        writer, body = WARCWriter(file, gzip=False), story(3).encode()
        http = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], protocol="HTTP/1.0")
        writer.write_record(
            writer.create_warc_record(
                "http://two.example/3", "response", BytesIO(body), len(body), http_headers=http
            )
        )
    collector.run("reparse", saved, tmp_path / "other.warc")
    assert [(s.site, s.title) for s in collector.stories()] == [
        ("one.example", headline(1)),
        ("saved.invalid", headline(2)),
        ("two.example", headline(3)),
    ]


def test_explain(site, collector):
    site["/robots.txt"] = Reply("User-agent: *\nDisallow: /private", kind="text/plain")
    site["/"] = listing("/list/", "/private", "/dead", *add_stories(site, [1]))
    site["/list/"] = listing("/deep.html")
    collector.crawl(site, depth=1, archive="no")
    assert not (collector.folder / "archive").exists()
    expected = {
        f"{site.url}{path_of(1)}?utm_source=x": [
            f"on {site.url}/, at depth 1",
            "status 200",
            "news, score",
            ".txt",
        ],
        f"{site.url}/list/": ["rejected: not a story", "not news"],
        f"{site.url}/private": ["forbidden by robots.txt"],
        f"{site.url}/dead": ["dead: HTTP 404"],
        f"{site.url}/deep.html": ["depth 2 is beyond"],
        f"{site.url}/unknown": ["no page that was read links to it"],
        "http://other.example/": ["outside the crawl's scope"],
    }
    for url, phrases in expected.items():
        told = collector.explain(url)
        assert all(phrase in told for phrase in phrases), told
