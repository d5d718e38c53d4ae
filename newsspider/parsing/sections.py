"""A list's name, which is the section of those of its stories that show no breadcrumb."""

from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from newsspider.page.links.model import Link, is_promising
from newsspider.urls import site_of

FEWEST_ROWS, MOST_ROWS = 2, 200


class Filing(NamedTuple):
    section: str
    urls: list[str]


def filing_of(url: str, name: str | None, links: Sequence[Link]) -> Filing | None:
    """Where some rows lie in the list's own folder, the others are a sidebar."""
    if not name:
        return None
    site, folder = site_of(url), url.partition("?")[0].rpartition("/")[0] + "/"
    rows = [link.url for link in links if is_promising(link)]
    own = [row for row in rows if row.startswith(folder)] if urlsplit(folder).path != "/" else []
    rows = own if len(own) >= FEWEST_ROWS else [row for row in rows if site_of(row) == site]
    return Filing(name, rows[:MOST_ROWS]) if rows else None
