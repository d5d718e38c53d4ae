import pytest

from newsspider.urls.sites import is_private

PRIVATE = ["127.1", "0", "10.0.0.1", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "017700000001"]
PRIVATE += [
    "::1",
    "[fe80::1]",
    "::ffff:10.0.0.1",
    "64:ff9b::7f00:1",
    "224.0.0.1",
    "LOCALHOST.",
    "a.localhost",
]


@pytest.mark.parametrize("host", PRIVATE)
def test_private(host):
    assert is_private(host)


@pytest.mark.parametrize("host", ["1.2.3.4", "2400::1", "198.18.0.5", "news.example", "163.example", ""])
def test_not_private_or_not_known_yet(host):
    assert not is_private(host)
