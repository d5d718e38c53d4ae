"""Events against the plain method, each day scored with the threshold that is best on the other days.

    python benchmarks/events.py STORIES.jsonl.gz LABELS.json

STORIES has a `url`, a `title`, a `text` and a `published` on each line. In LABELS, `events` gives the name of
a line's event, or null for a story that is alone. Lines that it lacks are grouped too, but not scored.
The plain method is average-link clustering of TF-IDF character pairs, with the headline counted three times
and likeness fading over days.
"""

import argparse
import gzip
import json
import math
import random
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np

from newsspider.events.clusters import THRESHOLD, Grouping, cluster_of
from newsspider.library.analysis.analyser import STORIES_A_STEP
from newsspider.text.reprints import Wording
from newsspider.text.words import Wordage, vocabulary_of
from newsspider.urls import site_of

THRESHOLDS = [round(0.04 * 1.12**step, 3) for step in range(19)]
FADING_DAYS, LEAST_GAIN, MAYBE_REPRINT = 3, 0.05, 0.4
Story = dict[str, Any]
# For each story, its precision if it was given company, and its recall if it should have some.
Marks = dict[int, tuple[float | None, float | None]]


def moment(story: Story) -> float:
    return datetime.fromisoformat(story["published"][:16]).timestamp()


def plain_cosines(stories: Sequence[Story]) -> np.ndarray:
    def pairs(text: str) -> list[str]:
        return re.findall(r"(?=(\w\w))", text.lower())

    counts = [Counter(pairs(story["title"]) * 3 + pairs(story["text"])) for story in stories]
    holders = defaultdict(list)
    for number, its in enumerate(counts):
        for pair in its:
            holders[pair].append(number)
    dots = np.zeros((len(stories), len(stories)))
    for pair, numbers in holders.items():
        weights = (1 + np.log([counts[n][pair] for n in numbers])) * math.log(
            (len(stories) + 1) / len(numbers)
        )
        dots[np.ix_(numbers, numbers)] += np.outer(weights, weights)
    lengths = np.sqrt(dots.diagonal()).clip(1e-9)
    return dots / np.outer(lengths, lengths)


def plain(stories: Sequence[Story], cosines: np.ndarray) -> dict[float, list[int]]:
    days = np.array([moment(story) / 86_400 for story in stories])
    alike = cosines / (1 + ((days[:, None] - days) / FADING_DAYS) ** 2)
    np.fill_diagonal(alike, -np.inf)
    events, found = np.arange(len(stories)), {}
    for threshold in reversed(THRESHOLDS):
        while alike.max() >= threshold:
            one, other = divmod(alike.argmax(), len(stories))
            sizes = [(events == one).sum(), (events == other).sum()]
            alike[one] = alike[:, one] = np.average(alike[[one, other]], axis=0, weights=sizes)
            alike[other] = alike[:, other] = -np.inf
            events[events == other] = one
        found[threshold] = events.tolist()
    return found


class Ours:
    def __init__(self, stories: Sequence[Story], cosines: np.ndarray) -> None:
        read = [Wordage(story["title"], story["text"]) for story in stories]
        vocabulary = vocabulary_of(read)
        self.clusters = [
            cluster_of(words, vocabulary, site_of(story["url"]), moment(story))
            for words, story in zip(read, stories, strict=True)
        ]
        self.originals = list(range(len(stories)))
        for later, earlier in np.argwhere(np.tril(cosines, -1) > MAYBE_REPRINT).tolist():
            if Wording(stories[later]["text"]).likeness(Wording(stories[earlier]["text"])).is_reprint:
                self.originals[later] = self.originals[earlier]

    def events(self, threshold: float, at_once: int = STORIES_A_STEP, seed: int = 0) -> list[int]:
        order, grouping = sorted(set(self.originals)), Grouping({})
        if seed:
            random.Random(seed).shuffle(order)
        for first in range(0, len(order), at_once):
            batch = order[first : first + at_once]
            grouping.settle(
                {number: grouping.start(number, self.clusters[number]) for number in batch}, threshold
            )
            grouping.lists |= grouping.take_changed_lists()
        return [grouping.current(original) for original in self.originals]


def marks_of(events: Sequence[int], labels: Mapping[int, str | None]) -> Marks:
    marks = {}
    for story, name in labels.items():
        got = {other for other in labels if events[other] == events[story]} - {story}
        want = {other for other in labels if name and labels[other] == name} - {story}
        right = len(got & want)
        marks[story] = (right / len(got) if got else None, right / len(want) if want else None)
    return marks


def rates(marks: Marks) -> tuple[float, float, float]:
    precision, recall = (
        mean([m[side] for m in marks.values() if m[side] is not None] or [0]) for side in (0, 1)
    )
    return precision, recall, 2 * precision * recall / (precision + recall or 1)


def on_unseen_days(by_threshold: Mapping[float, Marks], days: Mapping[int, str]) -> Marks:
    unseen: Marks = {}
    for day in set(days.values()):
        tuned = {
            t: rates({s: m for s, m in marks.items() if days[s] != day}) for t, marks in by_threshold.items()
        }
        best = max(sorted(tuned), key=lambda threshold: tuned[threshold][2])
        unseen |= {story: mark for story, mark in by_threshold[best].items() if days[story] == day}
    return unseen


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("stories", type=Path)
    parser.add_argument("labels", type=Path)
    options = parser.parse_args()
    with gzip.open(options.stories, "rt", encoding="utf-8") as file:
        stories = list(map(json.loads, file))
    labels = {
        int(line): name for line, name in json.loads(options.labels.read_text("utf-8"))["events"].items()
    }
    days = {story: stories[story]["published"][:10] for story in labels}
    cosines = plain_cosines(stories)
    ours = Ours(stories, cosines)
    methods = {"plain": plain(stories, cosines), "ours": {t: ours.events(t) for t in THRESHOLDS}}
    rows = {
        f"{name}, tuned on the other days": on_unseen_days(
            {t: marks_of(e, labels) for t, e in found.items()}, days
        )
        for name, found in methods.items()
    }
    rows["ours, as shipped"] = marks_of(ours.events(THRESHOLD), labels)
    rows["  one story at a time"] = marks_of(ours.events(THRESHOLD, 1), labels)
    for seed in (1, 2, 3):
        rows[f"  and in random order {seed}"] = marks_of(ours.events(THRESHOLD, 1, seed), labels)
    for name, marks in rows.items():
        print("{:32} precision {:.2f}  recall {:.2f}  F1 {:.2f}".format(name, *rates(marks)))
    plain_f1, our_f1, *_ = (rates(marks)[2] for marks in rows.values())
    return int(our_f1 < plain_f1 + LEAST_GAIN)


if __name__ == "__main__":
    sys.exit(main())
