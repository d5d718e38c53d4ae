"""What charts measure by, in the reader and in documents: slots of the calendar, and round numbers."""

from calendar import monthrange
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import islice
from math import floor, log10

MONTHS = {"month": 1, "quarter": 3, "year": 12}


def fitting_slots(
    first: date, last: date, units: Sequence[str], most: int
) -> tuple[str, list[tuple[date, date]]]:
    """The first of the units that needs no more slots than `most`, or else the last; and its slots."""
    for unit in units:
        slots = list(islice(_slots(unit, first, last), None if unit == units[-1] else most + 1))
        if len(slots) <= most:
            break
    return unit, slots


def _slots(unit: str, first: date, last: date) -> Iterator[tuple[date, date]]:
    slot = slot_of(unit, first)
    yield slot
    while slot[1] < last:
        yield (slot := slot_of(unit, date.fromordinal(slot[1].toordinal() + 1)))


def slot_of(unit: str, day: date) -> tuple[date, date]:
    if unit == "day":
        return day, day
    if unit == "week":
        monday = day.toordinal() - day.weekday()
        return date.fromordinal(monday), date.fromordinal(min(monday + 6, date.max.toordinal()))
    opening = day.month - (day.month - 1) % MONTHS[unit]
    closing = opening + MONTHS[unit] - 1
    return date(day.year, opening, 1), date(day.year, closing, monthrange(day.year, closing)[1])


def slot_label(unit: str, first: date, last: date) -> str:
    if unit in ("week", "quarter"):
        return f"{first} – {last}"
    return first.isoformat()[: {"day": 10, "month": 7, "year": 4}[unit]]


def percentages(counts: Sequence[int]) -> list[float]:
    """To one decimal. They add up to 100, unless equal counts would have to differ for that."""
    total = sum(counts)
    tenths = [1000 * count // total for count in counts]
    by_remainder = sorted(range(len(counts)), key=lambda place: -(1000 * counts[place] % total))
    for place in by_remainder[: 1000 - sum(tenths)]:
        tenths[place] += 1
    is_fair = len(set(zip(counts, tenths, strict=True))) == len(set(counts))
    return [one / 10 for one in tenths] if is_fair else [round(100 * count / total, 1) for count in counts]


def round_up(value: float) -> float:
    """Whole from 1 up."""
    scale = 10 ** floor(log10(value))
    steps = (1, 2, 3, 4, 5, 6, 8, 10) if scale == 1 else (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)
    return next(step * scale for step in steps if step * scale >= value)
