"""Each crawl's URLs, and the leases on them."""
