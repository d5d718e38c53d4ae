"""The baseline of `crawl.py`: a stock CrawlSpider that writes what trafilatura finds to .txt files."""

from hashlib import sha1
from pathlib import Path

from scrapy.http import TextResponse
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule
from trafilatura import bare_extraction


class StockSpider(CrawlSpider):
    name = "stock"
    allowed_domains = ["127.0.0.1"]
    rules = [Rule(LinkExtractor(), callback="save", follow=True)]

    def __init__(self, seed: str, folder: str) -> None:
        super().__init__()
        self.start_urls, self.folder = [seed], Path(folder)

    def save(self, response: TextResponse) -> None:
        if found := bare_extraction(response.text, url=response.url, with_metadata=True):
            file = self.folder / f"{sha1(response.url.encode()).hexdigest()}.txt"
            file.write_text(f"{found.title}\n{found.date}\n\n{found.text}", "utf-8")
