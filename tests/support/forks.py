"""Library code in a process of its own, to be killed or to lose its rights, at the cost of a fork."""

import multiprocessing
import os
import signal
import warnings


def fork(work, *arguments):
    """Gives the exit code."""
    process = multiprocessing.get_context("fork").Process(target=work, args=arguments)
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        process.start()
    process.join()
    return process.exitcode


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def countdown(steps):
    """A function that kills its process once it has been called this often."""
    left = iter(range(steps))
    return lambda *_: next(left, None) is None and die()
