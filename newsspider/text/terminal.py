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


def typed_program() -> str:
    """This program as the user can type it: a virtual environment need not be active."""
    if wrapper := os.environ.get("NEWSSPIDER_COMMAND"):
        return wrapper
    program = Path(sys.argv[0])
    if program.name == "__main__.py":
        return f"python -m {program.parent.name}"
    return (
        program.name if shutil.which(program.name) == str(program) else shlex.quote(os.path.relpath(program))
    )
