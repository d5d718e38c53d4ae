from dataclasses import replace

import pytest

from newsspider.errors import BadInput
from newsspider.library.analysis import decisions, upgrade
from newsspider.library.analysis.schema import event_keys, story_events
from newsspider.library.analysis.schema import events as event_rows
from newsspider.library.schema import story_changes
from tests.library.analysis.test_events import events, found
from tests.support.newsroom import BRIDGE, RECALL, reports
from tests.support.stocking import REPORT, stock

STORIES = reports(RECALL + BRIDGE)
IDS = [story.id for story in STORIES]


def groups(database):
    return sorted(sorted(IDS.index(report.id) for report in event.reports) for event in events(database))


def test_decisions_outlast_new_stories_edits_and_a_redo_and_the_last_one_wins(database):
    stock(database, *STORIES[:4], STORIES[5])
    recall, bridge = events(database)
    parted = decisions.split(database, IDS[:1])
    assert parted.id not in (recall.id, bridge.id)
    assert decisions.merge(database, [bridge.id, recall.id]) == found(database, bridge.id)
    assert groups(database) == [[0], [1, 2, 3, 5]]
    stock(database, STORIES[4], STORIES[6])
    stock(database, *(replace(story, text=story.text + "（完）") for story in STORIES))
    decided = groups(database)
    assert [[n for n in group if n != 4] for group in decided] == [[0], [1, 2, 3, 5, 6]]
    with database.writing() as connection:
        upgrade.from_format_2(connection)
    assert any({1, 2, 3, 5} <= set(group) and 0 not in group for group in groups(database))
    with database.writing() as connection:
        for table in (story_events, event_rows, event_keys):
            connection.execute(table.delete())
        connection.execute(story_changes.insert(), [{"story": n, "announce": False} for n in range(1, 8)])
    assert any({1, 2, 3, 5} <= set(group) and 0 not in group for group in groups(database))
    decisions.split(database, IDS[5:])
    decisions.split(database, IDS[:5])
    assert groups(database) == [[0, 1, 2, 3, 4], [5, 6]]
    assert found(database, parted.id) == found(database, recall.id) == events(database)[0]


def test_a_further_reprint_does_not_undo_a_split(database):
    copies = reports([(f"泊位改造完成{n}", REPORT) for n in range(3)])
    stock(database, *copies[:2])
    events(database)
    decisions.split(database, [copies[1].id])
    stock(database, copies[2])
    assert [[r.id for r in event.reports] for event in events(database)] == [
        [copies[0].id, copies[2].id],
        [copies[1].id],
    ]


def test_a_wrong_id_changes_nothing(database):
    stock(database, *STORIES)
    before = events(database)
    for decide, ids, words in (
        (decisions.merge, [before[0].id] * 2, "two events"),
        (decisions.merge, [before[0].id, before[1].id, "e99"], "no event has the id e99"),
        (decisions.split, [IDS[0], "x\x00"], "no story has the id x"),
        (decisions.split, [], "needs a story"),
    ):
        with pytest.raises(BadInput, match=words):
            decide(database, ids)
    assert events(database) == before


def test_the_events_of_format_2_are_found_anew_and_their_ids_still_lead_somewhere(database):
    stock(database, *STORIES)
    events(database)
    with database.writing() as connection:
        connection.execute(event_rows.delete())
        for number, theirs in ((1, [1, 2, 6]), (3, [3, 4]), (5, [5]), (7, [7])):
            connection.execute(
                story_events.update().where(story_events.c.story.in_(theirs)).values(event=f"e{number}")
            )
            connection.execute(event_rows.insert().values(number=number, cluster={"timely": 1}))
        upgrade.from_format_2(connection)
        assert not any(change.announce for change in connection.execute(story_changes.select()))
    assert len(found(database, "e1").reports) == 3
    assert groups(database) == [[0, 1, 2, 3, 4], [5, 6]]
    assert [found(database, old).id for old in ("e1", "e3", "e5", "e7")] == ["e1", "e1", "e1", "e7"]
