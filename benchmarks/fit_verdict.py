"""Fit the verdict's weights to a folder of labelled pages, and validate them on sites left out of the fit.

The model is a logistic regression whose weights keep the direction of its sign, so that
it can't learn an accident of the corpus as a reason. For the same purpose each page is also shown at a
neutral address, and once more without its metadata.
"""

import argparse
import json
import math
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from corpus import Sample, load
from plain_pages import plain_pages

from newsspider.page.document import parse
from newsspider.page.findings import find_fields
from newsspider.page.verdict import evidence
from newsspider.page.verdict.score import AGAINST, FOR

WEIGHTS = Path(evidence.__file__).with_name("weights.json")
NEUTRAL_URL = "http://127.0.0.1:8000/p/abc"
FOLDS = 5
ROUNDS = 40
# Weights are drawn towards a small one in the sign's own direction: rare signs still count.
PRIOR, PULL = 0.8, 0.6
# Signs that an editor would trust more than the corpus can show.
STRONG_PRIORS = {
    "plain_story": 2,
    "source": 2,
    "service_title": 4,
    "missing_page": 5,
    "statute": 8,
    "section_address": 4.5,
    "undated_in_frame": 2.5,
    "other_title": 1.5,
    "teasers": 3,
    "cards": 4,
    "refused_visit": 12,
    "standing_page": 10,
    "visual_story": 3,
    "no_text": 2.5,
}
# Losing a story is worse than keeping another page.
STORY_WEIGHT = 1.5
# The few Chinese pages of known kind count for more; sets that also hold blogs and essays count for less.
SET_WEIGHTS = {"zh": 2.5, "fundus": 1.5, "zh-daniel": 0.7, "aeb": 0.7, "zh-magic": 0.4, "magic": 0.2}
VIEW_WEIGHTS = {"as stored": 0.5, "neutral URL": 0.35, "no metadata": 0.15, "generated": 0.6}

_METADATA = re.compile(r"<meta\b[^>]*>|ld\+json|\bitemtype=|enpproperty", re.I)

Weights = dict[str, float]


@dataclass(frozen=True)
class Example:
    set: str
    site: str
    part: str
    view: str
    is_story: bool
    signs: dict[str, float]

    @property
    def weight(self) -> float:
        return SET_WEIGHTS.get(self.set, 1) * VIEW_WEIGHTS[self.view] * (STORY_WEIGHT if self.is_story else 1)

    @property
    def fold(self) -> int:
        return zlib.crc32(self.site.encode()) % FOLDS

    def is_judged_right(self, weights: Weights) -> bool:
        return (sum(weights[name] * value for name, value in self.signs.items()) >= 0) == self.is_story


def signs_of(html: str, url: str) -> dict[str, float]:
    findings = find_fields(parse(html, url), None)
    return {"bias": 1.0} | evidence.structure_signs(findings) | evidence.word_signs(findings)


def views_of(sample: Sample) -> Iterator[Example]:
    """Sets without kinds are sets of articles."""
    kind = sample.label.get("kind", "article")
    if kind == "unclear":
        return
    html = parse(sample.content, sample.url).html
    for view, signs in {
        "as stored": signs_of(html, sample.url),
        "neutral URL": signs_of(html, NEUTRAL_URL),
        "no metadata": signs_of(_METADATA.sub("", html), NEUTRAL_URL),
    }.items():
        yield Example(sample.set, sample.site, sample.part, view, kind == "article", signs)


def generated() -> Iterator[Example]:
    for number, (kind, html, is_story) in enumerate(plain_pages(rounds=30, seed=1)):
        yield Example(
            "plain", f"{kind} {number}", "tuning", "generated", is_story, signs_of(html, NEUTRAL_URL)
        )


def fit(examples: list[Example]) -> Weights:
    """Coordinate descent by Newton steps, each weight held to its side of zero."""
    directions = {"bias": 0} | dict.fromkeys(FOR, 1) | dict.fromkeys(AGAINST, -1)
    columns = defaultdict(list)
    for row, example in enumerate(examples):
        for name, value in example.signs.items():
            columns[name].append((row, value, example.weight, example.is_story))
    weights = dict.fromkeys(directions, 0.0)
    sums = [0.0] * len(examples)
    for _ in range(ROUNDS):
        for name, direction in directions.items():
            pull = PULL if direction else 0.01
            slope, curve = pull * (weights[name] - STRONG_PRIORS.get(name, PRIOR) * direction), pull
            for row, value, weight, is_story in columns[name]:
                chance = 1 / (1 + math.exp(-sums[row]))
                slope += weight * value * (chance - is_story)
                curve += weight * value * value * chance * (1 - chance)
            step = max(-1, min(1, -slope / curve))
            if (weights[name] + step) * direction < 0:
                step = -weights[name]
            weights[name] += step
            for row, value, _, _ in columns[name]:
                sums[row] += step * value
    return {name: round(weight, 2) + 0.0 for name, weight in weights.items()}


def cross_validated(examples: list[Example]) -> Iterator[tuple[Example, bool]]:
    for fold in range(FOLDS):
        weights = fit([example for example in examples if example.fold != fold])
        yield from (
            (example, example.is_judged_right(weights)) for example in examples if example.fold == fold
        )


def held_out(examples: list[Example]) -> Iterator[tuple[Example, bool]]:
    weights = fit([example for example in examples if example.part == "tuning"])
    return ((example, example.is_judged_right(weights)) for example in examples if example.part != "tuning")


def report(title: str, outcomes: Iterator[tuple[Example, bool]]) -> None:
    rows: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for example, right in outcomes:
        rows[f"{example.set} {'kept' if example.is_story else 'refused'}"][example.view].append(right)
    print(title)
    for name, views in sorted(rows.items()):
        cells = (
            f"{view} {fmean(rights):.3f} ({sum(rights)}/{len(rights)})" for view, rights in views.items()
        )
        print(f"  {name:18}" + "   ".join(cells))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of sets, each with a labels.jsonl")
    parser.add_argument("--write", action="store_true", help=f"fit on every page and write {WEIGHTS.name}")
    options = parser.parse_args()
    examples = [example for sample in load(options.corpus) for example in views_of(sample)]
    if not examples:
        parser.error(f"no labelled pages in {options.corpus}")
    examples += generated()
    report(f"Cross-validated by site, {FOLDS} folds", cross_validated(examples))
    report("Fitted on the tuning sites, measured on the held-out sites", held_out(examples))
    if options.write:
        WEIGHTS.write_text(json.dumps(fit(examples), indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    main()
