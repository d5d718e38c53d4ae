"""Commands that start no crawl, run in the test's own process: a new Python costs a second each time."""

import io
from contextlib import redirect_stderr, redirect_stdout
from subprocess import CompletedProcess

import pytest
from scrapy.cmdline import execute
from scrapy.settings import Settings


def command(*arguments):
    """Like `processes.scrapy`."""
    words, settings = ["scrapy", *map(str, arguments)], Settings()
    settings.setmodule("newsspider.settings")
    settings["NEWS_DATABASE"] = None  # Whatever the environment says.
    stdout, stderr = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with redirect_stdout(stdout), redirect_stderr(stderr), pytest.raises(SystemExit) as ending:
        execute(words, settings)
    printed = (stream.buffer.getvalue().decode() for stream in (stdout, stderr))
    return CompletedProcess(arguments, ending.value.code, *printed)
