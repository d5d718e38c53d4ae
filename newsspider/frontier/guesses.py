"""Entries that no link leads to: a seed on each day, a rule's requests, and a newspaper's earlier issues."""

import json
from collections.abc import Iterator
from datetime import date, timedelta
from typing import TYPE_CHECKING

from newsspider.config.periods import Period
from newsspider.frontier.entries import Entry, Guess, Paging
from newsspider.page.paging.issues import Issue
from newsspider.urls import address_of
from newsspider.urls.day_templates import days_of, has_date, on_day

if TYPE_CHECKING:
    from newsspider.rules.list_requests import ListRequest

# A paper is followed back until this many days in a row have no issue.
LONGEST_PAUSE = 31
DAYS_BACK_WITHOUT_SINCE = 366
# A front page is the seed, or where the seed or one of its stories leads.
DEEPEST_FRONT = 2


def seed_on_each_day(template: str, period: Period, today: date) -> Iterator[tuple[str, Guess]]:
    if not has_date(template):
        yield template, Guess()
        return
    newest: dict[str | None, date] = {}
    for day in days_of(period.since, period.until, today):
        newest.setdefault(address_of("", on_day(template, day)), day)
    yield from ((url, Guess(True, str(day))) for url, day in newest.items() if url)


def earlier_issues(here: Entry, issue: Issue, period: Period) -> Iterator[tuple[str, Guess]]:
    """Each issue that is found names the days before it, so a missing day needs to name nothing."""
    is_front = issue.on(issue.day) == here.url  # Only a seed stands in for one.
    if here.depth > (DEEPEST_FRONT if is_front else 0):
        return
    floor = here.guess.floor or str(period.since or issue.day - timedelta(DAYS_BACK_WITHOUT_SINCE))
    newest = min(issue.day - timedelta(1), period.until or date.max)
    oldest = max(date.fromisoformat(floor), period.since or date.min)
    for back in range(min(LONGEST_PAUSE, (newest - oldest).days + 1)):
        day = newest - timedelta(back)
        yield issue.on(day), Guess(True, str(day), floor)


def requested(request: "ListRequest", is_first: bool) -> tuple[Paging, Guess]:
    day = request.day if is_first and request.day else ""
    return Paging(request=json.dumps(request.to_json())), Guess(bool(day) or not is_first, day)
