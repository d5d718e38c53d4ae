"""When the story was published: what the page prints, weighed against what it declares."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, timezone
from itertools import takewhile

from newsspider.page.body import Body
from newsspider.page.dates import CHINA, Mention, day_of, mentions, parse_date
from newsspider.page.document import Document
from newsspider.page.lines import Line
from newsspider.page.metadata import Metadata, tidy
from newsspider.page.scripts import script_value
from newsspider.page.surroundings import Surroundings

_METAS = """article:published_time datepublished og:article:published_time og:published_time pubdate publishdate
    publish_date publish-date publishtime publish_time published_time published_at pub_date publication_date
    article:published article.published article:published_date article_date_original originalpublicationdate
    parsely-pub-date sailthru.date cxenseparse:publishtime cxenseparse:recs:publishtime bytedance:published_time
    og:release_date og:time apub:time firstpublishedtime dc.date.issued dcterms.issued citation_publication_date
    citation_date""".split()
# These often hold the time at which the page was last generated.
_VAGUE_METAS = ("dcterms.created", "dc.date.created", "datecreated", "dc.date", "dcterms.date", "date")
_SCRIPT_KEYS = """datePublished publishTime publish_time pubTime pubtime publishedAt published_at publishDate
    publish_date pubDate firstPublished newsTime""".split()
_MARKED = '[itemprop="datePublished"], time[pubdate], time.published, abbr.published'

_PUBLISHED = re.compile(
    r"(?:发[布表稿]|發[布佈表稿]|刊登|出版|创建|添加|录入|公[开開]|配信|publi|posted|veröffentlicht|erstellt)[^\d|]{0,16}$",
    re.I,
)
_UPDATED = re.compile(
    r"(?:更新|修改|修订|updat|modifi|edited|review|aktualis|mis à jour|actualiz|atualiz|aggiorn)[^\d|]{0,20}$",
    re.I,
)
_OTHER_DAY = re.compile(
    r"(?:今天是|今天：|当前时间|现在是|截[止至]|有效|成文|生效|实施|废止|注册|joined|deadline)\D{0,8}$", re.I
)
_CREDIT = re.compile(r"来源|來源|作者|时间|時間|日期|编辑|編輯|点击|浏览|阅读|\b(?:by|date|source)\b", re.I)
_MAY_HOLD_DATE = re.compile(r"\d|[昨今前][天日]|刚刚|剛剛|[年前]|day|ago|now", re.I)
_DATE_PIECE = re.compile(r"[\d/.:年月日 -]{1,14}(?:Uhr|[AP]M)?|[A-Z][a-zA-Z]{2,8}")
_ADDRESS = re.compile(r"(?:https?://|www\.)[a-z.-]+")
_URL_DAY = re.compile(
    r"(?<![\da-su-z])(20[0-3]\d|199\d)([-/_]?)(0[1-9]|1[0-2])[-/_]?(0[1-9]|[12]\d|3[01])(?![\da-z])"
)
_URL_YEAR = re.compile(r"/t?(20[0-3]\d)(?:[01]\d(?:[0-3]\d)?)?[/_-]")


@dataclass(frozen=True, slots=True)
class Published:
    value: datetime | date | None = None
    origin: str = ""
    # Whether a date is printed by the headline, even one such as 昨天 that could not be resolved.
    shown: bool = False
    # Whether the markup names a publication date.
    declared: bool = False


@dataclass(frozen=True, slots=True)
class _Printed:
    value: datetime | date | None
    origin: str
    # 3 is a dateline under the headline; 1 is a date that is only better than none.
    trust: int


def find_published(
    document: Document,
    metadata: Metadata,
    around: Surroundings,
    body: Body,
    language: str | None,
    fetched_at: datetime | None,
) -> Published:
    chinese = language == "zh"
    declared = next(_declared(document, metadata), None)
    now = _year_anchor(document.url, declared, fetched_at)
    printed = sorted(_printed(around, now, fetched_at, language), key=lambda found: -found.trust)
    shown = any(found.trust > 1 for found in printed)
    best = next((found for found in printed if found.value), None)
    if declared and best:
        chosen = _reconciled(declared, best, chinese)
    elif best and best.trust > 1:
        chosen = Published(best.value, best.origin)
    else:
        chosen = declared or _last_resort(document, metadata, around, body, best, chinese)
    return Published(chosen.value, chosen.origin, shown, declared is not None)


def _declared(document: Document, metadata: Metadata) -> Iterator[Published]:
    """Complete dates that the markup calls the publication date."""

    def texts() -> Iterator[tuple[object, str]]:
        yield metadata.article.get("datePublished"), "JSON-LD datePublished"
        yield from ((metadata.metas[name], f"meta {name}") for name in _METAS if name in metadata.metas)
        yield metadata.paper.get("date"), "enpproperty date"
        for entity in metadata.entities:
            yield entity.get("datePublished") or entity.get("pubDate"), "JSON-LD datePublished"

    for text, origin in texts():
        if value := _complete(text):
            yield Published(value, origin)


def _complete(text: object) -> datetime | date | None:
    value = parse_date(tidy(text), None) if text else None
    # Empty fields are printed as 1970-01-01 or 1900-01-01.
    return value if value and value.year > 1970 else None


def _year_anchor(url: str, declared: Published | None, fetched_at: datetime | None) -> datetime | None:
    """What a year-less date resolves against: the end of a year that the page gives, or else the fetch."""
    match = _URL_YEAR.search(url)
    year = declared.value.year if declared and declared.value else int(match[1]) if match else None
    if year is None or (fetched_at and fetched_at.year <= year):
        return fetched_at
    return datetime(year, 12, 30, tzinfo=UTC)


def _printed(
    around: Surroundings, now: datetime | None, fetched_at: datetime | None, language: str | None
) -> Iterator[_Printed]:
    places = (
        (around.head, 3, "below the headline"),
        (around.above, 2, "above the headline"),
        (around.foot, 1, "below the text"),
    )
    for lines, trust, place in places:
        for line, text in _joined_pieces(lines):
            if not _MAY_HOLD_DATE.search(text):
                continue
            found = mentions(text, now, day_first=language != "en")
            if now is not fetched_at and any(mention.relative for mention in found):
                found = mentions(text, fetched_at, day_first=language != "en")
            for mention in found:
                if (earned := _trust(line, text, mention, trust)) > 0:
                    yield _Printed(_refined(line, mention), f"line {place}", earned)
                    if earned > 2 and mention.value:
                        return


def _joined_pieces(lines: list[Line]) -> Iterator[tuple[Line, str]]:
    """Each line's text; a bare label, year or day is joined with the pieces of the date that follow it."""
    for index, line in enumerate(lines):
        pieces = [line.text]
        if _DATE_PIECE.fullmatch(line.text) or line.text.endswith(("时间", "日期", ":", "：")):
            pieces += takewhile(_DATE_PIECE.fullmatch, (other.text for other in lines[index + 1 : index + 4]))
        yield line, " ".join(pieces)


def _trust(line: Line, text: str, mention: Mention, trust: int) -> int:
    before = text[max(mention.start - 30, 0) : mention.start]
    if _OTHER_DAY.search(before) or (mention.value and mention.value.year <= 1970):
        return 0
    if _UPDATED.search(before):
        # On many Chinese sites 更新时间 is the only date; it must not beat a 发布时间.
        return trust - 1
    if _PUBLISHED.search(before):
        return min(trust + 1, 3)
    rest = len(_ADDRESS.sub("", text)) - (mention.end - mention.start)
    if _CREDIT.search(text):
        return max(trust, 2) if mention.complete else trust
    timed = isinstance(mention.value, datetime)
    if (
        rest > 12
        and (line.link_length * 2 > rest or trust < 3 or not mention.complete)
        and not (timed and trust == 3)
    ):
        return 0
    if trust == 2 and ("星期" in text or "农历" in text):
        return 0
    return trust if mention.complete or timed or rest < 12 else 1


def _refined(line: Line, mention: Mention) -> datetime | date | None:
    """A <time> on the line knows the year, the time of day and the offset."""
    node = line.node.css_first("time[datetime]")
    exact = _complete(node.attributes["datetime"]) if node else None
    if exact is None or mention.value is None or mention.relative:
        return exact or mention.value
    same_day = abs(day_of(exact) - day_of(mention.value)).days <= 1
    if not same_day:
        return mention.value if mention.complete else exact
    return _merged(exact, mention.value)


def _reconciled(declared: Published, printed: _Printed, chinese: bool) -> Published:
    if declared.value is None or printed.value is None:
        return declared
    merged = _merged(declared.value, printed.value)
    # Chinese systems often stamp their metas when they regenerate a page; Western pages often print the update.
    if chinese and printed.trust == 3 and not _agree(merged, printed.value):
        return Published(printed.value, printed.origin)
    return Published(merged, declared.origin if merged == declared.value else printed.origin)


def _merged(declared: datetime | date, printed: datetime | date) -> datetime | date:
    """The declared time, completed by the printed one or moved to its wall clock."""
    if not isinstance(printed, datetime):
        is_padded = isinstance(declared, datetime) and declared.time() == datetime.min.time()
        return printed if is_padded and day_of(declared) == printed else declared
    if not isinstance(declared, datetime) or declared.time() == datetime.min.time():
        return printed if day_of(declared) == printed.date() else declared
    if declared.tzinfo:
        shift = printed.replace(second=0, tzinfo=UTC) - declared.replace(second=0)
        if abs(shift) <= timedelta(hours=14) and not shift % timedelta(minutes=30):
            return printed.replace(second=declared.second, tzinfo=printed.tzinfo or timezone(shift))
    return declared


def _agree(declared: datetime | date, printed: datetime | date) -> bool:
    return declared.isoformat().startswith(printed.isoformat()[:16])


def _last_resort(
    document: Document,
    metadata: Metadata,
    around: Surroundings,
    body: Body,
    printed: _Printed | None,
    chinese: bool,
) -> Published:
    if node := document.tree.css_first(_MARKED):
        attributes = node.attributes
        text = (
            attributes.get("datetime") or attributes.get("content") or attributes.get("title") or node.text()
        )
        if value := _complete(text):
            return Published(value, "microdata datePublished")
    for line in around.head + around.above[:2]:
        if (node := line.node.css_first("time[datetime]")) and (
            value := _complete(node.attributes["datetime"])
        ):
            return Published(value, "<time> by the headline")
    if printed:
        return Published(printed.value, printed.origin)
    for name in _VAGUE_METAS:
        if value := _complete(metadata.metas.get(name)):
            return Published(value, f"meta {name}")
    # Where the story is in the markup, a date in a script is likely another story's.
    if body.start is None or not around.head:
        for key in _SCRIPT_KEYS:
            if value := _complete(text := script_value(document.html, key)):
                if chinese and text.isdigit() and isinstance(value, datetime) and value.tzinfo:
                    value = value.astimezone(CHINA)
                return Published(value, f"script {key}")
    return _from_url(document.url)


def _from_url(url: str) -> Published:
    """A day that the path spells out. Eight bare digits may be an id, unless they are a folder or follow a `t`."""
    for match in _URL_DAY.finditer(url := url.partition("?")[0]):
        is_spelled = (
            not match[0].isdigit()
            or url[match.start() - 1] == "t"
            or url[match.end() :][1:].strip("/")
            and url[match.end()] == "/"
        )
        if is_spelled and (value := _complete(f"{match[1]}-{match[3]}-{match[4]}")):
            return Published(value, "URL")
    return Published()
