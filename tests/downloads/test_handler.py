import gzip
import json
import resource
import socketserver
import threading
from pathlib import Path

import pytest

from tests.support.pages import story
from tests.support.processes import scrapy
from tests.support.site import Reply
from tests.support.tls import PEM, ServerWithoutSecureRenegotiation, issue, server_context


@pytest.fixture
def download(tmp_path):
    """From each case's URL and meta to its text, "cut", or the reason why it failed."""

    def download(cases, *arguments, **options):
        (tmp_path / "cases").write_text(json.dumps(cases))
        spider = Path(__file__).with_name("probe.py")
        result = scrapy("runspider", spider, "-a", "cases=cases", *arguments, cwd=tmp_path, **options)
        assert "Traceback" not in result.stderr, result.stderr
        return dict(map(json.loads, result.stdout.splitlines()))

    return download


@pytest.fixture
def raw_server():
    """Gives each path its bytes, and keeps the connection open."""

    class Answer(socketserver.StreamRequestHandler):
        def handle(self):
            for line in self.rfile:
                if line.startswith(b"GET"):
                    self.wfile.write(server.answers[line.split()[1].decode().partition("?")[0]])

    class Server(socketserver.ThreadingTCPServer):
        daemon_threads, request_queue_size = True, 512

        def handle_error(self, request, client_address):
            """Idle connections are dropped."""

    with Server(("127.0.0.1", 0), Answer) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        server.answers, server.url = {}, "http://{}:{}".format(*server.server_address)
        yield server
        server.shutdown()


def test_300_hosts_that_keep_connections_open_need_only_256_files(download, raw_server):
    raw_server.answers["/"] = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 2\r\n\r\nok"
    names = [f"h{number}.test" for number in range(300)]
    outcomes = download(
        {name: (f"http://{name}:{raw_server.server_address[1]}/", {}) for name in names},
        env={"TEST_HOSTS": " ".join(f"{name}=127.0.0.1" for name in names)},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256)),
    )
    assert outcomes == dict.fromkeys(names, "ok")


def test_bad_headers_are_passed_over_and_cut_bodies_flagged(download, raw_server, site):
    cases = {}
    for number, line in enumerate(["Cache Control: no", "缓存: 否", ": x", "X(1): y", " X: y", "X : y"]):
        head = f"HTTP/1.1 200 OK\r\n{line}\r\nContent-Type: text/html\r\nContent-Length : 2\r\n\r\n"
        raw_server.answers[f"/{number}"] = head.encode() + b"ok"
        cases[line] = f"{raw_server.url}/{number}", {}
    expected = dict.fromkeys(cases, "ok")
    page = story(1).encode()
    packed, as_gzip = gzip.compress(page), {"Content-Encoding": "gzip"}
    for name, reply, outcome in [
        ("gzip", Reply(packed, headers=as_gzip), story(1)),
        ("cut-gzip", Reply(packed[:-150], headers=as_gzip), "cut"),
        ("no-length", Reply(iter([page])), story(1)),
        ("hung-up", Reply(iter([page[:-300]])), "cut"),
    ]:
        site[f"/{name}"], cases[name], expected[name] = reply, (f"{site.url}/{name}", {}), outcome
    assert download(cases) == expected


def test_each_old_server_is_named_and_its_allowance_accepts_no_other_fault(download, make_site, tmp_path):
    root = issue("root")
    middle = issue("middle", root)
    (tmp_path / "roots.pem").write_bytes(root.certificate.public_bytes(PEM))
    hosts = (f"127.0.0.{number}" for number in range(2, 99))

    def serve(name=None, issuer=middle, chain=(middle,), days=1, **options):
        host = next(hosts)
        context = server_context(tmp_path, issue(name or host, issuer, days), *chain, **options)
        site = make_site(host, tls=context)
        site["/"] = "ok"
        return site.url

    def serve_old():
        host = next(hosts)
        old_servers.append(ServerWithoutSecureRenegotiation(host, issue(host, root), "ok"))
        return old_servers[-1].url

    old_servers = []
    rows = [
        (serve(), None, "ok"),
        (serve(only_tls_1_0=True), None, "old_tls"),
        (serve(only_tls_1_0=True), "old-versions", "ok"),
        (serve(only_tls_1_0=True, days=-1), "old-versions", "bad_certificate"),
        (serve_old(), None, "old_renegotiation"),
        (serve_old(), "old-versions", "old_renegotiation"),
        (serve_old(), "old-renegotiation", "ok"),
        (serve(chain=()), None, "incomplete_chain"),
        (serve(chain=()), "incomplete-chain", "ok"),
        (serve(chain=(), days=-1), "incomplete-chain", "bad_certificate"),
        (serve("127.0.0.200", chain=()), "incomplete-chain", "bad_certificate"),
        (serve(issuer=None, chain=()), "incomplete-chain", "bad_certificate"),
        (serve("127.0.0.200"), None, "bad_certificate"),
        (serve("127.0.0.200", None, ()), "any-certificate", "ok"),
    ]
    # As on Windows and macOS, OpenSSL finds no roots of its own.
    outcomes = download(
        {url: (url, {"tls": [allowed] if allowed else None}) for url, allowed, _ in rows},
        *("-a", "roots=roots.pem"),
        env={"SSL_CERT_FILE": str(tmp_path / "none"), "SSL_CERT_DIR": str(tmp_path / "none")},
    )
    for server in old_servers:
        server.shutdown()
        server.server_close()
    assert [outcomes[url] for url, *_ in rows] == [outcome for *_, outcome in rows]
