"""China's public holidays, on which no outlet is expected to publish."""

from datetime import date, timedelta
from functools import lru_cache

_EPOCH, _CHINA_AHEAD, _DAY = date(1970, 1, 1), 8 * 3600, 86_400
# By a holiday's weekday: the days that may join it to a weekend, or make up for it.
_BRIDGES = ((-2, -1), (-3, -2, -1), (), (1, 2, 3), (1, 2), (-1, 1, 2), (-1, 1))


def is_day_off(moment: float) -> bool:
    return (moment + _CHINA_AHEAD) // _DAY in _days_off(int(moment // (365.25 * _DAY)) + _EPOCH.year)


@lru_cache(maxsize=1)
def _days_off(about: int) -> frozenset[int]:
    """Since 1970. The days around the law's are named only weeks ahead, so these are the likely ones."""
    import holidays  # Only `watch` needs it.

    years = range(about - 1, about + 2)
    by_law = holidays.country_holidays("CN", years=years, observed=False)
    found = {day + timedelta(n) for day in by_law for n in (0, *_BRIDGES[day.weekday()])}
    for year in years:
        festival = min((day for day in by_law if day > date(year, 1, 15)), default=_EPOCH)
        for first, days in ((festival - timedelta(1), 9), (date(year, 5, 1), 5), (date(year, 10, 1), 7)):
            found.update(first + timedelta(n) for n in range(days))
    return frozenset((day - _EPOCH).days for day in found)
