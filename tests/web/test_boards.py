import pytest

from newsspider.config.periods import Period
from newsspider.frontier.keys import url_key
from newsspider.library.boards.board_history import Rank, best_ranks
from newsspider.library.frontier.schema import pages
from newsspider.parsing.assembly import story_id
from newsspider.text.reasons import Reason
from tests.support.screens import address, text, texts
from tests.support.stocking import make_story, stock, stock_board

A, B, C = ("甲", "http://a.example/1.html", 900), ("乙", "http://a.example/2.html", 80), ("丙", None, 7)
NAMES = {"portal": "a.example", "name": "hot"}


@pytest.fixture(autouse=True)
def snapshots(database):
    stock(database, make_story("甲", id="1"))
    stock_board(database, "2026-12-01", "22:00", [B, A])
    stock_board(database, "2026-12-01", "23:00", [A, B, C])
    stock_board(database, "2026-12-02", "00:00", [C])
    stock_board(database, "2026-12-02", "01:00", [C, B, A])


def rows(page):
    return page.css("tbody tr").xpath("normalize-space()").getall()


def test_a_board_at_any_period(page):
    latest = page(page("/boards").css("h2 a::attr(href)").get())
    assert rows(latest) == ["1 – 丙 7", "2 new 乙 80 Open ↗", "3 new 甲 900 Read"]
    day_before = page("/board", day="2026-12-01", **NAMES)
    assert rows(day_before)[:2] == ["1 ▲ 1 甲 900 Read", "2 ▼ 1 乙 80 Open ↗"]
    assert rows(page(day_before.css("[rel=next]::attr(href)").get())) == ["1 ▲ 2 丙 7"]
    assert rows(page("/board", day="2020-01-01", **NAMES))[0] == "1 乙 80 Open ↗"


def test_rank_over_time_breaks_where_a_story_left_the_board(page):
    for shown in (page("/story/1"), page("/board/entry", url=A[1], **NAMES)):
        points = shown.css(".ranks circle title::text").getall()
        assert points == ["2026-12-01 22:00: 2", "2026-12-01 23:00: 1", "2026-12-02 01:00: 3"]
        assert len(shown.css(".ranks line:not(.level)")) == 1


def test_an_entry_without_an_address_is_followed_by_its_title(page):
    entry = page(page("/board", **NAMES).css(".grow a::attr(href)").get())
    assert entry.css(".rank::text").getall() == ["1", "1", "3"]


def test_a_time_without_a_snapshot_is_named(page):
    notice = text(page("/board", day="2026-12-09", **NAMES), ".notice")
    assert notice == "There is no snapshot of 2026-12-09. This one is of 2026-12-02 01:00."
    assert not page("/board", day="2026-12-01", period="22:00", **NAMES).css(".notice")


def test_an_entry_that_left_the_board_is_named(database, page):
    assert not page("/board/entry", url=B[1], **NAMES).css(".notice")
    stock_board(database, "2026-12-02", "02:00", [C, A])
    board = page("/board", **NAMES)
    assert texts(board, ".left li") == ["乙 was at rank 2"]
    assert "not in the snapshot of 2026-12-02 02:00" in text(page(address(board, "乙")), ".notice")


@pytest.mark.parametrize(
    ("url", "added"),
    [("http://a.example/9.html", "?from=rank"), ("http://a.example/show?id=9", "&from=rank")],
)
def test_a_link_with_a_parameter_of_the_boards_leads_to_the_story(database, page, url, added):
    stock(database, make_story("全称", id=story_id(url), url=url))
    stock_board(database, "2026-12-03", "00:00", [("简称", url + added, 1), ("别的", f"{url}0{added}", 1)])
    board = page("/board", **NAMES)
    assert rows(board) == ["1 new 简称 1 Read", "2 new 别的 1 Open ↗"]
    assert texts(page(address(board, "Read")), ".ranks circle") == ["2026-12-03 00:00: 1"]
    with database.reading() as connection:
        assert best_ranks(connection, [2], Period()) == [Rank("a.example hot", 1)]


def test_a_link_that_redirects_leads_to_the_story(database, page):
    short, fetched = "http://s.example/x", {"fetched_at": 1, "outcome": "passed", "is_story": False}
    with database.writing() as connection:
        connection.execute(
            pages.insert(),
            fetched | {"key": url_key(short), "url": short, "reason": Reason.REDIRECT.value, "detail": A[1]},
        )
        connection.execute(
            pages.insert(), fetched | {"key": url_key(A[1]), "url": A[1], "reason": "", "story_id": "1"}
        )
    stock_board(database, "2026-12-03", "00:00", [("简称", short, 1)])
    assert address(page("/board", **NAMES), "Read") == "/story/1"


@pytest.mark.parametrize(
    "form",
    ["http://s.example/find?q={id}&band_rank={rank}", "http://s.example/{id}.html?t={hour}&spot=a{rank}"],
)
def test_a_link_that_tells_the_rank_or_the_time_is_still_one_entry(database, page, form):
    stock(database, make_story("甲", id="x", url="http://s.example/x.html"))
    for hour, titles in enumerate(({"x": "甲", "y": "乙", "z": "丙"}, {"y": "乙改", "x": "甲", "w": "丁"})):
        links = [
            (titles[id], form.format(id=id, rank=rank, hour=hour), 1) for rank, id in enumerate(titles, 1)
        ]
        stock_board(database, "2026-12-03", f"0{hour}:00", links, board="searches")
    board = page("/board", portal="a.example", name="searches")
    assert (texts(board, ".move"), texts(board, ".left a")) == (["▲ 1", "▼ 1", "new"], ["丙"])
    assert texts(page(address(board, "甲")), ".rank") == ["2", "1"]
    assert len(page("/story/x").css(".ranks")) == ("html" in form)


def test_editions_of_a_column_stay_entries_of_their_own(database, page):
    for hour, ids in enumerate(((1, 2), (3, 2))):
        links = [(title, f"http://s.example/show?id={id}", 1) for title, id in zip("甲乙", ids, strict=True)]
        stock_board(database, "2026-12-03", f"0{hour}:00", links, board="columns")
    assert texts(page("/board", portal="a.example", name="columns"), ".move") == ["new", "–"]
