import pytest

from newsspider.text.durations import retry_after

NOON = 1_772_712_000  # of 5 March 2026, in UTC


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        (" 120 ", 120),
        ("Thu, 05 Mar 2026 12:01:30 GMT", 90),
        ("Thu Mar  5 12:01:30 2026", 90),
        ("", None),
        ("-5", None),
        ("soon", None),
        ("Thu, 05 Mar 99999999999 12:01:30 GMT", None),
    ],
)
def test_retry_after_is_seconds_or_a_date(header, seconds):
    assert retry_after(header, NOON) == seconds
