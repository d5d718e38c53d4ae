"""A story's time and account in its page's data. The value decides; its name only adds or takes weight."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta

from newsspider.page.dates import CHINA, parse_date
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.likeness import letters
from newsspider.page.metadata import tidy
from newsspider.page.state.records import Record, State

FIRST_YEAR = 1995
# A time this near the fetch is the server's clock, unless its name says otherwise.
CLOCK_SLACK = timedelta(minutes=10)
MAX_NAME, MAX_LINKED_NAME = 24, 300

_MAY_HOLD_TIME = lazy_regex(r"20\d\d(?:\\?[-/.]|年)\d|1\d{9}")
_TIME = lazy_regex(r"(?:19|20)\d\d[-/.年]\d\d?[-/.月]\d\d?(?:日|(?=[ T]|$))[\dTZ :.+-]*|1\d{9}(?:\d{3})?")
_PUBLICATION = lazy_regex(r"pub(?!lic_|lisher)|creat|issue|releas|post|news_?(?:time|date)|^[cp]_?time", re.I)
_OTHER_TIME = lazy_regex(
    r"(?i:updat|modif|edit|expir|s(?:er)?ve?r|sys|now|cur|today|start|begin|deadline|buil[dt]|version|cache|login)"
    r"|(?:^|_)end|End|(?i:id|uin|num|count|token|nonce|size|key|code|phone|qq|biz)s?$"
)
_ANY_TIME = lazy_regex(r"time|date|day|stamp|^.?[ct][ts]$|[a-z_]at$", re.I)
_MAY_HOLD_ACCOUNT = lazy_regex(r"(?:ource|ick_?[nN]ame|edia_?[nN]ame|ccount|ublisher)\w{0,6}\W{0,3}[:=]")
_OUTLET_KEY = lazy_regex(r"source|media|publisher|origin|from|laiyuan", re.I)
_ACCOUNT_KEY = lazy_regex(r"nick|account|mp_?name|screen_?name|owner|creator", re.I)
_AUTHOR_KEY = lazy_regex(r"author|user", re.I)
_NOT_A_NAME_KEY = lazy_regex(
    r"(?:id|url|link|type|desc\w*|intro|avatar|im(?:g|age)|title|status|icon)$", re.I
)
_TAG = lazy_regex("<[^<>]*>")
_NAME = lazy_regex(r"[\w·&.《》 -]*[\u3400-\u9fff][\w·&.《》 -]*")
OUTLET = lazy_regex(
    r"[\w·.-]{1,14}(?:[网網报報社台刊]|在线|新闻|新聞|财经|科技|娱乐|体育|客户端|杂志|频道|发布|之声|观察|视频|传媒)"
    r"(?:[(（]\w{2,6}[)）])?"
)
_SECTION_KEY = lazy_regex(r"chan|cat|col|sect|tag|type|nav|menu|key|class|site|app", re.I)

Time = datetime | date


def time_in_data(
    state: State, headline: str, fetched_at: datetime | None, *, chinese: bool, is_awaited: bool
) -> tuple[Time | None, str]:
    """`is_awaited` says that the page leaves its date for a script to fill in."""
    points: dict[str, float] = defaultdict(float)
    best: dict[str, tuple[Time, str]] = {}
    for record in state.records(headline, _MAY_HOLD_TIME):
        for key, text in _times(record):
            value = _time_of(text, chinese)
            if value and (weight := _weight(record, key, text, value, fetched_at, is_awaited)):
                # Sites give one time in several forms, which then speak for each other.
                minute = value.isoformat()[:16]
                points[minute] = max(points[minute], weight) + 0.1 * (not record.is_listed)
                if minute not in best or not text.isdigit():
                    best[minute] = value, f"{record.origin} {key[:40]}"
    return best[min(points, key=lambda minute: (-points[minute], minute))] if points else (None, "")


def account_in_data(state: State, headline: str, *, is_drawn: bool) -> tuple[str, str]:
    """`is_drawn` says that the story itself is only in the data."""
    found = [
        (weight + record.is_own, -position, name, f"{record.origin} {key[:40]}")
        for position, record in enumerate(state.records(headline, _MAY_HOLD_ACCOUNT))
        if not record.is_listed and (record.is_own or is_drawn)
        for key, value in record.texts()
        if len(value) <= MAX_LINKED_NAME
        and _NAME.fullmatch(name := tidy(_TAG.sub("", value)))
        and len(name) <= MAX_NAME
        and letters(name) != letters(headline)
        if (weight := _account_weight(record, key, name))
    ]
    return max(found, key=lambda each: each[:2])[2:] if found else ("", "")


def _account_weight(record: Record, key: str, name: str) -> float:
    if _NOT_A_NAME_KEY.search(key) or _SECTION_KEY.search(key) or len(name) < 2:
        return 0
    label = record.key if key in ("name", "text") else key
    is_outlet = bool(OUTLET.fullmatch(name))
    if _OUTLET_KEY.search(label):
        return 4
    if _ACCOUNT_KEY.search(label):
        return 3
    if label != key and _AUTHOR_KEY.search(label):
        return 2
    return 1 if is_outlet and record.is_own and not _SECTION_KEY.search(label) else 0


def _times(record: Record) -> Iterator[tuple[str, str]]:
    for key, value in () if record.is_listed and not record.is_own else record.fields.items():
        if isinstance(value, str | int) and _TIME.fullmatch(text := str(value)[:40]):
            yield key, text


def _time_of(text: str, chinese: bool) -> Time | None:
    value = parse_date(text, None)
    # Seconds since 1970 have no wall clock of their own.
    if chinese and text.isdigit() and isinstance(value, datetime):
        value = value.astimezone(CHINA)
    return value if value and value.year >= FIRST_YEAR else None


def _weight(
    record: Record, key: str, text: str, value: Time, fetched_at: datetime | None, is_awaited: bool
) -> float:
    is_named = bool(_PUBLICATION.search(key))
    if not (record.is_own or is_awaited or (is_named and not record.key)):
        return 0
    if _OTHER_TIME.search(key):
        return 0.5 * (record.is_own and not text.isdigit() and "updat" in key.lower())
    if fetched_at and isinstance(value, datetime):
        age = fetched_at.replace(tzinfo=fetched_at.tzinfo or UTC) - value.replace(
            tzinfo=value.tzinfo or CHINA
        )
        if age < -timedelta(days=1) or (abs(age) < CLOCK_SLACK and not is_named):
            return 0
    says_time = is_named or bool(_ANY_TIME.search(key))
    if text.isdigit() and not says_time and not record.is_own and record.key:
        return 0
    return 1 + 3 * is_named + says_time + 2 * record.is_own + (not text.isdigit()) - record.is_listed / 2
