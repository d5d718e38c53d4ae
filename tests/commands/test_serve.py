"""`scrapy serve` as a process, and as Chromium shows it."""

import re
import signal
import socket
from contextlib import ExitStack, contextmanager
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from newsspider.library.schema import run_counts
from newsspider.library.storage import Storage
from tests.support.processes import finish, scrapy, start_scrapy
from tests.support.screens import chromium, watched_tab
from tests.support.stocking import REPORT, make_story, stock, stock_board, stock_picture, stock_run

MARKUP = "<img src=x onerror=\"document.title='run'\"><b>货轮</b>"


@contextmanager
def serving(folder, **options):
    process = start_scrapy("serve", "--library", folder, "--port", 0, **options)
    try:
        yield re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0]
    finally:
        process.send_signal(signal.SIGINT)
        done = finish(process)
    assert (done.returncode, done.stderr) == (0, "")


def fetch(address, **headers):
    with build_opener(ProxyHandler({})).open(Request(address, headers=headers)) as response:
        return response.read().decode()


def test_the_reader_may_start_before_the_first_crawl(tmp_path):
    folder = tmp_path / "new"
    with serving(folder, env={"NEWS_PASSWORD": "b"}) as address:
        with pytest.raises(HTTPError, match="401") as refusal:
            fetch(address)
        refusal.value.close()
        assert "This library is empty" in fetch(address, Authorization="Basic YTpi")
        assert not list(tmp_path.iterdir())
        with Storage(folder, create=True) as storage:
            stock(storage.database, make_story("第一篇"))
        assert "第一篇" in fetch(address, Authorization="Basic YTpi")


def test_refusals(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        for arguments, status, cause in (
            (("--library", tmp_path, "--host", "0.0.0.0"), 2, "needs a password"),
            (("--library", tmp_path, "-s", "NEWS_PUBLIC_URL=https://a.example/"), 2, "needs a password"),
            (("--library", tmp_path), 1, "already in use"),
        ):
            done = scrapy("serve", "--port", port, *arguments)
            assert (done.returncode, done.stderr.count("\n")) == (status, 1)
            assert cause in done.stderr


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    with Storage(tmp_path_factory.mktemp("library"), create=True) as storage:
        picture = stock_picture(storage, caption="新岸桥", line=1)
        report = make_story("泊位改造", REPORT, id="1", published="2026-12-01", language="zh", **picture)
        odd = make_story(MARKUP, MARKUP, id="2", site="b.example", source=MARKUP, published="2026-12-02")
        stock(storage.database, report, odd, make_story("天气", "晴。", published="2026-12-03"))
        stock(storage.database, make_story("أخبار الميناء", "وصلت السفينة.", id="3", published="2024-01-01"))
        stock_board(storage.database, "2026-12-01", "08:00", [(MARKUP, odd.url, 5)])
        stock_run(storage.database, [("a.example", "saved", "", 3)], None)
        yield storage


@pytest.fixture(scope="module")
def address(library):
    with serving(library.folder) as served:
        yield served


@pytest.fixture
def tab(browser, address):
    with watched_tab(browser, address, locale="en-US") as tab:
        yield tab


def test_search_filter_open_and_see_the_picture(tab):
    tab.goto("/")
    tab.get_by_role("searchbox").fill("貨輪")
    with tab.expect_navigation():
        tab.keyboard.press("Enter")
    assert tab.locator(".hit h2").all_inner_texts() == [MARKUP, "泊位改造"]
    tab.get_by_label("Site").select_option("a.example")
    with tab.expect_navigation():
        tab.get_by_role("button", name="Apply").click()
    assert tab.locator(".hit h2").all_inner_texts() == ["泊位改造"]
    with tab.expect_navigation():
        tab.get_by_role("link", name="泊位改造").press("Enter")
    assert tab.get_by_alt_text("新岸桥").evaluate("picture => picture.naturalWidth") == 640
    assert tab.locator(".text mark").all_inner_texts() == ["货轮"]


def test_markup_stays_text_and_every_page_fits_a_phone(tab):
    tab.set_viewport_size({"width": 360, "height": 700})
    board = "portal=a.example&name=hot"
    entry = f"/board/entry?{board}&url=http://b.example/2.html"
    for path in ("/", "/?q=货轮", "/story/2", "/boards", f"/board?{board}", entry, "/runs", "/runs/1"):
        tab.goto(path)
        assert path.startswith("/runs") or MARKUP in tab.inner_text("main")
        assert tab.locator("img[src=x]").count() == 0
        assert tab.evaluate("document.documentElement.scrollWidth") == 360, path


def test_back_shows_the_filters_that_are_applied(tab):
    tab.goto("/?q=货轮")
    tab.get_by_label("Site").select_option("a.example")
    with tab.expect_navigation():
        tab.get_by_role("button", name="Apply").click()
    tab.go_back()
    assert (tab.locator(".hit").count(), tab.get_by_label("Site").input_value()) == (2, "")


def test_a_chart_works_by_keyboard_and_by_finger(tab):
    tab.goto("/?since=2026-01-01")
    tab.locator(".menu summary").focus()
    for key in ("Tab", "ArrowLeft"):
        tab.keyboard.press(key)
    with tab.expect_navigation():
        tab.keyboard.press("Enter")
    assert tab.locator(".hit h2").all_inner_texts() == [MARKUP]
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.goto("/?since=2020-01-01&site=a.example")
    assert min(bar.bounding_box()["width"] for bar in tab.locator(".bars a:visible").all()) > 20
    assert tab.locator(".hit").first.bounding_box()["y"] < 600, "the filters leave room for a result"


def test_arabic_runs_from_the_right(tab):
    tab.goto("/story/3")
    assert (
        tab.locator("h1, .text p").evaluate_all("all => all.map(one => one.matches(':dir(rtl)'))")
        == [True] * 2
    )


def test_progress_moves_by_itself_leaves_a_selection_and_says_when_it_stops(browser, library):
    with ExitStack() as serving_now:
        tab = browser.new_page(base_url=serving_now.enter_context(serving(library.folder)), locale="en-US")
        tab.goto("/runs/1")
        assert "3 pages done" in tab.inner_text("main")
        tab.get_by_text("desk").select_text()
        with library.database.writing() as connection:
            connection.execute(run_counts.update().values(count=8))
        tab.get_by_text("8 pages done").wait_for()
        assert tab.evaluate("getSelection().toString()") == "desk"
        assert tab.get_by_text("out of date").is_hidden()
    tab.get_by_text("out of date").wait_for()
    tab.close()
