import pytest

from tests.support.stocking import stock_run


def site(name="a.example", **counts):
    return [(name, outcome, "", count) for outcome, count in counts.items()]


def test_progress_and_reasons(database, page):
    counts = [*site(saved=5, picture=9), ("a.example", "failed", "HTTP 503", 2)]
    stock_run(database, [], None, lease_until=1)
    live = stock_run(database, counts, None, queued=13)
    runs = page("/runs")
    assert runs.css("tbody .state::text").getall() == ["running", "killed"]
    assert (runs.css("progress").attrib["value"], runs.css("progress").attrib["max"]) == ("7", "20")
    assert page(f"/runs/{live}").css(".reasons td::text").getall() == ["2", "failed", "HTTP 503"]


@pytest.mark.parametrize(
    ("earlier", "now", "fields", "collapsed"),
    [
        pytest.param(3, site(saved=1, rejected=5), {}, True, id="a habit broken"),
        pytest.param(3, [], {}, True, id="not reached at all"),
        pytest.param(1, site(failed=1), {}, True, id="down on the second run"),
        pytest.param(1, site(rejected=25), {}, True, id="redesigned"),
        pytest.param(1, site(rejected=5), {}, False, id="nothing new after the first run"),
        pytest.param(3, site(saved=12, rejected=5), {}, False, id="a slow day"),
        pytest.param(3, site(rejected=1), {"outcome": "stopped"}, False, id="cut short"),
        pytest.param(3, site(rejected=25), {"arguments": {"topic": "雪"}}, False, id="another topic"),
    ],
)
def test_a_collapsed_site_stands_out(database, page, earlier, now, fields, collapsed):
    steady = site("b.example", saved=50)
    for _ in range(earlier):
        stock_run(database, site(saved=30, rejected=5) + steady)
    run = stock_run(database, now + steady, **fields)
    assert page(f"/runs/{run}").css(".collapsed h2 a::text").getall() == ["a.example"] * collapsed
    assert len(page("/runs").css(".notice.bad")) == collapsed
