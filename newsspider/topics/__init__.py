"""Topics: the query language, files of topics, and whether a story is about one. Pure."""
