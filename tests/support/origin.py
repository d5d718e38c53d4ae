"""The process that `forking.py` forks. It ends when its line is closed."""

import gc
import inspect
import json
import os
import runpy
import socket
import subprocess
import sys
import time
import uuid
from importlib import import_module
from unittest.mock import patch

# Nothing that starts a thread or reads the environment, as Twisted's reactor and the settings do.
LOADED = """
    scrapy.cmdline scrapy.commands.bench scrapy.commands.check scrapy.commands.shell scrapy.core.engine
    scrapy.core.downloader.handlers.http11 scrapy.downloadermiddlewares.cookies scrapy.pipelines.images
    twisted.internet.asyncioreactor sqlalchemy.dialects.postgresql sqlalchemy.dialects.sqlite sqlite3
    annotated_types pydantic.types PIL.Image PIL.ImageOps filelock protego regex selectolax.lexbor tomllib
    warcio pydantic.fields newsspider.parsing.worker newsspider.runtime.launch newsspider.runtime.run
    newsspider.spiders.news newsspider.scheduler newsspider.downloads newsspider.pipelines.images
    newsspider.pipelines.attachments newsspider.pipelines.database psycopg
"""


class ForkedReader(subprocess.Popen):
    """Runs a `python -c` with pipes for stdin and stdout, in a process group of its own."""

    def _execute_child(self, *arguments):
        given = inspect.signature(super()._execute_child).bind(*arguments).arguments
        pipes = given["p2cread"], given["c2pwrite"]
        self.pid, self._child_created = os.fork(), True
        if not self.pid:
            os.setpgid(0, given["process_group"])
            for number, pipe in enumerate(pipes):
                os.dup2(pipe, number)
            os.closerange(3, 1024)
            _, _, program, *sys.argv[1:] = self.args
            try:
                exec(program, {})
            except BaseException:
                sys.excepthook(*sys.exc_info())
            os._exit(1)
        for pipe in pipes:
            os.close(pipe)


def load():
    for name in LOADED.split():
        import_module(name)
    from newsspider import extract
    from tests.support.pages import listing, story

    for page in (story(1), listing("/news/1.html")):  # Compiles the patterns that most pages need.
        extract(page, "http://news.example/")
    assert {"newsspider.settings", "twisted.internet.reactor"}.isdisjoint(sys.modules)


def wait_to_be_forked(line):
    """Returns only in a fork, with its arguments."""
    while True:
        order, pipes, *_ = socket.recv_fds(line, 2**18, 2)
        if not order:
            os._exit(0)
        reading, writing = os.pipe()
        if not (middle := os.fork()):
            if fork := os.fork():
                os.write(writing, b"%d" % fork)
                os._exit(0)
            for number, pipe in enumerate(pipes, 1):
                os.dup2(pipe, number)
        for end in (writing, *pipes):
            os.close(end)
        with os.fdopen(reading, "rb", buffering=0) as number:
            if not middle:
                return json.loads(order)
            os.waitpid(middle, 0)  # From now on the fork is the caller's child.
            line.send(number.read(32))


if __name__ == "__main__":
    gc.disable()
    load()
    gc.freeze()
    gc.enable()
    with socket.socket(fileno=int(sys.argv[1])) as line:
        line.send(b"ready")
        sys.argv[1:], environment = wait_to_be_forked(line)
    os.environ.clear()
    os.environ.update(environment)
    # What a process notes of itself as it loads.
    workers = import_module("newsspider.runtime.workers")
    workers.LAUNCHED = time.monotonic()
    import_module("newsspider.library.files.stores")._PROCESS = uuid.uuid4().hex
    # A crawl has no threads yet when it starts its first readers. Later ones start afresh.
    workers.start_early = patch("subprocess.Popen", ForkedReader)(workers.start_early)
    runpy.run_module("scrapy", run_name="__main__", alter_sys=True)
