"""The links that a list has given so far, and whether it is worth going further down it."""

from collections.abc import Iterable
from datetime import date

from newsspider.config.periods import Period
from newsspider.page.links import Link
from newsspider.rendering.needs import headlines
from newsspider.urls import day_range_in, shape_of


class Harvest:
    def __init__(self, url: str, period: Period, plain: Iterable[Link]) -> None:
        self._url, self._period = url, period
        self._plain = {link.url for link in plain}
        self.links: dict[str, Link] = {}

    @property
    def gained(self) -> list[Link]:
        """The headlines that the plain page did not have."""
        return headlines((link for link in self.links.values() if link.url not in self._plain), self._url)

    def add(self, links: Iterable[Link]) -> list[Link]:
        """Gives the new headlines among them."""
        new = []
        for link in links:
            known = self.links.get(link.url)
            if known is None:
                new.append(link)
            if known is None or (link.day and not known.day):
                self.links[link.url] = link
        return headlines(new, self._url)

    def is_past_since(self, links: Iterable[Link]) -> bool:
        """One old row may be pinned to the top."""
        days = list(filter(None, map(_last_day, links)))
        return len(days) > 1 and all(self._period.place(day) < 0 for day in days)

    def beside(self, rows: Iterable[Link]) -> list[Link]:
        """The links that neither the plain page nor these rows have."""
        others = self._plain.union(link.url for link in rows)
        return [link for link in self.links.values() if link.url not in others]

    def is_covered_by(self, rows: Iterable[Link]) -> bool:
        """Whether these hold all the gain, but for links of other shapes, such as a footer's."""
        urls = {link.url for link in rows}
        shapes = set(map(shape_of, urls))
        missed = [link for link in self.gained if link.url not in urls]
        return len(missed) < len(urls) and not any(shape_of(link.url) in shapes for link in missed)


def _last_day(link: Link) -> date | None:
    days = day_range_in(link.url)
    return link.day or (days and days[1])
