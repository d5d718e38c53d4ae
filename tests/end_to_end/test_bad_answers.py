"""A site's bad minute costs no story and harms none. Each case has a site of its own, all in one crawl."""

import pytest

from tests.support import bad_answers
from tests.support.collector import Collector
from tests.support.pages import add_stories, headline, listing, paragraphs, path_of, story, titles
from tests.support.site import Reply, redirect

PLAINLY = {"render": "no", "RETRY_TIMES": 0}


@pytest.fixture
def sites_for(make_site):
    return lambda names: {name: make_site(f"127.0.0.{number + 2}") for number, name in enumerate(names)}


def seeds_of(sites):
    return ",".join(site.url for site in sites.values())


def fill(site, start):
    """Two stories on the home page, two in a section, and six on a list's three pages."""
    numbers = range(start, start + 10)
    rows = add_stories(site, numbers)
    site["/"] = listing(*rows[:2], "/china/", "/world/", title="首页")
    site["/china/"] = listing(*rows[2:4])
    for page, path in enumerate(["/world/", "/world/index_2.html", "/world/index_3.html"]):
        more = f'<a href="/world/index_{page + 2}.html">下一页</a>' * (page < 2)
        site[path] = listing(*rows[4 + 2 * page : 6 + 2 * page], after=more)
    site["/verify"] = bad_answers.captcha()
    return numbers


def test_a_story_a_section_and_a_lists_second_page_come_in_the_next_run(sites_for, collector):
    sites, expected, good = sites_for([*bad_answers.KINDS, "robots"]), [], {}
    for index, (kind, site) in enumerate(sites.items()):
        numbers = fill(site, 100 * index)
        expected += numbers
        good[kind] = dict(site.pages)
        for path in (path_of(numbers[0]), "/china/", "/world/index_2.html") * (kind != "robots"):
            site[path] = bad_answers.KINDS[kind](site[path])
    sites["robots"]["/robots.txt"] = Reply("User-agent: *\nDisallow: /china/", kind="text/plain")

    collector.run(seeds=seeds_of(sites), **PLAINLY)
    assert set(collector.titles()) < set(titles(expected))
    reasons = sorted(one.incomplete_reason for one in collector.stories() if not one.complete)
    assert reasons == ["cut off", "cut off", "only the start is shown to guests"]
    assert sum(b"\nIncomplete: " in text for text in collector.files("stories").values()) == 3

    for kind, site in sites.items():
        site.pages = good[kind]
    collector.run(seeds=seeds_of(sites), **PLAINLY)
    assert [(one.title, one.text.splitlines(), one.complete) for one in collector.stories()] == [
        (headline(number), paragraphs(number), True)
        for _, number in sorted(
            (f"{site.url}{path_of(n)}", n)
            for i, site in enumerate(sites.values())
            for n in range(100 * i, 100 * i + 10)
        )
    ]
    assert collector.files("versions") == {}


def test_notices_are_never_stored_replayed_or_put_in_a_storys_place(sites_for, collector):
    sites, expected = sites_for(bad_answers.NOTICES), []

    def answer_with(is_notice):
        for index, (kind, site) in enumerate(sites.items()):
            numbers = range(100 * index, 100 * index + 4)
            site["/"] = listing(*add_stories(site, numbers))
            expected.extend(numbers)
            site.pages |= dict.fromkeys(map(path_of, numbers if is_notice else ()), bad_answers.NOTICES[kind])

    answer_with(is_notice=True)
    assert collector.run(seeds=seeds_of(sites), **PLAINLY).stdout.count("In trouble: ") == len(sites)
    assert collector.titles() == []

    answer_with(is_notice=False)
    collector.run(seeds=seeds_of(sites), depth=2, **PLAINLY)
    assert collector.titles() == titles(set(expected))
    before = collector.stories(), collector.files("stories")

    answer_with(is_notice=True)
    collector.run(seeds=seeds_of(sites), depth=2, refresh="2d", **PLAINLY)
    collector.run("reparse", "--prune")
    assert (collector.stories(), collector.files("stories"), collector.files("versions")) == (*before, {})


def test_a_lone_notice_does_not_take_the_place_of_a_story_that_was_cut(site, collector):
    site["/"] = listing(*add_stories(site, range(4)))
    whole = site.pages[path_of(1)]
    for answer in (bad_answers.cut_connection(whole), bad_answers.unheard_of(), whole):
        site[path_of(1)] = answer
        collector.run(seeds=site.url, **PLAINLY)
        assert collector.titles() == titles(range(4))
    assert all(saved.complete for saved in collector.stories())


def test_stories_that_only_resemble_notices_are_stored(site, collector):
    brief = [
        "记者获悉，青川县医保系统将于3月5日升级维护，其间暂停办理结算，请稍后再试或改日前往窗口办理。" * 2
    ]
    site[path_of(1)] = story(1, title="青川县医保系统3月5日停机维护", text=brief)
    site[path_of(2)] = story(2, title="警方提醒：切勿向他人透露验证码")
    site[path_of(3)] = story(3)
    rows = [
        (path_of(1), "青川县医保系统3月5日停机维护"),
        path_of(2),
        (path_of(3), "这件事和每个人都有关系，快来看"),
    ]
    site["/"] = listing(*rows, *add_stories(site, range(4, 8)))
    site[path_of(4)] = bad_answers.unheard_of()
    assert "7 new" in collector.crawl(site).stdout
    assert site.repeated() == []

    site[path_of(4)] = story(4)  # Nothing showed at the time that this one was a notice.
    assert "0 new, 7 already stored, 1 updated" in collector.crawl(site).stdout
    assert (headline(4) in collector.titles(), len(collector.files("stories"))) == (True, 7)


def test_dead_links_are_asked_less_and_less_and_a_blocking_host_is_left_alone(sites_for, collector):
    sites = sites_for(["dead links", "blocks"])
    dead, blocks = sites.values()
    dead["/"] = listing(
        *add_stories(dead, range(5)), (path_of(9), headline(9)), *(f"/old{n}.html" for n in range(20))
    )
    blocks["/"] = listing(*((path_of(number), headline(number)) for number in range(100, 200)))
    blocks.otherwise = lambda asked: Reply(status=403)
    collector.run(seeds=seeds_of(sites), **PLAINLY)
    assert len(blocks.paths) < 40
    asked = []
    for _ in range(3):
        dead.log.clear()
        collector.run(seeds=dead.url + "," + blocks.url, **PLAINLY)
        asked.append(sorted(dead.paths))
    assert asked == [["/", path_of(9)], ["/", path_of(9)], ["/"]]


def test_a_run_that_finds_nothing_adds_next_to_nothing_to_the_archive(site, tmp_path):
    collector, requests = Collector(tmp_path / "library"), iter(range(10**9))

    def section(number):
        rows = add_stories(site, range(10 * number, 10 * number + 3))
        menu = "".join(f"<span>{line}</span>" for line in paragraphs(number, 110))
        return lambda asked: listing(*rows, after=f"<nav>{menu}</nav><!-- request {next(requests)} -->")

    site["/"] = listing(*(f"/s{number}/" for number in range(20)))
    site.pages |= {f"/s{number}/": section(number) for number in range(20)}
    assert len(site["/s0/"](None).encode()) > 30_000
    sizes = []
    for _ in range(2):
        collector.crawl(site)
        sizes.append(sum(map(len, collector.files("archive").values())))
    assert (len(collector.stories()), sizes[1] - sizes[0]) == (60, 0)


def test_notices_that_are_long_unlabelled_or_behind_a_redirect_and_lists_taken_for_stories(
    sites_for, collector
):
    sites = sites_for(["long", "unlabelled", "redirect", "sidebar", "list"])
    long, unlabelled, redirects, sidebar, listed = sites.values()
    expected, good = [], {}
    for index, site in enumerate(sites.values()):
        rows = add_stories(site, numbers := range(100 * index, 100 * index + 4))
        site["/"] = listing(
            *(path for path, _ in rows) if site in (unlabelled, sidebar) else rows, "/list_1.html"
        )
        site["/list_1.html"] = listing(*rows)
        expected += numbers
        good[site] = dict(site.pages)
    unlabelled["/list_1.html"] = sidebar["/list_1.html"] = listing()
    closed = "记者获悉，编辑部{}日全体出动，打扫机房里积攒了一年的灰尘，各个版面因此歇业半天，傍晚照常迎客。"
    closed = [closed.format(day) for day in range(1, 29)]
    long.pages |= dict.fromkeys(map(path_of, range(4)), story(0, title="歇业告示", text=closed))
    unlabelled.pages |= dict.fromkeys(map(path_of, range(100, 104)), story(0, title="系统维护中"))
    redirects.pages |= dict.fromkeys(map(path_of, range(200, 204)), redirect("/notice.html"))
    redirects["/notice.html"] = good[redirects]["/notice.html"] = bad_answers.unheard_of()
    sidebar[path_of(300)] = listing(*add_stories(sidebar, range(301, 304)))
    collector.run(seeds=seeds_of(sites), **PLAINLY)
    assert collector.titles() == titles([*range(301, 304), *range(400, 404)])

    for site in sites.values():
        site.pages = good[site]
    listed["/list_1.html"] = story(450, text=paragraphs(450, 12))
    collector.run(seeds=seeds_of(sites), **PLAINLY)
    listed["/list_1.html"] = listing(*add_stories(listed, range(401, 405)))
    collector.run(seeds=seeds_of(sites), **PLAINLY)
    assert collector.titles() == titles([*expected, 404, 450])
