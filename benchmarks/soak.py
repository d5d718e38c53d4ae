"""`watch` on three loopback sites, with a fault every few minutes. Exits 1 unless it outlasts them all.

python benchmarks/soak.py [--postgres]             an hour
python benchmarks/soak.py --minutes 5 --every 20   a trial, with shorter faults

It needs the right to mount, for a disk that can be filled.
"""

import argparse
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from functools import partial
from itertools import cycle
from pathlib import Path

import psutil
from harness import ROOT

sys.path.append(str(ROOT))
from tests.support.ordeal import Ordeal
from tests.support.postgres import Postgres, find_programs

SETTINGS = {"NEWS_WATCH_MIN": 4, "NEWS_WATCH_MAX": 40, "NEWS_ALERT_SECONDS": 4, "NEWS_LEASE_SECONDS": 60}
SECONDS_BETWEEN_STORIES = 4
# Of the time from one fault to the next.
SHARE_OF_FAULT = 0.6


def faults_of(ordeal: Ordeal) -> dict:
    names = ["full_disk", "parsers_killed", "locked_database", "address_changed", "parsers_hung"]
    names += ["database_away"] * bool(ordeal.postgres) + ["reader_killed", "file_held_once"]
    tasks = ("analysis", "tidying", "batches", "alerts", "sources", "corrections", "storage")
    return {name: getattr(ordeal, name) for name in names} | {
        f"exception in {task}": partial(ordeal.exception_in, task) for task in tasks
    }


def publish_for(ordeal: Ordeal, seconds: float) -> None:
    for _ in range(round(seconds / SECONDS_BETWEEN_STORIES)):
        ordeal.publish()
        time.sleep(SECONDS_BETWEEN_STORIES)


def use_of(watch: psutil.Process) -> str:
    total = 0
    for child in watch.children():
        with suppress(psutil.Error):
            total += child.memory_info().rss
    memory = f"{watch.memory_info().rss / 2**20:.0f} MB and {total / 2**20:.0f} in its children"
    return f"{memory}, {watch.num_fds()} files, {watch.num_threads()} threads"


def soak(ordeal: Ordeal, minutes: float, every: float) -> bool:
    ordeal.start()
    started, faults = time.monotonic(), cycle(faults_of(ordeal).items())
    while time.monotonic() - started < minutes * 60 and ordeal.watch.poll() is None:
        name, fault = next(faults)
        alerts = len(ordeal.health_messages)
        with fault():
            beats = len(ordeal.heartbeat.log)
            publish_for(ordeal, every * SHARE_OF_FAULT)
            beats, alerts = len(ordeal.heartbeat.log) - beats, len(ordeal.health_messages) - alerts
        publish_for(ordeal, every * (1 - SHARE_OF_FAULT))
        meanwhile = f"{alerts} alerts, {beats:2} heartbeats meanwhile"
        print(f"{(time.monotonic() - started) / 60:4.1f} {name:22} {meanwhile}; {use_of(ordeal.watch)}")
    with suppress(AssertionError):  # The figures say what is missing.
        ordeal.wait_until_all_is_told()
    figures = ordeal.figures()
    print(f"{len(ordeal.published)} stories; {figures}")
    print(*ordeal.health_messages, ordeal.log.read_text("utf-8"), sep="\n", file=sys.stderr)
    return not any(figures.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--every", type=float, default=160, help="seconds from one fault to the next")
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        if postgres := options.postgres and Postgres(find_programs()):
            stack.callback(postgres.remove)
        ordeal = stack.enter_context(Ordeal(Path(folder), postgres or None, sites=3, hasty=False, **SETTINGS))
        if not ordeal.has_own_disk:
            sys.exit("cannot mount a small disk")
        sys.exit(not soak(ordeal, options.minutes, options.every))


if __name__ == "__main__":
    main()
