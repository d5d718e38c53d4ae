"""When the story was published: what the page prints, weighed against what it declares."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from newsspider.page.dates import day_of, in_china
from newsspider.page.document import Document
from newsspider.page.fields.datelines import (
    FAIR,
    SURE,
    Dateline,
    DateReader,
    complete_date,
    merged,
    time_element,
)
from newsspider.page.fields.surroundings import Surroundings
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.lines import Line
from newsspider.page.metadata import Metadata
from newsspider.page.state.credits import time_in_data

# Papers and magazines are dated ahead, but not by more.
FURTHEST_AHEAD = timedelta(days=45)

_METAS = """article:published_time datepublished og:article:published_time og:published_time pubdate
    publishdate publish_date publish-date publishtime publish_time published_time published_at pub_date
    publication_date article:published article.published article:published_date article_date_original
    originalpublicationdate parsely-pub-date sailthru.date cxenseparse:publishtime
    cxenseparse:recs:publishtime bytedance:published_time og:release_date og:time apub:time
    firstpublishedtime dc.date.issued dcterms.issued citation_publication_date citation_date""".split()  # noqa: SIM905
# These often hold the time at which the page was last generated.
_VAGUE_METAS = ("dcterms.created", "dc.date.created", "datecreated", "dc.date", "dcterms.date", "date")
# Elements that may wait for a script to write the date into them.
_DATE_SLOT = 'time, [id*="time" i], [id*="date" i], [class*="time" i], [class*="date" i]'
_MARKED = '[itemprop="datePublished"], time[pubdate], time.published, abbr.published'
_URL_DAY = lazy_regex(
    # Eight bare digits may be an id, unless they are a folder or follow TRS's `t`.
    r"(?<![\da-z])(20[0-3]\d|199\d)(?:[-/_]([01]\d)[-/_]?|([01]\d)[-/_])([0-3]\d)(?![\da-z])"
    r"|/(?:t|(?=\d{8}/\w))(20[0-3]\d)([01]\d)([0-3]\d)[/_]"
)
_URL_YEAR = lazy_regex(r"/t?(20[0-3]\d)[-/]?(?:0[1-9]|1[0-2])(?:[0-3]\d)?[/_-]")

Found = tuple[datetime | date | None, str]


@dataclass(frozen=True, slots=True)
class Published:
    value: datetime | date | None
    origin: str
    # Whether a date is printed by the story, even one such as 昨天 that could not be resolved.
    shown: bool
    # Whether the markup names a publication date.
    declared: bool
    # The line that prints it.
    line: Line | None


def find_published(
    document: Document,
    metadata: Metadata,
    around: Surroundings,
    language: str | None,
    fetched_at: datetime | None,
    at: Sequence[Line] = (),
) -> Published:
    """`at` are the lines where the site's layout has its dateline."""
    chinese = language == "zh"
    declared, origin = declared_date(metadata)
    year_end = _year_end(document.url, declared or _any_declared_date(metadata), fetched_at)
    reader = DateReader(fetched_at, year_end, day_first=language != "en")
    enough = FAIR if declared and not chinese else SURE
    printed, shown = _best(reader.datelines_at(around, at), enough)
    if not printed:
        printed, shown = _best(reader.datelines(around), enough)
    seen = printed
    if printed and printed.is_relative and isinstance(declared, datetime):
        printed = None
    value = declared
    if declared and printed and printed.value:
        value = merged(declared, printed.value)
        # Chinese systems stamp their metas when they regenerate a page; Western pages print the update.
        if (
            chinese
            and printed.trust == SURE
            and not value.isoformat().startswith(printed.value.isoformat()[:16])
        ):
            is_far = abs(day_of(printed.value) - day_of(declared)).days > 1
            value = value if is_far and _in_url(document.url) == day_of(declared) else printed.value
        origin = origin if value == declared else printed.origin
    elif not declared:
        value, origin = _first(_undeclared(document, metadata, around, printed))
    if not value:
        value, origin = _unprinted(document, around, fetched_at, chinese)
    if value and fetched_at and day_of(value) > fetched_at.date() + FURTHEST_AHEAD:
        value, origin = None, ""
    if value and not isinstance(value, datetime):
        value, origin = _with_time(value, _other_times(metadata, reader, around)) or (value, origin)
    if value and chinese and (not seen or not seen.value or seen.value == day_of(in_china(value))):
        value = in_china(value)
    is_printed = value and seen and seen.value and abs(day_of(value) - day_of(seen.value)).days <= 1
    line = around.own(seen.line) if seen and is_printed else None
    return Published(value, origin, shown, declared is not None, line)


def declared_date(metadata: Metadata) -> Found:
    return _first(_declared(metadata))


def _first(candidates: Iterator[Found]) -> Found:
    return next((found for found in candidates if found[0]), (None, ""))


def _best(datelines: Iterator[Dateline], enough: int) -> tuple[Dateline | None, bool]:
    """The most trusted dateline that has a value, and whether any is printed by the story."""
    best, shown = None, False
    for dateline in datelines:
        shown |= dateline.trust >= FAIR
        if dateline.value and (best is None or _is_better(dateline, best)):
            best = dateline
            if best.trust >= enough and not best.is_cited:
                break
    return best, shown


def _is_better(later: Dateline, best: Dateline) -> bool:
    """The page's own dateline beats the day on which another outlet ran the story."""
    is_own = best.is_cited and not later.is_cited and later.is_stamp
    return later.trust > best.trust or (is_own and later.trust >= max(best.trust - 1, FAIR))


def _declared(metadata: Metadata) -> Iterator[Found]:
    yield complete_date(metadata.article.get("datePublished")), "JSON-LD datePublished"
    for name in filter(metadata.metas.__contains__, _METAS):
        yield complete_date(metadata.metas[name]), f"meta {name}"
    yield complete_date(metadata.paper.get("date")), "enpproperty date"
    for entity in metadata.entities:
        yield complete_date(entity.get("datePublished") or entity.get("pubDate")), "JSON-LD datePublished"


def _any_declared_date(metadata: Metadata) -> date | None:
    """Such as that of the last update, which is at least in the right year."""
    texts = (text for name, text in metadata.metas.items() if "date" in name or "time" in name)
    return next(filter(None, map(complete_date, texts)), None)


def _year_end(url: str, declared: date | None, fetched_at: datetime | None) -> datetime | None:
    """The end of the year that the page gives, or else the fetch time."""
    match = _URL_YEAR.search(url)
    year = declared.year if declared else int(match[1]) if match else None
    if year is None or (fetched_at and fetched_at.year <= year):
        return fetched_at
    # A year-less date may be one day ahead of its anchor.
    return datetime(year, 12, 30, tzinfo=UTC)


def _undeclared(
    document: Document, metadata: Metadata, around: Surroundings, printed: Dateline | None
) -> Iterator[Found]:
    if printed and printed.trust >= FAIR:
        yield printed.value, printed.origin
    if node := document.tree.css_first(_MARKED):
        texts = (node.attributes.get(name) for name in ("datetime", "content", "title"))
        yield complete_date(next(filter(None, texts), node.text())), "microdata datePublished"
    for line in around.head + around.above[:2]:
        yield time_element(line), "<time> by the headline"
    if printed:
        yield printed.value, printed.origin
    yield from _vague(metadata)


def _vague(metadata: Metadata) -> Iterator[Found]:
    for name in _VAGUE_METAS:
        yield complete_date(metadata.metas.get(name)), f"meta {name}"


def _other_times(metadata: Metadata, reader: DateReader, around: Surroundings) -> Iterator[Found]:
    yield from _declared(metadata)
    yield from _vague(metadata)
    yield from ((line.value, line.origin) for line in reader.datelines(around) if line.trust >= FAIR)


def _with_time(day: date, candidates: Iterator[Found]) -> Found | None:
    """The first candidate that gives a time on that day. Midnight only pads a bare date."""
    for value, origin in candidates:
        if isinstance(value, datetime) and value.date() == day and value.time() != time.min:
            return value, origin
    return None


def _unprinted(document: Document, around: Surroundings, fetched_at: datetime | None, chinese: bool) -> Found:
    """From the page's data, unless the URL gives another day."""
    spelled = _in_url(document.url)
    slots = around.frame.css(_DATE_SLOT) if around.frame else []
    is_awaited = around.body.start is None or any(slot.first_child is None for slot in slots)
    found = time_in_data(
        around.state, around.headline.text, fetched_at, chinese=chinese, is_awaited=is_awaited
    )
    is_far = found[0] and spelled and abs(day_of(found[0]) - spelled).days > 1 and not is_awaited
    return (spelled, "URL") if spelled and (is_far or not found[0]) else found


def _in_url(url: str) -> date | None:
    days = (complete_date("-".join(filter(None, parts))) for parts in _URL_DAY.findall(url.partition("?")[0]))
    return next(filter(None, days), None)
