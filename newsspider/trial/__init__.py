"""Trying a source: a short crawl in a process of its own, into a library that is then thrown away."""
