"""The digest, laid out in its language."""

from collections.abc import Iterator
from operator import attrgetter

from newsspider.library.analysis.events import Report
from newsspider.library.analysis.trends import WEEKS_BEFORE
from newsspider.library.boards.board_history import BoardTop
from newsspider.reports.digest import Digest, Item, Section
from newsspider.reports.documents import FORMATS, Paper, Piece, Span
from newsspider.text.display import wall_clock
from newsspider.text.translation import Translator

_MOST_OUTLETS, _MOST_LINKS = 8, 4


def render_digest(digest: Digest, kind: str) -> bytes:
    """`kind` is html, md, docx or txt."""
    blocks = blocks_of(digest)
    return FORMATS[kind](Paper(f"{digest.title} {digest.period}", digest.language, blocks))


def blocks_of(digest: Digest) -> list[Piece]:
    return list(_blocks(digest, Translator(digest.language)))


def _blocks(digest: Digest, words: Translator) -> Iterator[Piece]:
    yield Piece("title", digest.title)
    yield Piece("note", f"{digest.period} · {digest.summary}")
    for section in digest.sections:
        yield from _section(section, words)
    if digest.rising:
        yield Piece("section", words.t("Rising words"))
        sizes = {
            "now": digest.rising[0].total,
            "before": digest.rising[0].total_before,
            "weeks": WEEKS_BEFORE,
        }
        yield Piece(
            "note", words.t("In {now} stories, against {before} of the {weeks} weeks before.", **sizes)
        )
        for word in digest.rising:
            shares = {
                "now": f"{word.count / word.total:.1%}",
                "before": f"{word.before / word.total_before:.1%}",
            }
            yield Piece(
                "item",
                words.t(
                    "{word}: {n} stories, {now} (before: {before})", word=word.word, n=word.count, **shares
                ),
            )
    if digest.boards:
        yield Piece("section", words.t("Board ranks"))
        for standing in digest.boards:
            yield from _standing(standing, words)
    yield Piece("section", words.t("Sources in trouble"))
    for trouble in digest.troubles:
        yield Piece("item", words.t("{site}: {words} (since {since})", **vars(trouble)))
    if not digest.troubles:
        yield Piece("text", words.t("None is known."))


def _section(section: Section, words: Translator) -> Iterator[Piece]:
    yield Piece("section", section.name)
    if not section.count:
        yield Piece("text", words.t("No story in this period."))
        return
    facts = [
        words.tn("{n} story", "{n} stories", section.count),
        words.tn("{n} event", "{n} events", section.events),
    ]
    if len(section.items) < section.events:
        facts.append(words.t("the {n} with the widest reach follow", n=len(section.items)))
    yield Piece("note", " · ".join(facts))
    for place, item in enumerate(section.items, 1):
        yield from _item(place, item, words)


def _item(place: int, item: Item, words: Translator) -> Iterator[Piece]:
    event = item.event
    is_lone = len(event.reports) == 1
    yield Piece("heading", f"{place}. ", Span(event.title, event.first.url if is_lone else None))
    if item.sentences:
        yield Piece(
            "text", "".join(sentence + " " * sentence[-1].isascii() for sentence in item.sentences).strip()
        )
    facts = [words.t("First: {site}, {time}", site=event.first.byline, time=_time(event.first, words))]
    if not is_lone:
        facts.append(words.tn("{n} story", "{n} stories", len(event.reports)))
        facts.append(
            words.tn(
                "{n} site: {names}", "{n} sites: {names}", len(event.sites), names=_few(event.sites, words)
            )
        )
        if credits := list(dict.fromkeys(report.credit for report in event.reports if report.credit)):
            facts.append(words.t("Credited: {names}", names=_few(credits, words)))
    facts += [words.t("No. {rank} on {board}", **vars(rank)) for rank in item.ranks]
    yield Piece("note", " · ".join(facts))
    for report in () if is_lone else _linked(item):
        yield Piece("item", Span(report.title, report.url), f" — {report.byline} {_time(report, words)}")


def _few(names: list[str], words: Translator) -> str:
    return words.t("{name}, ", name="").join(names[:_MOST_OUTLETS]) + "…" * (len(names) > _MOST_OUTLETS)


def _linked(item: Item) -> list[Report]:
    """The lead and the first, and then the latest of other outlets, or with other headlines."""
    event = item.event
    latest = sorted(event.reports, key=lambda r: (r.selected, r.original, r.moment), reverse=True)
    chosen = list(dict.fromkeys([event.lead, event.first]))
    for differs_in in (attrgetter("byline"), attrgetter("title")):
        for report in latest:
            if len(chosen) < _MOST_LINKS and differs_in(report) not in map(differs_in, chosen):
                chosen.append(report)
    return [report for report in event.reports if report in chosen]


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


def _time(report: Report, words: Translator) -> str:
    return wall_clock(report.published) or words.t("undated")
