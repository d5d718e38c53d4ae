"""Lists of stories that are not web pages: feeds, sitemaps and JSON."""

from newsspider.listings.model import Listing
from newsspider.listings.reading import read_listing

__all__ = ["Listing", "read_listing"]
