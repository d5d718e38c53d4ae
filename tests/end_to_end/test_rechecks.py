"""Stories that change after they were stored."""

from collections import Counter

from newsspider.library.frontier.schema import frontier, pages
from newsspider.library.schema import stories, story_versions
from tests.support.pages import add_stories, headline, listing, paragraphs, path_of, story
from tests.support.site import Reply, redirect
from tests.support.watching import column, follow, opened, patiently, wait_for_stories, watching

QUICK = {"NEWS_WATCH_MIN": 0.2}
SINCE = "2026-01-01"
EDITED, RETITLED, DELETED, WITHDRAWN, SENT_HOME, BLOCKED, BUSY, WALLED, COUNTED, TAGGED = range(10)
NOT_FOUND = Reply("<h1>404</h1>", 404)


def publish(site, first, later):
    """Each story has its later page from the second request on."""
    site["/"] = listing(*add_stories(site, later))
    for number in later:
        path, both = path_of(number), (first.get(number, story(number)), later[number])
        site[path] = lambda asked, path=path, both=both: both[site.paths.count(path) > 1]


def test_watch_finds_edits_and_take_downs_and_takes_nothing_else_for_one(pg_collector, site, make_site):
    collector, down = pg_collector, make_site("127.0.0.2")
    first = {
        COUNTED: story(COUNTED, text=[*paragraphs(COUNTED), "今日已有12位读者看过"]),
        TAGGED: Reply(story(TAGGED), headers={"ETag": '"1"'}),
    }
    later = {
        EDITED: story(EDITED, text=paragraphs(EDITED)[:2]),
        RETITLED: story(RETITLED, title=f"更正：{headline(RETITLED)}"),
        DELETED: Reply("<h1>Gone</h1>", 410),
        WITHDRAWN: story(WITHDRAWN, text=["抱歉，该文章已被删除。"]),
        SENT_HOME: redirect("/"),
        BLOCKED: Reply("<h1>Forbidden</h1>", 403),
        BUSY: Reply("<h1>Busy</h1>", 503),
        WALLED: "<title>安全验证</title><p>请拖动滑块完成验证</p>",
        COUNTED: story(COUNTED, text=[*paragraphs(COUNTED), "今日已有977位读者看过"]),
        TAGGED: Reply(status=304),
    }
    publish(site, first, later)
    publish(down, {}, {20: NOT_FOUND})
    home = down["/"]
    down["/"] = lambda asked: NOT_FOUND if path_of(20) in down.paths else home
    for one in (site, down):
        follow(collector, f"{one.url}/", since=SINCE)

    def asked(number):
        return (site.paths + down.paths).count(path_of(number))

    with watching(collector, **QUICK):
        patiently(lambda: min(map(asked, [*later, 20])) > 1)
        patiently(lambda: len(list(filter(None, column(collector, stories.c.gone_at)))) >= 3)
        patiently(lambda: len(column(collector, story_versions.c.title)) >= 2)

    found = {one.url.removeprefix(site.url): one for one in collector.stories()}
    assert {path for path in found if found[path].gone_at} == set(
        map(path_of, (DELETED, WITHDRAWN, SENT_HOME))
    )
    assert sorted(column(collector, story_versions.c.title)) == sorted(map(headline, (EDITED, RETITLED)))
    assert (len(collector.files("versions")), len(collector.files("stories"))) == (2, 11)
    assert found[path_of(EDITED)].text.splitlines() == paragraphs(EDITED)[:2]
    assert found[path_of(WITHDRAWN)].text.splitlines() == paragraphs(WITHDRAWN)
    assert [one.headers.get("If-None-Match") for one in site.log if one.path == path_of(TAGGED)][1] == '"1"'
    assert max(map(asked, later)) <= 5
    assert [row["healthy"] for row in collector.status() if row["site"] == "127.0.0.1"] == [True]


def test_a_story_stored_just_before_a_kill_is_followed_through_bad_answers(collector, site):
    site["/"] = listing(*add_stories(site, range(3)))
    follow(collector, f"{site.url}/", since=SINCE)
    urls = [site.url + path_of(number) for number in range(3)]
    with watching(collector, recheck="no", **QUICK):
        wait_for_stories(collector, urls)
    with opened(collector) as database, database.writing() as connection:  # As the kill leaves it.
        unrecorded = {"state": "queued", "crashes": 1, "visited_at": None, "outcome": None, "history": None}
        connection.execute(frontier.update().where(frontier.c.url.in_(urls)), unrecorded)
        connection.execute(pages.delete().where(pages.c.url.in_(urls)))
    site[path_of(0)], site[path_of(1)] = redirect("/"), "<title>提示</title><p>抱歉，该文章已被删除。</p>"
    answers = iter([Reply("<h1>Forbidden</h1>", 451)])
    site[path_of(2)] = lambda asked: next(answers, story(2, text=paragraphs(2, 4)))
    with watching(collector, **QUICK):
        patiently(lambda: len(list(filter(None, column(collector, stories.c.gone_at)))) == 2)
        patiently(lambda: column(collector, story_versions.c.title) == [headline(2)])


def test_refresh_looks_at_what_watch_collected_though_no_list_has_it(collector, site):
    site["/"] = listing(*add_stories(site, range(4)))
    follow(collector, f"{site.url}/", since=SINCE)
    with watching(collector, recheck="no", NEWS_WATCH_MIN=0.1):
        wait_for_stories(collector, [site.url + path_of(number) for number in range(4)])
        patiently(lambda: site.paths.count("/") > 12)
    assert Counter(site.paths)[path_of(0)] == 1
    site["/"] = listing(*add_stories(site, range(2, 5)))
    site[path_of(0)], site[path_of(1)] = NOT_FOUND, story(1, text=paragraphs(1, 4))
    site[path_of(2)] = story(2, text=[*paragraphs(2), "阅读量：35"])
    collector.crawl(site, refresh="2d")
    assert [one.title for one in collector.stories() if one.gone_at] == [headline(0)]
    assert column(collector, story_versions.c.title) == [headline(1)]
