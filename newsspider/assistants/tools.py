"""What an assistant can ask of a library over MCP. The docstrings of the tools are what it reads."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field
from sqlalchemy import Connection

from newsspider.assistants.shelf import Shelf
from newsspider.errors import BadInput
from newsspider.library.analysis import analyser, answers, events, topics, trends
from newsspider.library.database import Database
from newsspider.library.sites.names import site_names
from newsspider.library.stories import lookups
from newsspider.library.stories.query import Selection, best, best_of_each_group, choose, count, storable
from newsspider.library.stories.story_reader import load_stories, load_story
from newsspider.library.time_zone import chosen_zone, now_of, zone_of
from newsspider.parsing.story import Story, searched_text
from newsspider.reports import status
from newsspider.search.snippets import snippet
from newsspider.text.display import counted, in_zone, shortened
from newsspider.topics.query import hints
from newsspider.urls import without_login

Result = dict[str, Any]
Query = Annotated[
    str,
    Field(
        description='A space is and, a comma is or; also -not, (groups), "a phrase", title:word, a NEAR/20 b.'
        " Use the stories' language. Empty is every story"
    ),
]
Topic = Annotated[str, Field(description="the name of a stored topic; `status` lists them")]
Site = Annotated[str, Field(description="a site's name or host")]
Section = Annotated[str, Field(description="a site's section, by its whole name")]
Source = Annotated[str, Field(description="a part of the name of the credited outlet")]
Day = Annotated[str, Field(description="of publication, inclusive: 2026-12-03, 2026-12, today, 7d or 24h")]
Page = Annotated[int, Field(ge=1, le=1000)]
Limit = Annotated[int, Field(ge=1, le=50, description="results on a page")]

_TEXT_A_PAGE, _ROWS_A_PAGE, _LONGEST_HEADLINE = 6000, 60, 200
_EARLIEST_SHOWN, _COPIES_SHOWN, _RISING_WORDS = 3, 10, 20


class Tools:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf

    def search(
        self,
        query: Query = "",
        topic: Topic = "",
        site: Site = "",
        section: Section = "",
        source: Source = "",
        since: Day = "",
        until: Day = "",
        starred: bool = False,
        reprints: Annotated[bool, Field(description="list every copy, and not each story once")] = False,
        sort: Literal["relevance", "newest"] = "relevance",
        limit: Limit = 10,
        page: Page = 1,
    ) -> Result:
        """Find news stories, each with a snippet. `total` counts reprints too. `read` gives a whole text."""
        database = self._shelf.analysed() if topic else self._shelf.database
        chosen = _choose(database, query, topic, site, section, source, since, until, starred)
        rank, start = best if reprints else best_of_each_group, (page - 1) * limit
        with database.reading() as connection:
            numbers = rank(connection, chosen, start + limit + 1, by_date=sort == "newest")[start:]
            found = _Citer(connection, chosen).hits(numbers[:limit])
            paging = _paging(page, len(numbers) > limit, count(connection, chosen))
            return {"stories": found} | paging | _notes(connection, chosen)

    def read(self, id: Annotated[str, Field(description="a story's id")], page: Page = 1) -> Result:
        """One story's text, with its captions and attachments, its topics, and the sites that have a copy."""
        with self._shelf.database.reading() as connection:
            if not (story := load_story(connection, storable(id).strip())):
                raise BadInput("no story has the id {id}", id=id)
            cite, text = _Citer(connection), searched_text(story)
            pages = max(-(-len(text) // _TEXT_A_PAGE), 1)
            if page > pages:
                raise BadInput("the text has only {pages} pages", pages=pages)
            members = [one.id for one in lookups.group_members(connection, story.group) if one.id != story.id]
            copies = filter(None, (load_story(connection, one) for one in members[:_COPIES_SHOWN]))
            part = text[(page - 1) * _TEXT_A_PAGE : page * _TEXT_A_PAGE]
            reasons = {tag["name"]: tag["reason"] for tag in story.topics if "reason" in tag}
            return cite.story(story, text=part, section=story.section, models_reasons=reasons) | {
                "incomplete": story.incomplete_reason and str(story.incomplete_reason),
                "taken_down_at": cite.time(story.gone_at),
                "copies": len(members),
                "earliest_copies": [cite.story(copy) for copy in copies] if page == 1 else None,
                "page": page,
                "pages": pages,
                "next_page": page + 1 if page < pages else None,
            }

    def events(
        self,
        query: Query = "",
        topic: Topic = "",
        site: Site = "",
        section: Section = "",
        source: Source = "",
        since: Day = "",
        until: Day = "",
        starred: bool = False,
        id: Annotated[str, Field(description="an event's id, for all its reports in order")] = "",
        limit: Limit = 10,
        page: Page = 1,
    ) -> Result:
        """What happened, and who had it first: the stories grouped into events, the most widely published
        first. `first` is an event's earliest report in this library, and `credits` its named source.
        `earliest` has the first stories of all that fit; a snippet shows whether it is a passing mention."""
        database = self._shelf.analysed()
        chosen = _choose(database, query, topic, site, section, source, since, until, starred)
        with database.reading() as connection:
            cite, start = _Citer(connection, chosen), (page - 1) * limit
            if not id:
                found = events.main_events(connection, chosen, start + limit)[start:]
                total = events.count_events(connection, chosen)
                listed: Result = {"events": [cite.event(one, _telling_reports(one)) for one in found]}
                if page == 1:
                    listed["earliest"] = cite.hits(events.earliest(connection, chosen, _EARLIEST_SHOWN))
            elif event := events.find_event(connection, id.strip(), chosen):
                total, listed = len(event.reports), cite.event(event, event.reports[start : start + limit])
            else:
                raise BadInput("no event has the id {id}", id=id)
            paging = _paging(page, total > start + limit, total)
            return listed | paging | _notes(connection, chosen, analysed=True)

    def trends(
        self,
        query: Query = "",
        topic: Topic = "",
        site: Site = "",
        section: Section = "",
        source: Source = "",
        since: Day = "",
        until: Day = "",
        starred: bool = False,
        by: Literal["day", "month"] = "day",
        rising: Annotated[
            bool, Field(description="instead, the words that rose against the weeks before")
        ] = False,
        page: Page = 1,
    ) -> Result:
        """Count dated stories over time, the latest first: `count` fit the query or topic, out of `total`."""
        database = self._shelf.analysed() if topic else self._shelf.database
        chosen = _choose(database, query, topic, site, section, source, since, until, starred)
        words = trends.rising_words(database, chosen, _RISING_WORDS) if rising else []
        with database.reading() as connection:
            notes = _notes(connection, chosen)
            if trends.narrowing_topics(connection, chosen):
                notes["notes"].append("A crawl's topic kept other stories out, so totals are of those kept")
            if rising:
                return {"quoted": {"words": list(map(asdict, words))}} | notes
            points, paging = _page_of(trends.trend(connection, chosen, by)[::-1], page)
            return {"counts": list(map(asdict, points))} | paging | notes

    def status(self, page: Page = 1) -> Result:
        """The library's size, time and topics, and each site's health. A site in trouble may lack stories."""
        with self._shelf.database.reading() as connection:
            cite, counts = _Citer(connection), topics.topic_counts(connection)
            rows, paging = _page_of(status.own_rows(connection) + status.rows(connection), page)
            return {
                "now": now_of(connection).isoformat(timespec="minutes"),
                "time_zone": zone_of(connection).key,
                "stories": count(connection, Selection()),
                "first_day": lookups.first_day(connection),
                "last_day": trends.last_day(connection),
                "topics": [
                    {"name": one.name, "query": shortened(one.query, 200), "question": one.question or None}
                    | {"stories": counts.get(one.name, 0)}
                    for one in topics.all_topics(connection)
                ],
                "health": list(map(cite.health, rows)),
                **paging,
                **_notes(connection, Selection(), analysed=True),
            }


class _Citer:
    """Whatever a page has worded goes under `quoted`."""

    def __init__(self, connection: Connection, chosen: Selection | None = None) -> None:
        self._connection, self._names, self._zone = connection, site_names(connection), zone_of(connection)
        wanted = chosen.query.wanted if chosen and chosen.query else ()
        self._terms = [term for term in wanted if not term.title_only]
        self._chosen_zone = chosen_zone(connection)

    def time(self, published: str | None) -> str | None:
        if published and (moment := datetime.fromisoformat(in_zone(published, self._chosen_zone))).tzinfo:
            return moment.isoformat(timespec="minutes")
        return published and published[:16]

    def report(self, one: Story | events.Report, **quoted: Any) -> Result:
        return {
            "id": one.id,
            "site": one.site,
            "site_name": self._names(one.site),
            "time": self.time(one.published),
            "url": without_login(one.url),
            "reprint": not one.original or None,
            "quoted": {"title": shortened(one.title, _LONGEST_HEADLINE), **quoted},
        }

    def story(self, story: Story, **quoted: Any) -> Result:
        names = [tag["name"] for tag in story.topics]
        return self.report(story, credits=story.source, **quoted) | {"event": story.event, "topics": names}

    def snippet(self, story: Story) -> str:
        return "".join(part for part, _ in snippet(searched_text(story), self._terms))

    def hits(self, numbers: Sequence[int]) -> list[Result]:
        found = load_stories(self._connection, numbers)
        sizes = lookups.group_sizes(self._connection, {one.group for one in found})
        return [
            self.story(one, snippet=self.snippet(one)) | {"copies": sizes.get(one.group, 1) - 1 or None}
            for one in found
        ]

    def event(self, event: events.Event, shown: Sequence[events.Report]) -> Result:
        lead = load_story(self._connection, event.lead.id)
        return {
            "event": event.id,
            "quoted": {
                "title": shortened(event.title, _LONGEST_HEADLINE),
                "snippet": lead and self.snippet(lead),
            },
            "stories": len(event.reports),
            "sites": len(event.sites),
            "first": self.report(event.first, credits=event.first.credit),
            "reports": [self.report(one, credits=one.credit) for one in shown],
        }

    def health(self, row: status.Row) -> Result:
        """Without addresses, in which a source's token may stand, or the words of a channel's service."""
        since, last = (
            at and datetime.fromtimestamp(at, self._zone).isoformat(timespec="minutes")
            for at in (row.since, row.last_story_at)
        )
        return {
            "kind": row.kind,
            "site": row.site,
            "site_name": self._names(row.site) if row.kind == "site" else None,
            "healthy": row.healthy,
            "state": row.state,
            "reason": None if row.kind in ("channel", "watch") else row.reason or None,
            "since": None if row.healthy else since,
            "last_story_at": last,
            "gaps": len(row.gaps) or None,
        }


def _choose(database: Database, words: str, *filters: Any) -> Selection:
    names = ("topic", "site", "section", "source", "since", "until", "starred")
    return choose(database, query=words, **dict(zip(names, filters, strict=True)))


def _telling_reports(event: events.Event) -> list[events.Report]:
    """Beside its first: the next, the one that gives it its title and snippet, and the latest."""
    telling = (*event.reports[:2], event.lead, event.reports[-1])
    return [one for one in event.reports[1:] if one in telling]


def _page_of(rows: list[Any], page: int) -> tuple[list[Any], Result]:
    end = page * _ROWS_A_PAGE
    return rows[end - _ROWS_A_PAGE : end], _paging(page, len(rows) > end, len(rows))


def _paging(page: int, has_more: bool, total: int) -> Result:
    return {"total": total, "page": page, "next_page": page + 1 if has_more else None}


def _notes(connection: Connection, chosen: Selection, analysed: bool = False) -> Result:
    notes = [f"Hint: {hint}" for hint in hints(chosen.query.query)] if chosen.query else []
    if (analysed or chosen.tags) and (left := analyser.waiting_stories(connection)):
        notes.append(f"About {left} stories are not yet in topics and events; `watch` or `events` sorts them")
    for name, left in answers.pending_counts(connection).items():
        if name in chosen.tags:
            notes.append(
                f"Left out of {name} until a model has answered: {counted(left, 'story', 'stories')}"
            )
    return {"notes": notes}
