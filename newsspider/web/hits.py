"""A story as lists show it."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from newsspider.library.stars import starring
from newsspider.library.stories import browsing
from newsspider.parsing.story import Story, searched_text
from newsspider.text.snippets import Marked, mark, snippet
from newsspider.text.terms import Term

PAGE_SIZE = 20


@dataclass(frozen=True)
class Hit:
    story: Story
    title: Marked
    snippet: Marked
    copies: int  # the others in its group
    starred: bool
    marks: dict[str, bool]  # by topic
    reports: int  # the stories of its event


def hits_of(connection: Connection, stories: Sequence[Story], terms: Sequence[Term] = ()) -> list[Hit]:
    sizes = browsing.group_sizes(connection, {story.group for story in stories})
    starred = starring.starred_among(connection, [story.id for story in stories])
    marks = browsing.marks(connection, [story.id for story in stories])
    reports = browsing.event_sizes(connection, {story.event for story in stories if story.event})
    in_body = [term for term in terms if not term.title_only]
    return [
        Hit(
            story,
            mark(story.title, terms),
            snippet(searched_text(story), in_body),
            sizes.get(story.group, 1) - 1,
            story.id in starred,
            marks.get(story.id, {}),
            reports.get(story.event or "", 1),
        )
        for story in stories
    ]
