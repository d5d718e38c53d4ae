"""Stories whose pictures have gone from the store are visited again, which fetches the pictures."""

from sqlalchemy import Connection, select

from newsspider.library.database import replace_rows
from newsspider.library.files.stores import FolderStore, Store
from newsspider.library.frontier import wakeups
from newsspider.library.frontier.rounds import Crawl
from newsspider.library.schema import pictures, properties, stories

# Pictures looked for in one round, which goes on where the last stopped. A bucket is slow to ask.
IN_A_FOLDER, IN_A_BUCKET = 5000, 25


def queue_stories_without_files(connection: Connection, crawl: Crawl, store: Store) -> None:
    name, most = (
        f"pictures checked {crawl.id}",
        IN_A_FOLDER if isinstance(store, FolderStore) else IN_A_BUCKET,
    )
    after = int(connection.scalar(select(properties.c.value).filter_by(name=name)) or 0)
    saved = select(pictures.c.story, pictures.c.path, stories.c.id).join(stories)
    saved = saved.where(pictures.c.story > after, pictures.c.path.is_not(None)).order_by(pictures.c.story)
    rows = connection.execute(saved.limit(most)).all()
    wakeups.these_stories(connection, crawl, {row.id for row in rows if not store.exists(row.path)})
    replace_rows(
        connection, properties, [{"name": name, "value": str(rows[-1].story if len(rows) == most else 0)}]
    )
