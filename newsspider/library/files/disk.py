"""How much room a library takes on this machine's disks, and how long what is free will last."""

import shutil
import socket
import time
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, select

from newsspider.library.database import SQLITE_FILE, clock, insert_rows
from newsspider.library.files.schema import disk_samples
from newsspider.library.files.stores import FolderStore
from newsspider.library.storage import Storage
from newsspider.text.display import file_size
from newsspider.text.translation import Phrase, Remark

HOUR, DAY = 3600, 86_400
WINDOW = 7 * DAY
# It is low from the first, and until the second, so that it is not told again and again.
LOW_DAYS, AMPLE_DAYS = 10, 15
# A library is counted anew only after so many times as long as that took, unless that is a moment.
_REST, _MOMENT = 1000, 0.2


class Use(NamedTuple):
    """In bytes. A bucket and a database server are not counted."""

    at: float
    size: int
    free: int
    days_left: float | None = None  # None while it does not shrink
    low_since: float | None = None
    counted_at: float = 0
    counting_took: float = 0

    @property
    def words(self) -> Remark:
        sizes: dict[str, object] = {"size": file_size(self.size), "free": file_size(self.free)}
        if not self.counted_at:
            return Remark(Phrase("The library's disk has {free} free"), sizes)
        if self.days_left is None:
            return Remark(Phrase("The library takes {size}, and {free} is free"), sizes)
        said = Phrase(
            "The library takes {size}, and {free} is free. Days until the disk is full: about {days}"
        )
        return Remark(
            said, sizes | {"days": f"{self.days_left:,.0f}" if self.days_left < 10_000 else "10,000+"}
        )


def days_left(samples: Sequence[Use]) -> float | None:
    """By the library's growth, or by the disk's where others fill it steadily. The last sample is now."""

    def per_day(amount: int, start: Use, end: Use) -> float:
        return amount * DAY / max(end.at - start.at, DAY)  # A busy hour is no day's measure.

    first, last = samples[0], samples[-1]
    middle = min(samples, key=lambda one: abs(2 * one.at - first.at - last.at))
    shrinking = min(per_day(a.free - b.free, a, b) for a, b in ((first, middle), (middle, last)))
    rate = max(per_day(last.size - first.size, first, last), shrinking * (last.at - first.at >= 2 * DAY))
    return last.free / rate if rate > 0 else None


def measure(
    storage: Storage, connection: Connection, *, is_patient: bool = False, may_count: bool = True
) -> Use:
    """Unless `is_patient`, a large library's size is the one that was last recorded."""
    now = clock(connection)
    recent = select(*disk_samples.c[Use._fields]).filter_by(machine=_machine(storage))
    recent = recent.where(disk_samples.c.at.between(now - WINDOW, now)).order_by(disk_samples.c.at)
    samples = [Use(*row) for row in connection.execute(recent)]
    stores = {
        store.root: store for store in (storage.files, storage.images) if isinstance(store, FolderStore)
    }
    stores.setdefault(storage.folder, FolderStore(storage.folder, storage.work_folder))
    outermost = [store for root, store in stores.items() if not stores.keys() & root.parents]
    disks = [root for root in (*stores, *(root / "archive" for root in stores)) if root.exists()]
    last = samples[-1] if samples else Use(now, 0, 0)
    use = last._replace(at=now, free=min((shutil.disk_usage(root).free for root in disks), default=0))
    is_due = last.counting_took < _MOMENT or (
        is_patient and now > last.counted_at + _REST * last.counting_took
    )
    if is_due and may_count:
        start = time.monotonic()
        size = sum(map(_size_of, outermost))
        use = use._replace(size=size, counted_at=now, counting_took=time.monotonic() - start)
    days = days_left([*samples, use])
    is_low = days is not None and days < (AMPLE_DAYS if last.low_since else LOW_DAYS)
    return use._replace(days_left=days, low_since=(last.low_since or now) if is_low else None)


def record(storage: Storage, *, afresh: bool = False) -> None:
    """Keeps a sample an hour, and the latest. After a deletion, the earlier ones would hide the growth."""
    own, at = disk_samples.c.machine == _machine(storage), disk_samples.c.at
    if afresh:
        with storage.database.writing(alone=False) as connection:
            connection.execute(disk_samples.delete().where(own))
    with storage.database.reading() as connection:
        use = measure(storage, connection, is_patient=True)
    with storage.database.writing(alone=False) as connection:
        connection.execute(disk_samples.delete().where(~at.between(use.at - WINDOW, use.at + HOUR)))
        latest = connection.scalars(select(at).where(own).order_by(at.desc()).limit(2)).all()
        if len(latest) == 2 and latest[0] - latest[1] < HOUR:
            connection.execute(disk_samples.delete().where(own, at == latest[0]))
        insert_rows(connection, disk_samples, [use._asdict() | {"machine": _machine(storage)}])


def lowest(connection: Connection) -> Use | None:
    """Of the machines that have lately recorded that their disk is filling up."""
    recent = select(disk_samples).where(disk_samples.c.at > clock(connection) - DAY)
    latest = {row.machine: row for row in connection.execute(recent.order_by(disk_samples.c.at))}
    low = [Use(*(getattr(row, name) for name in Use._fields)) for row in latest.values() if row.low_since]
    return min(low, key=lambda use: use.days_left or 0, default=None)


def _size_of(store: FolderStore) -> int:
    """Without the journal, which comes and goes."""
    return sum(
        stat.size for path, stat in store.listing("").items() if not path.startswith(f"{SQLITE_FILE}-")
    )


def _machine(storage: Storage) -> str:
    return "" if storage.database.file else socket.gethostname()
