"""The sites' share of each migration."""

from sqlalchemy import Connection, func, select

from newsspider.frontier.health import State
from newsspider.library.database import insert_rows
from newsspider.library.schema import stories
from newsspider.library.sites.schema import site_health


def from_format_1(connection: Connection) -> None:
    latest = connection.execute(
        select(stories.c.site, func.max(stories.c.fetched_at)).group_by(stories.c.site)
    )
    well = {"is_board": False, "state": State.QUIET, "reason": "", "evidence": {"has_stories": True}}
    times = ("since", "last_story_at", "checked_at")
    insert_rows(
        connection, site_health, [well | {"site": site} | dict.fromkeys(times, at) for site, at in latest]
    )
