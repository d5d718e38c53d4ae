"""`watch` outlasts its own faults, tells of them, and blames no site. See also benchmarks/soak.py."""

import time
from contextlib import contextmanager
from urllib.request import ProxyHandler, build_opener

import pytest

from newsspider.library.runs import pulse
from tests.support.ordeal import MOVING, Ordeal
from tests.support.processes import wait_until
from tests.support.watching import opened, patiently


@contextmanager
def outlasted(ordeal, fault, telling=None):
    """A story is published during the fault. With `telling`, the fault lasts until an alert says that."""
    earlier = len(ordeal.health_messages)

    def was_told(words):
        return any(words in text for text in ordeal.health_messages[earlier:])

    with fault:
        ordeal.publish()
        wait_until(lambda: not telling or was_told(telling), seconds=120)
        yield
    ordeal.wait_until_all_is_told()
    wait_until(lambda: not telling or was_told("is working again"), seconds=120)


def outlast(*arguments):
    with outlasted(*arguments):
        pass


def troubles(ordeal):
    with opened(ordeal.collector) as database, database.reading() as connection:
        return {trouble.part for trouble in pulse.troubles(connection)}


def assert_no_heartbeat(ordeal):
    beats = len(ordeal.heartbeat.log)
    time.sleep(1.5)
    assert len(ordeal.heartbeat.log) == beats > 0


def assert_whole(ordeal):
    beats = len(ordeal.heartbeat.log)
    wait_until(lambda: len(ordeal.heartbeat.log) > beats)
    assert {name: count for name, count in ordeal.figures().items() if count} == {}, ordeal.log.read_text()


def test_storage_that_is_full_locked_or_held(tmp_path):
    with Ordeal(tmp_path) as ordeal:
        if not ordeal.has_own_disk:
            pytest.skip("making a small disk needs the right to mount")
        ordeal.start()
        outlast(ordeal, ordeal.file_held_once())
        for fault, words in ((ordeal.full_disk, "cannot be written"), (ordeal.locked_database, "locked")):
            with outlasted(ordeal, fault(), words):
                assert_no_heartbeat(ordeal)
        assert_whole(ordeal)


def test_postgresql_goes_away_between_sending_a_message_and_noting_it(tmp_path, postgres):
    with Ordeal(tmp_path, postgres, NEWS_DATABASE_PATIENCE=0) as ordeal:
        ordeal.start()
        held = [True]
        ordeal.robot.before = lambda body: held.append(body) or (wait_until(lambda: not held[0]) and None)
        ordeal.publish()
        wait_until(lambda: held[1:])
        with outlasted(ordeal, ordeal.database_away()):
            held[0] = False
            wait_until(lambda: ordeal.health_messages)
            assert_no_heartbeat(ordeal)
        assert_whole(ordeal)
        assert "database postgresql" in ordeal.health_messages[0]


def test_processes_and_tasks_that_fail_a_site_that_moves_and_a_death(tmp_path):
    with Ordeal(tmp_path) as ordeal:
        ordeal.start()
        outlast(ordeal, ordeal.parsers_killed(), "Reading pages has failed")
        outlast(ordeal, ordeal.parsers_hung())
        outlast(ordeal, ordeal.reader_killed())
        outlast(ordeal, ordeal.address_changed())
        outlast(ordeal, ordeal.exception_in("batches"), "queue has failed")
        with ordeal.exception_in("tidying"), outlasted(ordeal, ordeal.exception_in("analysis")):
            patiently(lambda: {"analysis", "tidying"} <= troubles(ordeal))
            failing = {row["site"] for row in ordeal.collector.status() if row["state"] == "failing"}
            assert {"analysis", "tidying"} <= failing
            with build_opener(ProxyHandler({})).open(
                f"http://127.0.0.1:{ordeal.reader_port}/sources"
            ) as page:
                assert "Tidying the library has failed" in page.read().decode()
        assert_whole(ordeal)
        log = ordeal.log.read_text()
        assert (log.count("Tidying the library has failed"), "RuntimeError('injected')" in log) == (1, True)

        patiently(lambda: not troubles(ordeal))
        ordeal.watch.kill()
        patiently(lambda: troubles(ordeal) == {"watch"})
        assert "has died or is stuck" in ordeal.collector.command("status", "--check", MOVING, status=1)
