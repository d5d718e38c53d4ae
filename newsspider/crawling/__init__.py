"""The crawl's decisions, as pure functions: what a page is, and where to go from it."""
