"""What the crawl benchmarks share: a light loopback server in its own process, and a measured crawl."""

import asyncio
import multiprocessing
import os
import socket
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

import psutil

ROOT = Path(__file__).resolve().parents[1]
# Or a key would be made in the user's home folder.
os.environ["NEWS_SECRET_KEY"] = "the key of the benchmarks"
FULL_SPEED = {
    "DOWNLOAD_DELAY": 0,
    "AUTOTHROTTLE_ENABLED": False,
    "CONCURRENT_REQUESTS": 16,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
}
# From a path and a host to the page, or to None.
Pages = Callable[[str, str], bytes | None]


@dataclass
class Server:
    urls: list[str]
    log_file: Path

    def requests(self) -> list[tuple[float, str]]:
        """The time and path of each request since the last call."""
        lines = self.log_file.read_text().splitlines()
        self.log_file.write_text("")
        return [(float(at), path) for at, path in (line.split(" ", 1) for line in lines)]


@dataclass
class Measured:
    seconds: float
    peak_megabytes: float
    output: str


@contextmanager
def serve(make_pages: Callable[[str], Pages], hosts: int = 1, latency: float = 0) -> Iterator[Server]:
    """`make_pages` is given the first host's URL."""
    sockets = [socket.create_server((f"127.0.0.{number + 1}", 0), backlog=512) for number in range(hosts)]
    urls = ["http://{}:{}".format(*listener.getsockname()) for listener in sockets]
    with tempfile.TemporaryDirectory() as folder:
        server = Server(urls, Path(folder, "requests"))
        server.log_file.touch()
        work = _answer(sockets, make_pages(urls[0]), latency, server.log_file)
        process = multiprocessing.get_context("fork").Process(target=asyncio.run, args=[work], daemon=True)
        process.start()
        work.close()
        try:
            yield server
        finally:
            process.kill()


def crawl(**named: Any) -> Measured:
    """`scrapy crawl news` into a new library. Names in capitals are settings."""
    with tempfile.TemporaryDirectory() as library:
        return run_scrapy(["crawl", "news"], ROOT, {"library": library} | named)


def start_scrapy(
    words: Sequence[str], folder: Path, named: dict[str, Any], output: Any = DEVNULL, proxy: str = ""
) -> psutil.Popen:
    flags = [
        word
        for name, value in named.items()
        for word in ("-s" if name.isupper() else "-a", f"{name}={value}")
    ]
    environment = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    if proxy:
        environment |= {"http_proxy": proxy, "https_proxy": proxy}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # Installed libraries have theirs too.
    environment["PYTHONPATH"] = str(ROOT / "tests/support/guard")  # Nothing but loopback can be reached.
    command = [sys.executable, "-m", "scrapy", *words, *flags]
    return psutil.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)


def run_scrapy(words: Sequence[str], folder: Path, named: dict[str, Any]) -> Measured:
    with tempfile.TemporaryFile("w+") as output:
        started, peak = time.monotonic(), 0
        process = start_scrapy(words, folder, named, output)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(one.memory_info().rss for one in (process, *process.children())))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.25)
        seconds = time.monotonic() - started
        output.seek(0)
        text = output.read()
    if process.returncode:
        sys.exit(text)
    return Measured(seconds, peak / 2**20, text)


async def _answer(sockets: list[socket.socket], pages: Pages, latency: float, log_file: Path) -> None:
    log = os.open(log_file, os.O_WRONLY | os.O_APPEND)

    async def talk(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        host = writer.get_extra_info("sockname")[0]
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                path = (await reader.readuntil(b"\r\n\r\n")).split(b" ")[1].decode()
                os.write(log, f"{time.monotonic()} {path}\n".encode())
                body = pages(path, host)
                if latency:
                    await asyncio.sleep(latency)
                status = b"404 Not Found" if body is None else b"200 OK"
                head = b"HTTP/1.1 %s\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n"
                writer.write(head % (status, len(body or b"")) + (body or b""))
                await writer.drain()
        writer.close()

    servers = [await asyncio.start_server(talk, sock=listener) for listener in sockets]
    await asyncio.gather(*(server.serve_forever() for server in servers))
