"""The demo site, served on loopback."""

import json
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from zoneinfo import ZoneInfo

from newsspider.demo.content import Article, Catalogue, load_content
from newsspider.demo.pages import BOARD_PATH, NAME, Resource, site_pages, site_pictures
from newsspider.demo.pictures import draw

# At the same address, a second demo finds its stories already stored.
_USUAL_PORT = 18747
_ZONE = ZoneInfo("Asia/Shanghai")
_RULES = """\
[[board]]
name = "点击排行"
portal = "{portal}"
url = "{url}"
rows = "css:#hot tr"
fields = {{ title = "css:a", url = "css:a::attr(href)", clicks = "css:td:last-child" }}
"""


@dataclass(frozen=True)
class Demo:
    seeds: list[str]
    topics_file: Path
    rules_file: Path
    topics: dict[str, str]
    # Publishes the next story that was held back, if there is one.
    publish: Callable[[], Article | None]
    webhook: str


@contextmanager
def serve_demo(held_back: int = 0, on_alert: Callable[[str], None] = print) -> Iterator[Demo]:
    content = load_content(datetime.now(_ZONE))
    with (
        _Server(content, held_back, on_alert) as server,
        tempfile.TemporaryDirectory(prefix="newsspider-demo-") as folder,
    ):
        address = f"http://127.0.0.1:{server.server_port}"
        demo = Demo(
            [f"{address}/"],
            Path(folder, "topics.toml"),
            Path(folder, "rules.toml"),
            content.topics,
            server.publish,
            f"{address}/alerts",
        )
        topics = (f"{json.dumps(name)} = {json.dumps(topic)}\n" for name, topic in content.topics.items())
        demo.topics_file.write_text("".join(topics), encoding="utf-8")
        demo.rules_file.write_text(_RULES.format(portal=NAME, url=address + BOARD_PATH), encoding="utf-8")
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield demo
        finally:
            server.shutdown()


class _Server(ThreadingHTTPServer):
    request_queue_size = 64  # A crawl opens more connections at once than the default five.

    def __init__(self, content: Catalogue, held_back: int, on_alert: Callable[[str], None]) -> None:
        try:
            super().__init__(("127.0.0.1", _USUAL_PORT), _Handler)
        except OSError:
            super().__init__(("127.0.0.1", 0), _Handler)
        self.on_alert = on_alert
        self._unpublished = content.articles[:held_back]
        self._content = replace(content, articles=content.articles[held_back:])
        self._pages = site_pages(self._content)
        self._pictures = site_pictures(content)

    def publish(self) -> Article | None:
        if not self._unpublished:
            return None
        article = replace(self._unpublished.pop(), published=datetime.now(_ZONE))
        self._content.articles.insert(0, article)
        self._pages = site_pages(self._content)
        return article

    def find(self, path: str) -> Resource | None:
        if path in self._pictures:
            return Resource("image/jpeg", draw(*self._pictures[path]))
        return self._pages.get(path)


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def handle(self) -> None:
        with suppress(ConnectionError):  # The crawl was stopped.
            super().handle()

    def do_GET(self) -> None:
        resource = self.server.find(self.path.partition("?")[0])
        if resource is None:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", resource.content_type)
        self.send_header("Content-Length", str(len(resource.body)))
        self.end_headers()
        self.wfile.write(resource.body)

    def do_POST(self) -> None:
        self.server.on_alert(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["text"])
        self.send_response(HTTPStatus.NO_CONTENT)
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        """The terminal belongs to the crawl."""
