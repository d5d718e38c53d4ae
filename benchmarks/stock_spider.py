"""The baseline of `sites.py`: a stock CrawlSpider that yields what trafilatura finds."""

from collections.abc import Iterator

from scrapy.http import TextResponse
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule
from trafilatura import bare_extraction


class StockSpider(CrawlSpider):
    name = "stock"
    rules = [Rule(LinkExtractor(), callback="read", follow=True)]

    def __init__(self, seed: str, domain: str) -> None:
        super().__init__()
        self.start_urls, self.allowed_domains = [seed], [domain]

    def read(self, response: TextResponse) -> Iterator[dict[str, str | None]]:
        if found := bare_extraction(response.text, url=response.url, with_metadata=True):
            fields = {"title": found.title, "published": found.date, "text": found.text}
            yield {"url": response.url, "source": None} | fields  # It has no field for the credited outlet.
