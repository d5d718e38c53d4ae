"""Times of the day and of the week, as people write them."""

import re

from newsspider.errors import BadInput
from newsspider.text.durations import tidy

WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")

_WEEKDAY = re.compile(
    r"(?<![a-z])(?P<english>mon|tues?|wed(?:nes|s)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:days?)?(?![a-z])\.?"
    r"|(?:周|星期|礼拜) ?(?P<chinese>[一二三四五六日天]|[1-7](?![\d:点时]))"
)
_FILLERS = re.compile(r"\b(?:every|each|weekly|on|at)\b|每周$|每个?|的|[,、@]")
_TIME = re.compile(
    r"(?P<part>凌晨|[早晚][上晨]?|[上中下]午|傍晚)? ?(?P<hour>\d\d?)"
    r"(?: ?[:.点时h]? ?(?P<minute>[0-5]\d)(?:分|:00)?|[点时](?:整|钟|(?P<half>半))?)?"
    r" ?(?P<suffix>[ap])?(?:\.?m\.?)?"
)
_DIGITS = "零一二三四五六七八九"
_NUMERAL = re.compile(f"([{_DIGITS}]?)十([{_DIGITS}]?)")


def time_of_day(typed: str) -> str:
    """As HH:MM."""
    found = _TIME.fullmatch(_in_figures(tidy(typed)))
    if found:
        hour, part = int(found["hour"]), found["part"] or found["suffix"]
        if part in ("p", "下午", "傍晚") or (part and part[0] == "晚") or (part == "中午" and hour < 3):
            hour += 12 * (hour < 12 or (hour == 12 and part[0] == "晚"))
        elif hour >= 12 and part in ("a", "凌晨"):
            hour = 0 if hour == 12 else 24
        if hour < 24:
            return f"{hour:02}:{found['minute'] or ('30' if found['half'] else '00')}"
    raise BadInput("{time} is not a time of day like 08:00", time=typed[:20])


def time_of_week(typed: str) -> str:
    """As `Mon 08:00`."""
    if day := _WEEKDAY.search(text := tidy(typed)):
        if day["english"]:
            weekday = day["english"][:3].title()
        else:
            weekday = WEEKDAYS[int(_in_figures(day["chinese"]).strip("日天") or 7) - 1]
        try:
            return f"{weekday} {time_of_day(_FILLERS.sub(' ', text[: day.start()] + text[day.end() :]))}"
        except BadInput:
            pass
    raise BadInput("{time} is not a weekday and a time like Mon 08:00", time=typed[:30])


def _in_figures(text: str) -> str:
    text = _NUMERAL.sub(lambda found: (found[1] or "一") + (found[2] or "零"), text.replace("两", "二"))
    return text.translate(str.maketrans(_DIGITS, "0123456789"))
