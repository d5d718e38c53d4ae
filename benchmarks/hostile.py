"""Check that `newsspider.extract` takes linear time on pages made to slow it down. Exits 1 if it does not."""

import argparse
import random
import sys
import time
from collections.abc import Callable

from newsspider import extract

GROWTH = 4
# Quadratic work would take 16 times as long.
MAX_RATIO = 9
# Shorter times are mostly noise.
MIN_SECONDS = 0.05

SENTENCE = "今天上午，市图书馆新馆正式对外开放。"


def repeated(unit: str, before: str = "", after: str = "") -> Callable[[int], str]:
    """`{}` in the unit is its number."""
    return lambda count: before + "".join(map(unit.format, range(count))) + after


PAGES: dict[str, Callable[[int], str | bytes]] = {
    "nested divs": repeated("<div>"),
    "nested divs with text": repeated("<div>a, b."),
    "nested formatting": repeated("<b id={}>x"),
    "nested tables": repeated("<table><td>"),
    "misnested tags": repeated("<b><div></b>"),
    "reopened formatting": repeated("<p>x", before="<p>" + repeated("<b id={}>")(300)),
    "distinct tags": repeated("<x{0}></x{0}>"),
    "attributes": repeated(' a{}=">"', before="<p", after=">x"),
    "repeated body": repeated("<body a{}>"),
    "paragraphs": repeated(f"<p>{SENTENCE}</p>"),
    "pictures": repeated("<img src={}.jpg>", before=f"<p>{SENTENCE}", after=SENTENCE),
    "linked lines": repeated(f"<p><b><a href={{}}>新馆</a></b><p>{SENTENCE}", before="<h1>新馆开放</h1>"),
    "cells of many lines": repeated("<td>甲<br>{}", before=f"<p>{SENTENCE}<table>"),
    "floats": repeated("<div style=float:left>图</div>馆", before=f"<div>{SENTENCE}"),
    "unclosed strings": repeated("body:'\\", before="<script>"),
    "random bytes": lambda count: random.Random(1).randbytes(50 * count),
}


def seconds(page: str | bytes) -> float:
    start = time.process_time()
    extract(page, "https://example.cn/")
    return time.process_time() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200_000, help="units in the larger page of each kind")
    count = parser.parse_args().count
    worst = 0.0
    for name, make in PAGES.items():
        page = make(count)
        small, large = seconds(make(count // GROWTH)), seconds(page)
        ratio = large / max(small, MIN_SECONDS)
        worst = max(worst, ratio)
        size = len(page.encode() if isinstance(page, str) else page) / 1e6
        print(f"{name:24}{size:6.1f} MB{large:7.2f} s{ratio:6.1f} times a page {GROWTH} times smaller")
    return int(worst > MAX_RATIO)


if __name__ == "__main__":
    sys.exit(main())
