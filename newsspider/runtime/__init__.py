"""One run's live parts, each with one job and one owner. `run` puts them together."""
