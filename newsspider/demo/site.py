"""The demo site, served on loopback."""

import json
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from zoneinfo import ZoneInfo

from newsspider.demo.content import Content, load_content
from newsspider.demo.pages import BOARD_PATH, NAME, Resource, site_pages, site_pictures
from newsspider.demo.scenes import draw

# At the same address, a second demo finds its stories already stored.
_USUAL_PORT = 18747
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


@contextmanager
def serve_demo() -> Iterator[Demo]:
    content = load_content(datetime.now(ZoneInfo("Asia/Shanghai")))
    with _Server(content) as server, tempfile.TemporaryDirectory(prefix="newsspider-demo-") as folder:
        address = f"http://127.0.0.1:{server.server_port}"
        demo = Demo([f"{address}/"], Path(folder, "topics.toml"), Path(folder, "rules.toml"))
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

    def __init__(self, content: Content) -> None:
        try:
            super().__init__(("127.0.0.1", _USUAL_PORT), _Handler)
        except OSError:
            super().__init__(("127.0.0.1", 0), _Handler)
        self._pages = site_pages(content)
        self._pictures = site_pictures(content)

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

    def log_message(self, format: str, *args: object) -> None:
        """The terminal belongs to the crawl."""
