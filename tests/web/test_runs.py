import pytest
from parsel import Selector

from newsspider.library.storage import Storage
from newsspider.text.reasons import Reason
from newsspider.web.app import create_app
from tests.support.processes import finish, free_port
from tests.support.screens import texts
from tests.support.stocking import stock_run


def site(name="a.example", **counts):
    return [(name, outcome, "", count) for outcome, count in counts.items()]


def test_progress_and_reasons(database, page):
    counts = [*site(saved=5, picture=9), ("a.example", "failed", Reason.HTTP.of(503), 2)]
    stock_run(database, [], None, lease_until=1)
    live = stock_run(database, counts, None, queued=13)
    runs = page("/runs")
    assert runs.css("tbody .state::text").getall() == ["running", "killed"]
    assert (runs.css("progress").attrib["value"], runs.css("progress").attrib["max"]) == ("7", "20")
    assert page(f"/runs/{live}").css(".reasons td::text").getall() == ["2", "failed", "HTTP 503"]


def test_reasons_are_in_the_readers_language(database, page):
    run = stock_run(database, [("a.example", "failed", Reason.STORY_PAGE_FAILED.of(Reason.TIMED_OUT), 2)])
    assert texts(page(f"/runs/{run}", lang="zh"), ".reasons td") == ["2", "失败", "新闻的分页：超时"]


def test_a_board_counts_rows(database, page):
    run = stock_run(database, site(board=50), command="boards")
    assert texts(page(f"/runs/{run}"), ".totals div")[-1] == "board rows50"


def test_why_a_real_run_failed_is_translated(collector):
    seeds = [f"http://127.0.0.1:{free_port()}/" for _ in range(2)]
    assert finish(collector.start(seeds=" ".join(seeds), RETRY_TIMES=0)).returncode == 1
    with Storage(collector.folder) as storage:
        shown = Selector(create_app(lambda: storage).test_client().get("/runs/1?lang=zh").text)
    assert texts(shown, ".notice")[0] in [
        f"没有一个起始网址可以抓取：{seed}：连接被拒绝（另有 1 个）" for seed in seeds
    ]


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_killed_run_is_not_shown_as_running_for_the_rest_of_its_lease(database, page):
    stock_run(database, [], None, lock="released ")
    assert texts(page("/runs"), ".state") == ["killed"]
