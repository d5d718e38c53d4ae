"""Where the marks of a chart go. Places are percentages, so that a chart fits any screen."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from sqlalchemy import Row

_MOST_BARS = 190
_FEWEST_DAYS = 14


@dataclass(frozen=True)
class Bar:
    label: str  # a day, month or year
    count: int
    x: float
    height: float


@dataclass(frozen=True)
class BarChart:
    unit: str
    first: str
    last: str
    peak: int
    bar_width: float
    bars: list[Bar]


@dataclass(frozen=True)
class Point:
    row: Row
    x: float
    y: float


@dataclass(frozen=True)
class RankChart:
    points: list[Point]
    lines: list[tuple[Point, Point]]  # none across a time off the board
    levels: dict[int, float]  # rank to y
    best: int


def bar_chart(counts: Mapping[str | None, int]) -> BarChart | None:
    """A bar a day; or a month, or a year, where days would be too thin to see."""
    days = {day: count for day, count in counts.items() if day}
    if not days:
        return None
    unit, labels = _slots(date.fromisoformat(min(days)), date.fromisoformat(max(days)))
    totals: Counter[str] = Counter()
    for day, count in days.items():
        totals[day[: len(labels[0])]] += count
    peak, step = max(totals.values()), 100 / len(labels)
    bars = [
        Bar(
            label, totals[label], round((index + 0.1) * step, 3), round(max(3, 100 * totals[label] / peak), 1)
        )
        for index, label in enumerate(labels)
        if totals[label]
    ]
    return BarChart(unit, labels[0], labels[-1], peak, round(0.8 * step, 3), bars)


def rank_chart(history: Sequence[tuple[Row, Row | None]]) -> RankChart:
    """`history` has each snapshot with the entry's row in it, if any."""
    ranks = [row.rank for _, row in history if row]
    lowest = max(5, *ranks)
    minutes = [_minutes(snapshot.day, snapshot.period) for snapshot, _ in history]
    span = minutes[-1] - minutes[0]

    def y_of(rank: int) -> float:
        return round(8 + 84 * (rank - 1) / (lowest - 1), 2)

    def x_of(minute: int) -> float:
        return round(9 + 88 * (minute - minutes[0]) / span, 2) if span else 50

    places = [
        Point(row, x_of(at), y_of(row.rank)) if row else None
        for at, (_, row) in zip(minutes, history, strict=True)
    ]
    lines = [(one, other) for one, other in pairwise(places) if one and other]
    levels = {rank: y_of(rank) for rank in (1, (1 + lowest) // 2, lowest)}
    return RankChart([place for place in places if place], lines, levels, min(ranks))


def _slots(first: date, last: date) -> tuple[str, list[str]]:
    if (last - first).days < _MOST_BARS:
        start = max(1, min(first.toordinal(), last.toordinal() - _FEWEST_DAYS + 1))
        return "day", [date.fromordinal(day).isoformat() for day in range(start, last.toordinal() + 1)]
    months = range(first.year * 12 + first.month - 1, last.year * 12 + last.month)
    if len(months) <= _MOST_BARS:
        return "month", [f"{month // 12:04}-{month % 12 + 1:02}" for month in months]
    return "year", [f"{year:04}" for year in range(first.year, last.year + 1)]


def _minutes(day: str, period: str) -> int:
    return date.fromisoformat(day).toordinal() * 1440 + int(period[:2]) * 60 + int(period[3:5])
