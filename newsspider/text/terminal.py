"""Text from pages, made safe for terminals and logs."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+")


def printable(text: str) -> str:
    """One line, with no escape sequence, no change of direction and nothing that XML cannot hold."""
    return _CONTROLS.sub(" ", text)


def quoted(word: str) -> str:
    """For this system's shell. Windows' knows no single quotes, and takes a backslash as it is."""
    if os.name != "nt":
        return shlex.quote(word)
    return word if re.fullmatch(r"[\w.:/\\-]+", word) else f'"{word}"'


def typed_program() -> str:
    """This program as the user can type it: a virtual environment need not be active."""
    if wrapper := os.environ.get("NEWSSPIDER_COMMAND"):
        return wrapper
    program = Path(sys.argv[0])
    if program.name == "__main__.py":
        return f"python -m {program.parent.name}"
    if shutil.which(program.name) == str(program):
        return program.name
    # On Windows there is no relative path to another drive.
    return quoted(os.path.relpath(program) if program.drive in ("", Path.cwd().drive) else str(program))
