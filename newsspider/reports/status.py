"""What `scrapy status` prints."""

from collections.abc import Iterator, Sequence
from datetime import tzinfo
from time import time
from typing import Any, NamedTuple

from rich.cells import cell_len, set_cell_size
from sqlalchemy import Connection

from newsspider.errors import BadInput
from newsspider.library.alerts.messages import failing_channels
from newsspider.library.analysis import answers
from newsspider.library.runs import pulse
from newsspider.library.sites import coverage
from newsspider.library.sites.gaps import Gap, all_gaps
from newsspider.library.sites.health import all_health
from newsspider.library.sites.names import SiteNames, site_names
from newsspider.library.sources.sources import all_sources
from newsspider.library.stories.story_reader import utc_text
from newsspider.library.time_zone import zone_of
from newsspider.text.display import counted, minute
from newsspider.text.reasons import words_of
from newsspider.urls import site_of

# Of the missing stories and of the lists, unless the site is named.
FEW = 20
# The table has the gaps of the last week.
RECENT_SECONDS = 7 * 86_400
CHANNEL_ADVICE = "Its messages are kept. `alerts test` tries it, and `alerts add` with its name mends it."
MODEL_ADVICE = "They are asked again by `watch` or `topics judge`. A mark of yours settles one too."


class Row(NamedTuple):
    site: str
    kind: str  # site, board, channel, model or watch
    healthy: bool
    state: str
    reason: str = ""  # in words
    example: str | None = None
    since: float | None = None
    last_story_at: float | None = None
    advice: str = ""
    # Each active source of a site that has been asked: its URL, state and reason.
    sources: Sequence[tuple[str, str, str]] = ()
    gaps: Sequence[Gap] = ()
    name: str | None = None  # of a site

    @property
    def label(self) -> str:
        """Rules and `explain` need the host too."""
        name = self.name or self.site
        return name if self.site in name else f"{name} ({self.site})"


def rows(connection: Connection, names: Sequence[str] = ()) -> list[Row]:
    """Those in trouble come first."""
    followed, gaps = (
        [source for source in all_sources(connection) if not source.is_board],
        all_gaps(connection),
    )
    found = [
        Row(
            *(one.site, "board" if one.is_board else "site", one.healthy, one.state, words_of(one.reason)),
            *(one.example, one.since, one.last_story_at, one.advice),
            sources=[
                (source.url, (own := one.of_source(source.url)).state, words_of(own.reason))
                for source in followed
                if source.site == one.site and not source.paused
            ],
            gaps=[gap for gap in gaps if gap.site == one.site],
        )
        for one in all_health(connection)
    ]
    unread = {source.site for source in followed}
    found += [Row(site, "site", True, "new") for site in sorted(unread - {row.site for row in found})]
    found += [
        Row(name, "channel", False, "failing", cause, since=since, advice=CHANNEL_ADVICE)
        for name, cause, since in failing_channels(connection)
    ]
    found += _model_rows(connection)
    found.sort(key=lambda row: row.healthy)
    called = site_names(connection)
    found = [row._replace(name=called(row.site)) if row.kind == "site" else row for row in found]
    return [_named(found, name, called) for name in names] or found


def _model_rows(connection: Connection) -> list[Row]:
    if not (standing := answers.standing(connection)).counts:
        return []
    counts = ", ".join(f"{counted(n, 'story', 'stories')} of {name}" for name, n in standing.counts.items())
    words = "; ".join(
        filter(None, (f"pending, without the model's answer: {counts}", words_of(standing.reason)))
    )
    return [
        Row("model", "model", standing.healthy, "pending", words, since=standing.since, advice=MODEL_ADVICE)
    ]


def own_rows(connection: Connection) -> list[Row]:
    """The troubles of `watch` itself, which concern every site."""
    return [
        Row(
            *(one.part, "watch", False, "dead" if one.part == pulse.Part.WATCH else "failing"),
            reason=f"{one.part.words}: {one.error}",
            since=one.since,
            advice=one.advice,
        )
        for one in pulse.troubles(connection)
    ]


def record(connection: Connection, row: Row, in_full: bool) -> dict[str, Any]:
    times = {
        name: utc_text(at) if (at := getattr(row, name)) else None for name in ("since", "last_story_at")
    }
    found = row._asdict() | times | {"reason": row.reason or None, "advice": row.advice or None}
    found["gaps"] = [gap.record() for gap in row.gaps]
    found["sources"] = [
        {"url": url, "healthy": not reason, "state": state, "reason": reason or None}
        for url, state, reason in row.sources
    ]
    if row.kind != "site":
        return found
    limit = None if in_full else FEW
    missing = coverage.missing(connection, row.site, limit)
    ends = coverage.list_ends(connection, row.site, limit)
    return found | {
        "months": {month or "undated": count for month, count in coverage.by_month(connection, row.site)},
        "missing_count": missing.total,
        "missing": [
            {"url": url, "title": label or None, "reason": words_of(why)} for url, why, label in missing.urls
        ],
        "lists": [{"url": end.url, "pages": end.pages, "ended": words_of(end.reason)} for end in ends],
    }


def table(connection: Connection, found: Sequence[Row]) -> Iterator[str]:
    if not found:
        yield "No site has been asked yet."
        return
    zone = zone_of(connection)
    width = max(cell_len(name) for name in ("Site", *(row.label for row in found)))
    yield f"{set_cell_size('Site', width)}  {'State':12} Last story ({zone})"
    for row in found:
        yield f"{set_cell_size(row.label, width)}  {row.state:12} {minute(row.last_story_at, zone) or '-'}"
        recent = [gap for gap in row.gaps if gap.end > time() - RECENT_SECONDS]
        yield from (f"    {line}" for line in (*_trouble(row, zone), *_gaps(recent, 1, zone)))
    yield ""
    yield "`status SITE` gives its stories by month, what is still missing, and why each list ended."


def details(connection: Connection, found: Sequence[Row]) -> Iterator[str]:
    zone = zone_of(connection)
    for row in found:
        yield f"{row.label}: {row.state}; last story: {minute(row.last_story_at, zone) or '-'} ({zone})"
        yield from (f"    {line}" for line in (*_trouble(row, zone), *_gaps(row.gaps, FEW, zone)))
        if row.kind == "site":
            yield from _coverage(connection, row.site)
        yield ""


def _coverage(connection: Connection, site: str) -> Iterator[str]:
    months = coverage.by_month(connection, site)
    yield from ("", f"Stories: {sum(count for _, count in months)}")
    yield from (f"    {month or 'undated'}  {count:6}" for month, count in months)
    missing = coverage.missing(connection, site, FEW)
    yield from ("", f"Listed, but missing or incomplete: {missing.total}")
    yield from (f"    {count:6}  {words_of(reason)}" for reason, count, _ in missing.by_reason)
    yield from (f"    {url}  {label}  ({words_of(reason)})" for url, reason, label in missing.urls)
    ends = coverage.list_ends(connection, site, None)
    yield from ("", f"Lists: {len(ends)}")
    for end in ends[:FEW]:
        yield f"    {end.url}  {end.pages} page{'s' * (end.pages != 1)}; ended: {words_of(end.reason)}"
    if max(missing.total, len(ends)) > FEW:
        yield from ("", "--json gives them all.")


def _trouble(row: Row, zone: tzinfo) -> Iterator[str]:
    if row.kind == "model" or not row.healthy:
        yield f"Since {minute(row.since, zone)}: {row.reason}" if row.since else row.reason
        yield from [f"Example: {row.example}"] * bool(row.example)
        yield row.advice
    if len({(state, reason) for _, state, reason in row.sources}) > 1:
        yield from (f"Source {url}: {reason}" for url, _, reason in row.sources if reason)


def _gaps(gaps: Sequence[Gap], most: int, zone: tzinfo) -> Iterator[str]:
    for gap in gaps[:most]:
        start, end = minute(gap.start, zone), minute(gap.end, zone)
        yield f"Gap: may be missing stories from {start} to {end}: {gap.url}"
    yield from [f"... and {len(gaps) - most} more"] * (len(gaps) > most)


def _named(found: Sequence[Row], name: str, called: SiteNames) -> Row:
    """A name, a host or an address stands for its site."""
    names = name, called.site_called(name), site_of(name if "://" in name else f"http://{name}/")
    if row := next((row for wanted in names for row in found if row.site == wanted), None):
        return row
    raise BadInput("nothing is known of {name}; `status` lists the sites", name=name)
