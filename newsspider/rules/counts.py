"""Counts as portals print them: 3,456, 1.2万, 10万+, 阅读 12k."""

import re
from decimal import Decimal

from newsspider.text.characters import fold

_SCALES = {
    "": 1,
    "k": 10**3,
    "千": 10**3,
    "w": 10**4,
    "万": 10**4,
    "m": 10**6,
    "百万": 10**6,
    "千万": 10**7,
    "亿": 10**8,
}
_WORDS = (
    "(?:点击|阅读|浏览|评论|跟[帖贴]|回复|播放|热度|点赞|参与|分享|转发|收藏|讨论|搜索|指数|[人次条个量数赞票]"
    "|views?|reads?|comments?|clicks?|hits?|likes?|shares?|votes?|points?){0,4}"
)
_COUNT = re.compile(
    rf"[(\[]?{_WORDS}:?\(?(-?(?:\d{{1,3}}(?:,\d{{3}}){{1,4}}|\d{{1,15}})(?:\.\d{{1,6}})?)"
    rf"(k|w|m|[百千]?万|千|亿|)[+余多]?{_WORDS}[)\]]?"
)
_LONGEST = 60


def parse_count(text: str) -> int | float | None:
    """None for anything else that has digits, such as a date."""
    found = len(text) <= _LONGEST and _COUNT.fullmatch("".join(fold(text).split()))
    if not found:
        return None
    count = Decimal(found[1].replace(",", "")) * _SCALES[found[2]]
    return int(count) if count == int(count) else float(count)
