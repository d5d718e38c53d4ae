"""The stories' share of each migration."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Text, bindparam, cast, column, false, func, inspect, select, table

from newsspider.library.database import chunks
from newsspider.library.old_words import code_for, store_codes_in
from newsspider.library.schema import pictures, stale_stories, stories, story_changes, story_texts
from newsspider.library.sites.schema import site_knowledge
from newsspider.library.stories import search_index
from newsspider.library.values import clean
from newsspider.parsing.story import with_errors
from newsspider.search.tokens import side_tokens, story_tokens
from newsspider.text.outlets import outlet_of

_STORIES_AT_ONCE = 200
_NEXT_STORIES = (
    select(stories.c.number, stories.c.title, story_texts.c.text)
    .join_from(stories, story_texts)
    .where(stories.c.number > bindparam("last"))
    .order_by(stories.c.number)
    .limit(_STORIES_AT_ONCE)
)
_outlines = table("outlines", column("story_id"), column("cleaning"))


def from_format_1(connection: Connection) -> None:
    """Text is folded as it was, so twin keys and reprint keys stay."""
    is_new_index = connection.dialect.name != "sqlite"
    if is_new_index:
        search_index.start_afresh(connection)
    last = 0
    while rows := connection.execute(_NEXT_STORIES, {"last": last}).all():
        _index(connection, rows, is_new_index)
        last = rows[-1].number
    _name_outlets(connection)
    everything = select(stories.c.number, false()).order_by(stories.c.number)
    connection.execute(story_changes.insert().from_select(["story", "announce"], everything))


def from_format_2(connection: Connection) -> None:
    _store_reasons_as_codes(connection)
    _mark_cut_stories(connection)
    dated_ahead = stories.update().where(stories.c.moment > stories.c.fetched_at)
    connection.execute(dated_ahead.values(moment=stories.c.fetched_at))


def _store_reasons_as_codes(connection: Connection) -> None:
    store_codes_in(connection, stories.c.incomplete_reason)
    store_codes_in(connection, pictures.c.error)
    failed = cast(story_texts.c.attachments, Text).contains('"error"')
    for number, files in connection.execute(
        select(*story_texts.c["story", "attachments"]).where(failed)
    ).all():
        coded = with_errors(files, code_for)
        connection.execute(story_texts.update().filter_by(story=number).values(attachments=coded))


def _mark_cut_stories(connection: Connection) -> None:
    """Format 2 cut the lines that a site's stories repeat. Its `outlines` tell of the latest stories only."""
    if not inspect(connection).has_table(_outlines.name):
        return
    is_template = site_knowledge.c.subject == "template"
    whole = select(_outlines.c.story_id).group_by(_outlines.c.story_id)
    whole = whole.having(func.max(_outlines.c.cleaning) == 0, func.min(_outlines.c.cleaning) == 0)
    cut = select(stories.c.id, stories.c.text_path).where(
        stories.c.site.in_(select(site_knowledge.c.site).where(is_template)), stories.c.id.not_in(whole)
    )
    connection.execute(stale_stories.insert().from_select(list(stale_stories.c), cut))
    connection.execute(site_knowledge.delete().where(is_template))
    connection.exec_driver_sql(f"DROP TABLE {_outlines.name}")


def _index(connection: Connection, rows: Sequence[Any], is_new_index: bool) -> None:
    """Format 2 indexes captions too, and a NUL as it would store one."""
    captions = defaultdict(list)
    theirs = select(pictures).where(pictures.c.story.between(rows[0].number, rows[-1].number))
    for picture in connection.execute(theirs.where(pictures.c.caption != "").order_by(*pictures.primary_key)):
        captions[picture.story].append(clean(picture.caption))
    changed = {}
    for number, title, text in rows:
        has_nul = "\0" in title or "\0" in text
        if is_new_index or has_nul or number in captions:
            tokens = story_tokens(clean(title), clean(text))
            if not is_new_index:
                search_index.remove(connection, number, story_tokens(title, text) if has_nul else tokens)
            changed[number] = tokens + side_tokens(captions[number])
    search_index.add(connection, changed)


def _name_outlets(connection: Connection) -> None:
    sources = connection.scalars(select(stories.c.source).distinct()).all()
    naming = stories.update().where(stories.c.source == bindparam("printed"))
    for some in chunks(filter(None, sources)):
        connection.execute(naming, [{"printed": one, "outlet": outlet_of(one) or None} for one in some])
