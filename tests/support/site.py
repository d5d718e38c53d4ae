"""A web site on loopback whose pages the test sets, and which notes every request."""

import socket
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from typing import NamedTuple


@dataclass
class Reply:
    """`body` may be an iterator of chunks, which is sent without a length."""

    body: object = b""
    status: int = 200
    kind: str | None = "text/html; charset=utf-8"
    headers: dict = field(default_factory=dict)


class Asked(NamedTuple):
    path: str
    headers: dict
    at: float
    method: str = "GET"
    body: bytes = b""


def redirect(location, status=302, **headers):
    return Reply(status=status, headers={"Location": location, **headers})


class Site:
    """A page is a text, a `Reply`, or a function from `Asked` to one. `otherwise` answers the other paths."""

    def __init__(self, host="127.0.0.1", tls=None, port=0):
        self.pages = {}
        self.otherwise = lambda asked: Reply("<h1>404</h1>", 404)
        self.log = []
        self._server = (_Server6 if ":" in host else _Server)((host.strip("[]"), port), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.host, self.port = host, self._server.server_address[1]
        self.url = f"{'https' if tls else 'http'}://{host}:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def __getitem__(self, path):
        return self.pages[path]

    def __setitem__(self, path, page):
        self.pages[path] = page

    @property
    def paths(self):
        return [asked.path for asked in self.log if asked.path != "/robots.txt"]

    def repeated(self):
        return [path for path, count in Counter(self.paths).items() if count > 1]

    def gaps(self):
        times = sorted(asked.at for asked in self.log)
        return [later - earlier for earlier, later in pairwise(times)]

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        """Crawlers hang up, and get killed."""


class _Server6(_Server):
    address_family = socket.AF_INET6


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        site, asked = (
            self.server.site,
            Asked(self.path, dict(self.headers), time.monotonic(), self.command, sent),
        )
        site.log.append(asked)
        reply = site.pages.get(self.path, site.otherwise)
        reply = reply(asked) if callable(reply) else reply
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        framing = {"Content-Length": len(body)} if isinstance(body, bytes) else {"Connection": "close"}
        self.send_response(reply.status)
        for name, value in ({"Content-Type": reply.kind} | framing | reply.headers).items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        with suppress(OSError):
            for chunk in [body] if isinstance(body, bytes) else body:
                self.wfile.write(chunk)

    do_POST = do_GET

    def log_message(self, *_):
        pass
