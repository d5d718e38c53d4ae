import io

from newsspider.library.sites.gaps import Gap
from newsspider.library.sites.schema import gaps, site_health
from newsspider.library.sources import sources
from newsspider.text.reasons import Reason
from newsspider.web.source_form import MOST_ADDRESSES, MOST_BYTES
from tests.support.processes import wait_until
from tests.support.screens import address, text, texts
from tests.support.stocking import make_story, stock, stock_health, stock_run


def stored(database):
    with database.reading() as connection:
        return [(source.url, source.paused) for source in sources.all_sources(connection)]


def test_adding_pausing_and_removing(database, page, submit):
    added = submit(page("/sources").css("#add form"), url="a.example\nhttp://me:hush@b.example/x, a.example")
    assert text(added, ".note span") == "Added 2 sources."
    assert texts(added, "tbody .address") == ["https://a.example/", "http://b.example/x"]
    assert "hush" not in added.get() + page("/site", name="b.example").get()
    again = submit(added.css("#add form"), url="a.example", file=(io.BytesIO(b"c.example"), "more.txt"))
    assert text(again, ".note span") == "Added 1 source. 1 was already there."
    paused = submit(again.css("#row-1 form")[0], "Pause")
    resumed = submit(paused.css("#add form"), url="a.example")
    assert text(resumed, ".note span") == "Added 0 sources. 1 was paused, and is resumed."
    paused = submit(resumed.css("#row-1 form")[0], "Pause")
    submit(paused.css("#row-2 .confirm form"))
    assert stored(database) == [("https://a.example/", True), ("https://c.example/", False)]


def test_bad_input_stays_in_the_form_and_adds_nothing(database, page, submit):
    many = "\n".join(f"s{number}.example" for number in range(MOST_ADDRESSES + 1))
    for typed, cause in (
        ({"url": "ftp://b.example"}, "line 1"),
        ({"url": ""}, "give the address"),
        ({"url": "a.example b.example", "try": "yes"}, "one address"),
        ({"url": many}, "at most 1,000"),
        ({"url": "a.example", "file": (io.BytesIO(b" " * (MOST_BYTES + 1)), "big.txt")}, "larger than 2 MB"),
    ):
        refused = submit(page("/sources").css("#add form"), status=400, since="7d", **typed)
        assert cause in text(refused, "#add [role=alert]")
        assert refused.css("textarea").xpath("string()").get() == typed["url"]
        assert refused.css("[name=since] [selected]").attrib["value"] == "7d"
    assert stored(database) == []


def test_the_guide_stays_at_a_typo_and_takes_the_good_rows(database, page, submit):
    typo = submit(page("/start").css(".source-form"), status=400, url="人明网")
    assert (text(typo, "h1"), "人民网" in text(typo, "#problems")) == ("Get started", True)
    partly = submit(typo.css(".source-form"), url="甲报 a.example\nhtp://b.example")
    assert text(partly, "#problems").startswith("Added 1 source. 1 row could not be read: the list, line 2")
    assert stored(database) == [("https://a.example/", False)]
    topic = submit(partly.css("#step-topics form"), status=400, name="甲", query="(芯片")
    assert (text(topic, "h1"), text(topic, "#step-topics textarea")) == ("Get started", "(芯片")
    assert texts(page("/sources"), "tbody .headline") == ["甲报"]


def test_outlets_are_suggested_found_and_changed_together(client, database, page, submit):
    def suggested(words):
        return [one["name"] for one in client.get("/sources/suggestions", query_string={"q": words}).json]

    assert (suggested("人民")[0], suggested("xinhua"), suggested("财经")[0]) == (
        "人民网",
        ["新华网"],
        "financial media",
    )
    submit(page("/sources").css("#add form"), url="地方媒体\n央媒")
    found = page("/sources", q="central")
    count = found.css("[name=all]").attrib["value"]
    assert (
        text(submit(found.css("#chosen"), "Pause them", all=count), ".note span")
        == f"Paused {count} sources."
    )
    assert texts(page("/sources", q="人民日報", state="paused"), "tbody .headline") == ["人民网", "海外网"]
    submit(page("/sources").css("#chosen"), "Yes, remove them", all="3")  # There are more by now.
    before = stored(database)
    submit(page("/sources").css("#chosen"), "Yes, remove them", number=["1", "3"])
    assert stored(database) == [before[1], *before[3:]] and sum(paused for _, paused in before) == int(count)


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
    site = page(address(listed, "b.example"), "zh")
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


def test_a_site_is_renamed_backed_up_and_deleted_from_on_its_page(storage, database, client, page, submit):
    def finished(address):
        return wait_until(lambda: text(page(address), "#job:not([data-live])"))

    days = ("2026-01-05", "2026-01-06", "2026-04-01")
    stock(
        database,
        *(make_story(day, site=site, published=day) for day in days for site in ("news.cn", "b.example")),
    )
    assert set(texts(page("/"), "[name=site] option")) == {"All", "新华网", "b.example"}
    site = page("/site", name="新华社", month="2026-01")
    assert text(site, ".verdict") == "That cannot be said for sure. 2 stories →"
    site = submit(site.css(".naming"), name="通讯社")
    assert (text(site, "h1").split()[0], text(page("/", site="通讯社"), "h1")) == (
        "通讯社",
        "3 stories match",
    )

    submit(site.css("[action$=backup]"), folder=str(storage.folder.parent / "elsewhere"))
    assert "was checked. Stories in it: 6" in finished("/site?name=news.cn")
    assert sorted(path.name for path in storage.folder.parent.iterdir()) == ["library", "library-backup"]

    counted = page(address(site, "Delete 2026-01…"))
    assert (text(counted, "#count h2"), text(page("/"), "h1")[:1]) == ("2 stories would be deleted", "6")
    submit(counted.css("#count form"))
    assert "Stories of 通讯社 deleted: 2" in finished("/sources")
    assert "Stories that were deleted: 2." in texts(
        page("/site", name="news.cn", month="2026-01"), "#whole li"
    )
    assert [text(page("/", site=one), "h1")[:1] for one in ("news.cn", "b.example")] == ["1", "3"]

    (storage.folder.parent / "library-backup" / "backup-of.txt").write_text("another")
    submit(site.css("[action$=backup]"))
    finished("/sources")
    assert "是另一个资料库的备份" in text(page("/sources", "zh"), "#job.bad")
    assert client.get("/site?name=news.cn&month=2999-01").status_code == 400
