import pytest

from newsspider.urls import Scope, host_of, site_of


@pytest.mark.parametrize(
    ("authority", "host", "site"),
    [
        ("me@News.Paper.com.cn:81", "news.paper.com.cn", "paper.com.cn"),
        ("a.b.github.io", "a.b.github.io", "b.github.io"),
        ("edu.gd.gov.cn", "edu.gd.gov.cn", "gd.gov.cn"),
        ("www.gov.cn", "www.gov.cn", "www.gov.cn"),
        ("www.paper.zj.cn", "www.paper.zj.cn", "paper.zj.cn"),
        ("news.paper.test", "news.paper.test", "paper.test"),
        ("127.0.0.2:8000", "127.0.0.2", "127.0.0.2"),
        ("[::1]:8000", "::1", "::1"),
        ("localhost", "localhost", "localhost"),
    ],
)
def test_host_and_site(authority, host, site):
    url = f"http://{authority}/a.b?c=d.e"
    assert (host_of(url), site_of(url)) == (host, site)


@pytest.mark.parametrize(
    ("url", "narrowest"),
    [
        ("http://a.test/news/2024/1.html", "path"),
        ("https://www.a.test/news", "path"),
        ("https://www.a.test/newsletter/", "host"),
        ("https://www.a.test/", "host"),
        ("https://www.a.test:8443/news/", "site"),
        ("https://m.a.test/news/", "site"),
        ("https://www.a.test.b.test/news/", "web"),
    ],
)
@pytest.mark.parametrize("seed", ["news", "news/", "news/index.html?a=1"])
def test_each_scope_holds_the_narrower_ones(seed, url, narrowest):
    kinds = ["path", "host", "site", "web"]
    allowing = [kind for kind in kinds if Scope(kind, [f"https://www.a.test/{seed}"]).allows(url)]
    assert allowing == kinds[kinds.index(narrowest) :]
