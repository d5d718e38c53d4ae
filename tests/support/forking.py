"""Starts one Scrapy command again and again, by forking a process that has done the imports."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

from tests.support.processes import ROOT, environment

_PARENT = """
import os, sys
import scrapy.cmdline, scrapy.core.engine, newsspider.alerts.dispatcher, newsspider.runtime.run
while sys.stdin.readline():
    if not (child := os.fork()):
        os.dup2(2, 1)
        scrapy.cmdline.execute(["scrapy", *sys.argv[1:]])
    print(child, flush=True)
    sys.stdin.readline()  # Until then its number stays its own, even if it has ended.
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
"""


@contextmanager
def killable(*arguments):
    """Gives a context manager, within which the command runs and at whose end it is killed."""
    command = [sys.executable, "-c", _PARENT, *map(str, arguments)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=ROOT, env=environment(OPENBLAS_NUM_THREADS="1"), **pipes) as parent:

        def ask():
            print(file=parent.stdin, flush=True)
            return int(parent.stdout.readline())

        @contextmanager
        def life():
            child = ask()
            try:
                yield
            finally:
                os.kill(child, signal.SIGKILL)
                status = ask()
            assert status == -signal.SIGKILL

        yield life
