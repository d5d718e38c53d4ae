from tests.support.screens import text
from tests.support.stocking import make_story, stock


def test_every_page_names_it_and_leads_to_where_it_is_changed(database, page, submit):
    [story] = stock(database, make_story("Harbour", fetched_at="2026-12-20T18:30:00+00:00"))
    form = page(page("/").css("footer a").attrib["href"]).css("main form")
    assert "Asia/Beijing is not a time zone" in text(submit(form, zone="Asia/Beijing"), "#notes")
    submit(form, zone="Asia/Shanghai")
    shown = page(f"/story/{story.id}")
    assert "2026-12-21 02:30" in text(shown)
    assert text(shown, ".colophon") == "Time zone: Asia/Shanghai"


def test_a_library_that_is_set_up_in_the_reader_takes_the_browsers(client, page, submit):
    for browser in ("Asia/Tokyo", "Europe/Paris"):
        client.set_cookie("newsspider-zone", browser)
        submit(page("/topics").css("main form[method=post]")[-1], name=browser, query="harbour")
        assert text(page("/topics"), ".colophon") == "Time zone: Asia/Tokyo"
