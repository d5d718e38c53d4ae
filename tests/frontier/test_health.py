from dataclasses import replace

import pytest

from newsspider.frontier.answers import Fate, Moved
from newsspider.frontier.entries import Doubt, Entry, Guess, History, Kind, Lead
from newsspider.frontier.health import Evidence, Period, expect, troubles_in, weigh
from newsspider.frontier.outcomes import decide
from newsspider.frontier.yields import Yields
from tests.support.answers import ROUNDS, listed, missed, stored

HOME = "http://a.example/"


def story(number, **fields):
    return Entry(f"{HOME}2026/{100_000 + number}.html", depth=1, lead=Lead(promising=True), **fields)


def states(*runs, seeds=(HOME,)):
    evidence, found = Evidence(has_stories=True), []
    for number, outcomes in enumerate(runs):
        evidence = weigh(evidence, outcomes, Period(str(number), 0, seeds), 0)
        found.append(next((trouble.state for trouble in troubles_in(evidence)), None))
    return found


def test_dead_links_count_once_and_only_where_few_stories_come():
    dead = [missed(story(number)) for number in range(3)]
    again = [missed(story(number, failures=1)) for number in range(3)]
    in_another_crawl = [missed(story(number, history=History(was_bad=True))) for number in range(3)]
    assert states([stored(story(9)), *dead], again, in_another_crawl) == [None, None, None]
    assert states(dead, [], again, [stored(story(9))]) == ["broken", "broken", "broken", None]


def test_a_login_page_with_a_captcha_is_no_trouble_but_a_story_with_one_is():
    runs = ([missed(entry, Fate.FAILED, "captcha")] for entry in (Entry(f"{HOME}login", depth=1), story(1)))
    assert states(*runs) == [None, "captcha"]


def test_stories_that_keep_redirecting_to_none():
    moved = Moved(at=0, target=Entry(f"{HOME}login"), is_permanent=False)
    runs = [[decide(story(n, failures=tries), moved, [], ROUNDS, 0) for n in range(3)] for tries in (0, 1)]
    assert states(*runs) == [None, "broken"]


def test_a_mistyped_seed_is_forgotten_once_another_takes_its_place():
    runs = [missed(Entry(f"{HOME}nwes/", Kind.SEED))], [listed(Entry(HOME, Kind.SEED))]
    assert states(*runs) == ["broken", None]
    assert states(*runs, seeds=[HOME, f"{HOME}nwes/"]) == ["broken", "broken"]


@pytest.mark.parametrize(
    ("page", "is_followed"),
    [
        (Entry(f"{HOME}china/", Kind.SEED), True),
        (Entry(f"{HOME}list?day=20260305", Kind.SEED, guess=Guess(dated="2026-03-05")), False),
        (Entry(f"{HOME}2026/03/", Kind.SEED), False),
        (Entry(f"{HOME}sitemap_17.xml", Kind.SEED, doubt=Doubt(nested=1)), False),
    ],
)
def test_a_list_that_is_bound_to_end_is_not_expected_to_go_on(page, is_followed):
    yields, outcome = Yields(600), replace(listed(page), news=(1,))
    expect(yields, [outcome], Period("", 0), 0)
    assert (page.url in yields.of) == is_followed


@pytest.mark.parametrize("is_held_up", [False, True])
def test_stories_that_wait_for_our_own_storage_are_no_silence_of_the_site(is_held_up):
    yields, look, new = Yields(600), listed(Entry(HOME, Kind.SEED)), stored(story(1))
    new = replace(new, entry=replace(new.entry, lead=Lead(promising=True, news=True)))
    for step in range(3 * 144):
        now, is_before = 1_790_000_000 + 600 * step, step < 2 * 144
        due = replace(look, due=look.due._replace(at=now + 600))
        period = Period("", 0, is_held_up=is_held_up and not is_before)
        expect(yields, [due, *[new] * is_before], period, now)
    assert yields.of[""].is_silent != is_held_up
