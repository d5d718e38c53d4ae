"""The digest, laid out in its language: in full, and in brief for a chat."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from newsspider.config.periods import Period
from newsspider.library.analysis.events import Report
from newsspider.library.analysis.trends import WEEKS_BEFORE
from newsspider.library.boards.board_history import BoardTop
from newsspider.reports.axes import percentages, slot_label
from newsspider.reports.blocks import Block, Chart, Paper, Piece, Span, Table
from newsspider.reports.digest import Digest, Section
from newsspider.reports.documents import FORMATS
from newsspider.reports.highlights import Item
from newsspider.reports.volumes import Figure, Volumes
from newsspider.text.display import minute, shortened, wall_clock
from newsspider.text.translation import Translator

_MOST_NAMES = 8
_LONGEST_LABEL, _LONGEST_BRIEF_HEADLINE = 24, 70

Parts = Sequence[str | Span]


def render_digest(digest: Digest, kind: str) -> bytes:
    """`kind` is html, md, docx or txt."""
    layout = Layout(digest)
    return FORMATS[kind](Paper(f"{layout.title} {layout.period}", digest.language, layout.in_full()))


@dataclass(frozen=True)
class Layout:
    digest: Digest
    address_of: Callable[[Figure], str] | None = None  # of a figure's list

    @cached_property
    def words(self) -> Translator:
        return Translator(self.digest.language)

    @property
    def title(self) -> str:
        chosen, t = self.digest.stories.of, self.words.t
        title = t("Selected news") if chosen.starred else t("News digest")
        names = [topic.topic_name for topic in chosen.topics]
        return t("{title}: {topics}", title=title, topics=self._few(names)) if names else title

    @property
    def period(self) -> str:
        return f"{self._span(self.digest.period)} ({self.digest.zone})"

    def in_full(self) -> list[Block]:
        digest, blocks = self.digest, list[Block]([Piece("title", self.title)])
        if digest.volumes:
            blocks += Piece("note", self.period), *self._summary(), *self._charts(digest.volumes)
        else:
            blocks.append(Piece("note", f"{self.period} · ", *self._total()))
        blocks += (piece for section in digest.sections for piece in self._section(section))
        return [*blocks, *self._rising(), *self._boards(), *self._troubles()]

    def in_brief(self, events: int) -> list[Block]:
        """Without its title, and with so many events for each topic."""
        blocks: list[Block] = [Piece("note", self.period), Piece("text", *self._total())]
        for section in self.digest.sections:
            items = section.items[:events]
            if section.name:
                change = self._change(section.stories, section.before) if self.digest.volumes else ""
                count = self._stories(section.stories).text + f" ({change})" * bool(change)
                blocks.append(Piece("section", f"{shortened(section.name, _LONGEST_LABEL)} · {count}"))
            elif items:
                blocks.append(Piece("section", self.words.t("Main events")))
            for item in items:
                spread = f" ({self._stories(item.stories).text})" * (item.stories.count > 1)
                headline = Span(shortened(item.lead.title, _LONGEST_BRIEF_HEADLINE), item.lead.url)
                blocks.append(Piece("item", headline, spread))
        if troubled := [self.digest.names(health.site) for health in self.digest.troubles]:
            blocks += Piece("section", self.words.t("Sources in trouble")), Piece("text", self._few(troubled))
        return blocks

    def _total(self) -> Parts:
        digest, t = self.digest, self.words.t
        parts = _filled(t("{stories} in all."), stories=self._stories(digest.stories))
        if digest.volumes and digest.earlier.is_covered:
            change = self._change(digest.stories, digest.before)
            parts += _filled(
                t(" The period before, {period}, had {stories}."),
                period=self._span(digest.earlier.period),
                stories=self._stories(digest.before),
            )
            parts += [t(" The change is {change}.", change=change)] * bool(change)
        elif digest.volumes:
            span, begins = self._span(digest.earlier.period), digest.earlier.library_begins
            parts.append(
                t(
                    " The library begins on {day}, so there is no comparison with {period}.",
                    day=begins,
                    period=span,
                )
                if begins
                else t(
                    " The library lacks many days of {period}, so there is no comparison with it.",
                    period=span,
                )
            )
        if digest.pending:
            parts.append(
                t(" Not yet in their topics, for lack of the model's answer: {n:,}.", n=digest.pending)
            )
        return parts + [t(" A crawl's topic kept other stories out.")] * digest.is_narrowed

    def _summary(self) -> Iterator[Block]:
        digest, t = self.digest, self.words.t
        assert digest.volumes
        yield Piece("section", t("In summary"))
        yield Piece("text", *self._total())
        first, last, figures = max(digest.volumes.slots, key=lambda slot: slot[2][-1].count)
        peak = slot_label(digest.volumes.unit, first, last)
        yield Piece(
            "item", *_filled(t("Peak: {time}, with {stories}"), time=peak, stories=self._stories(figures[-1]))
        )
        site, figures = digest.volumes.sites[0]
        leading: dict[str, str | Span] = {"site": digest.names(site), "stories": self._stories(figures[-1])}
        yield Piece("item", *_filled(t("Leading site: {site}, with {stories}"), **leading))
        for section in digest.sections:
            parts: list[str | Span] = []
            if section.name:
                change = self._change(section.stories, section.before)
                parts = _filled(
                    t("{title}: {topics}"), title=section.name, topics=self._stories(section.stories)
                )
                parts += [f" ({change})"] * bool(change)
            for item in section.items[:1]:
                parts += [" · "] * bool(parts) + [t("Main event: {title}", title=item.lead.title)]
            if parts:
                yield Piece("item", *parts)

    def _charts(self, volumes: Volumes) -> Iterator[Block]:
        digest, t = self.digest, self.words.t
        names = [shortened(section.name or "", _LONGEST_LABEL) for section in digest.charted]
        whole = (
            (t("Any of them") if digest.stories.of.topics else t("All stories"))
            if names
            else t("Story count")
        )
        title = {
            "day": t("Stories per day"),
            "week": t("Stories per week"),
            "month": t("Stories per month"),
            "year": t("Stories per year"),
        }[volumes.unit]
        labels = [_axis_label(volumes.unit, first) for first, _, _ in volumes.slots]
        series = [
            (name, [figures[place].count for _, _, figures in volumes.slots])
            for place, name in enumerate([*names, whole])
        ]
        yield Piece("section", title)
        yield Chart("over_time", title, labels, series[:-1] if len(names) > 1 else series)
        yield Table(
            (t("Date"), *names, whole),
            *(self._row(slot_label(volumes.unit, *days), row) for *days, row in volumes.slots),
            (
                t("Total"),
                *(self._number(one.stories) for one in digest.charted),
                self._number(digest.stories),
            ),
        )
        if not digest.chosen_zone:
            yield Piece("note", t("A story counts under the day that its page gives."))
        yield from self._shares()
        sites = [(digest.names(site), row) for site, row in volumes.sites]
        counts = [(whole, [row[-1].count for _, row in sites])]
        yield Piece("section", title := t("Leading sites"))
        if sites[1:]:
            yield Chart("ranking", title, [shortened(name, _LONGEST_LABEL) for name, _ in sites], counts)
        yield Table((t("Site"), *names, whole), *(self._row(name, row) for name, row in sites))

    def _shares(self) -> Iterator[Block]:
        digest, t = self.digest, self.words.t
        counts = [section.stories.count for section in digest.topics]
        if len(counts) < 2 or not any(counts):
            return
        yield Piece("section", title := t("Share of voice"))
        names = [shortened(section.name or "", _LONGEST_LABEL) for section in digest.topics]
        shares = percentages(counts)
        if digest.topics == digest.charted:
            yield Chart("shares", title, names, [(title, shares)])
        else:
            yield Chart("ranking", title, names, [(t("Story count"), counts)])
        rows: list[Parts] = [(t("Topic"), t("Story count"), title, t("Period before"), t("Rise or fall"))]
        for section, share in zip(digest.topics, shares, strict=True):
            now, before = section.stories, section.before
            then = self._number(before), self._change(now, before) or "–"
            rows.append((section.name or "", self._number(now), f"{share}%", *then))
        yield Table(*(row if digest.earlier.is_covered else row[:3] for row in rows))
        yield Piece(
            "note",
            t(
                "A share is of the topics' counts added up. A story of several topics counts for each "
                "of them, but once in a total."
            ),
            t(" Being rounded, the shares do not add up to 100%.") * (round(sum(shares), 1) != 100),
        )

    def _section(self, section: Section) -> Iterator[Piece]:
        t = self.words.t
        if not (section.name or section.items) and self.digest.topics:
            return
        yield Piece("section", section.name or t("Main events"))
        if not section.stories.count:
            yield Piece("text", t("No story in this period."))
        elif section.name:
            widest = t("the events of the widest reach follow") * (len(section.items) > 1)
            yield Piece("note", self._stories(section.stories), f" · {widest}" * bool(widest))
        elif self.digest.topics:
            yield Piece("note", t("Of all stories, besides the events above."))
        for place, item in enumerate(section.items, 1):
            yield from self._item(place, item)
        if section.mentions:
            yield Piece("heading", t("Mentioned in passing"))
        for item in section.mentions:
            yield self._link(item.lead, *(f" “{sentence}”" for sentence in item.sentences[:1]))

    def _item(self, place: int, item: Item) -> Iterator[Piece]:
        event, words = item.event, self.words
        is_lone = len(event.reports) == 1
        yield Piece("heading", f"{place}. ", Span(item.lead.title, item.lead.url if is_lone else None))
        if item.sentences:
            yield Piece("text", "".join(one + " " * one[-1].isascii() for one in item.sentences).strip())
        first = {"site": self._byline(event.first), "time": self._time(event.first)}
        facts: list[str | Span] = [
            words.t("Earliest here: {site}, {time}", **first)
            if item.began_earlier
            else words.t("First: {site}, {time}", **first)
        ]
        if not is_lone:
            sites = list(map(self.digest.names, event.sites))
            facts.append(self._stories(item.stories))
            facts.append(
                words.tn("{n} site: {names}", "{n} sites: {names}", len(sites), names=self._few(sites))
            )
            if credits := list(dict.fromkeys(report.credit for report in event.reports if report.credit)):
                facts.append(words.t("Credited: {names}", names=self._few(credits)))
        facts += [words.t("No. {rank} on {board}", **vars(rank)) for rank in item.ranks]
        yield Piece("note", *[part for fact in facts for part in (" · ", fact)][1:])
        yield from map(self._link, () if is_lone else item.links)

    def _rising(self) -> Iterator[Piece]:
        digest, t = self.digest, self.words.t
        if digest.rising:
            yield Piece("section", t("Rising words"))
            sizes = {"now": self._number(digest.stories), "before": self._number(digest.weeks_before)}
            said = t("In {now} stories, against {before} of the {weeks} weeks before.")
            yield Piece("note", *_filled(said, weeks=str(WEEKS_BEFORE), **sizes))
        for now, before in digest.rising:
            shares = {
                "now": f"{now.count / digest.stories.count:.1%}",
                "before": f"{before.count / digest.weeks_before.count:.1%}",
            }
            said = t("{word}: {n} stories, {now} (before: {m}, {before})")
            yield Piece(
                "item", *_filled(said, word=now.word, n=self._number(now), m=self._number(before), **shares)
            )

    def _boards(self) -> Iterator[Piece]:
        if self.digest.boards:
            yield Piece("section", self.words.t("Board ranks"))
        for standing in self.digest.boards:
            yield from _standing(standing, self.words)

    def _troubles(self) -> Iterator[Piece]:
        digest, words = self.digest, self.words
        if digest.troubles or not digest.volumes:
            yield Piece("section", words.t("Sources in trouble"))
        for health in digest.troubles:
            cause = words.reason(health.reason) if health.reason else words.t(health.advice)
            values = {"site": digest.names(health.site), "since": minute(health.since, digest.zone)}
            yield Piece("item", words.t("{site}: {words} (since {since})", words=cause, **values))
        if not (digest.troubles or digest.volumes):
            yield Piece("text", words.t("None is known."))

    def _row(self, name: str, figures: Sequence[Figure]) -> Parts:
        return [name, *map(self._number, figures)]

    def _number(self, figure: Figure) -> Span:
        return Span(str(figure.count), self.address_of(figure) if self.address_of else None, True)

    def _stories(self, figure: Figure) -> Span:
        return self._number(figure)._replace(text=self.words.tn("{n} story", "{n} stories", figure.count))

    def _change(self, now: Figure, before: Figure) -> str:
        is_known = before.count and self.digest.earlier.is_covered
        return f"{now.count / before.count - 1:+.1%}" if is_known else ""

    def _link(self, report: Report, *more: str) -> Piece:
        return Piece(
            "item", Span(report.title, report.url), f" — {self._byline(report)} {self._time(report)}", *more
        )

    def _byline(self, report: Report) -> str:
        return self.digest.names.byline(report.site, report.credit)

    def _time(self, report: Report) -> str:
        return wall_clock(report.published, self.digest.chosen_zone, self.digest.zone) or self.words.t(
            "undated"
        )

    def _span(self, period: Period) -> str:
        ends = (period.exact_since, period.since), (period.exact_until, period.until)
        first, last = (f"{instant:%Y-%m-%d %H:%M}" if instant else str(day) for instant, day in ends)
        return first if first == last else self.words.t("{first} to {last}", first=first, last=last)

    def _few(self, names: list[str]) -> str:
        return self.words.t("{name}, ", name="").join(names[:_MOST_NAMES]) + "…" * (len(names) > _MOST_NAMES)


def _filled(template: str, **parts: str | Span) -> list[str | Span]:
    """A translated sentence whose figures stay links."""
    return [parts[bit] if place % 2 else bit for place, bit in enumerate(re.split(r"\{(\w+)\}", template))]


def _axis_label(unit: str, first: date) -> str:
    return f"{first:%m-%d}" if unit in ("day", "week") else slot_label(unit, first, first)


def _standing(standing: BoardTop, words: Translator) -> Iterator[Piece]:
    yield Piece("heading", standing.board)
    yield Piece("note", standing.when)
    for entry in standing.entries:
        if standing.is_first or entry.earlier_rank == entry.rank:
            move = ""
        elif entry.earlier_rank is None:
            move = words.t(" (new on the board)")
        else:
            move = words.t(" (was No. {rank})", rank=entry.earlier_rank)
        yield Piece("item", words.t("No. {rank}: ", rank=entry.rank), Span(entry.title, entry.url), move)
