from datetime import date

import pytest

from newsspider.config.periods import Period
from newsspider.page.dates import day_of
from newsspider.page.model import Referral
from newsspider.parsing.capture import Capture
from newsspider.parsing.judge import NEWS_WORDS, Judge
from newsspider.parsing.parser import Context, Parser
from newsspider.rules import Rules
from tests.support.pages import headline, story

LISTED = "2026-09-21"


@pytest.mark.parametrize(
    ("path", "printed", "right"),
    [
        ("2026/0921/1.html", "2019-05-01", LISTED),
        ("202609/t20260921_100001.shtml", "2025-09-21", LISTED),
        ("202609/100001.html", "2019-05-01", LISTED),
        ("2026/0921/1.html", "2026-09-18", "2026-09-18"),  # Written on the Friday before.
        ("news/100001.html", "2019-05-01", "2019-05-01"),  # A list alone may show an update.
        ("2019/0501/1.html", "2019-05-01", "2019-05-01"),
        ("2024/0101/1.html", "2019-05-01", "2019-05-01"),
    ],
)
def test_a_list_and_an_address_that_agree_outvote_the_page(path, printed, right):
    capture = Capture(f"http://a.example/{path}", story(1, day=printed).encode(), 1_790_000_000)
    context = Context(Referral(headline(1), date.fromisoformat(LISTED)))
    page = Parser(Judge("auto", NEWS_WORDS), Rules(), Period()).read(capture, context=context).page
    assert day_of(page.published).isoformat() == right
