import dataclasses

from itemadapter import ItemAdapter
from scrapy.dupefilters import RFPDupeFilter
from scrapy.robotstxt import PythonRobotParser
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from newsspider.pipelines.images import StoryImagesPipeline


class AsCopy:
    def process_item(self, item):
        return dataclasses.replace(item, source="副本")


class AsDict:
    def process_item(self, item):
        return ItemAdapter(item).asdict() | {"title": f"改：{item.title}"}


class NamedImages(StoryImagesPipeline):
    def file_path(self, request, response=None, info=None, *, item=None):
        return f"mine/{request.url.rpartition('/')[2]}"


class SetsHeader(BaseSpiderMiddleware):
    def get_processed_request(self, request, response):
        request.headers["X-Middleware"] = "yes"
        return request


class SkipsTwos(RFPDupeFilter):
    def open(self):
        print("dupefilter opened")

    def close(self, reason):
        print(f"dupefilter closed: {reason}")

    def request_seen(self, request):
        return request.url.endswith("2.html") or super().request_seen(request)


class ForbidsThrees(PythonRobotParser):
    def allowed(self, url, user_agent):
        return not url.endswith("3.html")
