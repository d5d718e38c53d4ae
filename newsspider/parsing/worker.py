"""A reading process. It ends when its parent does, since its input then closes."""

import gc
import os
import pickle
import signal
import sys
from contextlib import suppress

from newsspider.config.periods import Period
from newsspider.parsing.capture import Capture
from newsspider.parsing.judge import NEWS_WORDS, Judge
from newsspider.parsing.parser import Parser
from newsspider.rules import Rules

SECONDS_A_PAGE = 20


def _end_after(seconds: float) -> None:
    """Of CPU time, which is known sooner than a hang. On Windows, only the parent keeps the time."""
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_PROF, seconds)


def serve() -> None:
    questions, answers = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        Parser(Judge("auto", NEWS_WORDS), Rules(), Period()).read(
            Capture("http://localhost/", b"<h1>Warm up", 0)
        )
        gc.freeze()
        gc.set_threshold(20_000)
        pickle.dump("ready", answers)
        answers.flush()
        while True:
            question = pickle.load(questions)
            if isinstance(question, Parser):
                parser = question
                continue
            _end_after(SECONDS_A_PAGE)
            try:
                answer: object = parser.read(*question)
            except Exception as error:
                answer = repr(error)[:500]
            _end_after(0)
            answers.write(pickle.dumps(answer, pickle.HIGHEST_PROTOCOL))
            answers.flush()
    os._exit(0)
