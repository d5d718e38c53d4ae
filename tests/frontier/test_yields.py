import random
from datetime import date, datetime, timedelta, timezone

import holidays
import pytest

from newsspider.frontier.days_off import is_day_off
from newsspider.frontier.yields import Yields, spell_of

CHINA = timezone(timedelta(hours=8))
# A Monday, a month before the Spring Festival, whose days off no calendar has yet.
MONDAY = datetime(2030, 1, 7, tzinfo=CHINA)
FESTIVAL = (date(2030, 2, 2), date(2030, 2, 9))


def alarms(chance_of, days, spell=600):
    """When it was in trouble, if a spell of ten minutes has a story with that chance."""
    yields, pick, found = Yields(spell), random.Random(1), []
    for step in range(days * 144):
        moment = MONDAY + timedelta(minutes=10 * step)
        now = moment.timestamp()
        if pick.random() < chance_of(moment):
            yields.story("list", "source", now)
        yields.look("list", now, now + 600)
        found += [moment] * any(yields.causes())
    return found


def office(moment, ahead=8):
    own = moment.astimezone(timezone(timedelta(hours=ahead)))
    is_festival = ahead == 8 and FESTIVAL[0] <= own.date() <= FESTIVAL[1]
    return 0.8 * (own.weekday() < 5 and own.hour in (9, 10, 11, 14, 15, 16, 17) and not is_festival)


@pytest.mark.parametrize("ahead", [8, 0, -8])
def test_nights_weekends_and_the_spring_festival_raise_no_alarm(ahead):
    assert alarms(lambda moment: office(moment, ahead), days=40) == []


@pytest.mark.parametrize("a_day", [0, 0.1, 1, 3])
def test_nor_does_a_site_that_is_always_quiet(a_day):
    assert alarms(lambda _: a_day / 144, days=90) == []


def test_a_site_that_breaks_on_friday_night_is_told_on_monday():
    broken = MONDAY + timedelta(days=18, hours=20)
    first = alarms(lambda moment: office(moment) * (moment < broken), days=22)[0]
    assert (first.weekday(), 11 <= first.hour <= 15) == (0, True)


def test_one_with_a_story_a_day_is_told_within_weeks():
    first = alarms(lambda moment: (moment < MONDAY + timedelta(days=70)) / 144, days=110)[0]
    assert 77 < (first - MONDAY).days < 100


@pytest.mark.parametrize("start", [datetime(2030, 2, 3, 3, tzinfo=CHINA), MONDAY - timedelta(seconds=70)])
def test_at_a_pace_of_seconds_the_hour_and_the_day_do_not_matter(start):
    yields, told = Yields(spell_of(least=1)), []
    for second in range(0, 210, 2):
        now = start.timestamp() + second
        if second < 60 and second % 4 == 0:
            yields.story("list", "source", now)
        yields.look("list", now, now + 2)
        told.append(any(yields.causes()))
    assert (any(told[:50]), told[-1]) == (False, True)


def test_the_days_off_of_past_years_are_among_those_expected():
    named = holidays.country_holidays("CN", years=(2024, 2025))
    assert [
        day for day in named if not is_day_off(datetime(*day.timetuple()[:3], 12, tzinfo=CHINA).timestamp())
    ] == []
    assert sum(is_day_off((MONDAY + timedelta(days=n)).timestamp()) for n in range(365)) < 40
