"""Reads a site's stories again after its mends have changed. Its place is stored, so a kill only repeats."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from enum import Enum, auto
from threading import Event, Lock, Thread
from time import sleep
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, select

from newsspider.errors import NewsError
from newsspider.library.database import clock
from newsspider.library.frontier import wakeups
from newsspider.library.frontier.rounds import Crawl
from newsspider.library.mends.effects import Change
from newsspider.library.schema import runs, stories
from newsspider.library.sites import rules
from newsspider.library.sites.knowledge import Remember, recall
from newsspider.library.sites.schema import site_knowledge
from newsspider.library.storage import Storage
from newsspider.library.stories import corrections
from newsspider.library.stories.originals import Original
from newsspider.parsing.story import Story
from newsspider.rules.written import Written

logger = logging.getLogger(__name__)

SUBJECT = "rereading"
AT_ONCE = 20
# A story that was read by the earlier mends may take so long to be stored, as with slow pictures.
LATEST_ARRIVAL = 900
IDLE_SECONDS, SECONDS_AFTER_A_FAILURE, SECONDS_TO_END = 1, 10, 5
# As long as a recheck of a story may take, or a dead run's lease may last.
SECONDS_IN_HAND = 60

# A request and the background may want the same one.
_ONE_STORY = Lock()


@dataclass(frozen=True, slots=True)
class Job:
    began_at: float
    # Each set of the site's mends that a story may have been read with.
    earlier: list[list[dict[str, Any]]]
    # The stories with numbers in this range have been read: from the newest back, and those that come later.
    start: int
    stop: int
    done: int = 0
    changed: int = 0
    left: int = 0
    is_open: bool = True


class Progress(NamedTuple):
    done: int
    total: int
    changed: int
    left: int


class Result(Enum):
    SAME = auto()
    CHANGED = auto()
    LEFT = auto()  # Its pages are not archived, or a pipeline has reworded it.


def begin(connection: Connection, site: str, before: Sequence[Written] | None) -> None:
    """`before` are the mends that it had, if they have changed. One that is under way starts afresh."""
    earlier = job.earlier if (job := _job(connection, site)) else []
    earlier = earlier if before is None else [list(map(asdict, before)), *earlier]
    newest = connection.scalar(select(func.max(stories.c.number))) or 0
    _store(connection, site, Job(clock(connection), earlier, newest + 1, newest + 1))


def progress(connection: Connection, site: str) -> Progress | None:
    """None unless its mends have changed lately."""
    if not ((job := _job(connection, site)) and job.is_open):
        return None
    waiting = select(func.count()).where(stories.c.site == site, stories.c.number < job.start)
    return Progress(job.done, job.done + (connection.scalar(waiting) or 0), job.changed, job.left)


def step(storage: Storage) -> bool:
    """Reads some stories of each site that needs it. False if there were none."""
    with storage.database.reading() as connection:
        jobs = connection.execute(select(site_knowledge).filter_by(subject=SUBJECT)).all()
    return sum(_go_on(storage, row.site) for row in jobs if row.value["is_open"]) > 0


def read_first(storage: Storage, site: str, story_id: str) -> None:
    """The one that the user is looking at."""
    with storage.database.reading() as connection:
        job, written = _job(connection, site), rules.stored(connection)
    if job and _read_again(storage, _change(site, job, written), story_id) is Result.CHANGED:
        _record(storage, site, job, changed=1)


@contextmanager
def in_background(storage: Storage) -> Iterator[None]:
    ending = Event()

    def keep_on() -> None:
        seconds = 0
        while not ending.wait(seconds):
            try:
                seconds = 0 if step(storage) else IDLE_SECONDS
            except Exception as error:
                is_foreseen, seconds = isinstance(error, NewsError | OSError), SECONDS_AFTER_A_FAILURE
                logger.warning("Mended stories wait to be read again: %s", error, exc_info=not is_foreseen)

    (thread := Thread(target=keep_on, name=SUBJECT, daemon=True)).start()
    try:
        yield
    finally:
        ending.set()
        thread.join(SECONDS_TO_END)


def _go_on(storage: Storage, site: str) -> bool:
    with storage.database.turn(SUBJECT) as is_ours:
        with storage.database.reading() as connection:
            if not (is_ours and (job := _job(connection, site))):
                return False
            now, unaware_until = clock(connection), _unaware_until(connection, job)
            own = select(stories.c.number, stories.c.id).where(stories.c.site == site).limit(AT_ONCE)
            older = own.where(stories.c.number < job.start).order_by(stories.c.number.desc())
            later = own.where(stories.c.number >= job.stop).order_by(stories.c.number)
            rows = connection.execute(later).all() or connection.execute(older).all()
            written = rules.stored(connection) if rows else []
        if rows:
            change, numbers = _change(site, job, written), [row.number for row in rows]
            results = [_read_again(storage, change, row.id) for row in rows]
            place = {"start": min(job.start, *numbers), "stop": max(job.stop, max(numbers) + 1)}
            counts = len(rows), results.count(Result.CHANGED), results.count(Result.LEFT)
            _record(storage, site, job, *counts, **place)
        elif job.began_at < unaware_until < now:  # It may have corrected some back.
            with storage.database.writing() as connection:
                begin(connection, site, None)
            return True
        elif now > max(job.began_at + LATEST_ARRIVAL, unaware_until):
            _record(storage, site, job, is_open=False, earlier=[])
        return bool(rows)


def _unaware_until(connection: Connection, job: Job) -> float:
    """When the last run ends that has the earlier mends. Only `watch` takes up new rules as it runs."""
    end = func.max(func.coalesce(runs.c.finished_at, runs.c.lease_until))
    return (
        connection.scalar(select(end).where(runs.c.started_at < job.began_at, runs.c.command != "watch")) or 0
    )


def _read_again(storage: Storage, change: Change, story_id: str) -> Result:
    with _ONE_STORY:
        if (original := Original.load(storage, story_id)) is None:
            return Result.SAME
        try:
            if original.is_archived and not change.concerns(original):
                return Result.SAME
            if (found := change.read(original)) is None:
                return Result.LEFT
        except Exception:  # One page must not hold up the rest.
            logger.exception("Could not read %s again", original.story.url)
            return Result.LEFT
        has_changed = corrections.correct(storage, original.story, *found)
    if original.crawl_id and original.lacks_pictures_of(found[0]):
        _ask_for_pictures(storage, Crawl(original.crawl_id, 0), original.story)
    return Result.CHANGED if has_changed else Result.SAME


def _ask_for_pictures(storage: Storage, crawl: Crawl, story: Story) -> None:
    for _ in range(SECONDS_IN_HAND):
        with storage.database.writing(alone=False) as connection:
            if wakeups.this_story(connection, crawl, story.id, story.url):
                return
        sleep(1)


def _change(site: str, job: Job, written: Sequence[Written]) -> Change:
    return Change.to(written, site, [[Written(**rule) for rule in mends] for mends in job.earlier])


def _record(
    storage: Storage, site: str, job: Job, done: int = 0, changed: int = 0, left: int = 0, **place: Any
) -> None:
    """Unless the mends have changed again."""
    with storage.database.writing() as connection:
        if (known := _job(connection, site)) and known.began_at == job.began_at:
            counts: dict[str, Any] = {
                "done": known.done + done,
                "changed": known.changed + changed,
                "left": known.left + left,
            }
            _store(connection, site, replace(known, **counts, **place))


def _job(connection: Connection, site: str) -> Job | None:
    return Job(**stored) if (stored := recall(connection, site, SUBJECT)) else None


def _store(connection: Connection, site: str, job: Job) -> None:
    Remember(site, SUBJECT, asdict(job)).apply(connection)
