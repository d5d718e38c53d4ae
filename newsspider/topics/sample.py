"""Learning a topic's subject from a sample of stories.

The stories that dwell on the query's terms are the examples. A ridge regression that keeps only the sample's
broad themes gives each word its weight, and so a story without the terms can still be like the examples.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from newsspider.text.words import Wordage, vocabulary_of
from newsspider.topics.query import Topic
from newsspider.topics.relevance import THRESHOLD, UNKNOWN, Subject, combined, emphasis

Floats = NDArray[np.floating]

_FEWEST_STORIES_OF_WORD = 3
# Themes whose eigenvalue is well below this, as those of one or two stories are, teach nothing.
_SMALLEST_THEME = 2.0
_ROUNDS = 2
_TYPICAL_EXAMPLE = 0.4
# The words are fully trusted with this many examples, and this many stories that lack the terms.
_ENOUGH_EXAMPLES, _ENOUGH_OTHERS = 3, 15
# ... and if the examples stand out from those by this many standard deviations.
_LEAST_CONTRAST, _ENOUGH_CONTRAST = 1.0, 3.0
_MARK_WEIGHTS = {True: 1.0, False: -0.5}
# A mark that the score got wholly wrong moves all scores by about this much, while marks are few.
_LENIENCY_A_MARK = 0.02
_MARKS_TO_HALVE_IT = 20
_SCORE_SPREAD = 0.08
_WORDS_AT_ONCE = 2000


class Sample:
    """Stories as unit vectors, less their mean. It can teach several topics."""

    def __init__(self, stories: Sequence[Wordage]) -> None:
        self.stories = stories
        vocabulary = vocabulary_of(stories)
        self._words = [word for word, count in vocabulary.counts.items() if count >= _FEWEST_STORIES_OF_WORD]
        self._idf = np.array([vocabulary.surprise(word) for word in self._words])
        place = {word: column for column, word in enumerate(self._words)}
        cells = (
            (row, place[word], weight)
            for row, story in enumerate(stories)
            for word, weight in story.weights.items()
            if word in place
        )
        table = np.fromiter(cells, dtype=[("row", np.intp), ("column", np.intp), ("weight", float)])
        self._rows, self._columns = table["row"], table["column"]
        values = table["weight"] * self._idf[self._columns]
        self._values = values / np.sqrt(np.bincount(self._rows, values**2))[self._rows]
        if self._words:
            sizes, themes = np.linalg.eigh(self._centred_likeness())
            self._solver = (themes * sizes**3 / (sizes**4 + _SMALLEST_THEME**4)) @ themes.T
            self._smoother = (themes * sizes**4 / (sizes**4 + _SMALLEST_THEME**4)) @ themes.T
            # A story is no evidence for itself.
            np.fill_diagonal(self._smoother, 0)

    def learn(self, topic: Topic, marks: Mapping[int, bool]) -> Subject:
        """`marks` are the user's, by place in the sample."""
        emphases = np.array([emphasis(topic, story) for story in self.stories])
        marked, answers = list(marks), np.array(list(marks.values()), dtype=bool)
        others = emphases == 0
        others[marked] = ~answers
        targets, scores, subject = emphases**2, emphases, UNKNOWN
        for _ in range(_ROUNDS if self._words and others.any() else 0):
            targets[marked] = [_MARK_WEIGHTS[answer] for answer in marks.values()]
            examples = np.maximum(targets, 0)
            if not examples.any():
                break
            likeness = self._smoother @ targets
            floor = likeness[others].mean()
            rise = np.average(likeness, weights=examples) - floor
            if not (trust := _trust(examples, likeness[others], rise)):
                break
            subject = self._subject(targets / rise, -floor / rise, trust)
            pairs = zip(emphases, (likeness - floor) / rise, strict=True)
            scores = np.array([combined(*pair, trust) for pair in pairs])
            targets = (emphases**2 + scores.clip(0, 1) ** 2) / 2
        leniency = _leniency(scores[marked], answers)
        return replace(subject, leniency=leniency, examples=int((scores >= THRESHOLD).sum()))

    def _subject(self, targets: Floats, offset: float, trust: float) -> Subject:
        shares = self._solver @ targets
        says = np.bincount(self._columns, self._values * (shares - shares.mean())[self._rows])
        mean_story = np.bincount(self._columns, self._values) / len(self.stories)
        words = zip(self._words, self._idf.round(2).tolist(), says.round(4).tolist(), strict=True)
        return Subject(
            {word: (idf, say) for word, idf, say in words}, float(offset - says @ mean_story), trust
        )

    def _centred_likeness(self) -> Floats:
        count = len(self.stories)
        likeness = np.zeros((count, count), np.float32)
        for start in range(0, len(self._words), _WORDS_AT_ONCE):
            inside = (self._columns >= start) & (self._columns < start + _WORDS_AT_ONCE)
            block = np.zeros((count, _WORDS_AT_ONCE), np.float32)
            block[self._rows[inside], self._columns[inside] - start] = self._values[inside]
            block -= block.mean(axis=0)
            likeness += block @ block.T
        return likeness


def _trust(examples: Floats, others: Floats, rise: float) -> float:
    contrast = rise / (np.median(np.abs(others - np.median(others))) * 1.48 + 1e-6)
    factors = (
        examples.sum() / _TYPICAL_EXAMPLE / _ENOUGH_EXAMPLES,
        len(others) / _ENOUGH_OTHERS,
        (contrast - _LEAST_CONTRAST) / (_ENOUGH_CONTRAST - _LEAST_CONTRAST),
    )
    return float(np.clip(factors, 0, 1).prod())


def _leniency(scores: Floats, answers: NDArray[np.bool_]) -> float:
    expected = (1 + np.tanh((scores - THRESHOLD) / _SCORE_SPREAD / 2)) / 2
    return float(_LENIENCY_A_MARK * (answers - expected).sum() / (1 + len(answers) / _MARKS_TO_HALVE_IT))
