"""What keeps a library that runs for years from growing by more than its stories."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sqlalchemy import func, or_, select

from newsspider.library.database import Database, chunks, clock
from newsspider.library.files import compaction, disk
from newsspider.library.schema import run_counts, runs
from newsspider.library.storage import Storage
from newsspider.library.stories import story_writer

MOST_RUNS = 1000
RUN_SECONDS = 90 * 86_400
# No new merge is begun after this long. The rest is left for the next time.
WORK_SECONDS = 20


def tidy(
    storage: Storage, archive_days: float | None = None, should_stop: Callable[[], object] = bool
) -> None:
    """Safe beside other runs, and against a kill."""
    deadline = time.monotonic() + WORK_SECONDS
    story_writer.finish_grouping(storage.database)
    with storage.database.turn("tidying") as is_ours:
        if is_ours:
            _forget_old_runs(storage.database)
            compaction.compact(storage, archive_days, lambda: should_stop() or time.monotonic() > deadline)
    if not should_stop():
        disk.record(storage)


@contextmanager
def untidied(database: Database) -> Iterator[None]:
    """Waits for the turn to tidy, and holds it: nobody else moves archived pages or removes pictures."""
    while not database.read_only:
        with database.turn("tidying") as is_ours:
            if is_ours:
                yield
                return
        time.sleep(0.5)
    yield


def _forget_old_runs(database: Database) -> None:
    """The last run of each crawl stays, since it tells what that crawl's arguments were."""
    last_of_each = select(func.max(runs.c.id)).group_by(runs.c.command, runs.c.crawl_id)
    first_too_many = select(runs.c.id).order_by(runs.c.id.desc()).offset(MOST_RUNS).limit(1).scalar_subquery()
    with database.reading() as connection:
        is_old = or_(runs.c.finished_at < clock(connection) - RUN_SECONDS, runs.c.id <= first_too_many)
        ended = select(runs.c.id).where(runs.c.finished_at.is_not(None), runs.c.id.not_in(last_of_each))
        old = connection.scalars(ended.where(is_old)).all()
    for ids in chunks(old):
        with database.writing(alone=False) as connection:
            connection.execute(run_counts.delete().where(run_counts.c.run_id.in_(ids)))
            connection.execute(runs.delete().where(runs.c.id.in_(ids)))
