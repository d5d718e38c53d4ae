"""Today: each topic's main events, what is rising, what is new since the last visit, and any trouble."""

import time
from dataclasses import dataclass, replace

from flask import Blueprint, Response, make_response, render_template, request

from newsspider.library.alerts import channels, messages
from newsspider.library.analysis import events, topics, trends
from newsspider.library.analysis.models import last_story
from newsspider.library.sites import health
from newsspider.library.sources import sources
from newsspider.library.stories import lookups, query
from newsspider.library.stories.story_reader import load_stories
from newsspider.text.ids import id_of
from newsspider.web import freshness, searches
from newsspider.web.context import EmptyLibrary, argument, count_pages, page_number, reader, storage, today
from newsspider.web.freshness import is_idle
from newsspider.web.searches import PAGE_SIZE, hits_of

pages = Blueprint("today", __name__)

_EVENTS_A_TOPIC = 5
_EVENTS_WITHOUT_TOPICS = 15
_TOPICS_WITH_EVENTS = 8  # The others are a click away.
_NEW_STORIES_SHOWN = 5
_PAUSE_BETWEEN_VISITS = 30 * 60
_VISIT_REMEMBERED = 400 * 86_400
_RISING_WORDS = 10


@dataclass(frozen=True)
class Visit:
    """Kept in a cookie, so that each user has their own, and a read-only reader has them too."""

    seen: int  # the last story that an earlier visit had
    latest: int  # the last that this one has had
    at: int

    @classmethod
    def now(cls, latest: int) -> "Visit":
        """A reload belongs to the same visit, and so shows the same stories as new."""
        now = int(time.time())
        try:
            earlier = cls(*map(int, request.cookies.get(cls._cookie(), "").split(".")))
        except (TypeError, ValueError):
            return cls(latest, latest, now)
        seen = earlier.latest if now - earlier.at > _PAUSE_BETWEEN_VISITS else earlier.seen
        return cls(min(max(0, seen, request.args.get("seen", 0, int)), latest), latest, now)

    def remember(self, html: str) -> Response:
        response = make_response(html)
        value = f"{self.seen}.{self.latest}.{self.at}"
        response.set_cookie(self._cookie(), value, _VISIT_REMEMBERED, httponly=True, samesite="Lax")
        return response

    @staticmethod
    def _cookie() -> str:
        return f"newsspider-visit-{id_of(reader().folder)}"


@pages.get("/today")
def index() -> Response:
    database, backlog, dates = storage().database, freshness.catch_up(), freshness.recent_dates()
    recent = searches.selection(dates)
    with database.reading() as connection:
        latest = last_story(connection)
        if not latest:
            raise EmptyLibrary
        visit = Visit.now(latest)
        by_topic = {topic.name: replace(recent, tag=topic.name) for topic in topics.all_topics(connection)}
        limit = _EVENTS_A_TOPIC if by_topic else _EVENTS_WITHOUT_TOPICS
        counts = query.count_by_tag(connection, recent)
        busiest = sorted(by_topic, key=lambda name: -counts[name])
        sections = [
            (name, counts[name], events.main_events(connection, by_topic[name], limit))
            for name in busiest[:_TOPICS_WITH_EVENTS]
        ]
        sections += [(name, counts[name], []) for name in busiest[_TOPICS_WITH_EVENTS:]]
        sections.append(("", query.count(connection, recent), events.main_events(connection, recent, limit)))
        followed = sources.all_sources(connection)
        paused = {source.site for source in followed} - {s.site for s in followed if not s.paused}
        found = {
            "troubles": [h for h in health.all_health(connection) if not h.healthy and h.site not in paused],
            "failing": {
                name: its for name, its in messages.standings(connection).items() if its.failing_since
            },
            "needs_alert": bool(followed) and not channels.all_channels(connection),
            "new_count": lookups.count_after(connection, visit.seen),
            "new_topics": lookups.topics_after(connection, visit.seen),
            "new_stories": load_stories(
                connection, lookups.after(connection, visit.seen, _NEW_STORIES_SHOWN)
            ),
        }
    html = render_template(
        "today.html",
        **found,
        sections=sections,
        dates=dates,
        visit=visit,
        backlog=backlog,
        idle=is_idle(followed),
        rising=trends.rising_words(database, recent, _RISING_WORDS),
        before=trends.weeks_before(recent.period.since or today()),
    )
    return visit.remember(html)


@pages.get("/today/new")
def new() -> str:
    seen = min(max(0, request.args.get("after", 0, int)), 2**62)
    topic, page = argument("topic") or None, page_number()
    with storage().database.reading() as connection:
        total = lookups.count_after(connection, seen, topic)
        numbers = lookups.after(connection, seen, PAGE_SIZE, (page - 1) * PAGE_SIZE, topic)
        hits = hits_of(connection, load_stories(connection, numbers))
    kept, last_page = {"after": seen, "topic": topic}, count_pages(total, PAGE_SIZE)
    return render_template("new.html", hits=hits, total=total, kept=kept, page=page, last_page=last_page)
