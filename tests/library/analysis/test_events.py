from dataclasses import replace

from newsspider.library.analysis.analyser import catch_up
from newsspider.library.analysis.events import find_event, main_events
from newsspider.library.analysis.topics import mark, set_topic
from newsspider.library.stories import query, story_writer
from tests.support.newsroom import BRIDGE, RECALL, reports
from tests.support.stocking import REPORT, make_story, stock


def events(database, **filters):
    catch_up(database)
    selection = query.choose(database, **filters)
    with database.reading() as connection:
        return main_events(connection, selection, None)


def found(database, event_id):
    with database.reading() as connection:
        return find_event(connection, event_id)


def test_an_event_keeps_its_id_as_reports_arrive(database):
    stories = reports(RECALL + BRIDGE)
    stories[0].source, stories[1].source, stories[2].source = "青澜日报", "青瀾日報", "Ferry News"
    ids = set()
    for story in reversed(stories):
        stock(database, story)
        ids |= {event.id for event in events(database)}
    recall, bridge = events(database)
    assert ids == {recall.id, bridge.id}
    assert [report.id for report in recall.reports] == [story.id for story in stories[:5]]
    assert (recall.first.id, recall.started) == (stories[0].id, "2026-12-03T08:00:00+08:00")
    assert recall.outlets == ["青澜日报", "Ferry News", "s11.example", "s12.example"]
    assert [s.event for s in query.stream(database, query.Selection())] == [bridge.id] * 2 + [recall.id] * 5
    [chosen] = events(database, topic="致歉")
    assert (chosen.id, chosen.title, len(chosen.reports)) == (recall.id, "青澜汽车就云帆召回致歉", 5)


def test_after_a_merge_the_old_id_leads_to_the_event(database):
    one = ("鹭屿号搁浅", "货轮鹭屿号今天在苇荡礁搁浅，船长邵砚舟求救。")
    other = ("澄沙湾出现油污", "今天澄沙湾的蛎棚村发现油污，村民闵霁川报警。")
    both = (
        "鹭屿号搁浅，澄沙湾现油污",
        "今天鹭屿号在苇荡礁搁浅，船长邵砚舟说油污漂向澄沙湾的蛎棚村，闵霁川报警。",
    )
    stock(database, *reports([one, other]))
    ids = sorted(event.id for event in events(database))
    stock(database, *reports([both], first_hour=12))
    [merged] = events(database)
    assert (len(ids), merged.id, len(merged.reports)) == (2, ids[0], 3)
    assert found(database, ids[1]) == merged
    assert [found(database, wrong) for wrong in ("e999", "x", "e" + "9" * 30)] == [None] * 3


def test_a_late_reprint_is_in_its_originals_event_and_an_undated_one_is_never_first(database):
    stock(database, make_story("无日期", REPORT, site="c.example", fetched_at="2020-01-01T00:00:00+00:00"))
    events(database)
    stock(database, *reports([("泊位改造完成", REPORT)]), *reports([("转载", REPORT)], "2027-03-01"))
    [event] = events(database)
    assert [report.title for report in event.reports] == ["泊位改造完成", "转载", "无日期"]


def test_no_story_holds_up_the_analysis(database):
    texts = [
        "",
        " \n",
        "9" * 5000,
        "鑫" * 5000,
        "a" * 5000,
        "😀\x00\ud800 ٣月٣日",
        "".join(map(chr, range(0x3400, 0x4000))),
    ]
    days = [None, "1000-01-01", "9999-12-30T23:59:59"]
    stock(
        database,
        *(
            make_story(t[:300], t, id=f"{n} {day}", published=day)
            for n, t in enumerate(texts)
            for day in days
        ),
    )
    set_topic(database, "a", "鑫鑫", "about")
    assert sum(len(event.reports) for event in events(database)) == 21


def test_changed_and_deleted_stories(database):
    stories = stock(database, *reports(RECALL + BRIDGE[:1]))
    recall, bridge = events(database)
    stock(
        database,
        replace(stories[0], text=stories[0].text + "更正：是三万零五辆。"),
        replace(stories[1], title="秋粮丰收", text="今天全县的水稻收割完毕。"),
        replace(stories[5], published="2026-11-03"),
    )
    with database.writing() as connection:
        story_writer.Delete(stories[2].id).apply(connection)
    assert len(events(database)) == 3
    assert [r.id for r in found(database, recall.id).reports] == [stories[n].id for n in (0, 3, 4)]
    assert found(database, bridge.id).started == "2026-11-03"


def test_a_struck_story_is_gone_from_that_topics_events(database):
    stories = stock(database, *reports(RECALL))
    set_topic(database, "召回", "召回", "mention")
    set_topic(database, "青澜", "青澜", "mention")
    [whole] = events(database, topic="召回")
    mark(database, "召回", stories[0].id, False)
    [event] = events(database, topic="召回")
    assert (event.first.id, event.sites) == (stories[1].id, whole.sites[1:])
    selection = query.choose(database, topic="召回")
    with database.reading() as connection:
        assert find_event(connection, event.id, selection) == event
    assert events(database) == events(database, topic=["召回", "青澜"]) == [whole]
    mark(database, "青澜", stories[0].id, False)
    assert events(database, topic=["召回", "青澜"]) == [event]
