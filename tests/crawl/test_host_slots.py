"""The gate on a clock that the test moves."""

import asyncio

import pytest

from newsspider.crawl import host_slots as module
from newsspider.crawl.failures import Refused


class Gate:
    def __init__(self, monkeypatch, delay=0, concurrency=2, total=3):
        self.now, self.started, self._tasks = 100.0, [], []
        monkeypatch.setattr(module, "monotonic", lambda: self.now)
        self.slots = module.HostSlots(lambda host: (delay, concurrency), total, on_need=lambda: None)
        self.slots.renewed(self.now + 60)
        self.held = {"a": (0, False), "b": (0, False)}

    async def ask(self, *requests, urgent=False):
        async def one(request):
            await self.slots.take(request[0], urgent)
            self.started.append(request)

        self._tasks += [asyncio.create_task(one(request)) for request in requests]
        return await self.after(0)

    async def after(self, seconds):
        self.now += seconds
        self.slots.update(self.held)
        for _ in range(3):
            await asyncio.sleep(0)
        return self.started


def test_limits_for_a_host_and_for_all_and_pictures_first(monkeypatch):
    async def scenario():
        gate = Gate(monkeypatch)
        assert await gate.ask("a1", "a2", "a3", "b1", "b2") == ["a1", "a2", "b1"]
        await gate.ask("a-picture", urgent=True)
        gate.slots.done("a", "a1", answered=True)
        assert (await gate.after(0))[3:] == ["b2"]
        gate.slots.done("b", "b1", answered=True)
        assert (await gate.after(0))[4:] == ["a-picture"]

    asyncio.run(scenario())


def test_no_request_without_the_hosts_lease_or_after_the_runs_own(monkeypatch):
    async def scenario():
        gate = Gate(monkeypatch, delay=5)
        assert await gate.ask("c1", "c2", "c3") == []
        gate.held["c"] = (2, False)
        assert await gate.after(0) == []
        assert await gate.after(2) == ["c1"]
        assert await gate.after(4.9) == ["c1"]
        assert await gate.after(60) == ["c1"]
        gate.slots.renewed(gate.now + 60)
        assert await gate.after(0) == ["c1", "c2"]

    asyncio.run(scenario())


def test_a_host_that_stays_silent_is_given_up(monkeypatch):
    async def scenario():
        gate = Gate(monkeypatch)
        for number in range(module.SILENCES_TO_GIVE_UP):
            gate.slots.renewed(gate.now + 60)
            await gate.after(module.REST_SECONDS)
            await gate.slots.take("a", urgent=False)
            gate.slots.done("a", f"url {number}", answered=False)
        with pytest.raises(Refused, match="stopped answering"):
            await gate.slots.take("a", urgent=False)

    asyncio.run(scenario())
