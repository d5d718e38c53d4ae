from newsspider.frontier.entries import Entry, Kind, Trail, Visit
from newsspider.frontier.health import Evidence, Period, trouble_in, weigh
from newsspider.frontier.outcomes import Outcome

HOME = "http://a.example/"
GONE = {"outcome": Outcome.DEAD, "reason": "http[404]"}


def story(number, failures=0, trail=(), **answer):
    entry = Entry(
        f"{HOME}2026/{100_000 + number}.html",
        depth=1,
        failures=failures,
        trail=Trail(promising=True, **dict(trail)),
    )
    return Visit(entry, **answer or {"outcome": Outcome.SAVED, "is_story": True})


def seed(path, **answer):
    return Visit(Entry(HOME + path, Kind.SEED), **answer or {"outcome": Outcome.REJECTED})


def states(*runs, seeds=(HOME,)):
    evidence, found = Evidence(has_stories=True), []
    for number, visits in enumerate(runs):
        evidence = weigh(evidence, visits, Period(str(number), 0, seeds), 0)
        found.append((trouble := trouble_in(evidence)) and trouble.state)
    return found


def test_dead_links_count_once_and_only_where_few_stories_come():
    dead = [story(number, **GONE) for number in range(3)]
    again = [story(number, 1, **GONE) for number in range(3)]
    in_another_crawl = [story(number, trail={"was_bad": True}, **GONE) for number in range(3)]
    assert states([story(9), *dead], again, in_another_crawl) == [None, None, None]
    assert states(dead, [], again, [story(9)]) == ["broken", "broken", "broken", None]


def test_a_login_page_with_a_captcha_is_no_trouble_but_a_story_with_one_is():
    captcha = {"outcome": Outcome.FAILED, "reason": "captcha"}
    assert states([Visit(Entry(f"{HOME}login", depth=1), **captcha)], [story(1, **captcha)]) == [
        None,
        "captcha",
    ]


def test_stories_that_keep_redirecting_to_none():
    moved = {"outcome": Outcome.PASSED, "reason": "redirect", "redirect": Entry(f"{HOME}login")}
    runs = [[story(number, failures, **moved) for number in range(3)] for failures in (0, 1)]
    assert states(*runs) == [None, "broken"]


def test_a_mistyped_seed_is_forgotten_once_another_takes_its_place():
    runs = [seed("nwes/", **GONE)], [seed("")]
    assert states(*runs) == ["broken", None]
    assert states(*runs, seeds=[HOME, f"{HOME}nwes/"]) == ["broken", "broken"]
