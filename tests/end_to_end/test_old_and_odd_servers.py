import pytest

from tests.support.pages import add_stories, listing, story, titles
from tests.support.tls import PEM, issue, server_context


def test_ipv6_by_address_and_by_name_with_the_guard_on(make_site, collector):
    try:
        by_address, by_name, unnamed = (make_site("[::1]") for _ in range(3))
    except OSError:
        pytest.skip("this machine has no IPv6")
    named, other = f"http://www.six.test:{by_name.port}", f"http://other.six.test:{unnamed.port}"
    by_address["/"] = listing(*add_stories(by_address, [1]))
    by_name["/"] = listing(*add_stories(by_name, [2]), other + "/")
    hosts = {"TEST_HOSTS": "www.six.test=::1 other.six.test=::1"}
    result = collector.run(seeds=f"[::1]:{by_address.port},{named}", env=hosts)
    assert collector.titles() == titles([1, 2])
    assert by_address.log[0].headers["Host"] == f"[::1]:{by_address.port}"
    assert unnamed.log == []
    assert "private address" in result.stdout


def test_an_old_servers_fault_is_named_and_a_rule_accepts_it(make_site, collector, tmp_path):
    root = issue("root")
    (tmp_path / "root.pem").write_bytes(root.certificate.public_bytes(PEM))
    trusting = {"SSL_CERT_FILE": str(tmp_path / "root.pem")}
    site = make_site(tls=server_context(tmp_path, issue("127.0.0.1", root), only_tls_1_0=True))
    site["/news/1.html"] = story(1)
    assert 'tls = "old-versions"' in collector.crawl(site, "/news/1.html", env=trusting, status=1).stderr
    # robots.txt lies outside this match.
    (tmp_path / "rules.toml").write_text('[[site]]\nmatch = "127.0.0.1/news/"\ntls = "old-versions"')
    collector.crawl(site, "/news/1.html", env=trusting, rules=tmp_path / "rules.toml")
    assert collector.titles() == titles([1])
