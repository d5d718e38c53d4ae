import io
import json
import random
from datetime import UTC, date, datetime, timedelta
from urllib.parse import unquote

import openpyxl
import pytest
from werkzeug.http import parse_options_header

from newsspider.config.periods import Period
from newsspider.web.charts import bar_charts
from newsspider.web.pages import results
from newsspider.web.searches import PAGE_SIZE
from tests.support.screens import address, text, texts
from tests.support.stocking import REPORT, make_story, stock, tags


def headlines(page):
    return page.css(".hit h2").xpath("string()").getall()


@pytest.fixture
def stocked(database):
    stock(
        database,
        make_story("泊位改造", REPORT, published="2026-12-01", topics=tags("港口"), source="甲报"),
        make_story("转载", REPORT, published="2026-12-02", site="b.example", source="乙报"),
        make_story("貨輪返航", "天晴。", published="2026-12-03", topics=tags("天气")),
    )


def test_the_start_page_has_the_newest_with_reprints_folded(stocked, page):
    start = page("/")
    assert headlines(start) == ["貨輪返航", "泊位改造"]
    assert start.css(".copies::text").getall() == ["1 reprint"]
    assert start.css("[name=topic] option::text").getall()[1:] in (["天气", "港口"], ["港口", "天气"])
    assert start.css("[name=site] option::text").getall()[1:] == ["a.example", "b.example"]
    assert headlines(page("/", reprints="show")) == ["貨輪返航", "转载", "泊位改造"]


def test_a_search_is_marked_counted_and_charted(stocked, page):
    found = page("/", q="货轮")
    assert found.css("mark::text").getall() == ["貨輪", "货轮"]
    assert found.css("h1::text").get() == "3 stories match"
    assert found.css(".bars title::text").getall() == [f"2026-12-0{day}: 1" for day in (1, 2, 3)]
    assert headlines(page(found.css(".bars a::attr(href)").getall()[1])) == ["转载"]


def test_filters_and_order(stocked, page):
    assert headlines(page("/", site="b.example")) == headlines(page("/", source="乙报")) == ["转载"]
    assert headlines(page("/", q="货轮", topic="港口")) == ["泊位改造"]
    assert headlines(page("/", q="泊位, 天晴")) == ["泊位改造", "貨輪返航"]
    assert headlines(page("/", q="泊位, 天晴", sort="newest")) == ["貨輪返航", "泊位改造"]


def test_pages_hold_each_result_once(database, page):
    stock(database, *(make_story(f"{'雨' * (n % 3 == 0)}第{n}篇", "有雨") for n in range(PAGE_SIZE * 2 + 1)))
    seen, following = [], "/?q=雨"
    while following:
        shown = page(following)
        seen += headlines(shown)
        following = shown.css("[rel=next]::attr(href)").get()
    assert len(seen) == len(set(seen)) == PAGE_SIZE * 2 + 1
    past_the_end = page("/", q="雨", page=9)
    assert "There is no page 9" in text(past_the_end)
    assert headlines(page(address(past_the_end, "Go to the last page"))) == seen[-1:]


def test_the_download_is_what_matches(stocked, client, page):
    with client.get(address(page("/", q="岸桥", until="2026-12-01"), ".jsonl")) as response:
        assert unquote(response.headers["Content-Disposition"]).endswith("岸桥 2026-12-01.jsonl")
        assert [json.loads(line)["title"] for line in response.data.splitlines()] == ["泊位改造"]


def test_a_downloads_name_is_one_that_any_system_takes(stocked, client):
    for query, name in (("", "stories"), ('../a\\b "c:d"', "a b c d"), ("长" * 200, "长" * 60)):
        with client.get("/download.csv", query_string={"q": query}) as response:
            assert (
                parse_options_header(response.headers["Content-Disposition"])[1]["filename"] == f"{name}.csv"
            )


def test_a_cell_that_is_cut_says_where_the_whole_text_is(database, client):
    stock(database, make_story("长文", "字" * 40_000, text_path="stories/a.example/长文.txt"))
    with client.get("/download.xlsx") as response:
        cell = dict(zip(*openpyxl.load_workbook(io.BytesIO(response.data)).active.values, strict=True))[
            "text"
        ]
    assert (len(cell), cell.lstrip("字")) == (
        32_767,
        " [cut; the whole text is in stories/a.example/长文.txt] …",
    )


def test_odd_requests_get_an_answer(stocked, client):
    statuses = {
        '/?q="open': 400,
        "/?since=soon": 400,
        "/download.csv?q=-": 400,
        "/?q=%00%ff&site=%00&source=%00&topic=%00": 200,
        "/?page=99999999999999999999&q=货": 200,
        "/?page=-1&site=[": 200,
        "/?q=货&topic=none": 200,
        "/download.exe": 404,
        "/story/%00": 404,
        "/runs/99999999999999999999": 404,
        "/board?portal=%00": 404,
        "/board/entry": 404,
    }
    assert {path: client.get(path).status_code for path in statuses} == statuses


@pytest.mark.parametrize(
    ("first", "unit", "labels"),
    [
        ("2026-12-01", "day", ["2026-12-01", "2026-12-03"]),
        ("2025-01-31", "month", ["2025-01", "2026-12"]),
        ("0001-01-01", "year", ["0001", "2026"]),
    ],
)
def test_a_long_span_is_charted_in_larger_units(first, unit, labels):
    chart = bar_charts({first: 1, "2026-12-03": 4, None: 9}, Period())[0]
    assert chart.unit == unit
    assert [(bar.label, bar.height) for bar in chart.bars] == list(zip(labels, (25, 100), strict=True))


def test_every_day_is_in_one_bar_and_no_bar_leaves_the_period():
    dice = random.Random(1)
    for _ in range(200):
        since, span = date(2020, 1, 1) + timedelta(dice.randrange(800)), dice.choice((1, 9, 40, 300, 2000))
        counts = {since + timedelta(dice.randrange(span)): dice.randint(1, 9) for _ in range(30)}
        charts = bar_charts({str(day): n for day, n in counts.items()}, Period(since, max(counts)))
        assert charts[-1].slot_width > 7, "wide enough for a finger"
        for chart in charts:
            assert since <= chart.first <= min(counts)
            assert sum(bar.count for bar in chart.bars) == sum(counts.values())
            for bar in chart.bars:
                assert since <= bar.first <= bar.last <= max(counts)
                assert bar.count == sum(n for day, n in counts.items() if bar.first <= day <= bar.last)


def test_a_bar_leads_to_its_own_count_and_back(database, page):
    now = datetime.now(UTC)
    hours_ago = [(now - timedelta(hours=hours)).isoformat(timespec="seconds") for hours in range(1, 60, 2)]
    for published in ("2020-01-05", "2020-01-20", "2020-12-05", "2020-12-20", *hours_ago):
        stock(database, make_story(f"雨 {published}", published=published))
    for search in ({"since": "2020-01-10", "until": "2020-12-10"}, {"since": "30h"}):
        bars = page("/", q="雨", **search).css(".bars a")
        assert len(bars) >= 2
        for bar in bars:
            count = bar.css("title::text").get().rpartition(" ")[2]
            assert text(page(bar.attrib["href"]), "h1").split()[0] == count
    one_day = page("/", q="雨", since="2020-01-20", until="2020-01-20")
    assert texts(one_day, "figcaption span")[::2] == ["2020-01-20", "2020-01-20"]
    assert text(page(address(one_day, "All dates")), "h1") == "34 stories match"


def test_the_screen_says_what_is_folded(stocked, page):
    for search in ({}, {"q": "货轮"}):
        assert "1 reprint is folded, which leaves 2 to read" in text(page("/", **search), ".remarks")
    assert "folded" not in text(page("/", site="b.example"))


def test_a_click_on_a_site_a_source_or_a_topic_keeps_the_search(stocked, page):
    found = page("/", q="岸桥")
    for words in ("a.example", "甲报", "港口"):
        narrowed = page(address(found, words))
        assert (narrowed.css("[name=q]").attrib["value"], headlines(narrowed)) == ("岸桥", ["泊位改造"])
        assert text(page(narrowed.css(".chip").attrib["href"]), "h1") == "2 stories match"


def test_a_download_is_in_the_order_of_the_screen(stocked, client, page):
    for sort in ("", "newest"):
        shown = page("/", q="泊位, 天晴", sort=sort, reprints="show")
        with client.get(address(shown, ".jsonl")) as response:
            assert [json.loads(line)["title"] for line in response.data.splitlines()] == headlines(shown)


def test_undated_stories_are_last_and_counted(stocked, database, page):
    stock(database, make_story("货轮时刻表"))
    for search in ({}, {"q": "货轮", "sort": "newest"}):
        shown = page("/", **search)
        assert headlines(shown)[-1] == "货轮时刻表"
        assert "1 undated story is not in the chart" in text(shown, ".remarks")


def test_the_source_filter_is_tolerant_and_suggests(database, page):
    stock(database, *(make_story(source, source=source) for source in ("新华网", "新华社", "NASA")))
    assert [len(headlines(page("/", source=typed))) for typed in ("新华", "新華網", "nasa")] == [2, 1, 1]
    assert texts(page("/", source="新华"), ".remarks .tag") == ["新华社", "新华网"]
    assert headlines(page(address(page("/", source="nsa"), "nasa"))) == ["NASA"]


def test_starred_stories_are_found_and_exported(stocked, client, page, submit):
    starred = submit(page("/", q="天晴").css(".hit form")[0], "Star")
    assert (starred.css("[name=q]").attrib["value"], texts(starred, ".star")) == ("天晴", ["★"])
    with client.get(address(page("/", starred="yes"), ".jsonl")) as response:
        assert [json.loads(line)["title"] for line in response.data.splitlines()] == ["貨輪返航"]
    submit(starred.css(".hit form")[0], "Star")
    assert headlines(page("/", starred="yes")) == []


def test_a_long_list_is_paged_without_counting_its_groups(database, page, monkeypatch):
    monkeypatch.setattr(results, "_MOST_STORIES_GROUPED", 1)
    stock(database, *(make_story(f"第{n}篇", REPORT * (n < 2)) for n in range(PAGE_SIZE + 2)))
    first = page("/")
    assert (text(first, ".pager span"), text(first, ".remarks")[:19]) == ("Page 1", "Reprints are folded")
    last = page(address(first, "Next →"))
    assert (text(last, ".pager span"), text(last, ".remarks")[:19]) == ("Page 2 of 2", "1 reprint is folded")


def test_a_section_is_offered_filtered_by_and_linked_from_its_story(database, page):
    first, *_ = stock(
        database,
        make_story("甲", "一。", published="2026-12-03", section="财经"),
        make_story("乙", "二。", published="2026-12-02", section="財經", site="b.example"),
        make_story("丙", "三。", published="2026-12-01", section="<b>财经评论"),
        make_story("丁", "四。"),
    )
    assert headlines(page("/", section="财经")) == ["甲", "乙"]
    assert page("/", site="a.example").css("#sections option::attr(value)").getall() == [
        "财经",
        "<b>财经评论",
    ]
    assert headlines(page(page(f"/story/{first.id}").css("a.section::attr(href)").get())) == ["甲"]
