import pytest
from protego import Protego

from newsspider.listings.robots import only_for, product_token


@pytest.mark.parametrize(
    ("user_agent", "token"),
    [
        ("newsspider/0.1 (news collector)", "newsspider"),
        ("Mozilla/5.0 (X11) NewsSpider/2 +mailto:a@b.example", "newsspider"),
        ("Mozilla/5.0 (compatible; Desk-Bot/1.0)", "desk-bot"),
        ("research/1", "research"),
    ],
)
def test_the_product_token(user_agent, token):
    assert product_token(user_agent) == token


@pytest.mark.parametrize(
    ("named", "is_ours"),
    [
        ("NEWSSPIDER", True),
        ("newsspider/0.1 # us", True),
        ("news", False),
        ("newsspider-x", False),
        ("", False),
    ],
)
def test_only_a_group_for_the_whole_token_is_ours(named, is_ours):
    robots = f"User-agent: *\rAllow: /\r\rUser-agent: other\ruser-agent:{named}\rDisallow: /"
    assert (
        Protego.parse(only_for("newsspider", robots)).can_fetch("http://a.example/", "newsspider") != is_ours
    )
