"""The events that a digest tells of: those that are about its topic, each with its sentences."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

from sqlalchemy import Connection, select

from newsspider.events.summaries import Text, is_advert, summary
from newsspider.library.analysis.events import Event, Report, main_events
from newsspider.library.analysis.schema import topics
from newsspider.library.analysis.tagger import parse_stored
from newsspider.library.boards import board_history
from newsspider.library.boards.board_history import Rank
from newsspider.library.database import chunks
from newsspider.library.schema import stories, story_texts, story_topics
from newsspider.library.stories.query import Selection
from newsspider.reports.volumes import Figure
from newsspider.text.words import Wordage
from newsspider.topics.query import TITLE_WEIGHT, Topic, match_topics, mentions
from newsspider.topics.relevance import emphasis

_REPORTS_READ, _NEIGHBOURS_READ = 6, 10
_MOST_LINKS = 4
# A word of the topic in the headline, or five in a short text. Those stories go first.
_LEAST_RELEVANCE = 0.3
# One in the lead of a short text.
_LEAST_EMPHASIS = 0.4
# Among events of one reach, a word in the headline counts for less than a text that dwells on it.
_HEADLINE_WORTH = 0.15


@dataclass(frozen=True)
class Item:
    event: Event  # only its selected stories
    stories: Figure
    lead: Report
    began_earlier: bool  # with a story that is not selected
    sentences: list[str]
    links: list[Report]
    ranks: list[Rank]  # its best on each board


def highlights(
    connection: Connection, selection: Selection, limit: int, told: Collection[str] = ()
) -> tuple[list[Item], list[Item]]:
    """The main events but for those `told`; and where they are few, some that only mention the topic.

    What the user starred is all main.
    """
    topic, is_judged = _topic_of(connection, selection)
    # A stored topic's events come by their relevance too, so fewer need weighing.
    weighed_for_each = 20 if selection.query else 6 if selection.tag else 2
    found = main_events(connection, selection, weighed_for_each * limit + len(told))
    wholes = {event.id: event for event in found if event.id not in told}
    events = [Event(id_, [one for one in event.reports if one.selected]) for id_, event in wholes.items()]
    relevance = _relevance(connection, selection, [one for event in events for one in event.reports])
    least = 0 if is_judged or selection.starred else _LEAST_RELEVANCE

    def about(event: Event) -> list[Report]:
        """None of them, where they are the odd ones of their event."""
        own = [report for report in event.reports if relevance.get(report.number, least) >= least]
        return own if 2 * len(own) >= len(event.reports) or event.lead in own else []

    def standing(event: Event) -> tuple[int, int, float]:
        own, best = about(event), max(relevance.get(report.number, 0) for report in event.reports)
        if not is_judged and best >= TITLE_WEIGHT:
            best -= TITLE_WEIGHT - _HEADLINE_WORTH
        return len({(report.site, report.outlet) for report in own}), len(own), best

    main: list[Item] = []
    passing: list[Item] = []
    weighed = sorted((event for event in events if event.reports), key=standing, reverse=True)[: 2 * limit]
    for place, event in enumerate(weighed):
        if len(main) + len(passing) == limit:
            break
        own = Event(event.id, about(event) or event.reports)
        texts, lead = _texts(connection, own), own.lead
        if all(map(is_advert, texts)) and not selection.starred:
            continue
        is_about = bool(about(event)) or bool(topic and mentions([topic], lead.title))
        is_main = is_about or bool(topic and emphasis(topic, Wordage(*texts[0])) >= _LEAST_EMPHASIS)
        sentences = summary(texts, topic, _neighbours(connection, lead), is_about=is_about)
        says_nothing = topic and not (sentences or mentions([topic], lead.title) or least == 0)
        if says_nothing and len(weighed) - place > limit - len(main + passing):  # Another can take its place.
            continue
        stories = Figure(len(event.reports), replace(selection, event=event.id))
        ranks = board_history.best_ranks(connection, [one.number for one in event.reports], selection.period)
        item = Item(
            event,
            stories,
            lead,
            not wholes[event.id].first.selected,
            sentences,
            _links(connection, event, lead),
            ranks,
        )
        (main if is_main else passing).append(item)
    return main, passing


def sentences_of(connection: Connection, event: Event) -> list[str]:
    return summary(_texts(connection, event), None, _neighbours(connection, event.lead))


def _topic_of(connection: Connection, selection: Selection) -> tuple[Topic | None, bool]:
    """Its words, and whether it takes only stories that are about it."""
    if row := connection.execute(select(topics).filter_by(name=selection.tag or "")).first():
        return parse_stored(connection, row.query, row.name), row.match == "about" or bool(row.question)
    return selection.query, False


def _relevance(connection: Connection, selection: Selection, reports: Sequence[Report]) -> dict[int, float]:
    """By story number. Empty where there is no topic's word to be relevant to."""
    found: dict[int, float] = {}
    for numbers in chunks([report.number for report in reports]):
        if selection.tag:
            tags = select(*story_topics.c["story", "relevance", "terms"]).filter_by(topic=selection.tag)
            rows = connection.execute(tags.where(story_topics.c.story.in_(numbers)))
            found |= {row.story: row.relevance for row in rows if row.terms or row.relevance}
        elif selection.query and selection.query.wanted:
            for number, story in _read(connection, numbers).items():
                found[number] = sum(tag["relevance"] for tag in match_topics([selection.query], *story))
    return found


def _texts(connection: Connection, event: Event) -> list[Text]:
    lead = event.lead
    others = [report.number for report in event.reports if report.original and report != lead]
    return list(_read(connection, [lead.number, *others[-_REPORTS_READ:]]).values())


def _links(connection: Connection, event: Event, lead: Report) -> list[Report]:
    """The lead and the first, and then the latest of other outlets, or with other headlines."""
    latest = sorted(event.reports, key=lambda report: (report.original, report.moment), reverse=True)
    chosen = list(dict.fromkeys([lead, event.first]))
    for differs_in in (attrgetter("site", "credit"), attrgetter("title")):
        for report in latest:
            if len(chosen) < _MOST_LINKS and differs_in(report) not in map(differs_in, chosen):
                chosen.append(report)
    texts = _read(connection, (report.number for report in chosen if report != lead))
    adverts = {number for number, text in texts.items() if is_advert(text)}
    return [report for report in event.reports if report in chosen and report.number not in adverts]


def _neighbours(connection: Connection, report: Report) -> list[Text]:
    """Other stories that its site and its source published about then."""
    source = select(stories.c.source).filter_by(number=report.number).correlate(None).scalar_subquery()
    others = select(stories.c.number).where(stories.c.number != report.number).limit(_NEIGHBOURS_READ)
    of_site, moment = others.filter_by(site=report.site), stories.c.moment
    statements = (
        of_site.where(moment <= report.moment).order_by(moment.desc()),
        of_site.where(moment > report.moment).order_by(moment),
        others.where(stories.c.source == source).order_by(stories.c.number.desc()),
    )
    return list(_read(connection, {one for some in statements for one in connection.scalars(some)}).values())


def _read(connection: Connection, numbers: Iterable[int]) -> dict[int, Text]:
    """In the order given."""
    numbers = list(numbers)
    statement = select(*stories.c["number", "title"], story_texts.c.text).join(story_texts)
    rows = connection.execute(statement.where(stories.c.number.in_(numbers)))
    found = {row.number: Text(row.title, row.text) for row in rows}
    return {number: found[number] for number in numbers if number in found}
