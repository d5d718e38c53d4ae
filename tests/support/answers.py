"""Answers and outcomes, as a run would make them."""

from newsspider.frontier.answers import Believed, Cause, Fate, NoPage, Reading, Receipt
from newsspider.frontier.outcomes import decide
from newsspider.frontier.routes import Route
from newsspider.frontier.schedule import Rounds
from newsspider.page.model import Page
from newsspider.parsing.parser import Parsed

ROUNDS = Rounds()
NOT_A_STORY, SAVED = Receipt(Cause(Fate.REJECTED, "not_a_story")), Receipt(Cause(Fate.SAVED), "id")


def reading(is_story=False, route=None, lack=None, **fields):
    result = Parsed(Page("http://a.example/2026/1.html", is_news=is_story))
    page = Believed(at=0, status=200, result=result, lack=lack, has_new_text=is_story)
    return Reading.of(page, **{"story": None, "parts": (), "route": route or Route()} | fields)


def stored(entry, schedule=ROUNDS, now=0):
    return decide(entry, reading(is_story=True), [SAVED], schedule, now)


def listed(entry, headlines=3, schedule=ROUNDS, now=0, priority=None, **fields):
    answer = reading(route=Route(headlines=headlines, priority=priority), **fields)
    return decide(entry, answer, [NOT_A_STORY], schedule, now)


def missed(entry, fate=Fate.DEAD, reason="http[404]", schedule=ROUNDS, now=0):
    return decide(entry, NoPage(at=now, cause=Cause(fate, reason)), [], schedule, now)
