"""A crawl of real pages beside a stock Scrapy spider, by wall clock with start-up, in one run.

python benchmarks/crawl.py CORPUS
"""

import argparse
import random
import re
import tempfile
from pathlib import Path
from statistics import median

from corpus import load
from harness import FULL_SPEED, Pages, crawl, run_scrapy, serve

HOST = re.compile(rb"(?:https?:)?(?:\\?/){2}[a-zA-Z0-9-]+(?:\.[a-zA-Z0-9-]+)+(?::\d+)?")
LINK = re.compile(
    rb"""(<(?:a|area)\b(?:"[^"]*"|[^>"])*?\shref\s*=\s*)("[^"]*"|'[^']*'|[^\s>]+)""", re.IGNORECASE
)


def as_one_site(contents: list[bytes], url: str) -> Pages:
    """Every host in the pages becomes the server, and every link leads to a random one of them."""
    chance = random.Random(1)
    paths = [f"/page/{number}.html" for number in range(len(contents))]

    def rewritten(content: bytes) -> bytes:
        content = HOST.sub(url.encode(), content)
        return LINK.sub(lambda link: b'%s"%s"' % (link[1], chance.choice(paths).encode()), content)

    pages = dict(zip(paths, map(rewritten, contents), strict=True))
    pages["/"] = "".join(f'<a href="{path}">{path}</a>' for path in paths[:20]).encode()
    return lambda path, _: pages.get(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--runs", type=int, default=3, help="of newsspider; the median counts")
    parser.add_argument("--alone", action="store_true", help="leave the baseline out")
    options = parser.parse_args()
    contents = [sample.content for sample in load(options.corpus) if sample.set != "not-news"]
    with serve(lambda url: as_one_site(contents, url)) as server:

        def report(name: str, seconds: float) -> float:
            paths = [path for _, path in server.requests()]
            pages = len({path for path in paths if re.fullmatch(r"/page/\d+\.html", path)})
            print(f"{name}: {pages} pages, {len(paths)} requests, {seconds:.1f} s, {pages / seconds:.1f}/s")
            return pages / seconds

        seed = server.urls[0]
        runs = (crawl(seeds=seed, depth=0, images="no", **FULL_SPEED) for _ in range(options.runs))
        ours = median(report("newsspider", run.seconds) for run in runs)
        if not options.alone:
            with tempfile.TemporaryDirectory() as folder:
                spider = str(Path(__file__).with_name("stock_spider.py"))
                given = {"seed": seed, "folder": folder, "LOG_LEVEL": "INFO"} | FULL_SPEED
                stock = report("stock", run_scrapy(["runspider", spider], Path(folder), given).seconds)
            print(f"newsspider is {ours / stock:.1f} times as fast")


if __name__ == "__main__":
    main()
