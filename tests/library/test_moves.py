"""What goes with a site that moves, and what does not."""

from datetime import UTC, datetime

from sqlalchemy import select

from newsspider.layouts.model import SUBJECT, Layout
from newsspider.library.schema import stories
from newsspider.library.sites import knowledge, moves, rules
from newsspider.library.sources import sources
from newsspider.rules import Rules
from newsspider.urls.aliases import Move, Moves
from tests.support.rules import written
from tests.support.stocking import make_story, stock

NOW = datetime(2026, 3, 5, tzinfo=UTC)
MOVE = Move("news.old.example", "https://www.new.example/daily", keeps_paths=True)
RULE = """
[[site]]
match = ["old.example", "unrelated.example"]
stories = "http://news.old.example/a/"
title = "css:h2"
tls = "old-versions"
"""


def test_one_host_takes_its_stories_rules_layouts_and_sources_along(database):
    urls = [
        "http://news.old.example/a/1.html",
        "http://bbs.old.example/2.html",
        "http://a.example/news.old.example",
    ]
    stock(database, *(make_story(url, url=url, site="old.example") for url in urls))
    layout = Layout("main", title="h1", text="article")
    new_urls = {
        "http://news.old.example/": f"{MOVE.new}/",
        "http://news.old.example/index.html": f"{MOVE.new}/",
    }
    with database.writing() as connection:
        knowledge.Remember("old.example", SUBJECT, [layout.as_rule("old.example")]).apply(connection)
        first, _, other = sources.add(
            connection, [*new_urls, "https://new.example/"], NOW, rules=written(RULE)
        )
        assert [moves.record(connection, MOVE, new_urls) for _ in range(2)] == [True, False]

        assert connection.execute(select(*stories.c["url", "site"]).order_by(stories.c.number)).all() == [
            (f"{MOVE.new}/a/1.html", "new.example"),
            *((url, "old.example") for url in urls[1:]),
        ]
        assert list(map(Layout.from_rule, knowledge.recall(connection, "new.example", SUBJECT))) == [layout]
        rule = Rules.of(rules.stored(connection)).site_for(story := f"{MOVE.new}/a/3.html")
        assert (rule.title.text, rule.kind_of(story), rule.tls, len(rule.match)) == ("css:h2", "story", [], 1)
        # A source's key ties it to its lists' rates.
        followed = [(one.url, one.key) for one in sources.all_sources(connection)]
        assert followed == [(f"{MOVE.new}/", first.key), (other.url, other.key)]


def test_an_address_follows_a_site_through_several_moves_and_back():
    there, on = Move("a.example", "http://b.example", True), Move("b.example", "https://c.example/b", True)
    back = Move("c.example", "http://d.example", False)
    assert Moves((there, on)).current("https://www.a.example/1?p=2") == "https://c.example/b/1?p=2"
    assert list(Moves((there, on)).former("https://c.example/b/1")) == [
        "http://b.example/1",
        "http://a.example/1",
    ]
    assert list(Moves((there, on)).former("https://c.example/bbs/1")) == []
    assert Moves((there, on, back)).site_of("http://a.example/1") == "d.example"
    returned = Moves((there, Move("b.example", "http://a.example", True)))
    assert (returned.current("http://b.example/1"), returned.latest_from("a.example")) == (
        "http://a.example/1",
        None,
    )


def test_a_source_that_moves_onto_a_paused_one_is_still_followed(database):
    old, new = "http://news.old.example/", f"{MOVE.new}/"
    with database.writing() as connection:
        _, paused = sources.add(connection, [old, new], NOW)
        sources.pause(connection, [paused.number])
        moves.record(connection, MOVE, {old: new})
        assert [(one.url, one.paused) for one in sources.all_sources(connection)] == [(new, False)]
