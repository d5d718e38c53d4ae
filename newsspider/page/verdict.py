"""Is the page a news story?"""

import math
import re
from dataclasses import dataclass

from newsspider.page.titles import width

_UTILITY = re.compile(r"关于我们|联系我们|简介|404|不存在|not found|about us|contact", re.I)


@dataclass(frozen=True, slots=True)
class Verdict:
    is_news: bool
    score: float
    reasons: list[str]


def judge(reading) -> Verdict:  # type: ignore[no-untyped-def]
    prose = [
        text for text in reading.body.paragraphs if re.search(r"[。！？.!?]\W?$", text) and width(text) > 20
    ]
    size = sum(map(width, prose))
    links = sum(line.link_length for line in reading.lines)
    weighed = [
        (2.5, reading.published.shown, "a date stands by the headline"),
        (2, bool(reading.metadata.article), "it is declared an article"),
        (1, bool(reading.source or reading.authors), "it credits a source or an author"),
        (1.5, len(prose) > 1 and size > links, "it is mostly prose"),
        (-4, not prose, "it has no prose"),
        (-2, reading.headline.line is None, "it shows no headline"),
        (-4, bool(_UTILITY.search(reading.headline.text[:12])), "its title names a service page"),
    ]
    found = sorted(((weight, reason) for weight, holds, reason in weighed if holds), key=lambda x: -abs(x[0]))
    score = 1 / (1 + math.exp(1.2 - sum(weight for weight, _ in found)))
    return Verdict(score >= 0.5, score, [reason for _, reason in found])
