"""Where a later look at a list with cursors ends.

Each new story shifts every cursor, so the frontier takes the whole list for pages that it has never had.
"""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

from newsspider.frontier.entries import Entry, Kind, Visit
from newsspider.frontier.following import MAX_REMEMBERED_LINKS, Route
from newsspider.library.frontier import links
from newsspider.library.runs.batches import BatchStore
from newsspider.library.stories.loading import load_story
from newsspider.page.paging.implied import has_cursor
from newsspider.parsing.assembling import story_id
from newsspider.runtime.batching import BatchWriter
from newsspider.runtime.requests import Requests
from newsspider.text.reasons import Reason


async def end_if_caught_up(route: Route, visit: Visit, part: Callable[[Any], Any]) -> None:
    """Takes the next page off the route if an earlier look had all of this one."""
    here, following = visit.entry, route.next_page
    if not (following and here.kind == Kind.MORE and "seen" in here.trail and _has_cursor(following)):
        return
    batches, crawl = part(BatchWriter), part(BatchStore).crawl
    if visit.has_items:
        is_old = await batches.read(partial(load_story, story_id=story_id(route.own_links[-1].url)))
    else:
        keys = {part(Requests).key_for(link.url) for link in route.own_links[:MAX_REMEMBERED_LINKS]}
        rows = await batches.read(partial(links.numbers, crawl=crawl, keys=keys))
        # Links outside the period have no rows.
        wanted = len(keys) - len(route.skipped)
        old = [row for row in rows if row.number <= here.trail["seen"] or row.found_round < crawl.round]
        is_old = old and len(old) >= wanted
    if is_old:
        route.entries = [entry for entry in route.entries if entry is not following]
        route.next_page, route.ending = None, Reason.PAGE_REPEATS


def _has_cursor(entry: Entry) -> bool:
    return has_cursor(entry.url) or bool(json.loads(entry.trail.get("request", "{}")).get("next_cursor"))
