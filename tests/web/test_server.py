"""The reader in a process of its own, as `watch` starts it."""

import socket
import subprocess
import sys

import psutil
import pytest

from newsspider.errors import NewsError
from newsspider.web.options import Reader
from newsspider.web.server import ReaderProcess
from tests.support.processes import ROOT, environment, is_listening, wait_until

PARENT = """
import sys, time
from newsspider.web.options import Reader
from newsspider.web.server import ReaderProcess
print((process := ReaderProcess(Reader(sys.argv[1], {}, port=0, edit=True))).address, flush=True)
time.sleep(600)
"""


def test_a_killed_parent_leaves_no_reader_behind(tmp_path):
    command = [sys.executable, "-c", PARENT, tmp_path / "new"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=ROOT, env=environment()) as parent:
        try:
            port = int(parent.stdout.readline().strip("/\n").rpartition(":")[2])
            assert is_listening(port)
            [child] = psutil.Process(parent.pid).children()
        finally:
            parent.kill()
    wait_until(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)
    wait_until(lambda: not is_listening(port))


def test_the_parent_learns_why_the_reader_cannot_start(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        reader = Reader(str(tmp_path), {}, port=taken.getsockname()[1])
        with pytest.raises(NewsError, match="already in use"):
            ReaderProcess(reader)
