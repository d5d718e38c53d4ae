"""A feed that the user named, as a source of stories in its own right."""

from html import escape

from newsspider.library.schema import story_texts, story_versions
from newsspider.library.sources import sources
from tests.support.pages import add_stories, headline, links, listing, paragraphs, path_of, story
from tests.support.site import Reply, redirect
from tests.support.watching import column, follow, opened, patiently, wait_for_stories, watching


def atom(entries, with_text=()):
    def entry(number, url):
        text = escape("".join(f"<p>{line}</p>" for line in paragraphs(number, 2)))
        content = f'<content type="html">{text}</content>' * (number in with_text)
        return f'<entry><title>{headline(number)}</title><link href="{url}"/>{content}</entry>'

    body = (
        f'<feed xmlns="http://www.w3.org/2005/Atom">{"".join(entry(*one) for one in entries.items())}</feed>'
    )
    return Reply(body, kind="application/atom+xml")


def test_a_feed_gives_each_of_its_entries_and_nothing_else(collector, site, make_site):
    paper, forwarder, private = (make_site(f"127.0.0.{n}") for n in (2, 3, 4))
    add_stories(paper, range(10), after=links((path_of(99), headline(99))))
    add_stories(private, [7, 8])
    paper["/robots.txt"] = Reply(f"User-agent: *\nDisallow: {path_of(4)}", kind="text/plain")
    paper[path_of(3)] = "<title>环境异常</title><p>完成验证后即可继续访问</p>"
    paper[path_of(5)] = paper[path_of(6)] = redirect("/login")
    paper["/login"] = listing(title="登录")
    forwarder["/a"] = redirect(paper.url + path_of(1))
    forwarder["/b"] = f'<meta http-equiv="refresh" content="0; url={paper.url}{path_of(2)}">正在跳转'
    forwarder["/c"] = redirect(private.url + path_of(8))
    entries = {number: paper.url + path_of(number) for number in (0, 3, 4, 5, 6)}
    entries |= {
        1: f"{forwarder.url}/a",
        2: f"{forwarder.url}/b",
        7: private.url + path_of(7),
        8: f"{forwarder.url}/c",
    }
    entries |= dict.fromkeys((20, 21), f"{site.url}/live/")
    site["/feed"] = atom(entries, with_text=(0, 3, 4, 5, 6, 7, 8, 20, 21))
    # On loopback, only the hosts of sources may be asked, so these two are sources that are paused.
    follow(collector, f"{site.url}/feed", since="2026-01-01")
    for other in (paper, forwarder):
        pause(collector, follow(collector, f"{other.url}/unused/"))

    with watching(collector, NEWS_WATCH_MIN=0.2):
        wait_for_stories(collector, [paper.url + path_of(number) for number in range(7)])
        paper[path_of(3)] = story(3)
        patiently(lambda: "\n".join(paragraphs(3)) in column(collector, story_texts.c.text))

    found = {one.title: len(one.text.splitlines()) for one in collector.stories()}
    from_pages, from_the_feed = (0, 1, 2, 3), (4, 5, 6, 20, 21)
    assert found == dict.fromkeys(map(headline, from_pages), 3) | dict.fromkeys(
        map(headline, from_the_feed), 2
    )
    assert (private.log, path_of(99) in paper.paths, path_of(4) in paper.paths) == ([], False, False)
    assert column(collector, story_versions.c.title) == []
    assert all(row["healthy"] for row in collector.status() if row["site"] == "127.0.0.1")


def pause(collector, these):
    with opened(collector) as database, database.writing() as connection:
        sources.pause(connection, [source.number for source in these])
