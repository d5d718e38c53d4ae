"""“This is wrong” in Chromium: from no library to a mended site, and with a page that tries everything."""

from contextlib import contextmanager
from datetime import date
from threading import Thread

import pytest
from werkzeug.serving import make_server

from newsspider.library.schema import pictures, stories, story_versions
from newsspider.web import inert
from newsspider.web.app import create_app
from newsspider.web.options import Reader
from tests.support import pages
from tests.support.misread import misread, slogan, stock_pages
from tests.support.screens import DESK, PHONE, Analyst, chromium, watched_tab, watching
from tests.support.watching import column, patiently


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.mark.timeout(600)
def test_a_site_is_tried_added_and_mended_in_chinese(browser, site, collector):
    listed = []

    def publish():
        number = len(listed)
        brief = f'<div class="brief"><p>第{number}号泊位今天恢复使用。</p><img src="/{number}.png"></div>'
        info, far = f"{date.today()} 00:00 来源：示例日报", pages.links(*["/"] * 30)
        site[pages.path_of(number)] = misread(number, info, after=far + brief)
        site[f"/{number}.png"] = pages.picture(number)
        listed.append((pages.path_of(number), slogan(number)))
        site["/"] = pages.listing(*reversed(listed))

    def wait_for(title_of):
        patiently(
            lambda: sorted(column(collector, stories.c.title)) == sorted(map(title_of, range(len(listed))))
        )

    for _ in range(6):
        publish()
    with watching(collector) as reader, watched_tab(browser, reader, locale="zh", viewport=DESK) as tab:
        she = Analyst(tab, "zh")
        tab.goto("/")
        tab.fill("[name=url]", site.url)
        she.button("Try it first").click()
        she.sees(slogan(5), "#trial")
        she.follow(she.button("Add sources"))
        wait_for(slogan)

        she.go("Stories")
        she.follow(she.link(slogan(2)))
        she.follow(she.link("这里有误"))
        tab.frame_locator("iframe").get_by_text(pages.headline(2)).click()
        she.sees(pages.headline(2), "#value")
        assert sorted(tab.locator("#others ins").all_inner_texts()) == pages.titles([0, 1, 3, 4, 5])
        she.follow(she.button("Save for this site"))
        she.sees(pages.headline(2), "article h1")
        she.sees("共 6 篇，6 篇有变化", "#rereading")
        publish()
        wait_for(pages.headline)

        she.follow(she.link("这里有误"))
        she.follow(she.link("正文"))
        tab.frame_locator("iframe").get_by_text("泊位今天").click()
        she.follow(she.button("Save for this site"))
        patiently(lambda: sum(map(bool, column(collector, pictures.c.path))) == 7)

    publish()
    with watching(collector):
        wait_for(pages.headline)
    collector.run("reparse")
    assert collector.titles() == pages.titles(range(8))
    heads = [content.decode().partition("\n")[0] for content in collector.files("stories").values()]
    assert sorted(heads) == [f"Title: {title}" for title in pages.titles(range(8))]
    assert not column(collector, story_versions.c.number)


def traps(outside):
    run = f"document.title='ran';new Image().src='{outside}/ran'"
    head = f"""<base href="{outside}/"><meta http-equiv="refresh" content="0;url={outside}/refresh">
        <link rel=stylesheet href="{outside}/sheet"><link rel=prefetch href="{outside}/prefetch">
        <link rel=icon href="{outside}/icon"><link rel=preload as=image href="{outside}/preload">
        <style>@import "{outside}/import"; body {{ background: url({outside}/url) }}</style>
        <script src="{outside}/script"></script><script>{run}</script>"""
    body = f"""<p><a href="{outside}/link" ping="{outside}/ping">站外链接</a>
        <a href="javascript:{run}">脚本链接</a></p>
        <form action="{outside}/form"><p>留言表单</p>
        <input autofocus onfocus="{run}"><button>提交</button></form>
        <iframe src="{outside}/frame"></iframe><iframe srcdoc="<img src={outside}/srcdoc>"></iframe>
        <img src="{outside}/picture" srcset="{outside}/srcset 2x" onerror="{run}">
        <picture><source srcset="{outside}/source"><img></picture><object data="{outside}/object"></object>
        <embed src="{outside}/embed"><video autoplay src="{outside}/video" poster="{outside}/poster"></video>
        <audio autoplay src="{outside}/audio"></audio><table background="{outside}/table"><td>表格</table>
        <svg onload="{run}"><image href="{outside}/svg"/><style><img src="{outside}/in-svg"></style></svg>
        <p style="background:url({outside}/style)" onclick="{run}">带样式的段落</p>
        <noscript><p title="</noscript><img src={outside}/noscript>"></noscript>
        <form><math><mtext></form><form><mglyph><style></math><img src="{outside}/mutation"></style>"""
    return misread(0, after=body).replace("<head>", f"<head>{head}")


@contextmanager
def serving(storage):
    server = make_server("127.0.0.1", 0, create_app(lambda: storage, Reader(edit=True)), threaded=True)
    Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()
        server.server_close()


@pytest.mark.parametrize("database_url", [None])
def test_an_archived_page_runs_nothing_and_requests_nothing(browser, storage, site, monkeypatch):
    [story] = stock_pages(storage, {"http://a.example/news/1.html": traps(site.url)})
    with serving(storage) as reader:
        with watched_tab(browser, reader, locale="en", viewport=PHONE) as tab:
            she = Analyst(tab, "en")
            tab.goto(f"/story/{story.id}/mend", wait_until="networkidle")
            for words in ("站外链接", "脚本链接", "留言表单", "带样式的段落"):
                tab.frame_locator("iframe").get_by_text(words).click()
                she.sees(words, "#value")
            she.check_fit()
            assert [frame.title() for frame in tab.frames[1:]] == ["The archived page"]
            choose_by_keyboard(she)
        assert not site.log

        # The policy holds by itself, too.
        monkeypatch.setattr(inert, "inert", lambda page, *_: inert.Markup(page.html))
        tab = browser.new_page(base_url=reader)
        tab.goto(f"/story/{story.id}/mend", wait_until="networkidle")
        assert tab.frames[1].title() != "ran" and tab.frames[1].locator("form").count()
        tab.close()
        assert not site.log


def choose_by_keyboard(she):
    tab, press = she.tab, she.tab.keyboard.press
    she.follow(she.link("Headline"))
    tab.wait_for_load_state()
    she.link("Leave out").focus()
    for key in ("Tab", "ArrowDown", "Enter"):
        press(key)
    she.sees(pages.headline(0), "#value")
    press("ArrowLeft")
    tab.locator("#narrower:not([aria-disabled])").wait_for()
    assert pages.paragraphs(0)[0] in tab.frame_locator("iframe").locator(".chosen").inner_text()
    press("ArrowRight")
    tab.locator("#narrower[aria-disabled]").wait_for()
    for key in ("Tab", "Tab", "Tab"):
        press(key)
    with tab.expect_navigation():
        press("Enter")
    she.sees(pages.headline(0), "article h1")
