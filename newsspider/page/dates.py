"""Dates in short texts. A time has an offset only where the text gives one."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone

from newsspider.page.lazy_regex import lazy_regex

CHINA = timezone(timedelta(hours=8))
MAX_TEXT = 400
# Empty fields are printed as 1970-01-01 or 1900-01-01.
EMPTY_YEAR = 1970

# Taiwan counts its years from the one after this.
REPUBLIC = 1911

_YEAR_BEFORE_ERA = {"令和": 2018, "平成": 1988}
_FULL_WIDTH = str.maketrans("０１２３４５６７８９：／－．", "0123456789:/-.")
_NUMERALS = "〇一二三四五六七八九"
_IN_NUMERALS = lazy_regex(
    r"([一二][〇○零OＯ0一二三四五六七八九]{3})年([一二三四五六七八九十]{1,2})月"
    r"([一二三四五六七八九十]{1,3})日"
)
_WORD = r"(?-i:[^\W\d_\u2e80-\uffff])"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
# A time may follow the last number without a space.
_NUMBER_END = r"(?:(?!\d)|(?=\d\d?:\d\d))"
_NAMES = (
    "january jan januar jänner janvier janv enero ene janeiro gennaio gen januari stycznia ledna tammikuuta"
    " ocak ianuarie января січня",
    "february feb februar février févr fevrier febrero fevereiro fev febbraio februari lutego února"
    " helmikuuta şubat februarie февраля лютого",
    "march mar märz mär mars marzo março maart mrt marts maret marca března maaliskuuta mart martie марта"
    " березня",
    "april apr avril avr abril abr aprile kwietnia dubna huhtikuuta nisan aprilie апреля квітня",
    "may mai mayo maio maggio mag mei maj maja května toukokuuta mayıs мая травня",
    "june jun juni juin junio junho giugno giu czerwca června kesäkuuta haziran iunie июня червня",
    "july jul juli juillet juil julio julho luglio lug lipca července heinäkuuta temmuz iulie июля липня",
    "august aug août aout agosto augustus augusti agustus sierpnia srpna elokuuta ağustos августа серпня",
    "september sep sept septembre septiembre setembro settembre września září syyskuuta eylül septembrie"
    " сентября вересня",
    "october oct oktober okt octobre octubre outubro ottobre ott października října lokakuuta ekim octombrie"
    " октября жовтня",
    "november nov novembre noviembre novembro listopada listopadu marraskuuta kasım noiembrie ноября"
    " листопада",
    "december dec dezember dez décembre déc diciembre dic dezembro dicembre desember grudnia prosince"
    " joulukuuta aralık decembrie декабря грудня",
)
MONTHS = {name: number for number, names in enumerate(_NAMES, 1) for name in names.split()}


def _forms(*patterns: str) -> list[re.Pattern[str]]:
    return [lazy_regex(pattern, re.I) for pattern in patterns]


_WITH_YEAR = _forms(
    rf"(?<!\d){_YEAR} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?){_NUMBER_END}(?: ?[日号일])?",
    # Year, month and day in elements of their own.
    rf"(?<!\d){_YEAR}(?: ?(?=\d\d ?/)| )(?P<month>\d\d) ?[-/.] ?(?P<day>\d\d){_NUMBER_END}",
    rf"(?<![\d/.:-])(?P<month>\d\d)[-/](?P<day>\d\d) {_YEAR}(?![\d/.年-])",
    rf"^(?P<day>\d\d) {_YEAR}[-/.年](?P<month>\d\d)月?(?![\d/.-])",
    rf"(?<![\d.])(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)(?P=mark) ?{_YEAR}(?!\d)",
)
_WITH_MONTH_NAME = _forms(
    rf"(?<![\d:])(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?[ -]?(?:de |of )?(?P<name>{_WORD}{{3,12}}+)\.?"
    rf"(?:,?[ -]?(?:de )?{_YEAR}(?!\d)| (?P<short>[0-3]\d)(?= \d\d:))?",
    rf"(?<!{_WORD})(?P<name>{_WORD}{{3,12}}+)\.? (?P<day>\d\d?)(?:st|nd|rd|th)?(?![\d:])"
    rf"(?:,? ?{_YEAR}{_NUMBER_END})?",
)
_WITHOUT_FULL_YEAR = _forms(
    r"(?P<era>令和|平成|民[国國]) ?(?P<reign>\d{1,3}|元) ?年 ?(?P<month>\d\d?) ?月 ?(?P<day>\d\d?) ?日",
    r"(?<![\d/.-])(?P<reign>1[0-4]\d) ?[-/.年] ?(?P<month>\d\d?) ?[-/.月] ?(?P<day>\d\d?)(?![\d/.-])日?",
    r"(?<![\w./])(?P<first>\d\d?)(?P<mark>[/.])(?P<second>\d\d?)(?P=mark)(?P<short>[0-3]\d)(?=$|,? \d\d?:)",
    r"(?<![\d/.-])(?P<short>[0-3]\d)[-年](?P<month>\d\d?)[-月](?P<day>\d\d?)(?:日|(?= \d\d?:\d\d))",
    r"(?<![\d年])(?P<month>\d\d?) ?月 ?(?P<day>\d\d?) ?[日号]",
    r"(?<![\d/.-])(?<!\d:)(?P<month>\d\d?)[-/](?P<day>\d\d?)(?= \d\d?:\d\d)",
    r"(?:^|(?<=[\[(（【 ])|(?<=[间間期于][:：]))(?P<month>[01]\d)[-/](?P<day>[0-3]\d)"
    r"(?=$|[\])）】]|\d\d:\d\d| [\u3400-\u9fff])",
)
# Cheap tests that spare most lines most of the patterns.
_HAS_YEAR = lazy_regex(r"(?:19|20)\d\d")
_HAS_DAY = lazy_regex(r"\d ?[-/.年月] ?\d")
_WORDS = lazy_regex(f"{_WORD}{{3,}}")
_HAS_RELATIVE = lazy_regex("[前昨今刚剛]|ago|day|now")
_UNUSUAL_DIGITS = lazy_regex("[０-９〇○零]|[一二三四五六七八九]年|\\d：")
_DIGIT = lazy_regex(r"\d")
_HAN = lazy_regex("[\u3400-\u9fff]")
_DATE_WORDS = lazy_regex(r"[\d\W年月日号]|(?:星期|周)[一二三四五六日天]|(?:发[布表]|更新)?(?:时间|日期)")
_ISO = lazy_regex(
    r"(?:19|20)\d\d-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-](?:0\d|1[0-4]):?\d\d)?)?", re.ASCII
)
_CLOCK = (
    r"(?P<half>[上下中]午|凌晨|[早晚][上间間]?|清晨|傍晚|[深半午]?夜[间里]?|午[前後]|오전|오후)?"
    r" ?(?P<hour>\d\d?)"
    r"(?: ?[:时時点]|h|\.(?=\d\d ?(?:[ap]m|uhr)))"
    r"(?P<minute>\d\d|\d(?=分))(?:[:分](?P<second>\d\d)(?:[.,]\d{1,9})?)?(?!\d)(?: ?(?P<noon>[ap])\.?m\b\.?)?"
    r"(?: ?(?:GMT|UTC)? ?(?P<sign>[+-])(?P<hours>[01]\d|(?<=[TC].)\d)(?::?(?P<minutes>[0-5]\d))?(?![\d:])"
    r"| ?(?P<zone>[A-Z]{1,4})\b)?"
)
_CLOCK_AFTER = lazy_regex(
    r"[ ,，|·•/@T.–(（\[-]{0,4}(?:[(（]?(?:星期|周|週)?[一二三四五六日天][)）]? ?)?"
    r"(?:(?:at|um|à|a las|às|om|kl\.?|ore|alle|в|HKT) )?" + _CLOCK,
    re.I,
)
_CLOCK_BEFORE = lazy_regex(r"(?<![\d:])" + _CLOCK + r"[ ,|·•-]{1,3}(?:on )?(?:[a-z]{3,9},? )?$", re.I)
# CST, IST and BST each name several zones, so they give no offset.
_ZONE_HOURS = {
    **{"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2, "HKT": 8, "SGT": 8},
    **{"JST": 9, "KST": 9, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
}
_C_TIME = lazy_regex(r"^\w{3} (\w{3} \d\d?) (\d\d:\d\d:\d\d(?: [A-Z]{3,4}| [+-]\d{4})?) (\d{4})$")
_COMPACT = lazy_regex(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:T?(\d\d)(\d\d)(\d\d)?(Z|[+-]\d{4})?)?")
_EPOCH = lazy_regex(r"[1-3]\d{9}(?:\d{3})?")
_STAMPED_EPOCH = lazy_regex(r"(?:/Date\()?(1\d{9})(?:\d{3})?(?!\d)", re.ASCII)
# The year comes first or the month is named. A wrong guess at 03/04/2020 would cost a story.
_UNAMBIGUOUS = lazy_regex(r"^\d{4}(?:\D|\d{4}(?:\d{4}|\d{6})?$)|\d[ -][A-Z][a-z]{2}|[A-Z][a-z]{2} +\d")
_ELAPSED = lazy_regex(
    r"(?<!\d)(?P<count>\d{1,3}|半|\ban?) ?个?"
    r"(?:(?P<chinese>秒|分|小时|小時|天|周|週)[钟鐘]?之?前|(?P<english>sec|min|h|day|week)[a-z]{0,5} ago\b)",
    re.I,
)
_UNIT_SECONDS = {
    **{"秒": 1, "分": 60, "小时": 3600, "小時": 3600, "天": 86400, "周": 604800, "週": 604800},
    **{"sec": 1, "min": 60, "h": 3600, "day": 86400, "week": 604800},
}
_DAYS_AGO = {"今天": 0, "今日": 0, "today": 0, "昨天": 1, "昨日": 1, "yesterday": 1, "前天": 2}
_NAMED_DAY = lazy_regex(rf"(?:^|(?<=[\s:：于|·\[(（【]))({'|'.join(_DAYS_AGO)}|刚刚|剛剛|just now)", re.I)


@dataclass(frozen=True, slots=True)
class Mention:
    """A date in a text. Its value is None where it depends on a fetch time that is unknown."""

    value: datetime | date | None
    start: int
    end: int
    # Whether the text gives the year itself.
    complete: bool = False
    relative: bool = False


def parse_date(text: str, fetched_at: datetime | None) -> datetime | date | None:
    """The first date in a short text. Relative and year-less dates resolve against `fetched_at`."""
    text = " ".join(text[:MAX_TEXT].split())
    if _ISO.fullmatch(text):
        with suppress(ValueError):
            is_day = ":" not in text
            return date.fromisoformat(text) if is_day else datetime.fromisoformat(text).replace(microsecond=0)
    if _EPOCH.fullmatch(text):
        return datetime.fromtimestamp(int(text[:10]), (fetched_at and fetched_at.tzinfo) or UTC)
    if compact := _COMPACT.fullmatch(text):
        text = compact.expand(r"\1-\2-\3 \4:\5:\6\7" if compact[6] else r"\1-\2-\3 \4:\5\7")
    text = _C_TIME.sub(r"\1 \3 \2", text)
    return next((found.value for found in mentions(text, fetched_at) if found.value), None)


def stamped_day(stamp: object, headline: str = "") -> date | None:
    """The day on the writer's own clock, of a timestamp as feeds, sitemaps and JSON have them."""
    text = str(stamp)[:64].strip() if isinstance(stamp, str | int | float) else ""
    if epoch := _STAMPED_EPOCH.match(text):
        # Lists that count in seconds are mostly Chinese; callers allow for a day that is one off.
        return datetime.fromtimestamp(int(epoch[1]), CHINA).date()
    moment = parse_date(text, None) if _UNAMBIGUOUS.search(text) else None
    if moment and _HAN.search(headline):
        moment = in_china(moment)
    return day_of(moment) if moment and moment.year > EMPTY_YEAR else None


def in_china(moment: datetime | date) -> datetime | date:
    """Programs write UTC whatever the writer's zone, which the Chinese language tells better."""
    is_utc = isinstance(moment, datetime) and moment.utcoffset() == timedelta() and moment.year < 9999
    return moment.astimezone(CHINA) if isinstance(moment, datetime) and is_utc else moment


def is_date(text: str) -> bool:
    """Whether a line is nothing but a date, or a piece of one."""
    if len(text) > 40 or not _DIGIT.search(text):
        return False
    if text.isascii():
        return all(word in MONTHS or word.endswith("day") for word in _WORDS.findall(text.lower()))
    return not _DATE_WORDS.sub("", text)


def mentions(text: str, now: datetime | None, day_first: bool = False) -> list[Mention]:
    """The dates in a line, in order. `day_first` decides what 03/04/2020 means."""
    text = text[:MAX_TEXT]
    if _UNUSUAL_DIGITS.search(text):
        text = _IN_NUMERALS.sub(_in_digits, text.translate(_FULL_WIDTH))
    lowered = text.lower()
    found = list(_calendar_dates(text, _likely_forms(lowered), now, day_first))
    if _HAS_RELATIVE.search(lowered):
        found += _relative_dates(text, now)
    # "3 hours ago" or "13 May" gives way to a full date that overlaps it.
    kept: list[Mention] = []
    for mention in sorted(found, key=lambda mention: (not mention.complete, mention.start)):
        if all(mention.end <= other.start or mention.start >= other.end for other in kept):
            kept.append(mention)
    return sorted(kept, key=lambda mention: mention.start)


def day_of(moment: datetime | date) -> date:
    return moment.date() if isinstance(moment, datetime) else moment


def _likely_forms(text: str) -> list[re.Pattern[str]]:
    forms = []
    if _HAS_DAY.search(text) or "월" in text:
        forms += _WITH_YEAR if _HAS_YEAR.search(text) else []
        forms += _WITHOUT_FULL_YEAR
    return forms if MONTHS.keys().isdisjoint(_WORDS.findall(text)) else forms + _WITH_MONTH_NAME


def _calendar_dates(
    text: str, forms: list[re.Pattern[str]], now: datetime | None, day_first: bool
) -> Iterator[Mention]:
    for form in forms:
        for match in form.finditer(text):
            year, month, day = _numbers(match.groupdict(), day_first)
            try:
                date(year or 2000, month, day)
            except ValueError:
                continue
            found = date(year, month, day) if year else _latest(month, day, now)
            after = _CLOCK_AFTER.match(text, match.end())
            clock = after or _clock_before(text[: match.start()])
            yield Mention(found and _at(found, clock), match.start(), (after or match).end(), bool(year))


def _clock_before(text: str) -> re.Match[str] | None:
    return _CLOCK_BEFORE.search(text[-40:]) if ":" in text else None


def _numbers(parts: dict[str, str], day_first: bool) -> tuple[int | None, int, int]:
    year = int(parts["year"]) if parts.get("year") else None
    if "reign" in parts:
        year = int(parts["reign"].replace("元", "1")) + _YEAR_BEFORE_ERA.get(parts.get("era", ""), REPUBLIC)
    elif parts.get("short"):
        year = int(parts["short"]) + 2000
    if "name" in parts:
        return year, MONTHS.get(parts["name"].lower(), 0), int(parts["day"])
    if "first" not in parts:
        return year, int(parts["month"]), int(parts["day"])
    first, second = int(parts["first"]), int(parts["second"])
    if first > 12 or (second <= 12 and (day_first or parts["mark"] != "/")):
        return year, second, first
    return year, first, second


def _latest(month: int, day: int, now: datetime | None) -> date | None:
    """The last such day that has begun anywhere on earth."""
    if now is None:
        return None
    limit = now.date() + timedelta(days=1)
    for year in range(limit.year, limit.year - 9, -1):
        with suppress(ValueError):
            if date(year, month, day) <= limit:
                return date(year, month, day)
    return None


def _at(day: date, clock: re.Match[str] | None) -> datetime | date:
    if clock is None:
        return day
    hour, minute, second = int(clock["hour"]), int(clock["minute"]), int(clock["second"] or 0)
    half = (clock["noon"] or clock["half"] or "").lower()
    if "晚" in half or "夜" in half:
        # The night runs on past midnight.
        hour = 0 if hour == 12 else hour + 12 if (4 if "晚" in half else 6) < hour < 12 else hour
    elif (half in ("p", "下午", "午後", "오후") and hour < 12) or (half == "中午" and hour < 3):
        hour += 12
    elif half in ("a", "上午", "凌晨", "午前", "오전") and hour == 12:
        hour = 0
    if hour > 23 or minute > 59:
        return day
    return datetime.combine(day, time(hour, minute, min(second, 59)), _zone(clock))


def _zone(clock: re.Match[str]) -> timezone | None:
    # 08:00-10:00 is a span of time, not an offset.
    is_span = clock["sign"] == "-" and not clock["second"] and not re.search("T|UTC", clock[0])
    if clock["sign"] and int(clock["hours"]) <= 14 and not is_span:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        return timezone(offset if clock["sign"] == "+" else -offset)
    hours = _ZONE_HOURS.get((clock["zone"] or "").upper())
    return None if hours is None else timezone(timedelta(hours=hours))


def _relative_dates(text: str, now: datetime | None) -> Iterator[Mention]:
    for match in _ELAPSED.finditer(text):
        count = int(match["count"]) if match["count"].isdecimal() else 0.5 if match["count"] == "半" else 1
        unit = _UNIT_SECONDS.get((match["chinese"] or match["english"]).lower())
        if unit:
            moment = now and _wall_clock(now, bool(match["chinese"])) - timedelta(seconds=count * unit)
            yield Mention(
                moment and (moment if unit < 86400 else moment.date()), *match.span(), relative=True
            )
    for match in _NAMED_DAY.finditer(text):
        word, clock = match[1].lower(), _CLOCK_AFTER.match(text, match.end())
        # In 今日头条 or "Today's paper" the word is no date.
        if clock or text[match.end() : match.end() + 1] in ("", " ", "|", "·", "]", ")", "）", "】"):
            moment = now and _wall_clock(now, not word.isascii())
            value: datetime | date | None = moment
            if moment and word in _DAYS_AGO:
                value = _at(moment.date() - timedelta(days=_DAYS_AGO[word]), clock)
            yield Mention(value, match.start(), (clock or match).end(), relative=True)


def _wall_clock(now: datetime, chinese: bool) -> datetime:
    """A fetch time in UTC says nothing of the site's zone, but Chinese wording does."""
    if chinese and now.utcoffset() == timedelta():
        now = now.astimezone(CHINA)
    return now.replace(tzinfo=None, microsecond=0)


def _in_digits(match: re.Match[str]) -> str:
    year = "".join(str(max(_NUMERALS.find(numeral), 0)) for numeral in match[1])
    return f"{year}年{_number(match[2])}月{_number(match[3])}日"


def _number(numerals: str) -> int:
    tens, ten, ones = numerals.rpartition("十")
    return (10 * max(_NUMERALS.find(tens), 1) if ten else 0) + _NUMERALS.find(ones)
