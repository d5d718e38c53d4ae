"""Sites that move with permanent redirects, and sites that only seem to."""

from contextlib import closing
from dataclasses import replace

import pytest

from newsspider.library.frontier.schema import frontier
from newsspider.library.schema import stories, story_versions
from newsspider.library.sources import sources
from tests.support.pages import add_stories, headline, listing, paragraphs, path_of, story, titles
from tests.support.rules import written
from tests.support.services import Robot
from tests.support.site import Reply, redirect
from tests.support.watching import alert, column, follow, opened, patiently, wait_for_stories, watching

ALLOWED = {"NEWS_ALLOW_PRIVATE": True}
EDITOR = '<p class="editor">王五</p>'
# The source, and the paths that the old host goes on answering: all moves, all but the home page, a feed
# moves whose entries keep the old host, and a feed stays whose entries have the new one.
KINDS = [("/", ()), ("/", ("/",)), ("/feed", ()), ("/feed", ("/feed",))]


def publish(site, numbers, links_to):
    rows = add_stories(site, numbers, after=EDITOR)
    site["/"] = listing(*((links_to.url + path, title) for path, title in rows))
    items = "".join(
        f"<item><title>{title}</title><link>{links_to.url}{path}</link></item>" for path, title in rows
    )
    site["/feed"] = Reply(f"<rss><channel>{items}</channel></rss>", kind="text/xml")


def send_on(old, address_of, but=()):
    old.otherwise = lambda asked: redirect(address_of(asked.path), 301)
    old.pages = {path: old[path] for path in but}


def test_a_site_that_moves_is_one_site_with_each_story_once(pg_collector, make_site):
    collector, moves = pg_collector, []
    for number, (source, staying) in enumerate(KINDS):
        old, new = (make_site(f"127.0.0.{2 * number + n}") for n in (2, 3))
        moves.append((old, new, source, staying, range(10 * number, 10 * number + 5)))
        publish(old, moves[-1][-1][:3], old)
        rule = f'[[site]]\nmatch = "{old.url}"\nfields.editor = "css:.editor"\nheaders.Cookie = "secret"'
        follow(collector, old.url + source, since="2026-01-01", rules=written(rule))

    with closing(Robot("webhook")) as robot:
        alert(collector, robot, language="en")
        with watching(collector, recheck="no", **ALLOWED):
            wait_for_stories(collector, [old.url + path_of(n) for old, *_, own in moves for n in own[:3]])
            ids, rows = set(column(collector, stories.c.id)), set(column(collector, frontier.c.number))
            for old, new, source, staying, own in moves:
                publish(new, own[:4], old if source == "/feed" else new)
                send_on(old, new.url.__add__, but=staying)
                publish(later := {}, own[:4], new if source == "/feed" else old)
                old.pages = {path: later[path] for path in staying}
            wait_for_stories(collector, [new.url + path_of(n) for _, new, *_, own in moves for n in own[:4]])
            patiently(lambda: sum(body["kind"] == "move" for body in robot.taken) >= len(moves))
            for old, new, source, _, own in moves:
                old.pages, old.otherwise = {}, lambda asked: Reply("<h1>404</h1>", 404)
                publish(new, own, old if source == "/feed" else new)
            wait_for_stories(collector, [new.url + path_of(own[4]) for _, new, *_, own in moves])
        assert [body["text"] for body in robot.taken if body["kind"] == "health"] == []
        assert sum(body["kind"] == "move" for body in robot.taken) == len(moves)

    found, new_sites = collector.stories(), [f"127.0.0.{n}" for n in (3, 5, 7, 9)]
    assert sorted(one.title for one in found) == titles(n for *_, own in moves for n in own)
    assert ids < {one.id for one in found}
    assert {(one.site, one.extra.get("editor")) for one in found} == {(site, "王五") for site in new_sites}
    assert [(row["site"], row["healthy"]) for row in collector.status() if row["site"] != "watch"] == [
        (site, True) for site in new_sites
    ]
    assert not any("Cookie" in asked.headers for _, new, *_ in moves for asked in new.log)
    with opened(collector) as database, database.reading() as connection:
        followed = [(one.moved_from, one.url) for one in sources.all_sources(connection)]
        # The rows that hold the sources' rates are the ones that they had.
        assert (
            set(connection.scalars(frontier.select().where(frontier.c.history["rate"].as_string() != "")))
            <= rows
        )
    assert followed == [(old.url + source, new.url + source) for old, new, source, *_ in moves]


@pytest.mark.parametrize("new_path", ["/paper{}".format, lambda path: path.replace("/news/", "/a/9")])
def test_a_crawl_follows_a_move_to_other_paths_and_reparse_keeps_it(collector, site, make_site, new_path):
    new = make_site("127.0.0.2")
    site["/"] = listing(*add_stories(site, range(3)))
    collector.crawl(site, **ALLOWED)
    new.pages = {new_path(path_of(n)): story(n, text=paragraphs(n, 3 + (n == 0))) for n in range(4)}
    new[new_path("/")] = listing(*((new_path(path_of(n)), headline(n)) for n in (1, 2, 3)))
    send_on(site, lambda path: new.url + new_path(path))
    assert "has moved to" in collector.crawl(site, refresh="2d", **ALLOWED).stderr
    before = collector.stories()
    assert (sorted(one.title for one in before), {one.site for one in before}) == (
        titles(range(4)),
        {"127.0.0.2"},
    )
    collector.run("reparse")
    assert [replace(one, text_path="") for one in collector.stories()] == [
        replace(one, text_path="") for one in before
    ]
    assert {path.split("/")[1] for path in collector.files("stories")} == {"127.0.0.2"}
    assert len(column(collector, story_versions.c.title)) == 1


@pytest.mark.parametrize("has_moved", [True, False])
def test_only_the_home_page_redirects(collector, site, make_site, has_moved):
    new = make_site("127.0.0.2")
    site["/"] = listing(*add_stories(site, range(3)))
    collector.crawl(site, **ALLOWED)
    new["/"] = listing(*add_stories(new, range(4)))
    if not has_moved:
        new.pages |= {path_of(n): story(10 + n) for n in range(3)}
    site.pages = {"/": redirect(f"{new.url}/", 301)}
    assert ("has moved to" in collector.crawl(site, refresh="2d", **ALLOWED).stderr) == has_moved
    found = [(one.site, one.gone_at) for one in collector.stories() if one.title in titles(range(3))]
    assert found == [("127.0.0.2" if has_moved else "127.0.0.1", None)] * 3


def test_a_site_that_sends_every_page_to_one_farewell_has_not_moved(collector, site, make_site):
    other = make_site("127.0.0.2")
    site["/"] = listing(*((path, "详细") for path, _ in add_stories(site, range(3))))
    collector.crawl(site, **ALLOWED)
    other[path_of(9)] = story(9)
    send_on(site, lambda path: other.url + path_of(9))
    assert "has moved to" not in collector.crawl(site, **ALLOWED).stderr
    assert [one.site for one in collector.stories()].count("127.0.0.1") == 3


def test_a_section_that_moves_and_a_move_to_a_private_address_are_no_moves(collector, site, make_site):
    other, guarded, private = (make_site(f"127.0.0.{n}") for n in (2, 3, 4))
    for old, number in ((site, 0), (guarded, 10)):
        old["/"] = listing(*add_stories(old, range(number, number + 3)))
        follow(collector, f"{old.url}/", since="2026-01-01")
    other["/sport/100005.html"], private.pages = story(5), dict(guarded.pages)
    follow(collector, f"{other.url}/unused/")  # So that it may be asked.
    with watching(collector, recheck="no"):
        wait_for_stories(
            collector, [site.url + path_of(2), *(guarded.url + path_of(n) for n in (10, 11, 12))]
        )
        site["/sport/100005.html"] = redirect(f"{other.url}/sport/100005.html", 301)
        site["/"] = listing(*add_stories(site, range(3)), ("/sport/100005.html", headline(5)))
        send_on(guarded, private.url.__add__)
        asked = len(guarded.log)
        wait_for_stories(collector, [f"{other.url}/sport/100005.html"])
        patiently(lambda: guarded.paths[asked:].count("/") > 1)
    assert {one.site for one in collector.stories()} == {"127.0.0.1", "127.0.0.2", "127.0.0.3"}
    assert ("moved" in collector.command("sources", "list"), private.log) == (False, [])
