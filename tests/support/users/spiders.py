import datetime

import scrapy
from scrapy.http import JsonRequest

from newsspider.spiders.news import NewsSpider


class Poster(NewsSpider):
    name = "poster"

    async def parse(self, response):
        if response.url.endswith("/"):
            extras = {
                "cb_kwargs": {"day": datetime.date(2026, 3, 5), "pair": (1, b"\xff")},
                "errback": self.missed,
            }
            extras |= {"headers": {"X-Own": "1"}, "meta": response.meta | {"mine": {1: "一"}}}
            yield JsonRequest(response.urljoin("/api"), data={"page": 1}, callback=self.rows, **extras)
            yield response.follow("/nothing", self.rows, **extras)
            yield response.follow("/lambda", lambda answer: {"lambda": answer.status})
            for _ in range(2):
                yield response.follow("/twice", self.counted, dont_filter=True)
                yield response.follow("/once", self.counted)
        async for output in super().parse(response):
            yield output

    def rows(self, response, day, pair):
        yield {"got": repr((type(response.request).__name__, day, pair, response.meta["mine"]))}
        yield from response.follow_all(response.json())

    def missed(self, failure):
        yield {"missed": failure.value.response.status}

    def counted(self, response):
        pass


class Limited(NewsSpider):
    name = "limited"
    custom_settings = {"NEWS_LIMIT": 2}

    def __init__(self, site, **rest):
        super().__init__(start_urls=[site], **rest)


class Headlines(NewsSpider):
    name = "headlines"

    async def parse(self, response):
        yield {"kind": type(response).__name__, "h1": response.css("h1::text").get(), "flags": response.flags}
        async for output in super().parse(response):
            yield output


class Plain(scrapy.Spider):
    name = "plain"

    async def start(self):
        yield scrapy.Request(self.site)

    def parse(self, response):
        yield {"path": response.url.removeprefix(self.site), "depth": response.meta.get("depth", 0)}
        yield from response.follow_all(css="li a")
