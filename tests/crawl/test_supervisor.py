import asyncio
import errno
from itertools import pairwise
from time import monotonic

import pytest

from newsspider.crawl import supervisor
from newsspider.crawl.failures import Stopped
from newsspider.crawl.stopper import Stopper
from newsspider.crawl.supervisor import Supervisor
from newsspider.library.runs.pulse import Part


@pytest.mark.parametrize(
    ("is_watch", "code", "is_waited_for"),
    [(True, errno.ENOSPC, True), (False, errno.ENOSPC, False), (False, errno.EACCES, True)],
)
def test_watch_waits_for_any_fault_of_a_file_and_a_crawl_for_one_that_is_held(is_watch, code, is_waited_for):
    stopper, faults = Stopper(), [OSError(code, "refused", "a.txt")]
    boss = Supervisor(stopper, least=120, patience=30)
    boss.outlasts = is_watch

    def write():
        if faults:
            raise faults.pop()
        return "written"

    if is_waited_for:
        assert (asyncio.run(boss.on_files(write)), stopper.reason, boss.troubles()) == ("written", None, [])
    else:
        with pytest.raises(Stopped):
            asyncio.run(boss.on_files(write))
        assert str(stopper.error) == "cannot write a.txt: refused"


def test_a_task_is_tried_at_growing_gaps_and_an_alerts_error_shows_no_address(monkeypatch, caplog):
    monkeypatch.setattr(supervisor, "FIRST_GAP", 0.02)
    boss, tries = Supervisor(Stopper(), least=120, patience=0), []
    boss.outlasts = True

    async def step():
        tries.append(monotonic())
        if len(tries) < 5:
            raise ValueError("key=" + "secret")

    async def run():
        await boss.start(Part.ALERTS, step)

    asyncio.run(run())
    gaps = [later - earlier for earlier, later in pairwise(tries)]
    assert all(gap > 0.9 * least for gap, least in zip(gaps, (0.02, 0.04, 0.08, 0.16), strict=True))
    assert (len(caplog.records), "ValueError" in caplog.text, "key=secret" in caplog.text) == (1, True, False)
