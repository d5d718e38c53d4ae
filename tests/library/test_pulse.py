from newsspider.library.runs import pulse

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
