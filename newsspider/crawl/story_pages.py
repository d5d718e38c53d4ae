"""A story's page may be wanted twice, by the frontier and by its story. It is still fetched once."""

from dataclasses import dataclass, field
from time import monotonic

from newsspider.crawl.stopper import Stopper
from newsspider.frontier.answers import Believed, NoPage
from newsspider.frontier.entries import Entry

MOST_KEPT = 300
KEPT_SECONDS = 300


@dataclass(slots=True)
class Fetch:
    entry: Entry
    is_part: bool
    answer: Believed | NoPage | None = None
    at: float = field(default_factory=monotonic)


class StoryPages:
    """The pages under way, and the latest of those that belong to a story of several pages."""

    def __init__(self, stopper: Stopper) -> None:
        self._stopper = stopper
        self._under_way: dict[int, Fetch] = {}
        self._kept: dict[int, Fetch] = {}

    def find(self, key: int) -> Fetch | None:
        kept = self._kept.get(key)
        return self._under_way.get(key) or (kept if kept and monotonic() - kept.at < KEPT_SECONDS else None)

    async def answer_for(self, key: int) -> Believed | NoPage | None:
        """Waits for it, if it is under way."""
        if fetch := self.find(key):
            await self._stopper.wait(until=lambda: self._under_way.get(key) is not fetch)
        return fetch.answer if fetch else None

    def begin(self, entry: Entry, is_part: bool) -> None:
        self._under_way.setdefault(entry.key, Fetch(entry, is_part))

    def end(self, entry: Entry, answer: Believed | NoPage | None) -> None:
        fetch = self._under_way.get(entry.key)
        if fetch is None or fetch.entry is not entry:
            return
        del self._under_way[entry.key]
        fetch.answer = answer
        self._stopper.note_progress()
        if isinstance(answer, Believed) and not answer.lack and (fetch.is_part or answer.result.story_paging):
            self._kept[entry.key] = fetch
            if len(self._kept) > MOST_KEPT:
                del self._kept[next(iter(self._kept))]

    def forget_parts_of(self, story: Entry) -> None:
        """The story was not stored, so the frontier must not take its pages for done."""
        self._kept = {key: one for key, one in self._kept.items() if one.entry.parent != story.key}
