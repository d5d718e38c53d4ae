import asyncio
import os
import signal

import pytest

from newsspider.config.periods import Period
from newsspider.crawl.failures import Refused
from newsspider.crawl.readers import Readers
from newsspider.crawl.stopper import Stopper
from newsspider.crawl.supervisor import Supervisor
from newsspider.parsing.capture import Capture
from newsspider.parsing.judge import Judge
from newsspider.parsing.parser import Parser
from newsspider.rules import Rules
from tests.support.pages import headline, story


class Deadly:
    """Ends the process that unpickles it, as a crash in the parser would."""

    def __len__(self):
        return 1

    def __reduce__(self):
        return os._exit, (-signal.SIGSEGV,)


@pytest.mark.parametrize(("body", "reason"), [(Deadly(), "crashed the page reader"), ([1], "unreadable")])
def test_a_page_that_breaks_its_reader_costs_only_itself(body, reason):
    readers = Readers(Parser(Judge("auto", ("新闻",)), Rules(), Period()), 1, Supervisor(Stopper(), 120, 30))
    try:
        with pytest.raises(Refused, match=reason):
            asyncio.run(readers.read(Capture("http://a.example/1", body, 0)))
        reading = asyncio.run(readers.read(Capture("http://a.example/2", story(2).encode(), 0)))
    finally:
        readers.close()
    assert reading.page.title == headline(2)
