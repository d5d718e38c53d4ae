import random
from datetime import UTC, date, datetime, timedelta, timezone

import pytest

from newsspider.config.periods import parse_period
from newsspider.errors import BadInput
from newsspider.text.durations import parse_duration

CHINA = timezone(timedelta(hours=8))
NOW = datetime(2026, 12, 10, 6, 30, tzinfo=CHINA)


def days(text):
    period = parse_period(text, text, NOW)
    return period.since.isoformat(), period.until.isoformat()


@pytest.mark.parametrize(
    "text",
    [
        *("2026-12-03", "2026/12/3", "2026.12.3", "2026年12月3日", "2026 年 12 月 3 號", "20261203"),
        *("２０２６－１２－０３", " 2026-12-03 00:00:00", "3 Dec 2026", "December 3rd, 2026"),
        *("7d", "1w", "7天", "最近7天", "7 days ago", "168H"),
        "2026-12-03T12:00:00+00:00",
    ],
)
def test_a_day_as_people_write_it(text):
    assert days(text) == ("2026-12-03", "2026-12-03")


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("2024-02", "2024-02-01", "2024-02-29"),
        ("2026年11月", "2026-11-01", "2026-11-30"),
        ("Nov 2026", "2026-11-01", "2026-11-30"),
        ("2025", "2025-01-01", "2025-12-31"),
        ("today", "2026-12-10", "2026-12-10"),
        ("昨天", "2026-12-09", "2026-12-09"),
        ("13/02/2024", "2024-02-13", "2024-02-13"),
        ("02/13/2024", "2024-02-13", "2024-02-13"),
        ("02/02/2024", "2024-02-02", "2024-02-02"),
    ],
)
def test_spans_and_named_days(text, first, last):
    assert days(text) == (first, last)


@pytest.mark.parametrize(
    ("since", "until", "message"),
    [
        ("01/02/2024", None, "since: '01/02/2024' is ambiguous; write 2024-01-02 or 2024-02-01"),
        (None, "2026-02-30", "until: '2026-02-30' is not a day of the calendar"),
        ("soon", None, "is not a date"),
        ("7", None, "is not a date"),
        ("2026-12-03 14:00", None, "has a time of day"),
        ("2026-12-04", "2026-12-03", "is after until"),
        ("1h", "2h", "is after until"),
    ],
)
def test_bad_periods(since, until, message):
    with pytest.raises(BadInput, match=message):
        parse_period(since, until, NOW)


def test_no_ends_is_no_period():
    period = parse_period(None, " ", NOW)
    assert not period
    assert period.place(date.min) == 0
    assert not period.excludes(date.min, date.max)
    assert parse_period(None, "today", NOW)


def test_days_are_inclusive_and_in_the_pages_own_time():
    period = parse_period("2026-12-03", "2026-12-04", NOW)
    moments = [
        date(2026, 12, 2),
        datetime(2026, 12, 3, 0, 1, tzinfo=CHINA),
        datetime(2026, 12, 4, 23, 59, tzinfo=UTC),
    ]
    assert [period.place(moment) for moment in [*moments, datetime(2026, 12, 5)]] == [-1, 0, 0, 1]


def test_hours_are_exact_where_the_story_has_an_offset():
    period = parse_period("24h", "1h", NOW)
    assert [period.place((NOW - timedelta(minutes=m)).astimezone(UTC)) for m in (1441, 1439, 59)] == [
        -1,
        0,
        1,
    ]
    assert period.place(datetime(2026, 12, 9, 0, 1)) == period.place(date(2026, 12, 9)) == 0
    assert parse_period("1d", None, NOW).place(NOW - timedelta(hours=25)) == 0


def test_only_days_clearly_outside_are_excluded():
    period = parse_period("2026-12-03", "2026-12-04", NOW)
    excluded = [day for day in range(1, 8) if period.excludes(date(2026, 12, day), date(2026, 12, day))]
    assert excluded == [1, 6, 7]
    assert not period.excludes(date(2026, 1, 1), date(2026, 12, 31))


@pytest.mark.parametrize(("text", "minutes"), [("90m", 90), ("1.5h", 90), ("2D", 2880), ("1週", 10080)])
def test_durations(text, minutes):
    assert parse_duration(text) == timedelta(minutes=minutes)


@pytest.mark.parametrize("text", ["", "5", "-1d", "1 fortnight"])
def test_bad_durations(text):
    with pytest.raises(BadInput, match="is not a duration"):
        parse_duration(text)


def test_any_text_is_a_period_or_a_one_line_error():
    chance = random.Random(1)
    pieces = [*"019-/.年月日 dhy:\n٣²", "2026", "0000", "9999", "999999999", "12", "dec"]
    for _ in range(5000):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 6)))
        try:
            period = parse_period(text, text, NOW)
        except BadInput as error:
            assert str(error).isprintable()
        else:
            assert not period or period.place(period.since) == period.place(period.until) == 0
