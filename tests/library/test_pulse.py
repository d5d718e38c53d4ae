import time
from datetime import datetime

import pytest

from newsspider.errors import NewsError
from newsspider.library.runs import pulse
from newsspider.library.runs.lifecycle import RunRecord
from newsspider.library.schema import runs
from newsspider.library.sources import sources

YEAR = 365 * 86_400


@pytest.mark.parametrize(
    ("outcome", "seconds_ago", "is_paused", "is_dead"),
    [
        (None, 30 * 86_400, False, True),
        ("killed", 1300, False, True),
        ("failed", 1300, False, True),
        (None, -YEAR, False, True),
        (None, 900, False, False),
        ("stopped", 30 * 86_400, False, False),
        (None, 30 * 86_400, True, False),
    ],
)
def test_a_watch_is_dead_after_ten_intervals_unless_it_was_stopped(
    database, outcome, seconds_ago, is_paused, is_dead
):
    then = time.time() - seconds_ago
    row = {"command": "watch", "arguments": {}, "machine": "", "started_at": then, "lease_until": then + 60}
    with database.writing() as connection:
        [source] = sources.add(connection, ["http://a.example/"], datetime.now().astimezone())
        sources.pause(connection, [source.number] * is_paused)
        connection.execute(runs.insert(), row | {"id": 1, "outcome": outcome})
        pulse.record(connection, 1, 120, then - 10)
        pulse.record(connection, 1, 120, then)
        pulse.record(connection, 1, 120, time.time(), is_collecting=False)
        found = [(trouble.part, trouble.since) for trouble in pulse.troubles(connection)]
    assert found == [("watch", then)] * is_dead


@pytest.mark.parametrize("is_wanted", [True, False])
def test_a_stop_that_is_cut_short_is_no_death(storage, is_wanted):
    then, run = time.time() - 86_400, RunRecord(storage, 60)
    with storage.database.writing() as connection:
        sources.add(connection, ["http://a.example/"], datetime.now().astimezone())
        run.announce(connection, "watch", {}, None, then)
        pulse.record(connection, run.id, 120, then)
    if is_wanted:
        run.note_stop()
    with storage.database.writing() as connection:
        assert run.renew(connection, then, 0)
        run.unlock()
        before = pulse.troubles(connection)
        RunRecord(storage, 60).clear_up_after_others(connection, time.time())
        assert (len(before), len(pulse.troubles(connection))) == (not is_wanted,) * 2


def test_a_trouble_is_shown_though_it_keeps_the_run_from_renewing_its_lease(database):
    now = time.time()
    row = {"command": "watch", "arguments": {}, "machine": "", "started_at": 0, "lease_until": now - 900}
    trouble = pulse.Trouble(pulse.Part.BATCHES, now - 960, NewsError("its cause"))
    with database.writing() as connection:
        connection.execute(runs.insert(), row | {"id": 1})
        pulse.record(connection, 1, 120, now - 960)
        pulse.record(connection, 1, 120, now, [trouble], is_collecting=False)
        assert [(one.part, str(one.error)) for one in pulse.troubles(connection)] == [
            ("batches", "its cause")
        ]
