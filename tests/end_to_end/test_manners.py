"""Politeness and safety, as the sites see them."""

import datetime
import ipaddress
import ssl
import threading
import time

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.pages import add_stories, listing, path_of, story, titles
from tests.support.processes import finish, free_port, scrapy
from tests.support.site import Reply, redirect

# The server stamps a request when its thread gets to run, which on a busy machine may be late.
SLACK = 0.75


def robots(text):
    return Reply(text, kind="text/plain")


def span(site):
    return sum(site.gaps())


def test_by_default_a_host_is_asked_once_a_second_and_told_who_asks(site, tmp_path):
    site["/"] = listing(*add_stories(site, range(3)))
    result = scrapy(
        "crawl", "news", "-a", f"seeds=127.0.0.1:{site.port}", "-a", f"library={tmp_path}", "-L", "INFO"
    )
    assert "3 new" in result.stdout
    assert len(site.log) == 5
    assert span(site) > 4 - SLACK
    assert all(asked.headers["User-Agent"].startswith("newsspider/") for asked in site.log)
    assert "Enabled extensions" in result.stderr
    assert "listening" not in result.stderr.lower()


def test_crawl_delay_and_the_group_for_this_crawler(site, collector):
    site["/robots.txt"] = robots(
        f"User-agent: *\nDisallow: /\n\nUser-agent: newsspider\nCrawl-delay: 1\nDisallow: {path_of(0)}"
    )
    site["/"] = listing(*add_stories(site, range(3)))
    collector.crawl(site)
    assert collector.titles() == titles([1, 2])
    assert span(site) > 3 - SLACK


def test_a_failing_robots_txt_forbids_everything_until_the_next_run(site, collector):
    site["/robots.txt"] = Reply(status=503)
    site["/"] = story(1)
    assert "robots.txt answers HTTP 503" in collector.crawl(site, status=1).stderr
    assert site.paths == []
    site["/robots.txt"] = Reply(status=403)
    collector.crawl(site)
    assert collector.titles() == titles([1])


def test_retry_after_rests_the_whole_host(site, collector):
    replies = iter([Reply(status=429, headers={"Retry-After": 2}), story(1)])
    site["/"] = lambda asked: next(replies)
    collector.crawl(site)
    assert site.gaps()[-1] > 1.95
    assert collector.titles() == titles([1])


def test_a_long_retry_after_leaves_the_host_alone_in_the_next_run_too(site, collector):
    site["/"] = Reply(status=503, headers={"Retry-After": 7200})
    for _ in range(2):
        assert "host asks for a long wait" in collector.crawl(site, status=1).stderr
    assert site.paths == ["/"]


def test_a_time_out_is_retried_and_a_stuck_host_holds_up_no_other(site, make_site, collector):
    stuck, released = make_site("127.0.0.2"), threading.Event()
    stuck["/"] = listing(*map(path_of, range(100, 112)))
    stuck.otherwise = lambda asked: Reply(status=404) if "robots" in asked.path or released.wait(60) else None
    site["/"] = listing("/1/")
    for number in range(1, 10):
        site[f"/{number}/"] = listing(f"/{number + 1}/", *add_stories(site, [number]))
    site["/10/"] = lambda asked: released.set() or listing()
    collector.run(
        seeds=f"{stuck.url},{site.url}", depth=0, CONCURRENT_REQUESTS=3, CONCURRENT_REQUESTS_PER_DOMAIN=2
    )
    assert collector.titles() == titles(range(1, 10))
    assert stuck.repeated() == []

    replies = iter([lambda: time.sleep(3), lambda: story(50)])
    site["/slow.html"] = lambda asked: next(replies)() or ""
    assert "1 new" in collector.crawl(site, "/slow.html", scope="path", depth=1, DOWNLOAD_TIMEOUT=2).stdout


def test_private_addresses_are_refused_unless_they_are_seeds(site, make_site, collector):
    inner = make_site("127.0.0.2")
    inner.otherwise = lambda asked: story(2)
    port = inner.port
    spellings = [
        f"http://{host}:{port}/a" for host in ("127.0.0.2", "2130706434", "0x7f.2", "intranet.example")
    ]
    site["/"] = listing(*spellings, "/away", path_of(1))
    site["/away"] = redirect(f"{inner.url}/b")
    site[path_of(1)] = story(1, pictures=[f"{inner.url}/c.png", "/d.png"])
    site["/d.png"] = redirect(f"http://intranet.example:{port}/d.png")
    names = {"TEST_HOSTS": "intranet.example=127.0.0.2"}

    result = collector.crawl(site, scope="web", env=names)

    assert inner.log == []
    assert collector.titles() == titles([1])
    assert "Pictures not saved: 2 private address (NEWS_ALLOW_PRIVATE" in result.stdout


def test_the_proxy_in_the_environment_is_used(site, collector):
    site["http://news.example/"] = story(1)
    collector.run(seeds="http://news.example/", env={"http_proxy": site.url})
    assert collector.titles() == titles([1])


@pytest.fixture
def secure_site(make_site, tmp_path):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=test")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    certificate = builder.add_extension(address, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (tmp_path / "site.pem").write_bytes(certificate.public_bytes(pem) + private)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "site.pem")
    return make_site(tls=context)


def test_an_untrusted_certificate_is_refused_with_the_setting_named(secure_site, collector):
    secure_site["/"] = story(1)
    assert "DOWNLOAD_VERIFY_CERTIFICATES" in collector.crawl(secure_site, status=1).stderr
    assert secure_site.log == []
    assert "1 new" in collector.crawl(secure_site, DOWNLOAD_VERIFY_CERTIFICATES=False).stdout


def test_a_seed_without_a_scheme_falls_back_to_http(site, collector):
    site["http://news.example/"] = story(1)
    proxies = {"http_proxy": site.url, "https_proxy": f"http://127.0.0.1:{free_port()}"}
    collector.run(seeds="https://news.example", env=proxies, status=1)
    assert "1 new" in collector.run(seeds="news.example", env=proxies).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"deph": 2}, "unknown argument 'deph'; did you mean depth?"),
        ({"scope": "planet"}, "scope must be 'path', 'host', 'site' or 'web', not 'planet'"),
        ({"topic": '"open'}, "topic"),
        ({"seeds": "missing.txt"}, "missing.txt"),
        ({"library": "/dev/null/library"}, "cannot write to the library"),
    ],
)
def test_a_wrong_argument_is_one_line(site, collector, arguments, message):
    result = finish(collector.start(**{"seeds": site.url} | arguments))
    assert (result.returncode, result.stdout) == (2, "")
    [line] = result.stderr.splitlines()
    assert message in line
    assert not collector.folder.exists()


def test_no_seed_reachable_is_one_line(collector):
    url = f"http://127.0.0.1:{free_port()}/"
    result = collector.run(seeds=url, status=1)
    assert (
        result.stdout + result.stderr == f"newsspider: no seed could be fetched: {url}: connection refused\n"
    )


def test_scrapys_own_tools_still_work_in_the_project(site):
    site["/"] = story(1)
    result = scrapy("shell", site.url, "-c", "response.css('h1::text').get()", "-s", "DOWNLOAD_DELAY=0")
    assert result.stdout.split() == titles([1]), result.stderr
