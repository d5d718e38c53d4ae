"""How well `about` does on a subject that its two main numbers were not chosen on.

    python benchmarks/relevance.py STREAM

STREAM is a folder with `stories.jsonl.gz` and `labels.json`. For each subject, the threshold and the query's
weight are chosen on the other subjects. The subject is then scored, without marks and after ten.
"""

import gzip
import json
import sys
from itertools import product
from pathlib import Path
from statistics import mean
from typing import Any
from unittest.mock import patch

from newsspider.text.words import Wordage
from newsspider.topics import relevance
from newsspider.topics.query import parse_topic
from newsspider.topics.sample import Sample

THRESHOLDS = (0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6)
QUERY_WEIGHTS = (0.4, 0.7, 1.2)
ROUNDS, MARKS_A_ROUND = 2, 5


def scores(sample: Sample, subject: dict[str, Any], marks: dict[int, bool]) -> list[float]:
    topic = parse_topic(subject["query"])
    judge = relevance.TopicJudge(topic, sample.learn(topic, marks))
    return [float(marks[n]) if n in marks else judge.score(story) for n, story in enumerate(sample.stories)]


def f1(scored: list[float], threshold: float, subject: dict[str, Any]) -> float:
    found = {n for n, score in enumerate(scored) if score >= threshold} - set(subject["unsure"])
    return 2 * len(found & set(subject["about"])) / (len(found) + len(subject["about"]))


def f1_after_marks(sample: Sample, threshold: float, subject: dict[str, Any]) -> float:
    marks: dict[int, bool] = {}
    for _ in range(ROUNDS):
        doubts = sorted((abs(s - threshold), n) for n, s in enumerate(scores(sample, subject, marks)))
        marks |= {n: n in subject["about"] for n in [n for _, n in doubts if n not in marks][:MARKS_A_ROUND]}
    return f1(scores(sample, subject, marks), threshold, subject)


def main(folder: Path) -> None:
    subjects = json.loads((folder / "labels.json").read_bytes())["subjects"]
    with gzip.open(folder / "stories.jsonl.gz") as file:
        sample = Sample([Wordage(story["title"], story["text"]) for story in map(json.loads, file)])
    table: dict[tuple[float, float], dict[str, float]] = {
        key: {} for key in product(QUERY_WEIGHTS, THRESHOLDS)
    }
    for weight, (name, subject) in product(QUERY_WEIGHTS, subjects.items()):
        with patch.object(relevance, "QUERY_WEIGHT", weight):
            scored = scores(sample, subject, {})
        for threshold in THRESHOLDS:
            table[weight, threshold][name] = f1(scored, threshold, subject)
    rows = []
    for name, subject in subjects.items():
        weight, threshold = max(table, key=lambda key: sum(table[key].values()) - table[key][name])
        with (
            patch.object(relevance, "QUERY_WEIGHT", weight),
            patch("newsspider.topics.sample.THRESHOLD", threshold),
        ):
            rows.append((table[weight, threshold][name], f1_after_marks(sample, threshold, subject)))
        print(f"F1 {rows[-1][0]:.2f}, with marks {rows[-1][1]:.2f}  (at {weight}, {threshold})  {name}")
    print("F1 {:.2f}, with marks {:.2f}  the mean".format(*map(mean, zip(*rows, strict=True))))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
