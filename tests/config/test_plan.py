from datetime import UTC, datetime, timedelta

import pytest

from newsspider.config.arguments import BoardsArguments, NewsArguments
from newsspider.config.plan import make_plan
from newsspider.errors import BadInput
from newsspider.rules import Rules
from tests.support.rules import written

NOW = datetime(2026, 3, 5, tzinfo=UTC)


def plan(settings=None, now=NOW, **given):
    return make_plan(NewsArguments.parse(given, settings or {}), settings or {}, now)


def test_without_seeds_the_shipped_portals_are_planned_with_a_limit():
    assert (6 <= len(plan().seeds) <= 10, plan().limit, plan().depth) == (True, 200, 3)
    assert plan(limit="5").limit == 5
    assert plan(seeds="a.example").limit is None


def test_arguments_beat_settings_and_scrapyds_own_are_ignored():
    made = plan(
        {"NEWS_DEPTH": "5", "NEWS_SCOPE": "host", "DEPTH_LIMIT": 9}, depth="0", _job="x", words="百科，词条"
    )
    assert (made.depth, made.scope, made.arguments.words) == (0, "host", ("百科", "词条"))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"depth": "deep"}, "depth must be a whole number, not 'deep'"),
        ({"depth": "-1"}, "depth must be 0 or more"),
        ({"limit": "0"}, "limit must be 1 or more"),
        ({"images": "maybe"}, "images must be yes or no"),
        ({"words": ","}, "words must be one or more words"),
        ({"refresh": "soon"}, "refresh: 'soon' is not a duration"),
        ({"seeds": " "}, "seeds is empty"),
        ({"colour": ""}, "unknown argument 'colour'"),
    ],
)
def test_errors_name_the_argument(given, message):
    with pytest.raises(BadInput, match=message):
        plan(**given)


def test_a_crawl_is_the_same_tomorrow_and_with_another_limit_but_not_with_another_topic():
    digest = plan(seeds="a.example b.example", since="7d").digest
    assert (
        plan(now=NOW + timedelta(days=1), seeds="b.example,a.example", since="7d", limit="3").digest == digest
    )
    assert plan(seeds="a.example b.example", since="7d", topic="芯片").digest != digest


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        ({"seeds": "a.example"}, "c42fc7ab4792914d"),
        ({"seeds": "a.example", "topic": "芯片", "words": "百科", "scope": "host"}, "ba03bec3afc888a1"),
        (
            {"seeds": "b.example,a.example", "topic": '芯片 "出 口" -股价, title:It\'s', "since": "7d"}
            | {"order": "best", "depth": "0", "images": "no"},
            "75ed7cc0a76615ea",
        ),
    ],
)
def test_a_crawl_has_the_name_that_format_1_stored(given, stored):
    assert plan(**given).digest == stored


def test_only_a_rule_for_its_own_sites_makes_another_crawl():
    def digest(*matches, **given):
        made = plan(seeds="www.a.example", **given)
        made.take_rules(Rules.of([rule for one in matches for rule in written(f"[[site]]\nmatch = '{one}'")]))
        return made.digest

    assert digest() == digest("b.example")
    assert digest("a.example") == digest("b.example", "a.example")
    assert len({digest(), digest("a.example"), digest("m.a.example/x"), digest("regex:x")}) == 4
    assert digest(scope="web") != digest("b.example", scope="web")


def test_crawl_boards_takes_the_boards_it_is_given_or_else_the_librarys(tmp_path):
    board = '[[board]]\nname = "{0}"\nurl = "http://a.example/{0}"\nrows = "css:li"\n'.format
    (tmp_path / "b.toml").write_text(board("hot"))

    def seeds(stored, **given):
        made = make_plan(BoardsArguments.parse(given, {}), {}, NOW)
        made.take_rules(Rules.of(stored))
        return [url.rpartition("/")[2] for url in made.seeds]

    both = written(board("hot") + board("new"))
    assert (seeds(both), seeds(both, rules=tmp_path / "b.toml")) == (["hot", "new"], ["hot"])
    with pytest.raises(BadInput, match="board"):
        seeds([])
