"""Judging a crawl's stories by `about`, while learning from them."""

import random
from collections.abc import Mapping, Sequence

from newsspider.text.words import Wordage
from newsspider.topics.query import Topic
from newsspider.topics.relevance import UNKNOWN, Tag, TopicJudge, emphasis

_OTHER_STORIES, _MENTIONING_STORIES = 700, 300
# It learns again when it has read this much more, and at least and at most so many stories.
_GROWTH, _FEWEST_NEW, _MOST_NEW = 0.5, 20, 5000


class Reservoir:
    """An even sample of a stream."""

    def __init__(self, size: int) -> None:
        self.stories: list[Wordage] = []
        self._size, self._seen, self._chance = size, 0, random.Random(0)

    def offer(self, story: Wordage) -> None:
        self._seen += 1
        if len(self.stories) < self._size:
            self.stories.append(story)
        elif (place := self._chance.randrange(self._seen)) < self._size:
            self.stories[place] = story


class LiveJudges:
    """The library holds only what a crawl kept, so what it leaves out must be learned from here."""

    def __init__(self, topics: Sequence[Topic]) -> None:
        self.judges = [TopicJudge(topic, UNKNOWN) for topic in topics]
        self._mentioning, self._others = Reservoir(_MENTIONING_STORIES), Reservoir(_OTHER_STORIES)
        self._marked: dict[Wordage, Mapping[str, bool]] = {}
        self._seen = self._learned_at = 0

    @property
    def should_learn(self) -> bool:
        return self._seen - self._learned_at >= min(max(self._learned_at * _GROWTH, _FEWEST_NEW), _MOST_NEW)

    def tags(self, title: str, text: str) -> list[Tag]:
        self.observe(story := Wordage(title, text))
        return [tag for judge in self.judges if (tag := judge.tag(story))]

    def observe(self, story: Wordage, marks: Mapping[str, bool] | None = None) -> None:
        """`marks` are the user's, by topic."""
        self._seen += 1
        if marks:
            self._marked[story] = marks
        elif any(emphasis(judge.topic, story) for judge in self.judges):
            self._mentioning.offer(story)
        else:
            self._others.offer(story)

    def learn(self) -> None:
        """Takes up to a second, and may run in another thread."""
        from newsspider.topics.sample import Sample

        self._learned_at = self._seen
        sample = Sample([*self._marked, *self._mentioning.stories, *self._others.stories])
        judges = []
        for topic in (judge.topic for judge in self.judges):
            marks = {
                at: marks[topic.name] for at, marks in enumerate(self._marked.values()) if topic.name in marks
            }
            judges.append(TopicJudge(topic, sample.learn(topic, marks)))
        self.judges = judges
