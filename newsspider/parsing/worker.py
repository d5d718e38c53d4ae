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
# Reading it loads the tables and patterns that a story needs, while the crawl is still starting.
_SAMPLE = (
    '<title>示例新闻的标题_示例网</title><a href="http://example.com/list/">首页</a><h1>示例新闻的标题</h1>'
    "<div>2026-01-01 09:00 来源：示例日报 作者：张三</div><div>"
    + "<p>记者获悉，这一段文字只是为了让读取页面的代码先运行一次，其中没有任何消息。</p>" * 5
    + '<p><img src="/1.jpg"></p><p>责任编辑：李四</p></div><a href="1_2.html">下一页</a>'
)


def _end_after(seconds: float) -> None:
    """Of CPU time, which is known sooner than a hang. On Windows, only the parent keeps the time."""
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_PROF, seconds)


def serve() -> None:
    questions, answers = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        sample = Capture("http://www.example.com/news/2026/1.html", _SAMPLE.encode(), 0)
        Parser(Judge("auto", NEWS_WORDS), Rules(), Period()).read(sample)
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
