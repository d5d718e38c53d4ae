"""What a site and its busiest lists usually give, and whether their silence is still like them.

Stories come in bursts, so it counts the spells of ten minutes that had any. Each empty spell adds its
surprise to a doubt, and so does each whose new links gave no story. A story clears the doubt.
`benchmarks/silence.py` measures the constants.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from newsspider.frontier.days_off import is_day_off
from newsspider.text.reasons import Reason

HOUR, DAY = 3600, 86_400
LONGEST_SPELL, SPELL_IN_LEAST = 600, 5
SPELLS_A_STRETCH, SPELLS_A_DAY = 3, 144
MOST_LISTS = 6

# The limit is lowest at one spell in ten with a story, where chance passes it about twice a year. A busier
# site has time to be surer, and with a quieter one there is no hurry.
_LOWEST_LIMIT, _LOWEST_AT, _LIMIT_IF_QUIET = 7.6, 0.1, 12
# For a busy site that is new, a silence is rare enough at once in so many times its bursts so far.
_RARELY_IF_NEW = 300
_LEAST_DOUBT, _FEWEST_BURSTS, _FAILURES_OF_A_LIST = 4, 4, 4
_MOST_DOUBT_A_SPELL, _MOST_DOUBT_A_MISS = 0.5, 2.5
# A new site is taken to have had so many silences, of this unevenness.
_PRIOR_SILENCES, _PRIOR_UNEVENNESS, _LEAST_UNEVENNESS, _SILENCES_KEPT = 100, 1.1, 0.9, 4000
# Spells that an hour of the day, a part of the week and the whole remember: about eight weeks each.
_HOUR_MEMORY, _PART_MEMORY, _WHOLE_MEMORY = 340, 290, 8000
_PART_SECONDS, _PARTS = 6 * HOUR, 28
# So many bursts vouch for a part of the week that is not known yet. From Saturday to Monday in China, which
# holds every zone's weekend, outlets differ too much for that. 1970 began on a Thursday.
_TRUST = [0.2 if 6 <= part <= 17 else 20 for part in range(_PARTS)]
# An outlet that gave a story this many seconds ago is at work, whatever the hour or the day.
_STILL_AT_WORK = 900
# Less than this share of spells with a story, one in three days, is quiet. A busy list has six a day.
_QUIET, _BUSY = 1 / 432, 1 / 24
_LIST_FORGOTTEN_AFTER = 14 * DAY


def spell_of(least: float) -> float:
    return min(SPELL_IN_LEAST * least, LONGEST_SPELL)


@dataclass
class Yield:
    """Libraries store it."""

    # Fading sums, each of the spells with a story and of all that were watched.
    hours: list[list[float]] = field(default_factory=lambda: [[0, 0] for _ in range(24)])
    parts: list[list[float]] = field(default_factory=lambda: [[0, 0] for _ in range(_PARTS)])
    whole: list[float] = field(default_factory=lambda: [0, 0])
    # Likewise, the spells with a link that gave nothing, of all in which anything came.
    barren: list[float] = field(default_factory=lambda: [0, 0])
    # The cubes and the squares of its past doubts.
    silences: list[float] = field(default_factory=lambda: [0, 0])
    # The stretch that is not weighed yet, and when the next look is due.
    start: float = 0
    due: float = 0
    bursts: int = 0
    misses: int = 0
    has_stored: bool = False
    # Its last story, and what has gone wrong since: the time, the reason and the URL.
    gave_at: float = 0
    miss: tuple[float, str, str] | None = None
    doubts: list[float] = field(default_factory=lambda: [0, 0])  # from empty spells, and from misses
    is_silent: bool = False
    # Of a list: its source, and since when it is followed. A site has the list of its last story there.
    source: str = ""
    since: float = 0
    is_failing: bool = False

    @property
    def rate(self) -> float:
        return self.whole[0] / (self.whole[1] + 1)

    @property
    def is_in_doubt(self) -> bool:
        return max(self.doubts) > _LEAST_DOUBT

    def gave(self, now: float, spell: float, is_stored: bool = True) -> None:
        self.bursts += now // spell != self.gave_at // spell
        self.gave_at, self.has_stored = now, self.has_stored or is_stored

    def missed(self, now: float, spell: float, reason: str, url: str) -> None:
        self.misses += not self.miss or now // spell != self.miss[0] // spell
        self.miss = now, reason, url

    def looked(self, now: float, due: float, spell: float, site_rate: float = 0) -> None:
        """A look that comes late shows an outage of our own, and that time is not held against the site."""
        stretch = SPELLS_A_STRETCH * spell
        is_on_time = self.start <= now <= self.due + stretch
        self.due = min(self.due, due) if is_on_time and self.due > now else due
        if is_on_time and now - self.start < (spell if self.is_in_doubt else stretch):
            return
        if is_on_time:
            self._weigh(now, spell, site_rate)
        elif self.has_stored:
            self.clear()
        self.start, self.bursts, self.misses, self.has_stored = now, 0, 0, False

    def clear(self) -> None:
        self.doubts, self.is_silent, self.miss = [0, 0], False, None

    def _weigh(self, now: float, spell: float, site_rate: float) -> None:
        spells, middle = (now - self.start) / spell, (self.start + now) / 2
        hour, part = int(middle // HOUR % 24), int(middle // _PART_SECONDS % _PARTS)
        is_working_day = not is_day_off(middle)
        chance = self._chance(hour, part) if is_working_day else 0
        if now - self.gave_at < _STILL_AT_WORK:
            chance = max(chance, self.rate)
        surprise = min(-math.log(1 - min(chance, 0.99)), _MOST_DOUBT_A_SPELL)
        bursts = min(self.bursts, spells) if self.has_stored or not self.misses else 0
        if bursts and self.is_silent:
            self.clear()
        elif bursts:
            _add(self.silences, max(self.doubts) ** 3, max(self.doubts) ** 2, _SILENCES_KEPT)
            self.clear()
            self.doubts[0] = surprise * max(now - self.gave_at, 0) / spell
        else:
            of_a_miss = -math.log((self.barren[0] + 1) / (self.barren[1] + 4))
            self.doubts[0] += surprise * spells
            self.doubts[1] += self.misses * min(of_a_miss, _MOST_DOUBT_A_MISS)
            self.is_silent |= self.is_in_doubt and max(self.doubts) > self._most_doubt(site_rate)
        if self.is_silent:
            return
        _add(self.whole, bursts, spells, _WHOLE_MEMORY)
        if bursts or self.misses:
            _add(self.barren, self.misses, bursts + self.misses, _HOUR_MEMORY)
        if is_working_day:
            _add(self.hours[hour], bursts, spells, _HOUR_MEMORY)
            _add(self.parts[part], bursts, spells, _PART_MEMORY)

    def _chance(self, hour: int, part: int) -> float:
        """Of a story in a spell: the hour's over all days, by how this part of the week compares."""
        first = hour - hour % 6
        usual = [given / (watched + 1) for given, watched in self.hours[first : first + 6]]
        (given, watched), trust = self.parts[part], _TRUST[part]
        return usual[hour - first] * (given + trust) / (watched * sum(usual) / 6 + max(trust, 4))

    def _most_doubt(self, site_rate: float) -> float:
        """Unevenness is one where stories come at random, and more in waves. A lesser list waits longer."""
        if self.rate < _QUIET or self.whole[0] < _FEWEST_BURSTS:
            return math.inf
        cubes, squares = self.silences
        unevenness = (cubes / 3 + _PRIOR_SILENCES * _PRIOR_UNEVENNESS) / (squares + _PRIOR_SILENCES)
        busier = math.log(self.rate / _LOWEST_AT)
        by_chance = min(_LOWEST_LIMIT - 5 * busier, _LIMIT_IF_QUIET)
        if busier > 0:
            by_chance = min(_LOWEST_LIMIT + 2 * busier, math.log(self.whole[0] * _RARELY_IF_NEW))
        return max(unevenness, _LEAST_UNEVENNESS) * (by_chance + 2 * math.log(max(site_rate / self.rate, 1)))


def _add(sums: list[float], part: float, whole: float, memory: float) -> None:
    kept = memory / (memory + whole)
    sums[:] = round((sums[0] + part) * kept, 4), round((sums[1] + whole) * kept, 4)


@dataclass(slots=True)
class Yields:
    """A site's, under the empty name, and those of the lists that lead to most of its stories."""

    spell: float
    of: dict[str, Yield] = field(default_factory=lambda: {"": Yield()})

    @classmethod
    def from_json(cls, spell: float, stored: Mapping[str, Any] | None) -> Self:
        return cls(spell, {"": Yield()} | {url: Yield(**one) for url, one in (stored or {}).items()})

    def to_json(self) -> dict[str, Any]:
        return {url: vars(one) for url, one in self.of.items()}

    def follow(self, url: str, source: str, now: float) -> None:
        if url not in self.of and (len(self.of) <= MOST_LISTS or self._make_room(now)):
            self.of[url] = Yield(source=source, since=now)

    def story(self, found_on: str, source: str, now: float) -> float | None:
        """If it ends a run of links that gave none, gives the time of the story before."""
        site = self.of[""]
        ended = (
            site.gave_at
            if site.miss and site.miss[0] > site.gave_at and site.doubts[1] > _LEAST_DOUBT
            else None
        )
        self.follow(found_on, source, now)
        for one in list(self.of.values()) if site.is_silent else self._with(found_on):
            if one.is_silent:
                one.clear()
        for one in self._with(found_on):
            one.gave(now, self.spell)
        site.source = found_on or site.source
        return ended

    def miss(self, found_on: str, reason: str, url: str, now: float) -> None:
        for one in self._with(found_on):
            one.missed(now, self.spell, reason, url)

    def look(self, url: str, now: float, due: float, has_news: bool = False) -> None:
        self.of[""].looked(now, due, self.spell)
        if its := self.of.get(url):
            if has_news:  # Another list may have led to them first.
                its.gave(now, self.spell, is_stored=False)
            its.is_failing = False
            its.looked(now, due, self.spell, self.of[""].rate)
            self._forget_if_over(url, now)

    def failure(self, url: str, reason: str, in_a_row: int, now: float) -> None:
        if (its := self.of.get(url)) and in_a_row >= _FAILURES_OF_A_LIST:
            its.is_failing, its.miss = True, (now, reason, url)
            self.of[""].miss = self.of[""].miss or its.miss
            self._forget_if_over(url, now)

    def causes(self) -> Iterator[tuple[str, str | None, list[str]]]:
        """Of each that fails or is silent: the likeliest reason, an example and the sources concerned."""
        for url, one in sorted(self.of.items(), key=lambda pair: not pair[1].is_failing):
            if one.is_silent or one.is_failing:
                is_told_by_miss = one.is_failing or not 0 < one.doubts[1] < one.doubts[0] / 2
                _, reason, example = (is_told_by_miss and one.miss) or (0, Reason.SILENT, url or one.source)
                lists = [one] if url else [its for name, its in self.of.items() if name]
                yield reason, example or None, sorted({its.source for its in lists if its.source})

    def _forget_if_over(self, url: str, now: float) -> None:
        its = self.of[url]
        if (its.is_silent or its.is_failing) and (
            its.rate < _BUSY or now - its.gave_at > _LIST_FORGOTTEN_AFTER
        ):
            del self.of[url]

    def _with(self, url: str) -> list[Yield]:
        return [self.of[name] for name in {"", url} if name in self.of]

    def _make_room(self, now: float) -> bool:
        """A list that is far less busy than its site, or is no list, makes way after a day."""
        known = [url for url, one in self.of.items() if url and now - one.since > SPELLS_A_DAY * self.spell]
        slowest = min(known, key=lambda url: self.of[url].rate, default="")
        if has_room := bool(slowest) and self.of[slowest].rate < self.of[""].rate / MOST_LISTS:
            del self.of[slowest]
        return has_room
