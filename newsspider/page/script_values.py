"""Single values in a page's scripts, for pages that are drawn by a browser."""

import json
import re
from functools import cache

from newsspider.page.metadata import tidy

# How many mentions of a key are tried.
MAX_TRIES = 40


def script_value(html: str, key: str) -> str:
    """The first string or number given to `key` in JSON, an object literal or an assignment."""
    position = 0
    for _ in range(MAX_TRIES):
        position = html.find(key, position + 1)
        if position < 0:
            break
        if match := _assignment(key).match(html, position):
            value = match["double"] or match["single"] or match["number"]
            if value and html.rfind("<script", 0, position) > html.rfind("</script", 0, position):
                return tidy(_unescaped(value))
    return ""


@cache
def _assignment(key: str) -> re.Pattern[str]:
    return re.compile(
        rf"(?<![\w.-]){key}(?:[\"']?\s?:|\s=)\s?"
        r"""(?:"(?P<double>(?:[^"\\\n]|\\.){0,400})"|'(?P<single>[^'\n]{0,400})'|(?P<number>\d{10,13}))"""
    )


def _unescaped(value: str) -> str:
    try:
        return str(json.loads(f'"{value}"'))
    except ValueError:
        return value
