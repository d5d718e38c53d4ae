"""Users' regular expressions. One that runs away on some page counts as finding nothing there."""

import logging
from itertools import islice

import regex

PREFIX = "regex:"
TIME_LIMIT = 1.0
MOST_MATCHES = 10_000

logger = logging.getLogger(__name__)


def compile_regex(expression: str) -> regex.Pattern[str]:
    try:
        return regex.compile(expression)
    except (regex.error, RecursionError, OverflowError) as error:
        raise ValueError(f"not a regular expression: {error}") from None


def find_all(pattern: regex.Pattern[str], text: str, most: int = MOST_MATCHES) -> list[regex.Match[str]]:
    try:
        return list(islice(pattern.finditer(text, timeout=TIME_LIMIT), most))
    except TimeoutError:
        logger.warning("Gave up on %s%s after %g s", PREFIX, pattern.pattern, TIME_LIMIT)
        return []
