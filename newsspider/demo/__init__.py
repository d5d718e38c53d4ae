"""A small fictional news site, for trying the crawler with no network."""
