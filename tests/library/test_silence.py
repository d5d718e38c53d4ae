"""No site fails in silence, and none is blamed in vain. On a simulated clock, at the default pace."""

import pytest

from newsspider.library.sources import sources
from newsspider.library.storage import Storage
from newsspider.text.reasons import Reason
from tests.support.outlets import DAY, START, Outlet, form, watching


@pytest.fixture
def on_sqlite(tmp_path):
    with Storage(tmp_path / "library", create=True) as made:
        yield made


@pytest.fixture
def outlet():
    return Outlet("a.example")


@pytest.fixture
def watch(on_sqlite, outlet):
    with watching(on_sqlite, outlet) as made:
        yield made


@pytest.fixture
def second_day(watch, outlet):
    """It had six stories an hour yesterday. Then our own machine slept."""
    watch.follow(outlet.home)
    watch.run(6, each_step=outlet.publish)
    watch.now = START + DAY
    watch.run(0.5, each_step=outlet.publish)
    assert watch.told() == []
    return watch


def test_lists_that_freeze(second_day, outlet):
    second_day.run(5)
    row = second_day.status()["a.example"]
    assert (row["healthy"], row["state"], row["example"]) == (False, "silent", outlet.busy)
    [told] = second_day.told()
    assert "a.example is in trouble: its lists show no new story" in told
    second_day.run(0.7, each_step=outlet.publish)
    assert ["a.example is being collected again" in text for text in second_day.told()] == [True]


def test_a_busy_section_freezes_while_another_goes_on(second_day, outlet):
    for _ in range(5):
        outlet.publish(outlet.slow)
        second_day.run(1)
    assert [text.endswith(outlet.busy) for text in second_day.told()] == [True]


def test_a_busy_section_turns_404(second_day, outlet):
    outlet.answers[outlet.busy] = 404
    second_day.run(1)
    [told] = second_day.told()
    assert ("a.example is in trouble: HTTP 404" in told, told.endswith(outlet.busy)) == (True, True)


def test_stories_that_become_a_form_are_missing_until_the_site_recovers(second_day, outlet):
    lost = []

    def publish():
        lost.append(outlet.publish())
        outlet.answers[lost[-1]] = form()

    second_day.run(2, each_step=publish)
    row = second_day.status()["a.example"]
    assert (row["state"], row["reason"]) == ("silent", "its new links give no stories: not a story")
    assert row["example"] in lost
    assert sorted(one["url"] for one in row["missing"]) == lost
    assert len(second_day.told()) == 1

    outlet.answers.clear()  # And nothing more is published.
    second_day.run(1)
    row = second_day.status()["a.example"]
    assert (second_day.stored >= set(lost), row["healthy"], row["missing"]) == (True, True, [])


def test_an_outage_of_our_own_is_no_silence(second_day, outlet):
    second_day.now += 4.5 * 3600
    second_day.run(0.7)
    assert (second_day.told(), second_day.status()["a.example"]["healthy"]) == ([], True)


def test_a_site_that_fails_from_its_first_request_is_new_and_then_in_trouble(watch, outlet):
    outlet.answers[outlet.home] = 403
    watch.follow(outlet.home)
    states = []
    watch.run(0.1, step=121, each_step=lambda: states.append(watch.status()["a.example"]["state"]))
    assert states == ["new", "new", "blocked"]


@pytest.mark.parametrize("change", [sources.remove, sources.pause])
def test_health_follows_the_sources_that_exist(watch, outlet, change):
    outlet.answers[typo := f"{outlet.home}nwes/"] = Reason.TIMED_OUT
    _, mistyped = watch.follow(outlet.home, typo)
    watch.run(0.5)
    assert [text.endswith(typo) for text in watch.told()] == [True]
    watch.change(change, [mistyped.number])
    watch.run(0.3)
    assert (watch.told(), watch.status()["a.example"]["healthy"]) == ([], True)
    outlet.answers[outlet.home] = 403
    watch.run(1)
    assert ["HTTP 403" in text for text in watch.told()] == [True]


def test_only_the_source_that_fails_is_marked_and_it_hides_no_other(watch, outlet):
    watch.follow(outlet.busy, outlet.slow)
    watch.run(0.1)
    outlet.answers[outlet.slow] = 500
    watch.run(0.7)
    assert [one["state"] for one in watch.status()["a.example"]["sources"]] == ["ok", "unreachable"]
    assert [
        f"{outlet.slow} is in trouble" in text or text.endswith(outlet.slow) for text in watch.told()
    ] == [True]
    outlet.answers[outlet.busy] = 403
    watch.run(0.7)
    assert ["HTTP 403" in text for text in watch.told()] == [True]
    del outlet.answers[outlet.slow]
    watch.run(0.9)
    assert [f"{outlet.slow} is being collected again" in text for text in watch.told()] == [True]


def test_a_gap_a_backlog_and_links_without_stories_on_each_database(storage, outlet):
    with watching(storage, outlet) as watch:
        outlet.length = 10
        watch.follow(outlet.busy)
        watch.run(0.1)
        watch.now += 8 * 3600
        published = [outlet.publish() for _ in range(35)]
        watch.run(0.4)
        [gap], [told] = watch.status()["a.example"]["gaps"], watch.told()
        assert (gap["from"][11:16], gap["to"][11:16], gap["url"]) == ("01:00", "09:10", outlet.busy)
        assert (len(watch.stored & set(published)), "may be missing stories" in told) == (10, True)

        outlet.length = None
        watch.run(1.8, each_step=lambda: [outlet.publish() for _ in range(5)], most=2)
        assert watch.status()["a.example"]["state"] == "behind"
        watch.run(0.9)
        down, up = watch.told()
        assert ("faster than it may be asked" in down, "collected again" in up) == (True, True)

        watch.run(1.1, each_step=lambda: outlet.answers.update({outlet.publish(): form()}))
        lost = set(outlet.answers)
        outlet.answers.clear()
        watch.run(0.2, each_step=outlet.publish)
        assert watch.stored >= lost


@pytest.fixture
def many(on_sqlite):
    outlets = [Outlet(f"site{number}.example") for number in range(6)]
    with watching(on_sqlite, *outlets) as made:
        made.follow(*(one.home for one in outlets))
        made.run(2, step=1200)
        yield made, outlets


@pytest.mark.parametrize("answer", [503, Reason.CONNECTION_REFUSED])
def test_sites_that_fail_together_are_one_message(many, answer):
    watch, (_, *failing) = many
    for one in failing:
        one.answers[one.home] = answer
    watch.run(0.8, step=125)
    [told] = watch.told()
    assert (told.count("•"), [one.name in told for one in failing]) == (1, [True] * 5)
    assert watch.store.checkups.network.down_since is None
    for one in failing:
        one.answers.clear()
    watch.run(0.8, step=250)
    assert [text.count("•") for text in watch.told()] == [1]


def test_our_own_network_is_not_blamed_on_the_sites(many):
    watch, outlets = many
    for one in outlets:
        one.answers[one.home] = Reason.NO_SUCH_HOST
    watch.run(1, step=125)
    assert watch.store.checkups.network.down_since
    assert all(row["healthy"] for row in watch.status().values())
    published = [one.publish() for one in outlets]
    for one in outlets:
        one.answers.clear()
    watch.run(0.6, step=250)
    assert (watch.store.checkups.network.down_since, watch.told()) == (None, [])
    assert watch.stored >= set(published)
