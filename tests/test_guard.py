"""The tests' own guard. Auditing an event by hand opens no socket."""

import subprocess
import sys

from tests.support.processes import environment


def test_processes_are_refused_every_host_but_loopback(no_other_host_was_asked):
    def look_up(host):
        program = f"import sys; sys.audit('socket.getaddrinfo', {host!r}, 80, 0, 0, 0)"
        return subprocess.run(
            [sys.executable, "-c", program], env=environment(), capture_output=True, check=False
        )

    assert look_up("127.0.0.2").returncode == 0
    assert b"may not reach news.example" in look_up("news.example").stderr
    assert no_other_host_was_asked.read_text() == "news.example\n"
    no_other_host_was_asked.unlink()
