import pytest

from newsspider.browser.experience import DAY, Experience
from newsspider.browser.needs import Need, need_of
from newsspider.page.document import parse
from newsspider.page.links import read_links
from newsspider.page.paging import list_paging
from newsspider.page.reader import read_page
from tests.support.pages import headline, listing, path_of, story

BUNDLE = '<script src="/app.js"></script>'
FOOTER = "<footer>" + "示例网版权所有，未经书面许可，不得转载或建立镜像。" * 5 + "</footer>"
SIDEBAR = "".join(f'<li><a href="{path_of(n)}">{headline(n)}</a></li>' for n in range(8))
HOME, STORY = "/", path_of(99)


def rows(after, count=10):
    return listing(*((path_of(n), headline(n)) for n in range(count)), after=after)


CASES = {
    "empty root": (HOME, f'<div id="root"></div>{BUNDLE}', Need.SHELL),
    "menu and footer only": (
        HOME,
        f'<a href="/a/">要闻</a><div class="main">加载中…</div>{FOOTER}{BUNDLE}',
        Need.SHELL,
    ),
    "inline script": (HOME, "<ul></ul><script>fetch('/list').then(show)</script>", Need.SHELL),
    "empty story": (STORY, f'<div id="app"></div>{BUNDLE}', Need.BODY),
    "headline and sidebar": (
        STORY,
        f'<h1>{headline(99)}</h1><div id="Content"></div><ul>{SIDEBAR}</ul>{FOOTER}{BUNDLE}',
        Need.BODY,
    ),
    "button": (HOME, rows(f"<button>加载更多</button>{BUNDLE}"), Need.MORE),
    "dead link": (HOME, rows(f'<a href="javascript:;"><i></i>點擊載入更多 &gt;</a>{BUNDLE}'), Need.MORE),
    "English": (HOME, rows(f'<div class="x-btn">Load more stories</div>{BUNDLE}'), Need.MORE),
    "scripted pager": (HOME, rows(f'<a href="#">下一页</a>{BUNDLE}'), Need.MORE),
    "scrolling": (HOME, rows("<script>addEventListener('scroll', () => fetch('/more'))</script>"), Need.MORE),
    "short list with a script": (HOME, rows(BUNDLE), Need.ROWS),
    "portal with an empty list": (HOME, rows(f'<ul id="newsList"></ul>{BUNDLE}', 100), Need.ROWS),
    "portal": (HOME, rows(BUNDLE, 100), None),
    "link to more": (
        HOME,
        rows(f'<a href="/all/"><span class="more">查看更多</span></a>{BUNDLE}', 100),
        None,
    ),
    "list with a pager": (HOME, rows(f'<a href="/index_2.html">下一页</a>{BUNDLE}'), None),
    "back to the top": (HOME, rows("<script>addEventListener('scroll', showArrow)</script>"), None),
    "story with scripts": (STORY, story(99, after=f"<button>加载更多</button>{BUNDLE}"), None),
    "no script": (HOME, '<div id="app"></div>', None),
    "only data": (
        HOME,
        '<div id="app"></div><script type="application/ld+json">{"a": "fetch("}</script>',
        None,
    ),
}


@pytest.mark.parametrize(("path", "html", "need"), CASES.values(), ids=CASES)
def test_what_a_plain_page_shows(path, html, need):
    document = parse(html, f"http://news.example{path}")
    page, links = read_page(document, None), read_links(document).links
    has_pager = bool(list_paging(document, ()))
    assert need_of(document, page, links, page.is_news and path != HOME, has_pager) == need


def tries(experience, pages, now=0, is_doubtful=False):
    allowed = []
    for need, path in pages:
        if experience.allows(need, url := f"http://news.example{path}", now):
            experience.note_miss(need, url, now, 3600 * is_doubtful)
            allowed.append(need)
    return allowed


SECTIONS = [(Need.ROWS, f"/{name}/") for name in "abcdef"]
STORIES = [(Need.BODY, path_of(number)) for number in range(9)]


def test_three_tries_in_vain_are_all_and_the_last_is_kept_for_a_clear_need():
    experience = Experience()
    assert tries(experience, SECTIONS + STORIES) == [Need.ROWS, Need.ROWS, Need.BODY]
    recalled = Experience.from_json(experience.to_json())
    assert tries(recalled, SECTIONS + STORIES, now=6 * DAY) == []
    assert len(tries(recalled, SECTIONS + STORIES, now=8 * DAY)) == 3


def test_a_page_among_whole_stories_is_no_list_but_may_lack_its_body():
    experience = Experience()
    for number in range(5):
        experience.note_plain_story(f"http://news.example{path_of(number)}")
    assert tries(experience, [(need, path_of(9)) for need in (Need.ROWS, Need.MORE, Need.BODY)]) == [
        Need.BODY
    ]


def test_tries_that_met_an_error_do_not_bind_the_next_run():
    experience = Experience()
    assert len(tries(experience, STORIES, is_doubtful=True)) == 2
    assert len(tries(Experience.from_json(experience.to_json()), STORIES)) == 2


def test_a_kind_that_gained_is_always_rendered_and_its_site_gets_more_tries():
    experience = Experience()
    experience.note_gain(Need.BODY, f"http://news.example{path_of(500)}", 0)
    videos = [(Need.BODY, f"/video/{number}00001.html") for number in range(9)]
    assert [len(tries(experience, pages)) for pages in (videos, STORIES, SECTIONS)] == [2, 9, 6]
