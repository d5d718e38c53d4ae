"""Links whose query changes each time that they are shown."""

from itertools import count
from urllib.parse import parse_qs

from newsspider.library.frontier.schema import frontier
from newsspider.library.schema import stories
from tests.support.pages import headline, listing, path_of, story
from tests.support.watching import column, follow, patiently, watching


def test_a_parameter_that_changes_nothing_is_dropped_and_one_that_selects_is_not(collector, site):
    """`t` is a time on most links, but picks the story of the day, and `v` the videos."""
    stamps, sections, of_the_day = count(1_772_000_000), {"a": [1, 2], "b": [3]}, [50]

    def page(asked):
        path, _, query = asked.path.partition("?")
        stamp, given = next(stamps), {name: int(value[0]) for name, value in parse_qs(query).items()}
        menu = [(f"/{name}/?t={stamp}", name) for name in sections]
        if path == "/":
            videos = ((f"/watch?v={number}", headline(number)) for number in (60, 61))
            return listing(*menu, *videos, (f"/today?t={1_000_000 + of_the_day[-1]}", "今日"))
        if path.strip("/") in sections:
            rows = ((f"{path_of(n)}?v={stamp}", headline(n)) for n in sections[path.strip("/")])
            return listing(*menu, *rows, title=path)
        if path == "/today":
            return story(given.get("t", of_the_day[-1]) % 1000)
        return story(given["v"] if path == "/watch" else int(path[-8:-5]))

    def wait_for(numbers):
        patiently(lambda: set(column(collector, stories.c.title)) >= set(map(headline, numbers)))

    def let_each_list_be_read(times):
        before = len(site.paths)
        patiently(lambda: all(site.paths[before:].count(path) >= times for path in ("/", "/a/", "/b/")))
        return site.paths[before:]

    site.otherwise, site["/robots.txt"] = page, ""
    follow(collector, f"{site.url}/", since="2026-01-01")
    with watching(collector, NEWS_WATCH_MIN=0.2, NEWS_WATCH_MAX=0.5, recheck="no"):
        wait_for([1, 2, 3, 50, 60, 61])
        let_each_list_be_read(3)
        for number in (51, 52):
            of_the_day.append(number)
            wait_for([number])
    with watching(collector, NEWS_WATCH_MIN=0.2, NEWS_WATCH_MAX=0.5, recheck="no"):
        let_each_list_be_read(1)
        rows = len(column(collector, frontier.c.url))
        sections["a"].append(4)
        wait_for([4])
        assert set(let_each_list_be_read(2)) == {"/", "/a/", "/b/"}
    assert len(column(collector, frontier.c.url)) == rows + 1
    assert len(collector.stories()) == 9
    assert site.url + path_of(4) in column(collector, stories.c.url)
