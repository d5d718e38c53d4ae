"""Deleting stories for good. `eraser` is the way in."""
