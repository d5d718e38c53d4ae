"""A library's stories, rankings and counts, written as files for other programs."""
