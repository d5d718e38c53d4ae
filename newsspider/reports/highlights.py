"""The events that a digest tells of: those that are about its topic, each with its sentences."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import NamedTuple

from sqlalchemy import Connection, select

from newsspider.events.summaries import Text, is_advert, summary
from newsspider.library.analysis.events import Event, Report, main_events
from newsspider.library.analysis.models import vocabulary
from newsspider.library.analysis.schema import topics
from newsspider.library.analysis.tagger import parse_stored
from newsspider.library.boards import board_history
from newsspider.library.boards.board_history import Rank
from newsspider.library.database import chunks
from newsspider.library.schema import stories, story_texts, story_topics
from newsspider.library.stories.query import Selection
from newsspider.reports.volumes import Figure
from newsspider.text.words import Wordage
from newsspider.topics.query import Topic, match_topics, mentions
from newsspider.topics.relevance import FEWEST_KIN, emphasis, kinship

_REPORTS_READ, _NEIGHBOURS_READ = 6, 10
_MOST_LINKS = 4
# A word of the topic in the headline, or five in a short text. Those stories go first.
_LEAST_RELEVANCE = 0.3
_MARKED = 1.0  # the relevance of a story that the user says fits
# One in the lead of a short text; two of them; and one in the headline, with more in the text.
_LEAST_EMPHASIS, _LEAST_EMPHASIS_ALONE, _SURE_EMPHASIS = 0.4, 0.5, 0.6
_LEAST_KINSHIP, _FEWEST_WEIGHED = 0.5, 24


@dataclass(frozen=True)
class Item:
    event: Event  # only its selected stories
    stories: Figure
    lead: Report
    began_earlier: bool  # with a story that is not selected
    sentences: list[str]
    links: list[Report]
    ranks: list[Rank]  # its best on each board


class _Candidate(NamedTuple):
    event: Event  # only its selected stories
    told_by: Event  # those of them that are about the topic, if any are
    lead: Report
    is_about: bool
    is_main: bool
    strength: float

    @property
    def standing(self) -> tuple[bool, int, int, float]:
        own = self.told_by.reports if self.is_about else []
        return self.is_main, len({(report.site, report.outlet) for report in own}), len(own), self.strength


def highlights(
    connection: Connection, selection: Selection, limit: int, told: Collection[str] = ()
) -> tuple[list[Item], list[Item]]:
    """The main events but for those `told`; and where they are few, some that only mention the topic.

    What the user starred is all main.
    """
    topic, is_judged = _topic_of(connection, selection)
    takes_all = is_judged or selection.starred
    # A stored topic's events come by their relevance too, so fewer need weighing.
    weighed_for_each = 20 if selection.query else 6 if selection.tag else 2
    found = main_events(connection, selection, weighed_for_each * limit + len(told))
    wholes = {event.id: event for event in found if event.id not in told}
    events = [Event(id_, [one for one in event.reports if one.selected]) for id_, event in wholes.items()]
    relevance = _relevance(connection, selection, [one for event in events for one in event.reports])
    weighed = [_candidate(event, topic, relevance, takes_all) for event in events if event.reports]
    weighed = sorted(weighed, key=attrgetter("standing"), reverse=True)[: max(2 * limit, _FEWEST_WEIGHED)]
    if topic and topic.wanted and not takes_all:
        weighed = sorted(_read_closely(connection, weighed, topic), key=attrgetter("standing"), reverse=True)
    main: list[Item] = []
    passing: list[Item] = []
    for event, told_by, lead, is_about, is_main, _ in weighed:
        if len(main) + len(passing) == limit:
            break
        texts = _texts(connection, told_by, lead)
        if all(map(is_advert, texts)) and not selection.starred:
            continue
        sentences = summary(texts, topic, _neighbours(connection, lead), is_about=is_about)
        says_nothing = (
            topic and topic.wanted and not (sentences or mentions([topic], lead.title) or takes_all)
        )
        if says_nothing and (main or passing or event is not weighed[-1].event):
            continue
        stories = Figure(len(event.reports), replace(selection, event=event.id))
        ranks = board_history.best_ranks(connection, [one.number for one in event.reports], selection.period)
        began_earlier, links = not wholes[event.id].first.selected, _links(connection, event, lead)
        (main if is_main else passing).append(
            Item(event, stories, lead, began_earlier, sentences, links, ranks)
        )
    return main, passing


def _candidate(
    event: Event, topic: Topic | None, relevance: Mapping[int, float], takes_all: bool
) -> _Candidate:
    """By its stories' relevance alone. Those about the topic must not be the odd ones of their event."""
    own = [one for one in event.reports if takes_all or relevance.get(one.number, 1) >= _LEAST_RELEVANCE]
    is_about = 2 * len(own) >= len(event.reports) or event.lead in own
    told_by = Event(event.id, own) if is_about else event
    naming = [one for one in told_by.reports if is_about and topic and mentions([topic], one.title)]
    lead = Event(event.id, naming).lead if naming else told_by.lead
    best = max(relevance.get(report.number, 0) for report in event.reports)
    return _Candidate(event, told_by, lead, is_about, is_about, best)


def _read_closely(connection: Connection, weighed: list[_Candidate], topic: Topic) -> Iterator[_Candidate]:
    """A word of the topic may stand in a story of something else, as a car does in one of a theft."""
    texts = _read(connection, (one.lead.number for one in weighed))
    weighed = [one for one in weighed if one.lead.number in texts]
    leads = [Wordage(*text) for text in texts.values()]
    for one, lead, kin in zip(weighed, leads, kinship(topic, leads, vocabulary(connection)), strict=True):
        dwelling, is_named = emphasis(topic, lead), mentions([topic], lead.title)
        is_unlike = kin < _LEAST_KINSHIP and dwelling < _SURE_EMPHASIS
        is_round_up = lead.title.count(";") > 1
        # Among many stories, one that stands alone must show more to be taken for a main event.
        is_lone = len(one.event.reports) == 1 and len(leads) >= FEWEST_KIN
        is_faint = is_lone and not is_named and dwelling < _LEAST_EMPHASIS_ALONE
        if one.strength == _MARKED:
            yield one
        elif is_unlike or is_round_up or is_faint:
            yield one._replace(is_about=False, is_main=False, strength=dwelling * kin**0.5)
        else:
            is_main = one.is_about or dwelling >= _LEAST_EMPHASIS
            yield one._replace(is_main=is_main, strength=dwelling * kin**0.5)


def sentences_of(connection: Connection, event: Event) -> list[str]:
    return summary(_texts(connection, event, event.lead), None, _neighbours(connection, event.lead))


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


def _texts(connection: Connection, event: Event, lead: Report) -> list[Text]:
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
