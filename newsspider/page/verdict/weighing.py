"""A page's signs, weighed by `weights.json` (see benchmarks/fit_verdict.py)."""

import json
import math
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from newsspider.page.consent import asks_for_consent
from newsspider.page.findings import Findings
from newsspider.page.verdict.evidence import structure_signs, word_signs
from newsspider.page.verdict.signs import AGAINST, FOR

MAX_REASONS = 6
# A sign that moves the sum by less is not worth a mention.
NOTABLE = 0.25
# With this many points, the vocabulary of a declared article is not examined. Nor is that of a page
# with half as many against it, since words add less than that.
BEYOND_DOUBT = 8


@dataclass(frozen=True, slots=True)
class Verdict:
    is_news: bool
    score: float
    # Those that support the verdict, the weightiest first.
    reasons: list[str]


def judge(findings: Findings) -> Verdict:
    body = findings.body
    if not (body.paragraphs or body.pictures or body.videos):
        return Verdict(False, 0.0, ["it has no text, picture or video"])
    if asks_for_consent(findings.document, "\n".join(body.paragraphs)):
        return Verdict(False, 0.0, ["it asks for the visitor's consent"])
    points = _points(structure_signs(findings))
    so_far = sum(points.values())
    if so_far > -BEYOND_DOUBT / 2 and (not findings.metadata.article or so_far < BEYOND_DOUBT):
        points |= _points(word_signs(findings))
    total = _weights()["bias"] + sum(points.values())
    is_news = total >= 0
    wordings = FOR if is_news else AGAINST
    ranked = sorted(points, key=lambda name: -abs(points[name]))
    reasons = [wordings[name] for name in ranked if name in wordings and abs(points[name]) >= NOTABLE]
    if not is_news and "dated" not in points:
        reasons.append("it has no publication date")
    score = round(1 / (1 + math.exp(-total)), 3)
    return Verdict(is_news, score, reasons[:MAX_REASONS] or ["too little speaks for a story"])


def _points(signs: dict[str, float]) -> dict[str, float]:
    weights = _weights()
    return {name: weights[name] * strength for name, strength in signs.items()}


@cache
def _weights() -> dict[str, float]:
    return dict(json.loads(files(__package__).joinpath("weights.json").read_text("utf-8")))
