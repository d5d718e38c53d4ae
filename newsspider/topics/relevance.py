"""Whether a story fits a topic: by mentioning its terms, or by being about their subject."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from newsspider.text.words import Vocabulary, Wordage
from newsspider.topics.query import Topic, match_folded
from newsspider.topics.terms import Alternatives, Near, Part, Term

# A story is about a topic from this score on.
THRESHOLD = 0.45
# What the query's own terms count for, beside 1 for the words that were learned.
QUERY_WEIGHT = 0.7
# Mentions in 1,000 characters that give half of the full emphasis.
_TYPICAL_MENTIONS = 4
_HEADLINE_MENTIONS = 3.5
_LEAD_LENGTH = 150
_SHORTEST_TEXT = 500
# A story that dwells on the terms scores at least its emphasis less this, however unlike the others it is.
_MOST_DOUBT = 0.3
_WORDS_SHOWN = 4
FEWEST_KIN, _KIN_LENGTH = 8, 1000

Tag = dict[str, Any]


@dataclass(frozen=True)
class Subject:
    """The words of a topic's subject, as learned from a library."""

    # For each word: its inverse document frequency, and what it says for or against the subject.
    words: dict[str, tuple[float, float]]
    offset: float = 0.0
    # From 0, where there was nothing to learn from, to 1.
    trust: float = 0.0
    # Added to every score, since the user's marks were more lenient or stricter than the scores.
    leniency: float = 0.0
    # The stories of its sample that were about it.
    examples: int = 0

    def evidence(self, story: Wordage) -> dict[str, float]:
        """With `offset`, it sums to about 1 for a typical story of the subject, and to 0 for others."""
        known = [
            (word, weight, self.words[word]) for word, weight in story.weights.items() if word in self.words
        ]
        length = math.hypot(*(weight * idf for _, weight, (idf, _) in known)) or 1
        return {word: weight * idf * says / length for word, weight, (idf, says) in known}


UNKNOWN = Subject({})


@dataclass(frozen=True)
class TopicJudge:
    topic: Topic
    # None where a mention is enough.
    subject: Subject | None = None

    def tag(self, story: Wordage, mark: bool | None = None) -> Tag | None:
        """The story's entry for this topic, if it fits. A user's mark always wins."""
        if mark is False:
            return None
        tag = self._tag_if_about(story) if self.subject else match_folded(self.topic, story.title, story.text)
        if mark:
            return {"name": self.topic.name, "terms": tag["terms"] if tag else [], "relevance": 1.0}
        return tag

    def excludes(self, story: Wordage) -> bool:
        return any(part.occurs(story.title, story.text) for part in self.topic.unwanted)

    def score(self, story: Wordage) -> float:
        subject = self.subject or UNKNOWN
        likeness = subject.offset + sum(subject.evidence(story).values()) if subject.trust else 0.0
        return combined(emphasis(self.topic, story), likeness, subject.trust) + subject.leniency

    def _tag_if_about(self, story: Wordage) -> Tag | None:
        assert self.subject
        if self.excludes(story) or (score := self.score(story)) < THRESHOLD:
            return None
        terms = [term for term in self.topic.wanted if term.occurs(story.title, story.text)]
        evidence = self.subject.evidence(story) if self.subject.trust else {}
        telling = [word for word, says in evidence.items() if says > 0 and all(word != t.text for t in terms)]
        telling.sort(key=evidence.__getitem__, reverse=True)
        labels = list(dict.fromkeys([*(term.label for term in terms), *telling[:_WORDS_SHOWN]]))
        return {"name": self.topic.name, "terms": labels, "relevance": round(min(score, 1.0), 3)}


def combined(emphasis: float, likeness: float, trust: float) -> float:
    mixed = (QUERY_WEIGHT * emphasis + trust * likeness) / (QUERY_WEIGHT + trust)
    return max(mixed, emphasis - _MOST_DOUBT)


def emphasis(topic: Topic, story: Wordage) -> float:
    """From 0 to 1: how much a story dwells on the terms that a topic asks for."""
    mentions = _mentions(topic.alternatives, story)
    return mentions / (mentions + _TYPICAL_MENTIONS)


def kinship(topic: Topic, stories: Sequence[Wordage], vocabulary: Vocabulary) -> list[float]:
    """From 0 to 1: each story's other words that the rest have too, where 1 is usual for the topic.

    It is much quicker than learning a subject. Among a few stories it cannot tell, and gives 1.
    """
    vectors, weights, centre = [], [emphasis(topic, story) ** 2 for story in stories], Counter[str]()
    for story, weight in zip(stories, weights, strict=True):
        opening = Wordage(story.title, story.text[:_KIN_LENGTH]).weights
        known = {w: n * vocabulary.surprise(w) for w, n in opening.items() if w in vocabulary.counts}
        length = math.hypot(*known.values())
        vectors.append(
            {w: n / length for w, n in known.items() if all(w not in t.text for t in topic.wanted)}
        )
        centre.update({word: weight * share for word, share in vectors[-1].items()})
    shared = [
        sum(share * max(centre[word] - weight * share, 0) for word, share in vector.items())
        for vector, weight in zip(vectors, weights, strict=True)
    ]
    usual = fmean(shared, weights) if len(stories) >= FEWEST_KIN and any(weights) else 0
    return [min(one / usual, 1) if usual else 1 for one in shared]


def _mentions(alternatives: Alternatives, story: Wordage) -> float:
    """Alternatives add up, and the parts of one give their geometric mean."""
    total = 0.0
    for parts in alternatives:
        if counts := [_mentions_of(part, story) for part in parts if not part.negated]:
            total += math.prod(count ** (1 / len(counts)) for count in counts)
    return total


def _mentions_of(part: Part, story: Wordage) -> float:
    if not isinstance(part, Term):
        is_apart = isinstance(part, Near) and not part.occurs(story.title, story.text)
        return 0.0 if is_apart else _mentions(part.alternatives, story)
    in_headline = part.occurs(story.title, "")
    if part.title_only and not in_headline:
        return 0.0
    places = [start for start, _ in part.places(story.text)]
    in_body = len(places) + (places[0] < _LEAD_LENGTH) if places else 0
    return _HEADLINE_MENTIONS * in_headline + in_body / math.sqrt(max(len(story.text), _SHORTEST_TEXT) / 1000)
