"""Failures that reach the user as one line, with the exit status that goes with each."""


class NewsError(Exception):
    """The job could not be done. With `values`, the message is a template, which the reader can translate."""

    exit_status = 1
    # The same work may succeed if it is tried again soon.
    passing = False

    def __init__(self, template: str, /, **values: object) -> None:
        super().__init__(template.format(**values) if values else template)
        self.template, self.values = template, values


class BadInput(NewsError, ValueError):
    """An argument, or a file that an argument names, is wrong."""

    exit_status = 2


class LibraryError(NewsError):
    """The library cannot be opened, read or written."""


class NoLibrary(BadInput, LibraryError):
    """The folder or the database holds no library yet."""
