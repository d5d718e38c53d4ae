import pytest

from newsspider.rules import Rules
from newsspider.rules.files import as_toml
from newsspider.rules.precedence import merge, without_site
from tests.support.rules import written

BOARD = '[[board]]\nname = "hot"\nurl = "http://www.a.example/hot"\nrows = "css:{}"\nperiod = [08:00:00]\n'
SECRET = """[[site]]
match = "a.example"
proxy = "me:p@ss-hush@proxy.example:3128"
headers = { Cookie = "id=hush", X-Key = "hush too" }
paging = [{ url = "http://me:hush@a.example/more?p={page}" }]
"""


def rule(match, delay=1, file="rules.toml"):
    return written(f"[[site]]\nmatch = {match!r}\ndelay = {delay}\n", file)


def delays(rules):
    return {text: one.table["delay"] for one in rules for text in one.matches}


@pytest.mark.parametrize("spelling", ["a.example", "*.A.example", "https://a.example/"])
def test_the_same_match_replaces_the_earlier_rule_which_keeps_its_other_matches(spelling):
    merged = merge(rule(["a.example", "b.example"]), rule(spelling, 2, "other.toml"))
    assert delays(merged) == {spelling: 2, "b.example": 1}
    assert [one.hosts for one in merged] == [["a.example"], ["b.example"]]


@pytest.mark.parametrize(
    ("before", "after", "is_an_edit"),
    [
        ("a.example/新闻/", "a.example", True),
        ("a.example", "www.a.example/news/", True),
        ("a.example:8080", "a.example", True),
        ("regex:/x/", "regex:/y/", True),
        ("a.example", "b.example", False),
        ("x.a.example", "y.a.example", False),
        ("a.example:8080", "a.example:8081", False),
        ("a.example/x/", "a.example/y/", False),
    ],
)
def test_a_file_given_again_takes_back_what_it_said_of_the_same_addresses(before, after, is_an_edit):
    both = {before: 1, after: 2}
    assert delays(merge(rule(before), rule(after, 2))) == ({after: 2} if is_an_edit else both)
    assert delays(merge(rule(before), rule(after, 2, "other/rules.toml"))) == both


def test_giving_files_in_turn_changes_nothing():
    first, second = rule("a.example"), rule("a.example/x/", 2, "other.toml")
    stored = merge(merge([], first), second)
    assert merge(stored, first) == merge(stored, second) == stored


def test_a_board_replaces_its_namesake_and_no_site_rule():
    stored = merge(rule("a.example") + written(BOARD.format("li")), written(BOARD.format("tr"), "other.toml"))
    rules = Rules.of(stored)
    assert ([board.rows.text for board in rules.boards], len(rules.sites)) == (["css:tr"], 1)


@pytest.mark.parametrize(
    ("word", "gone"),
    [
        ("a.example", {"a.example", "m.a.example/v/", "hot"}),
        ("m.a.example", {"m.a.example/v/"}),
        ("http://news.a.example/1.html", {"a.example"}),
        ("hot", {"hot"}),
        ("regex:/x/", {"regex:/x/"}),
        ("c.gov.cn", set()),
        ("no such name", set()),
    ],
)
def test_what_is_removed(word, gone):
    def names(rules):
        return {name for one in rules for name in one.matches or [one.name]}

    stored = rule(["a.example", "b.example", "m.a.example/v/", "gov.cn", "regex:/x/"]) + written(
        BOARD.format("li")
    )
    assert names(stored) - names(without_site(stored, word)) == gone


def test_a_shown_rule_hides_its_secrets_and_gets_them_back_when_added_again():
    [stored] = written(SECRET)
    shown = as_toml([("site", stored.public_table)])
    assert "hush" not in shown + repr(stored) + str(stored.record())
    [edited] = merge([stored], written(shown.replace('X-Key = "***"', 'X-Key = "new"'), "shown.toml"))
    assert edited.table == stored.table | {"headers": {"Cookie": "id=hush", "X-Key": "new"}}
    assert (edited.lacks_secrets, written(shown)[0].lacks_secrets) == (False, True)


def test_what_is_printed_reads_back_and_cannot_steer_a_terminal():
    table = {"match": "a.example", "name": '[site]\x1b\x9b\u202e"\\', "fields": {"编辑": "css:.e"}}
    text = as_toml([("site", table), ("site", {"match": ["b.example"]})])
    assert all(map(str.isprintable, text.split("\n")))
    assert [one.table for one in written(text)] == [table, {"match": ["b.example"]}]
