"""Lists of stories that are not web pages: feeds, sitemaps and JSON."""
