from tests.support.newsroom import BRIDGE, RECALL, reports
from tests.support.screens import text, texts
from tests.support.stocking import stock


def ticks(shown, form):
    return shown.css(f"input[form={form}]::attr(value)").getall()


def test_merging_and_splitting(database, page, submit):
    stock(database, *reports(RECALL + BRIDGE, "2020-03-10"))
    listed = page("/events")
    recall, bridge = ticks(listed, "merge")
    assert "Tick the events" in text(submit(listed.css("#merge")[0], event=recall), "#notes")
    merged = submit(listed.css("#merge")[0], event=[recall, bridge])
    assert "an event of 7 stories" in text(merged, "#notes")
    event = page(f"/event/{recall}")
    assert "Tick the stories" in text(submit(event.css("#split")[0]), "#notes")
    rest = submit(event.css("#split")[0], story=ticks(event, "split")[3:])
    assert len(texts(rest, ".timeline li")) == 3
    assert len(texts(submit(rest.css("#notes form")[0]), ".timeline li")) == 7
    rest = submit(event.css("#split")[0], story=ticks(event, "split")[0])
    assert "相似事件" in text(page(f"/event/{recall}", "zh"), "main")
    assert len(texts(submit(rest.css("#merge")[0], event=ticks(rest, "merge")), ".timeline li")) == 7
    submit(rest.css("#merge")[0], event="e999", status=400)
