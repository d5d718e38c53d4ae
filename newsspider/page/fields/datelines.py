"""The dates printed around a story, and how far each can be trusted to be its publication time."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone
from itertools import takewhile

from newsspider.page.dates import EMPTY_YEAR, Mention, day_of, mentions, parse_date
from newsspider.page.fields.surroundings import Surroundings, elements
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.lines import Line
from newsspider.page.metadata import tidy

# From a date that is only better than none to a dateline under the headline.
WEAK, FAIR, SURE = 1, 2, 3

_PUBLISHED = lazy_regex(
    r"(?:发[布表稿]|發[布佈表稿]|刊登|出版|创建|添加|录入|公[开開]|配信|publi|posted|veröffentlicht|erstellt)[^\d|]{0,16}$"
)
_UPDATED = lazy_regex(
    r"(?:更新|修改|修订|updat|modifi|edited|review|aktualis|mis à jour|actualiz|atualiz|aggiorn)[^\d|]{0,20}$"
)
_OTHER_DAY = lazy_regex(
    r"(?:今天是|今天：|当前时间|现在是|截[止至]|有效|成文|生效|实施|废止|注册|joined|deadline"
    r"|(?:活动|会议|讲座|报告|报名|举办|开始|结束)(?:时间|日期))\D{0,8}$"
)
# Either end of a period.
_UNTIL = lazy_regex(r" ?(?:至|[-~—–～]) ?(?:\d{4}[-/.年]\d|\d\d?月\d)")
_SINCE = lazy_regex(r"[\d日] ?至 ?$|(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d日) ?[-~—–～] ?$")
_CREDIT = lazy_regex(r"来源|來源|作者|时间|時間|日期|编辑|編輯|点击|浏览|阅读|\b(?:by|date|source)\b", re.I)
_TIME_LABEL = lazy_regex(r"(?:[时時][间間]|日期|[发發][布佈表稿][于於]?)\W{0,3}$")
_CITED = lazy_regex(
    r"(?:[来來]源|出[处處]|原[载載刊]|[转轉摘][载載]?自)[:：]?[^:：]{0,30}[:：]? ?$|》\W{0,2}$"
)
_PRINTED_PAGE = lazy_regex(r"\W{0,2}第? ?\w{1,3} ?版")
_MAY_HOLD_DATE = lazy_regex(r"[\d昨今前刚剛年]|day\b| ago|ust now")
_DATE_PIECE = lazy_regex(r"[\d/.:年月日 -]{1,19}(?:Uhr|[AP]M)?|[A-Z][a-zA-Z]{2,8}")
_ADDRESS = lazy_regex(r"(?:https?://|www\.)[a-z.-]+")


@dataclass(frozen=True, slots=True)
class Dateline:
    value: datetime | date | None
    origin: str
    trust: int
    line: Line
    is_relative: bool
    # It follows the name of the outlet that first ran the story, and may be that outlet's day.
    is_cited: bool
    # It has a label of its own or a time of day, as a citation's day does not.
    is_stamp: bool


@dataclass(frozen=True, slots=True)
class DateReader:
    fetched_at: datetime | None
    # What year-less dates resolve against.
    year_end: datetime | None
    day_first: bool

    def datelines(self, around: Surroundings) -> Iterator[Dateline]:
        """Nearest first. A value is None where it would take the fetch time to know it."""
        yield from self._on(_joined_pieces(around.head), SURE, "line below the headline")
        yield from self._on(
            reversed(list(_joined_pieces(around.above[::-1]))), FAIR, "line above the headline"
        )
        yield from self._on(_joined_pieces(around.foot), WEAK, "line below the text")

    def datelines_at(self, around: Surroundings, at: Sequence[Line]) -> Iterator[Dateline]:
        found = self._on(_joined_pieces(around.starting_at(at)), SURE, "the layout's dateline")
        return (dateline for dateline in found if around.own(dateline.line) in at)

    def _on(self, lines: Iterator[tuple[Line, str]], trust: int, origin: str) -> Iterator[Dateline]:
        for line, text in lines:
            if not _MAY_HOLD_DATE.search(text):
                continue
            found = mentions(text, self.year_end, self.day_first)
            if any(mention.relative for mention in found):
                found = mentions(text, self.fetched_at, self.day_first)
            for mention in found:
                if earned := _trust(line, text, mention, trust):
                    is_labelled = bool(_TIME_LABEL.search(text, 0, mention.start))
                    is_cited = _CITED.search(text, 0, mention.start) or _PRINTED_PAGE.match(text, mention.end)
                    yield Dateline(
                        _refined(line, mention),
                        origin,
                        earned,
                        line,
                        mention.relative,
                        is_cited=bool(is_cited) and not is_labelled,
                        is_stamp=is_labelled or isinstance(mention.value, datetime),
                    )


def complete_date(text: object) -> datetime | date | None:
    """The date in a declared value, if it needs nothing else to be understood."""
    value = parse_date(tidy(text.get("@value") if isinstance(text, dict) else text), None) if text else None
    return value if value and value.year > EMPTY_YEAR else None


def time_element(line: Line) -> datetime | date | None:
    nodes = elements(line, "time[datetime]")
    return complete_date(nodes[0].attributes["datetime"]) if nodes else None


def merged(declared: datetime | date, printed: datetime | date) -> datetime | date:
    """The declared time, completed by the printed one or moved to its wall clock."""
    is_bare = not isinstance(declared, datetime) or declared.time() == time.min
    if is_bare and day_of(declared) == day_of(printed):
        return printed
    if isinstance(declared, datetime) and isinstance(printed, datetime) and declared.tzinfo:
        shift = printed.replace(second=0, tzinfo=UTC) - declared.replace(second=0)
        if abs(shift) <= timedelta(hours=14) and not shift % timedelta(minutes=30):
            return printed.replace(second=declared.second, tzinfo=printed.tzinfo or timezone(shift))
    return declared


def _joined_pieces(lines: list[Line]) -> Iterator[tuple[Line, str]]:
    """Each line's text; a bare label, year or day is joined with the pieces of the date that follow it."""
    index = 0
    while index < len(lines):
        line = lines[index]
        pieces = [line.text]
        if _DATE_PIECE.fullmatch(line.text) or line.text.endswith(("时间", "日期", ":", "：")):
            pieces += takewhile(_DATE_PIECE.fullmatch, (other.text for other in lines[index + 1 : index + 4]))
        yield line, " ".join(pieces)
        # A word such as "Share" may have started the run, so its date gets a turn of its own.
        index += 1 if line.text.isascii() else len(pieces)


def _trust(line: Line, text: str, mention: Mention, place: int) -> int:
    before = text[max(mention.start - 30, 0) : mention.start].lower()
    is_period = _UNTIL.match(text, mention.end) or _SINCE.search(before)
    if is_period or _OTHER_DAY.search(before) or (mention.value and mention.value.year <= EMPTY_YEAR):
        return 0
    if _UPDATED.search(before):
        # On many Chinese sites 更新时间 is the only date; it must not beat a 发布时间.
        return max(place - 1, WEAK)
    if _PUBLISHED.search(before):
        return min(place + 1, SURE)
    if _CREDIT.search(text):
        return max(place, FAIR) if mention.complete else place
    if place == SURE and isinstance(mention.value, datetime):
        return SURE
    if place != SURE and ("星期" in text or "农历" in text or "©" in text):
        return 0  # A masthead's or a footer's clock.
    rest = len(_ADDRESS.sub("", text)) - (mention.end - mention.start)
    if rest <= 12 and (mention.complete or mention.relative or rest < 3 or ":" in text):
        return place
    # The date may be part of a caption or of another story's title.
    return place if place == SURE and mention.complete and line.link_length * 2 <= rest else 0


def _refined(line: Line, mention: Mention) -> datetime | date | None:
    """A <time> on the line knows the year, the time of day and the offset."""
    exact = time_element(line)
    if exact is None or mention.value is None or mention.relative:
        return exact or mention.value
    if abs(day_of(exact) - day_of(mention.value)).days > 1:
        return mention.value if mention.complete else exact
    return merged(exact, mention.value)
