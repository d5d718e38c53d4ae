import random

import pytest

from newsspider.frontier import gaps
from newsspider.page.links import Link


def rows(numbers, folder="news", query=""):
    return [
        Link(f"http://a.example/{folder}/2026/{100_000 + n}.html{query}", f"第{n}条新闻的标题在这里")
        for n in numbers
    ]


def newest(count, length=10):
    return rows(range(count, max(count - length, 0), -1))


def overrun(earlier, now):
    news = len(set(now) - set(earlier))
    return gaps.overrun(gaps.marks_of(earlier), now, news, news)


def test_a_list_runs_over_just_when_none_of_its_own_rows_is_left():
    """Whatever is pinned above it, and whatever a ranking beside it does."""
    pick = random.Random(1)
    for _ in range(300):
        length, came = pick.randint(8, 40), pick.randint(0, 60)
        pinned, ranked = (
            rows(range(900, 900 + pick.randint(0, 3))),
            list(range(800, 800 + pick.choice([0, 10]))),
        )
        earlier, now = (
            [*pinned, *newest(count, length), *rows(ranked[:1] + pick.sample(ranked[1:], len(ranked[1:])))]
            for count in (100, 100 + came)
        )
        assert bool(overrun(earlier, now)) == (came >= length)


@pytest.mark.parametrize(
    ("earlier", "now", "is_gap"),
    [
        (newest(3), newest(38), True),  # It was not full yet.
        (newest(10), rows(range(10, 0, -1), query="?t=2"), False),
        (newest(10), [Link(row.url, f"{row.text} 3分钟前") for row in newest(16)], False),
        (newest(20, 20), rows(range(50, 62)), False),  # Today's edition is shorter than yesterday's.
        (rows(range(5)) + newest(140, 40), rows(range(5, 10)) + newest(140, 40), False),  # An editor's picks.
        ([], newest(10), False),
    ],
)
def test_other_changes(earlier, now, is_gap):
    assert bool(overrun(earlier, now)) == is_gap


def test_only_a_page_that_reaches_across_it_closes_a_gap():
    gap = overrun(newest(10), newest(45))

    def is_open(page, is_further=False):
        return gaps.left_of(gap, gaps.shown_in(page), is_further) is not None

    assert [is_open(newest(45, length)) for length in (20, 35, 36)] == [True, True, False]
    assert is_open(newest(10))  # A sitemap that is not renewed yet.
    assert [is_open(newest(last), is_further=True) for last in (25, 15)] == [True, False]


@pytest.mark.parametrize("order", [1, -1])
def test_a_section_takes_from_a_sitemap_only_what_fell_off_it(order):
    sitemap = [row for n in range(1, 61) for row in (*rows([n]), *rows([500 + n], "sports"))][::order]
    taken = gaps.between(overrun(newest(20), newest(55)), sitemap)
    assert set(rows(range(21, 46))) <= set(taken) <= set(rows(range(11, 56)))
