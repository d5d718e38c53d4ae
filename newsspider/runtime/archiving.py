"""Pages go to the archive once they are known to be no notice, so that none is ever replayed as good."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from newsspider.frontier.entries import Place
from newsspider.library.files import archive
from newsspider.library.runs.lifecycle import RunRecord
from newsspider.library.storage import Storage
from newsspider.parsing.capture import Capture
from newsspider.runtime.failures import Stopped
from newsspider.runtime.stopping import Stopper


class Archiver:
    def __init__(self, storage: Storage, run: RunRecord, stopper: Stopper, is_wanted: bool) -> None:
        self._storage, self._run, self._stopper, self._is_wanted = storage, run, stopper, is_wanted
        self._thread = ThreadPoolExecutor(1, "archive")
        self._writer: archive.ArchiveWriter | None = None

    async def keep(self, capture: Capture, last_place: Place | None = None) -> Place | None:
        if not self._is_wanted:
            return None
        self._writer = self._writer or archive.ArchiveWriter(self._storage, self._run.id)
        return await self._stopper.off_reactor(self._writer.write, capture, last_place, executor=self._thread)

    async def close(self) -> None:
        if self._writer:
            with suppress(Stopped):
                await self._stopper.off_reactor(self._writer.close, executor=self._thread)
        self._thread.shutdown()
