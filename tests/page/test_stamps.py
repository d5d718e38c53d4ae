from datetime import date

import pytest

from newsspider.page.stamps import stamped_day


@pytest.mark.parametrize(
    "stamp",
    [
        "2024-03-02T00:30:00+08:00",
        "Sat, 02 Mar 2024 23:30:00 -0800",
        "2024年3月2日",
        "20240302",
        1709310600,
        "1709310600000",
    ],
)
def test_the_day_is_on_the_writers_clock(stamp):
    assert stamped_day(stamp) == date(2024, 3, 2)


@pytest.mark.parametrize(
    "stamp", [None, "", 0, True, [], "2024-02-30", "2024", "1970-01-01", "soon", " ", 1e300]
)
def test_no_day_is_invented(stamp):
    assert stamped_day(stamp) is None
