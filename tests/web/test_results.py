import json

import pytest

from newsspider.web.charts import bar_chart
from newsspider.web.results import PAGE_SIZE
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
    seen, address = [], "/?q=雨"
    while address:
        results = page(address)
        seen += headlines(results)
        address = results.css("[rel=next]::attr(href)").get()
    assert len(seen) == len(set(seen)) == PAGE_SIZE * 2 + 1


def test_the_download_is_what_matches(stocked, client, page):
    address = page("/", q="岸桥", until="2026-12-01").css(".menu a::attr(href)").get()
    with client.get(address) as response:
        assert response.headers["Content-Disposition"] == "attachment; filename=stories.jsonl"
        assert [json.loads(line)["title"] for line in response.data.splitlines()] == ["泊位改造"]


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
    assert {address: client.get(address).status_code for address in statuses} == statuses


@pytest.mark.parametrize(
    ("first", "unit", "labels"),
    [
        ("2026-12-01", "day", ["2026-12-01", "2026-12-03"]),
        ("2025-01-31", "month", ["2025-01", "2026-12"]),
        ("0001-01-01", "year", ["0001", "2026"]),
    ],
)
def test_a_long_span_is_charted_in_larger_units(first, unit, labels):
    chart = bar_chart({first: 1, "2026-12-03": 4, None: 9})
    assert chart.unit == unit
    assert [(bar.label, bar.height) for bar in chart.bars] == list(zip(labels, (25, 100), strict=True))
