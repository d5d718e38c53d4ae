"""Running the product as users do."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

from newsspider.browser.pool import find_programs

ROOT = Path(__file__).parents[2]
GUARD = Path(__file__).parent / "guard"
BROWSER = next(iter(find_programs(None)), None)
# Or a key would be made in the user's home folder.
os.environ["NEWS_SECRET_KEY"] = SECRET_KEY = "the key of the tests"


def environment(**extra):
    """No proxy, no settings from outside, and no host but loopback."""
    unwanted = ("NEWS_", "SCRAPY_", "AWS_", "PYTHONDONTWRITEBYTECODE")
    kept = {
        k: v for k, v in os.environ.items() if not (k.lower().endswith("_proxy") or k.startswith(unwanted))
    }
    if BROWSER:
        kept |= {"PATH": f"{GUARD}{os.pathsep}{kept['PATH']}", "TEST_BROWSER": BROWSER}
    key = {"NEWS_SECRET_KEY": SECRET_KEY}
    return kept | {"PYTHONPATH": str(GUARD), "PYTHONUTF8": "1", "COLUMNS": "200"} | key | extra


def start_scrapy(*arguments, env=None, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": ROOT} | options
    command = [sys.executable, "-m", "scrapy", *map(str, arguments)]
    return subprocess.Popen(command, env=environment(**env or {}), encoding="utf-8", **options)


def finish(process, timeout=90):
    try:
        stdout, stderr = process.communicate(timeout=timeout)
    except subprocess.TimeoutExpired:
        process.kill()
        raise AssertionError(f"still running after {timeout} s:\n{process.communicate()}") from None
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def scrapy(*arguments, **options):
    return finish(start_scrapy(*arguments, **options))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=60):
    """A costly condition is tested less often, to leave the processor to what is waited for."""
    deadline = time.monotonic() + seconds
    while True:
        before = time.thread_time()
        if result := condition():
            return result
        assert time.monotonic() < deadline, f"waited {seconds} s in vain"
        time.sleep(min(max(0.02, 10 * (time.thread_time() - before)), 1))


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
