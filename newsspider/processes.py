"""Starting this program's helper processes."""

import os
import subprocess
import sys
from typing import Any


def start_process(module: str, function: str, *arguments: str, **options: Any) -> subprocess.Popen[bytes]:
    """Calls a function in a new Python, with pipes to its standard input and output."""
    # Loading makes no garbage. The path is passed on, since under Scrapyd only the parent knows of the egg.
    program = (
        f"import gc, sys; gc.disable(); sys.path[:] = sys.argv[1:]; from {module} import {function};"
        f" gc.freeze(); gc.enable(); {function}(*{arguments!r})"
    )
    # In a group of its own, Ctrl-C does not reach it: the parent decides how it stops.
    if sys.platform == "win32":
        options["creationflags"] = subprocess.CREATE_NEW_PROCESS_GROUP
    else:
        options["process_group"] = 0
    command = [sys.executable, "-c", program, *map(os.fspath, sys.path)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)
