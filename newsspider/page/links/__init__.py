"""The addresses that a page leads to."""

from newsspider.page.links.collector import MAX_LINKS, Links, read_links, target_of
from newsspider.page.links.model import Link, link_text

__all__ = ["MAX_LINKS", "Link", "Links", "link_text", "read_links", "target_of"]
