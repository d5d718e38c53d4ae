"""Web addresses: resolving and normalising them, the sites they belong to, and what their form gives away."""

from newsspider.urls.hints import day_range_in, is_download, looks_like_story
from newsspider.urls.hrefs import MAX_URL_LENGTH, resolve, without_login
from newsspider.urls.normal_form import address_of, normalise
from newsspider.urls.shapes import family_of, shape_of
from newsspider.urls.sites import Scope, host_of, site_of

__all__ = [
    "MAX_URL_LENGTH",
    "Scope",
    "address_of",
    "day_range_in",
    "family_of",
    "host_of",
    "is_download",
    "looks_like_story",
    "normalise",
    "resolve",
    "shape_of",
    "site_of",
    "without_login",
]
