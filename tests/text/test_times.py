import pytest

from newsspider.errors import BadInput
from newsspider.text.times import time_of_week

TYPED = {
    "Mon 08:00": [
        *(
            "Mon 08:00",
            "monday 8:00",
            "MON,8",
            "every Monday at 8am",
            "8.00 on Mondays",
            "Mon. 0800",
            "mon08:00:00",
        ),
        *(
            "周一 08:00",
            "周一8：00",
            "每周一早上八点",
            "星期一 上午8点整",
            "禮拜一 8時",
            "周1 8:00",
            "Ｍｏｎ　８：００",
        ),
    ],
    "Sun 20:30": ["Sunday 8:30 p.m.", "周日晚上八点半", "星期天 20点30分", "每个星期天的二十点三十分"],
    "Thu 00:05": ["Thurs 12:05am", "周四凌晨12:05", "周四 零点零五分"],
    "Wed 12:00": ["Weds 12pm", "周三中午十二点"],
    "Tue 14:00": ["tues 14", "周二下午两点"],
}


@pytest.mark.parametrize(("typed", "meant"), [(one, meant) for meant in TYPED for one in TYPED[meant]])
def test_a_weekday_and_a_time_as_people_type_them(typed, meant):
    assert time_of_week(typed) == meant


@pytest.mark.parametrize(
    "typed",
    ["Mon", "08:00", "Mon 24:00", "Mon 8:60", "Mon,Thu 08:00", "month 8", "周八 8:00", "每周8点", "Mon 14am"],
)
def test_what_is_not_one_time_of_the_week_is_refused(typed):
    with pytest.raises(BadInput, match="like Mon 08:00"):
        time_of_week(typed)
