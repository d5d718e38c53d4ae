"""Whether a site's month is whole: only if it was asked for and looked at, and nothing speaks against it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from itertools import pairwise
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, select

from newsspider.config.periods import parse_period
from newsspider.frontier.entries import Kind
from newsspider.frontier.schedule import HOUR
from newsspider.library.frontier.schema import frontier
from newsspider.library.schema import run_counts, runs, stories
from newsspider.library.sites.coverage import MOST_ROWS, ListEnd, Missing, unread_sections
from newsspider.library.sites.gaps import all_gaps
from newsspider.library.sites.health import health_of
from newsspider.library.sites.knowledge import Remember, recall
from newsspider.library.sources.sources import Source
from newsspider.text.display import minute
from newsspider.text.reasons import Reason, words_of
from newsspider.text.translation import Phrase, Remark

_DAY = timedelta(days=1)
_READ_TO_THE_END = (Reason.LAST_PAGE, Reason.PAST_SINCE, Reason.PAGE_REPEATS)
# A machine that sleeps at night has no outage, and neither has a daily crawl.
_SHORTEST_OUTAGE = 26 * HOUR
# Longer than a long weekend, and with so many stories to expect that it is hardly chance.
_FEWEST_EMPTY_DAYS, _FEWEST_EXPECTED = 4, 8
_LATEST_DAYS = 7
_MOST_OF_A_KIND = 5
# One may be a link in a footer.
_FEWEST_TOO_OLD = 3
# A site's count for each month.
_DELETED = "deleted stories"


class Verdict(NamedTuple):
    stories: int
    # What is known to be missing, and why more may be.
    lacks: list[Remark]
    doubts: list[Remark]
    # The last look, if the month is not over.
    so_far: float | None


@dataclass(frozen=True)
class Collected:
    """What is known of a site, whatever the month."""

    site: str
    sources: Sequence[Source]
    missing: Missing
    list_ends: Sequence[ListEnd]


def judge(connection: Connection, collected: Collected, first: date, now: datetime) -> Verdict:
    """Of the month that begins on that day. `now` is in the library's zone."""
    month = _Month(connection, collected, first, now)
    so_far = None if month.is_over else month.looked_at or None
    return Verdict(sum(month.days.values()), list(month.lacks()), list(month.doubts()), so_far)


def note_deleted(connection: Connection, numbers: Sequence[int]) -> None:
    """Before these stories go, since nothing else will tell of their months."""
    months: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for site, day in connection.execute(
        select(*stories.c["site", "day"]).where(stories.c.number.in_(numbers))
    ):
        months[site][(day or "")[:7]] += 1
    for site, counts in months.items():
        counts.update(recall(connection, site, _DELETED))
        Remember(site, _DELETED, dict(counts)).apply(connection)


class _Month:
    def __init__(self, connection: Connection, collected: Collected, first: date, now: datetime) -> None:
        self._connection, self._collected, self._site = connection, collected, collected.site
        self._first, self._last = first, (first + 31 * _DAY).replace(day=1) - _DAY
        assert now.tzinfo
        self._zone: tzinfo = now.tzinfo
        self._start, end = (
            datetime.combine(day, time(), self._zone).timestamp() for day in (first, self._last + _DAY)
        )
        self._end, self.is_over = min(end, now.timestamp()), end <= now.timestamp()
        self._sources = [source for source in collected.sources if not source.is_board]
        self._health = health_of(connection, self._site)
        ended = func.coalesce(runs.c.finished_at, runs.c.lease_until)
        watches = select(runs.c.started_at, ended).filter_by(command="watch").order_by(runs.c.started_at)
        self._watches = connection.execute(watches).all() if self._sources else []
        self._crawls = list(self._crawled())
        # A crawl for a topic looks at the site too, but not for all of its stories.
        last_run = max((end for _, end in [*self._watches, *self._crawls]), default=0)
        self.looked_at = min(self._health.checked_at, last_run) if self._health else 0
        self._own = stories.c.site == self._site, stories.c.day.between(str(first), str(self._last))
        by_day = select(stories.c.day, func.count()).where(*self._own).group_by(stories.c.day)
        self.days = {date.fromisoformat(day): count for day, count in connection.execute(by_day)}

    def lacks(self) -> Iterator[Remark]:
        if count := self._collected.missing.by_month[f"{self._first:%Y-%m}"]:
            yield Remark(Phrase("Stories of this month that are listed, but missing: {n:,}."), {"n": count})
        if parts := self._connection.scalar(select(func.count()).where(*self._own, ~stories.c.complete)):
            yield Remark(Phrase("Stories that are stored only in part: {n:,}."), {"n": parts})
        if deleted := (recall(self._connection, self._site, _DELETED) or {}).get(f"{self._first:%Y-%m}"):
            yield Remark(Phrase("Stories that were deleted: {n:,}."), {"n": deleted})

    def doubts(self) -> Iterator[Remark]:
        if not self.days:
            yield Remark(Phrase("No story of this month is stored."))
        yield from self._of_its_start()
        yield from self._of_its_end()
        gaps = [gap for gap in all_gaps(self._connection, self._site) if self._overlaps(gap.start, gap.end)]
        for gap in gaps[:_MOST_OF_A_KIND]:
            words = Phrase("From {start} to {end}, stories may have left a list before they were seen.")
            yield self._span(words, gap.start, gap.end)
        for start, end in list(self._outages())[:_MOST_OF_A_KIND]:
            words = Phrase(
                "From {start} to {end}, nothing was collected; only what stayed listed was made up."
            )
            yield self._span(words, start, end)
        if self.days:
            yield from self._of_empty_days()
        if self._collected.missing.total >= MOST_ROWS:
            yield Remark(Phrase("More listed stories are missing than were counted."))
        if count := self._collected.missing.by_month[""]:
            yield Remark(Phrase("Stories of unknown date that are listed, but missing: {n:,}."), {"n": count})

    def _of_its_start(self) -> Iterator[Remark]:
        if not (self._sources or self._crawls):
            yield Remark(
                Phrase("The site is no source, and no crawl of all its stories of this month has finished.")
            )
            return
        # A story is kept if any source wants it, but each source's lists are read back only to its own day.
        since = max((source.since for source in self._sources), default=date.max)
        since = min([since, *(crawled_since for crawled_since, _ in self._crawls)])
        if since > self._first:
            yield Remark(
                Phrase("Its stories, or one source's, were asked for only from {day} on."), {"day": since}
            )
        elif not self._sources or any(source.added_at > self._start for source in self._sources):
            yield from self._of_the_back_catalogue()

    def _of_the_back_catalogue(self) -> Iterator[Remark]:
        """The month began before the site was followed, so only its lists can have led there."""
        if not (ends := self._collected.list_ends):
            yield Remark(Phrase("No list of its stories has been read."))
        if count := unread_sections(self._connection, self._site):
            yield Remark(Phrase("Pages that may list more, and are still to be read: {n:,}."), {"n": count})
        if cut := [end for end in ends if end.reason not in _READ_TO_THE_END]:
            words = Phrase("Lists that were not read to their end: {n:,}, such as {url} ({reason}).")
            yield Remark(words, {"n": len(cut), "url": cut[0].url, "reason": words_of(cut[0].reason)})
        before = stories.c.day.between(str(self._first - 31 * _DAY), str(self._first - _DAY))
        has_earlier = self._connection.scalar(select(stories.c.day).where(self._own[0], before).limit(1))
        too_old = select(func.sum(run_counts.c.count)).filter_by(site=self._site, reason=Reason.TOO_OLD)
        has_earlier = has_earlier or (self._connection.scalar(too_old) or 0) >= _FEWEST_TOO_OLD
        if self.days and not (has_earlier or any(end.reason == Reason.PAST_SINCE for end in ends)):
            words = Phrase(
                "Its lists did not reach back beyond {day}, so earlier stories cannot be ruled out."
            )
            yield Remark(words, {"day": min(self.days)})

    def _of_its_end(self) -> Iterator[Remark]:
        health = self._health
        if health and not health.healthy and health.since < self._end:
            values: dict[str, object] = {
                "time": minute(health.since, self._zone),
                "reason": words_of(health.reason),
            }
            yield Remark(Phrase("It has been in trouble since {time}: {reason}."), values)
        is_behind = self.looked_at < self._end - (0 if self.is_over else _SHORTEST_OUTAGE)
        if is_behind and (self._sources or self._crawls):
            yield Remark(Phrase("It has not been looked at up to the end of this time."))
        for source in (source for source in self._sources if source.paused):
            seeds = frontier.c.due_at.is_not(None), frontier.c.kind == Kind.SEED, frontier.c.url == source.url
            if (
                self._connection.scalar(select(func.max(frontier.c.visited_at)).where(*seeds)) or 0
            ) < self._end:
                yield Remark(Phrase("{url} is paused."), {"url": source.url})

    def _of_empty_days(self) -> Iterator[Remark]:
        """They show what nothing else has noted, such as a pause that is over."""
        after = datetime.fromtimestamp(self._end, self._zone).date()
        days = sorted({self._first - _DAY, *(day for day in self.days if day < after), after})
        latest_rate = self._latest_rate()
        for one, other in pairwise(days):
            empty = (other - one).days - 1
            rate = sum(self.days.values()) / max((after - self._first).days - empty, 1)
            if empty >= _FEWEST_EMPTY_DAYS and empty * max(rate, latest_rate) >= _FEWEST_EXPECTED:
                words = Phrase("There is no story from {start} to {end}, though it usually has some.")
                yield Remark(words, {"start": one + _DAY, "end": other - _DAY})

    def _latest_rate(self) -> float:
        """Stories a day. A month of which only a pinned story was found shows none of its own."""
        by_day = select(stories.c.day, func.count()).where(self._own[0], stories.c.day.is_not(None))
        latest = by_day.group_by(stories.c.day).order_by(stories.c.day.desc()).limit(_LATEST_DAYS)
        counts = {date.fromisoformat(day): count for day, count in self._connection.execute(latest)}
        return sum(counts.values()) / ((max(counts) - min(counts)).days + 1) if counts else 0

    def _crawled(self) -> Iterator[tuple[date, float]]:
        """The first day and the end of each crawl that took all stories up to the month's last day."""
        of_site = runs.c.id.in_(select(run_counts.c.run_id).filter_by(site=self._site))
        finished = select(runs).filter_by(command="news", outcome="finished").where(of_site)
        for run in self._connection.execute(
            finished.where(runs.c.finished_at >= (self._end if self.is_over else self._start))
        ):
            given: dict[str, Any] = run.arguments
            started, ended = (
                datetime.fromtimestamp(at, self._zone) for at in (run.started_at, run.finished_at)
            )
            period = parse_period(given.get("since"), given.get("until"), started)
            takes_all = not given.get("topic") and given.get("judge", "auto") == "auto"
            if takes_all and (period.until or date.max) >= min(self._last, ended.date()):
                yield period.since or date.min, run.finished_at

    def _outages(self) -> Iterator[tuple[float, float]]:
        """Those that are over. The last look tells of one that lasts."""
        until = min((source.added_at for source in self._sources), default=self._end)
        for start, end in self._watches:
            if start - until > _SHORTEST_OUTAGE and self._overlaps(until, start):
                yield until, start
            until = max(until, end)

    def _overlaps(self, start: float, end: float) -> bool:
        return start < self._end and end > self._start

    def _span(self, words: Phrase, start: float, end: float) -> Remark:
        return Remark(words, {"start": minute(start, self._zone), "end": minute(end, self._zone)})
