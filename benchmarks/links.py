"""CPU time of reading a page's links, beside Scrapy's LinkExtractor in the same run.

python benchmarks/links.py CORPUS
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from corpus import load
from scrapy.http import HtmlResponse
from scrapy.linkextractors import LinkExtractor

from newsspider.page.document import parse
from newsspider.page.links import read_links
from newsspider.page.paging import story_paging


@contextmanager
def timed(seconds: Counter[str], name: str) -> Iterator[None]:
    start = time.process_time()
    yield
    seconds[name] += time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    samples = [sample for sample in load(parser.parse_args().corpus) if sample.set != "not-news"]
    seconds: Counter[str] = Counter()
    extractor = LinkExtractor()
    for sample in samples:
        document = parse(sample.content, sample.url)
        response = HtmlResponse(sample.url, body=document.html, encoding="utf-8")
        response.selector  # noqa: B018  Parsing is timed on neither side.
        with timed(seconds, "LinkExtractor"):
            extractor.extract_links(response)
        with timed(seconds, "read_links, links new"):
            read_links(document)
        with timed(seconds, "read_links, links seen before"):
            read_links(document)
        with timed(seconds, "story_paging"):
            story_paging(document)
    for name, total in seconds.items():
        print(
            f"{name:30} {1000 * total / len(samples):6.2f} ms a page  {total / seconds['LinkExtractor']:.2f}"
        )


if __name__ == "__main__":
    main()
