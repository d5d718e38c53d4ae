import random

import pytest

from newsspider.browser.needs import Need
from newsspider.frontier.parameters import is_as_linked, is_noise, suspects_among
from newsspider.page.links import Link, Links
from newsspider.page.model import Page, Picture
from newsspider.parsing.parser import Context, Parsed
from newsspider.urls.aliases import IdleParameters, parameter_keys, parameters_of, without

SITE = "http://a.example"
ONE, OTHER = "临江市今天开通三条公交线路", "白沙镇新建水库通过验收"


def links(*written):
    return [Link(SITE + path, text) for path, _, text in (one.partition(" ") for one in written)]


def idle(path, name):
    return IdleParameters(frozenset([parameter_keys(SITE + path)[name]]))


@pytest.mark.parametrize(
    ("earlier", "now", "names"),
    [
        (["/a/?t=1"], ["/a/?t=2 国内"], [{"t"}]),
        (["/l?c=1&t=1", "/l?c=2&t=1"], ["/l?c=1&t=2", "/l?c=2&t=2"], [{"t"}, {"t"}]),
        ([f"/s?id=1&v=1&r=1 {ONE}"], [f"/s?id=2&v=2&r=2 {OTHER}", f"/s?id=1&v=2&r=2 {ONE}"], [{"v", "r"}]),
        ([f"/s?id=1 {ONE}"], [f"/s?id=2 {OTHER}"], []),
        (["/s?id=1", "/s?id=2"], ["/s?id=2", "/s?id=3"], []),
    ],
)
def test_only_a_link_that_comes_back_with_other_values_is_suspect(earlier, now, names):
    assert [one.names for one in suspects_among(links(*now), links(*earlier))] == names


def list_of(numbers, **fields):
    found = Links(links(*(f"/{number}.html {ONE}" for number in numbers)), False, [], [], None, None)
    return Parsed(page=Page(url=SITE), links=found, **fields)


def test_a_large_rotating_box_does_not_hide_that_a_short_list_differs():
    def with_box(*rows):
        return list_of([*rows, *chance.sample(range(100, 10_000), 30)])

    chance, names = random.Random(1), frozenset(["c"])
    looks = [with_box(1, 2, 3) for _ in range(3)]
    assert (is_noise(looks, with_box(1, 2, 3), names), is_noise(looks, with_box(4, 5, 6), names)) == (
        True,
        False,
    )


def test_stories_under_one_headline_differ_by_their_pictures():
    one, other = (
        Parsed(page=Page(url=SITE, title=ONE, images=[Picture(f"{SITE}/{n}.png")]), ruled="story")
        for n in (1, 2)
    )
    assert [is_noise([one, one], each, frozenset(["id"])) for each in (one, other)] == [True, False]


def test_a_page_that_scripts_fill_proves_nothing():
    link = Link(f"{SITE}/list?c=1", "国内")
    assert [is_as_linked(link, list_of([1], need=need)) for need in (None, Need.BODY)] == [True, False]


def test_a_parameter_is_dropped_only_from_the_form_of_address_that_it_was_tried_on():
    known = idle("/news/123456.html?t=1772000000", "t")
    kept = ["/thread?t=1772000001", "/news/123457.html?t=2", "/news/123457.html?t=1772000001&p=2"]
    assert known.dropped_from(f"{SITE}/news/654321.html?t=1772000999") == f"{SITE}/news/654321.html"
    assert [known.dropped_from(SITE + path) for path in kept] == [SITE + path for path in kept]


def test_links_under_different_headlines_stay_apart_whatever_was_learned():
    def read(*written):
        found = Links(links(*written), False, [], [], None, None)
        return Context(idle=idle("/x?t=1", "t")).with_addresses(found).links

    assert read(f"/x?t=1 {ONE}", f"/x?t=2 {OTHER}") == links(f"/x?t=1 {ONE}", f"/x?t=2 {OTHER}")
    assert read("/x?t=1", f"/x?t=2 {ONE}", "/x?t=3 详细") == links(f"/x {ONE}")


def test_dropping_a_parameter_leaves_the_others_as_they_were():
    chance = random.Random(1)
    for _ in range(300):
        names = chance.sample(["t", "tt", "a%20b", "id", "T"], chance.randint(1, 5))
        url = f"{SITE}/p?" + "&".join(name + chance.choice(["", "=", "=t", "=?t=1"]) for name in names)
        left = {name: value for name, value in parameters_of(url).items() if name != "t"}
        assert (parameters_of(bare := without(url, ["t"])), "?" in bare) == (left, bool(left))
