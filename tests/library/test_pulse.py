import time
from datetime import datetime

import pytest

from newsspider.library.runs import pulse
from newsspider.library.schema import runs
from newsspider.library.sources import sources

YEAR = 365 * 86_400


def beat(connection, run, start, end, least=120):
    for now in range(start, end + 1, pulse.LONGEST_PULSE):
        pulse.record(connection, run, least, now)


def test_outages_are_the_times_in_which_no_watch_collected(database):
    with database.writing() as connection:
        assert pulse.outages(connection, 0, 900) == []
        beat(connection, 1, 1000, 1100)
        beat(connection, 1, 1500, 1600)  # After a sleep.
        beat(connection, 2, 1550, 1700)  # Another machine.
        beat(connection, 3, YEAR, YEAR + 20)  # A wrong clock.
        beat(connection, 4, 2000, 2100)
        assert pulse.outages(connection, 0, 2105) == [(1100, 1500), (1700, 2000)]
        assert pulse.outages(connection, 1200, 3000) == [(1200, 1500), (1700, 2000), (2100, 3000)]
        assert pulse.outages(connection, 2500, 3000) == [(2500, 3000)]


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
        pulse.record(connection, 1, 120, then)
        found = [(trouble.part, trouble.since) for trouble in pulse.troubles(connection)]
    assert found == [("watch", then)] * is_dead
