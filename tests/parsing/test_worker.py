import pickle
import signal
import subprocess
import sys

import pytest

from newsspider.config.periods import Period
from newsspider.parsing.judge import Judge
from newsspider.parsing.parser import Parser
from newsspider.rules import Rules

PROGRAM = """
import time
from newsspider.parsing import worker
worker.SECONDS_A_PAGE = 0.2
worker.Parser.read = lambda self, question: exec(question) if isinstance(question, str) else None
worker.serve()
"""


@pytest.mark.parametrize(
    ("reading", "status"), [("time.sleep(0.6)", 0), ("while True: pass", -signal.SIGPROF)]
)
def test_only_a_pages_own_work_counts_against_its_time(reading, status):
    questions = pickle.dumps(Parser(Judge("auto", ()), Rules(), Period())) + pickle.dumps((reading,))
    worker = subprocess.run(
        [sys.executable, "-c", PROGRAM], input=questions, capture_output=True, check=False
    )
    assert (worker.returncode, worker.stdout.removeprefix(pickle.dumps("ready"))) == (
        status,
        b"" if status else pickle.dumps(None, pickle.HIGHEST_PROTOCOL),
    )
