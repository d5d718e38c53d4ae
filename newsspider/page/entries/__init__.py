"""An encyclopedia's entry: a term, its summary, its facts and all its sections."""

from newsspider.page.entries.entry import read_entry

__all__ = ["read_entry"]
