"""The links that a selector finds on a list."""

from datetime import datetime

from newsspider.page.dates import day_of, parse_date
from newsspider.page.links import Link
from newsspider.rules.content import Content, Element
from newsspider.rules.selectors import RegexSelector, Selector
from newsspider.urls import resolve


def links_in(
    selector: Selector, text: str, url: str, fetched_at: datetime | None, encoding: str = "utf-8"
) -> list[Link]:
    content = Content(text)
    has_bare_groups = isinstance(selector, RegexSelector) and "url" not in selector.group_names
    rows = selector.values(content, "url").get("url", []) if has_bare_groups else selector.find(content)
    links: dict[str, Link] = {}
    base_url = content.base_url(url)
    for row in rows:
        link = _link(row, base_url, fetched_at, encoding)
        if link and not (link.url in links and links[link.url].text):
            links[link.url] = link
    return list(links.values())


def _link(row: Content, base_url: str, fetched_at: datetime | None, encoding: str) -> Link | None:
    if isinstance(row, Element):
        address, title, published = row.address, row.text, ""
    elif parts := row.parts:
        address = parts["url"].address if "url" in parts else ""
        title, published = (parts[name].text if name in parts else "" for name in ("title", "published"))
    else:
        address, title, published = row.address, "", ""
    url = address and resolve(base_url, address, encoding)
    moment = parse_date(published, fetched_at) if published else None
    return Link(url, title, moment and day_of(moment)) if url else None
