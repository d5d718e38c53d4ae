"""Where the marks of a chart go. Places are percentages, so that a chart fits any screen."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from sqlalchemy import Row

from newsspider.config.periods import Period
from newsspider.reports.axes import MONTHS, fitting_slots, round_up, slot_label, slot_of

_FEWEST_DAYS = 14
_WIDEST_BAR = 6
# The units to try, and the most bars: on a desk, and on a phone, where a finger must hit one.
_WIDE = ("day", "month", "year"), 190
_NARROW = ("day", "week", "month", "quarter", "year"), 14


@dataclass(frozen=True)
class Bar:
    label: str
    first: date
    last: date
    count: int
    slot: float  # where the room for it starts
    height: float


@dataclass(frozen=True)
class BarChart:
    unit: str
    first: date
    last: date
    peak: int
    slot_width: float
    bar_width: float
    bars: list[Bar]


@dataclass(frozen=True)
class Dot:
    row: Row
    x: float
    y: float


@dataclass(frozen=True)
class RankChart:
    points: list[Dot]
    lines: list[tuple[Dot, Dot]]  # none across a time off the board
    levels: dict[int, float]  # rank to y
    best: int


@dataclass(frozen=True)
class LineChart:
    lines: list[list[tuple[float, float] | None]]
    levels: dict[float, float]  # value to y


def bar_charts(counts: Mapping[str | None, int], period: Period) -> list[BarChart]:
    """One for any screen, or a wide and a narrow one. Days outside `period` are unknown, so not drawn."""
    days = {date.fromisoformat(day): count for day, count in counts.items() if day}
    if not days:
        return []
    last = max(days)
    padded = date.fromordinal(max(1, last.toordinal() - _FEWEST_DAYS + 1))
    first = min(*days, max(padded, period.since or date.min))
    wide, narrow = (_bar_chart(days, first, last, period, *size) for size in (_WIDE, _NARROW))
    return [wide] if wide == narrow else [wide, narrow]


def month_charts(counts: Mapping[str | None, int]) -> list[BarChart]:
    """Like `bar_charts`, from counts by month."""
    days = {date.fromisoformat(f"{month}-01"): count for month, count in counts.items() if month and count}
    if not days:
        return []
    first, last = min(days), slot_of("month", max(days))[1]
    sizes = [([unit for unit in units if unit in MONTHS], most) for units, most in (_WIDE, _NARROW)]
    wide, narrow = (_bar_chart(days, first, last, Period(), *size) for size in sizes)
    return [wide] if wide == narrow else [wide, narrow]


def _bar_chart(
    days: Mapping[date, int], first: date, last: date, period: Period, units: Sequence[str], most: int
) -> BarChart:
    unit, slots = fitting_slots(first, last, units, most)
    totals: Counter[tuple[date, date]] = Counter()
    for day, count in days.items():
        totals[slot_of(unit, day)] += count
    peak, step = max(totals.values()), 100 / len(slots)
    bars = []
    for index, slot in enumerate(slots):
        if count := totals[slot]:
            start, end = max(slot[0], period.since or date.min), min(slot[1], period.until or date.max)
            height = round(max(3, 100 * count / peak), 1)
            bars.append(Bar(slot_label(unit, start, end), start, end, count, round(index * step, 3), height))
    return BarChart(unit, first, last, peak, round(step, 3), round(min(0.8 * step, _WIDEST_BAR), 3), bars)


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
        Dot(row, x_of(at), y_of(row.rank)) if row else None
        for at, (_, row) in zip(minutes, history, strict=True)
    ]
    lines = [(one, other) for one, other in pairwise(places) if one and other]
    levels = {rank: y_of(rank) for rank in (1, (1 + lowest) // 2, lowest)}
    return RankChart([place for place in places if place], lines, levels, min(ranks))


def _minutes(day: str, period: str) -> int:
    return date.fromisoformat(day).toordinal() * 1440 + int(period[:2]) * 60 + int(period[3:5])


def line_chart(series: Sequence[Sequence[float | None]], *, whole: bool) -> LineChart | None:
    """A line for each series, broken where it has no value. `whole` values get whole numbers on the axis."""
    values = [value for values in series for value in values if value is not None]
    if not values:
        return None
    half = round_up(max(max(values) / 2, 1 if whole else 0.01))
    last = len(series[0]) - 1

    def y_of(value: float) -> float:
        return round(96 - 44 * value / half, 2)

    lines = [
        [
            None if value is None else (round(12 + 86 * index / last, 2) if last else 55, y_of(value))
            for index, value in enumerate(values)
        ]
        for values in series
    ]
    return LineChart(lines, {level: y_of(level) for level in (0, half, 2 * half)})
