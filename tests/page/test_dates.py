import random
from datetime import UTC, date, datetime, timedelta, timezone

import pytest

from newsspider.page.dates import parse_date, stamped_day

# 04:30 on 2 March in China.
FETCHED = datetime(2024, 3, 1, 20, 30, tzinfo=UTC)


def iso(text, fetched_at=None):
    found = parse_date(text, fetched_at)
    return found and found.isoformat()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2021-06-15", "2021-06-15"),
        ("2021-06-15T08:18:07Z", "2021-06-15T08:18:07+00:00"),
        ("2021-06-15T08:18:07.123+0800", "2021-06-15T08:18:07+08:00"),
        ("2021-06-15 08:18:07 -05:00", "2021-06-15T08:18:07-05:00"),
        ("2021-06-15 08:00-10:00", "2021-06-15T08:00:00"),
        ("Tue, 15 Jun 2021 08:18:07 +0800", "2021-06-15T08:18:07+08:00"),
        ("Tue, 15 Jun 2021 08:18:07 GMT", "2021-06-15T08:18:07+00:00"),
        ("Tue, 15 Jun 21 08:18:07 GMT", "2021-06-15T08:18:07+00:00"),
        ("Tue Jun 15 08:18:07 CST 2021", "2021-06-15T08:18:07"),
        ("2021年06月15日08:18", "2021-06-15T08:18:00"),
        ("2021年6月15日 星期二 下午3:05", "2021-06-15T15:05:00"),
        ("2021年6月15日 9时5分", "2021-06-15T09:05:00"),
        ("发布时间：2021/6/5 9:37来源：某报", "2021-06-05T09:37:00"),
        ("2021.06.1505:39", "2021-06-15T05:39:00"),
        ("2021 06/15 20:52:07", "2021-06-15T20:52:07"),
        ("２０２１－０６－１５", "2021-06-15"),
        ("二〇二一年十二月二十五日", "2021-12-25"),
        ("民國110年6月15日", "2021-06-15"),
        ("21-06-15 08:18", "2021-06-15T08:18:00"),
        ("2021년 6월 15일 오후 2:10", "2021-06-15T14:10:00"),
        ("2021. 6. 15. 14:10", "2021-06-15T14:10:00"),
        ("June 15th, 2021 at 12:05 a.m. EDT", "2021-06-15T00:05:00-04:00"),
        ("10:00 AM PDT • Jun. 15, 2021", "2021-06-15T10:00:00-07:00"),
        ("15. März 2021, 17.47 Uhr", "2021-03-15T17:47:00"),
        ("15 de junio de 2021", "2021-06-15"),
        ("15 juin 2021 à 8h18", "2021-06-15T08:18:00"),
        ("15 июня 2021", "2021-06-15"),
        ("05.06.2021", "2021-06-05"),
        ("06/15/2021", "2021-06-15"),
        ("15/06/2021", "2021-06-15"),
        ("20210615", "2021-06-15"),
        ("20210615081807", "2021-06-15T08:18:07"),
        ("1623745087", "2021-06-15T08:18:07+00:00"),
        ("1623745087000", "2021-06-15T08:18:07+00:00"),
        ("2021-06-15 25:61", "2021-06-15"),
        ("2021-06-15 更新于 2021-07-01", "2021-06-15"),
    ],
)
def test_complete_dates(text, expected):
    assert iso(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("刚刚", "2024-03-02T04:30:00"),
        ("5分钟前", "2024-03-02T04:25:00"),
        ("半小时前", "2024-03-02T04:00:00"),
        ("3天前", "2024-02-28"),
        ("昨天 21:10", "2024-03-01T21:10:00"),
        ("发布于昨天21:10", "2024-03-01T21:10:00"),
        ("前天", "2024-02-29"),
        ("2 hours ago", "2024-03-01T18:30:00"),
        ("Yesterday at 9:15 PM", "2024-02-29T21:15:00"),
        ("02-27 20:12", "2024-02-27T20:12:00"),
        ("3月2日", "2024-03-02"),
        ("12月30日", "2023-12-30"),
        ("[09-27]", "2023-09-27"),
        ("Feb 29", "2024-02-29"),
    ],
)
def test_relative_and_yearless_dates_need_the_fetch_time(text, expected):
    assert iso(text, FETCHED) == expected
    assert iso(text) is None


def test_a_zone_other_than_utc_is_the_sites_own():
    fetched = FETCHED.astimezone(timezone(timedelta(hours=-5)))
    assert iso("1小时前", fetched) == "2024-03-01T14:30:00"
    assert iso("1623745087", fetched) == "2021-06-15T03:18:07-05:00"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "2021",
        "2021年6月",
        "2021-02-30",
        "2021-13-01",
        "1-9月",
        "今日头条",
        "3个月前",
        "v1.2.3",
        "010-12345678",
        "12:30",
    ],
)
def test_no_date_is_invented(text):
    assert iso(text, FETCHED) is None


def test_any_moment_survives_each_way_of_writing_it():
    chance = random.Random(1)
    forms = ["%Y-%m-%d %H:%M", "%Y年%m月%d日%H:%M", "%d.%m.%Y, %H:%M", "%b %d, %Y %I:%M %p", "%d %B %Y %H:%M"]
    for _ in range(500):
        moment = datetime(1995, 1, 1) + timedelta(minutes=chance.randrange(20_000_000))
        assert parse_date(f"时间：{moment:{chance.choice(forms)}} 来源", None) == moment


def test_any_text_gives_a_date_or_none():
    chance = random.Random(2)
    pieces = [
        *"0123456789-/.:+ TZ年月日时分十〇二²٣İſ",
        "2020",
        "12",
        "00",
        "May ",
        "pm",
        "GMT",
        "昨天",
        "天前",
        " ago",
        "ſec",
    ]
    for _ in range(5000):
        text = "".join(chance.choices(pieces, k=chance.randrange(14)))
        assert isinstance(parse_date(text, chance.choice([None, FETCHED])), date | None)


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
def test_a_stamped_day_is_on_the_writers_clock(stamp):
    assert stamped_day(stamp) == date(2024, 3, 2)


@pytest.mark.parametrize(
    "stamp",
    [
        None,
        "",
        0,
        True,
        [],
        "2024-02-30",
        "2024",
        "1970-01-01",
        "soon",
        "03/04/2024",
        "2024030212",
        " ",
        1e300,
    ],
)
def test_no_stamped_day_is_invented(stamp):
    assert stamped_day(stamp) is None


@pytest.mark.parametrize(
    ("clock", "hour"),
    {
        **{
            "晚上12": 0,
            "晚上1": 1,
            "晚间2": 2,
            "夜里3": 3,
            "深夜12": 0,
            "午夜12": 0,
            "半夜1": 1,
            "上午12": 0,
        },
        **{"晚上6": 18, "晚8": 20, "晚上20": 20, "傍晚5": 17, "深夜11": 23, "下午12": 12, "中午1": 13},
    }.items(),
)
def test_the_night_runs_on_past_midnight(clock, hour):
    assert parse_date(f"2024年3月2日 {clock}:30", None) == datetime(2024, 3, 2, hour, 30)


@pytest.mark.parametrize("stamp", ["03/04/2024", "2024030212", "Fri, 27 Feb 2826 08:30 GMT"])
def test_a_doubtful_stamp_gives_no_day(stamp):
    assert stamped_day(stamp) is None
