"""The data that a page carries for its own scripts."""

from newsspider.page.state.records import Record, State

__all__ = ["Record", "State"]
