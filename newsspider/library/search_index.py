"""The full-text index, written in the same transaction as each story."""

from sqlalchemy import Connection


def create(connection: Connection) -> None:
    """Make the index in a new library."""


def add(connection: Connection, number: int, title: str, text: str) -> None:
    """Index a story."""


def remove(connection: Connection, number: int, title: str, text: str) -> None:
    """Forget a story, given the title and text that it was indexed with."""
