"""A plain spider that downloads through the handler alone, and says how each download ended."""

import json
from pathlib import Path

import certifi
import scrapy


class Probe(scrapy.Spider):
    name = "probe"
    custom_settings = {
        "DOWNLOAD_HANDLERS": dict.fromkeys(("http", "https"), "newsspider.downloads.Handler"),
        "DOWNLOAD_VERIFY_CERTIFICATES": True,
        "HTTPERROR_ALLOW_ALL": True,
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
        "COOKIES_ENABLED": False,
        "CONCURRENT_REQUESTS": 300,
    }

    async def start(self):
        if roots := getattr(self, "roots", None):
            certifi.where = lambda: roots
        for name, (url, meta) in json.loads(Path(self.cases).read_text()).items():
            yield scrapy.Request(url, meta=meta | {"name": name}, errback=self.failed, dont_filter=True)

    def parse(self, response):
        self.say(response.request, "cut" if "cut" in response.flags else response.text)

    def failed(self, failure):
        self.say(failure.request, getattr(failure.value, "reason", repr(failure.value)))

    def say(self, request, outcome):
        print(json.dumps([request.meta["name"], outcome]))
