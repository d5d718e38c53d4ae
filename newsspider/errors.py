"""Failures that reach the user as one line, with the exit status that goes with each."""


class NewsError(Exception):
    """The job could not be done."""

    exit_status = 1


class BadInput(NewsError, ValueError):
    """An argument, or a file that an argument names, is wrong."""

    exit_status = 2


class LibraryError(NewsError):
    """The library cannot be opened, read or written."""
