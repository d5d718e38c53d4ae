"""Programs write UTC whatever the writer's zone."""

import json
from datetime import date

import pytest

from newsspider.listings.formats import read_listing

URL = "http://news.example/a/123456.html"
FORMS = {
    "rss": lambda title, stamp: (
        f"<rss><channel><item><title>{title}</title><link>{URL}</link><pubDate>{stamp}</pubDate></item></channel></rss>"
    ),
    "named feed": lambda title, stamp: (
        f'<feed xmlns="http://www.w3.org/2005/Atom"><title>{title}</title><entry><title>5G</title>'
        f'<link href="{URL}"/><updated>{stamp}</updated></entry></feed>'
    ),
    "sitemap": lambda title, stamp: (
        f"<urlset><url><loc>{URL}</loc><news:news><news:title>{title}</news:title>"
        f"<news:publication_date>{stamp}</news:publication_date></news:news></url></urlset>"
    ),
    "json": lambda title, stamp: json.dumps([{"pubDate": stamp, "url": URL, "title": title}] * 3),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("title", "stamp", "day"),
    [
        ("临溪大桥提前通车", "Fri, 01 Mar 2024 22:30:00 GMT", 2),
        ("临溪大桥提前通车", "2024-03-01T16:00:00Z", 2),
        ("临溪大桥提前通车", "2024-03-01T15:59:00+00:00", 1),
        ("临溪大桥提前通车", "2024-03-01T22:30:00-05:00", 1),
        ("临溪大桥提前通车", "2024-03-01 22:30:00", 1),
        ("Harbour bridge opens early", "2024-03-01T22:30:00Z", 1),
    ],
)
def test_a_chinese_entry_in_utc_has_its_day_in_china(form, title, stamp, day):
    listing = read_listing(FORMS[form](title, stamp).encode(), "http://news.example/list", None)
    assert [link.day for link in listing.entries] == [date(2024, 3, day)]
