"""The analysis' share of each migration."""

import re

from sqlalchemy import Connection, false, null, select

from newsspider.library.analysis.models import last_story
from newsspider.library.analysis.schema import UNPLACED, event_keys, events, story_events, topics
from newsspider.library.schema import story_changes

# A phrase, or a word that has since become an operator.
_WAS_TEXT = re.compile(
    r"""("[^"]*"|“[^”]*”|‘[^’]*’|「[^」]*」|『[^』]*』|'@[^']*')"""
    r"|(?<![^\s,，、;；(（|+&!！:：－−-])((?:[@＠]|near/)[^\s,，、;；()（）|\"“]+)",
    re.IGNORECASE,
)


def from_format_2(connection: Connection) -> None:
    _redo_topics(connection)
    _redo_events(connection)


def _redo_events(connection: Connection) -> None:
    """They were found in another way. They stand until their stories' turn comes, which is told to nobody."""
    connection.execute(event_keys.delete())
    connection.execute(events.update().values(cluster=null()))
    connection.execute(story_events.update().values(placed_by=UNPLACED))
    placed = select(story_events.c.story, false()).order_by(story_events.c.story)
    connection.execute(story_changes.insert().from_select(["story", "announce"], placed))


def _redo_topics(connection: Connection) -> None:
    """An @ was text, and a word could be found across two others."""
    for row in connection.execute(select(topics)).all():
        query = _WAS_TEXT.sub(lambda found: found[1] or f'"{found[2]}"', row.query)
        changes: dict[str, object] = {"query": query}
        if row.match == "mention":
            changes |= {
                "retag_below": last_story(connection) + 1,
                "retag_all": row.retag_all and row.retag_below > 1,
            }
        connection.execute(topics.update().filter_by(name=row.name), changes)
