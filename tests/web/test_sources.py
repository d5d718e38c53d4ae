import io

from newsspider.library.sites.gaps import Gap
from newsspider.library.sites.schema import gaps, site_health
from newsspider.library.sources import sources
from newsspider.text.reasons import Reason
from newsspider.web.pages.sources import MOST_ADDRESSES, MOST_BYTES
from tests.support.screens import address, text, texts
from tests.support.stocking import make_story, stock, stock_health, stock_run


def stored(database):
    with database.reading() as connection:
        return [(source.url, source.paused) for source in sources.all_sources(connection)]


def test_adding_pausing_and_removing(database, page, submit):
    added = submit(page("/sources").css("#add form"), url="a.example\nhttp://me:hush@b.example/x, a.example")
    assert text(added, ".note span") == "Added 2 sources."
    assert texts(added, "tbody .headline") == ["https://a.example/", "http://b.example/x"]
    assert "hush" not in added.get() + page("/site", name="b.example").get()
    again = submit(added.css("#add form"), url="a.example", file=(io.BytesIO(b"c.example"), "more.txt"))
    assert text(again, ".note span") == "Added 1 source. 1 was already there."
    paused = submit(again.css("#row-1 form")[0], "Pause")
    submit(paused.css("#row-2 .confirm form"))
    assert stored(database) == [("https://a.example/", True), ("https://c.example/", False)]


def test_bad_input_stays_in_the_form_and_adds_nothing(database, page, submit):
    many = "\n".join(f"s{number}.example" for number in range(MOST_ADDRESSES + 1))
    for typed, cause in (
        ({"url": "a.example\nftp://b.example"}, "line 2"),
        ({"url": ""}, "give the address"),
        ({"url": many}, "at most 1,000"),
        ({"url": "a.example", "file": (io.BytesIO(b" " * (MOST_BYTES + 1)), "big.txt")}, "larger than 2 MB"),
    ):
        refused = submit(page("/sources").css("#add form"), status=400, since="7d", **typed)
        assert cause in text(refused, ".problem")
        assert refused.css("textarea").xpath("string()").get() == typed["url"]
        assert refused.css("[name=since] [selected]").attrib["value"] == "7d"
    assert stored(database) == []


def test_it_says_when_nothing_follows_the_sources(database, page, submit):
    assert "watch --library" in text(
        submit(page("/sources").css("#add form"), url="a.example"), ".notice code"
    )
    stock_run(database, [], None, command="watch")
    assert not page("/sources").css(".notice code")


def test_a_site_in_trouble_comes_first_with_its_cause_and_its_months(database, page, submit):
    days = ("2026-01-05", "2026-01-06", "2026-04-01", None)
    stock(database, *(make_story(f"{day}", site="b.example", published=day) for day in days))
    stock_health(database, "b.example", "captcha", Reason.CAPTCHA, "http://b.example/1.html")
    listed = submit(page("/sources").css("#add form"), url="a.example b.example")
    assert texts(listed, "tbody .state") == ["asks for a captcha", "not asked yet"]
    site = page(address(listed, "https://b.example/"), "zh")
    assert texts(site, ".trouble dd")[::2] == ["验证码", "http://b.example/1.html"]
    assert texts(site, ".months .tag") == ["2026-01 2", "2026-04 1", "日期不详 1"]
    assert text(page(site.css(".bars a").attrib["href"]), "h1") == "2 stories match"
    assert texts(page("/today"), ".trouble .headline") == ["b.example"]
    submit(site.css(".confirm form"))
    assert not page("/today").css(".trouble")


def test_a_sites_page_shows_its_gaps_and_only_the_source_that_fails_is_marked(database, page, submit):
    good, bad = "http://b.example/china/", "http://b.example/world/"
    submit(page("/sources").css("#add form"), url=f"{good} {bad}")
    stock_health(database, "b.example", "broken", Reason.HTTP.of(404), bad)
    with database.writing() as connection:
        connection.execute(
            site_health.update().values(troubles=[["broken", Reason.HTTP.of(404), bad, [bad]]])
        )
        gap = Gap("b.example", good, 1_790_000_000, 1_790_030_000, 1_790_030_000)
        connection.execute(gaps.insert(), gap._asdict() | {"marks": [[], []]})
    assert texts(page("/sources"), "tbody .state") == ["gives bad pages", "healthy"]
    site = page("/site?name=b.example", "zh")
    assert ("1 处缺口" in texts(site, "h2"), texts(site, ".side .cause")) == (True, [good])
