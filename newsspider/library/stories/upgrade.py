"""The stories' share of each migration."""

from sqlalchemy import Connection, false, select

from newsspider.library.schema import stories, story_changes


def from_format_1(connection: Connection) -> None:
    everything = select(stories.c.number, false()).order_by(stories.c.number)
    connection.execute(story_changes.insert().from_select(["story", "announce"], everything))
