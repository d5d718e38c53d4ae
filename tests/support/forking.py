"""Starts `python -m scrapy` by forking a process that has loaded the project's requirements. Linux only.

Loading them is most of the cost of a small crawl. The fork runs the command from its start, and is the
caller's child, with its own pipes, signals and exit status.
"""

import atexit
import ctypes
import inspect
import itertools
import json
import os
import socket
import subprocess
import sys

_SET_CHILD_SUBREAPER = 36
# Two origins take turns, so that a run does not hash strings as the run before it did.
_turns, _lines = itertools.cycle(range(2)), {}


class Forked(subprocess.Popen):
    """Takes `python -m scrapy ...`, with pipes for stdout and stderr, and always the same `cwd`."""

    def _execute_child(self, *arguments):
        given = inspect.signature(super()._execute_child).bind(*arguments).arguments
        if (turn := next(_turns)) not in _lines:
            _lines[turn] = _start_origin(given["cwd"], given["env"])
        line, pipes = _lines.pop(turn), [given["c2pwrite"], given["errwrite"]]
        prctl = ctypes.CDLL(None).prctl
        prctl(_SET_CHILD_SUBREAPER, 1)  # The fork is orphaned at once, and this process adopts it.
        try:
            socket.send_fds(line, [json.dumps([self.args[3:], given["env"]]).encode()], pipes)
            self.pid, self._child_created = int(line.recv(32)), True
            _lines[turn] = line  # Not after a test's time ran out here, or the next would get this answer.
        finally:
            prctl(_SET_CHILD_SUBREAPER, 0)
            for pipe in pipes:
                os.close(pipe)
            self._closed_child_pipe_fds = True


def _start_origin(folder, environment):
    line, far_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
    command = [sys.executable, "-m", "tests.support.origin", str(far_end.fileno())]
    # Python sets up its streams for the kind of file that they are at first.
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with far_end:
        origin = subprocess.Popen(
            command, cwd=folder, env=environment, pass_fds=[far_end.fileno()], **streams
        )

    @atexit.register
    def stop():
        line.close()
        origin.communicate()

    assert line.recv(32), origin.communicate()[1].decode()
    return line
