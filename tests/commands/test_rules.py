import json

from newsspider.library.sites.knowledge import Remember
from newsspider.library.storage import Storage
from tests.support.commands import command
from tests.support.rules import written

RULES = """
[[site]]
match = ["a.example", "b.example"]
title = "css:.标题"
proxy = "http://me:hush@proxy.example:3128"
headers = { Cookie = "id=hush" }

[[board]]
name = "hot"
url = "http://c.example/hot"
rows = "css:li"
"""
LAYOUT = {"match": "a.example/news/", "layout": "1a2b3c", "text": "css:#story", "remove": ["css:.share"]}


def test_rules_are_added_listed_shown_and_removed(tmp_path, database_url):
    def run(*words, status=0):
        result = command(
            *words, "--library", tmp_path / "library", "-s", f"NEWS_DATABASE={database_url or ''}"
        )
        assert result.returncode == status, result.stderr
        assert "hush" not in result.stdout + result.stderr
        return result

    (tmp_path / "r.toml").write_text(RULES, "gbk")
    added = run("rules", "add", tmp_path / "r.toml")
    assert added.stdout == "Added the rule for a.example, b.example\nAdded the board c.example hot\n"
    with (
        Storage(tmp_path / "library", {"NEWS_DATABASE": database_url}) as storage,
        storage.database.writing() as connection,
    ):
        Remember("a.example", "layouts", [LAYOUT]).apply(connection)

    own, learned = written(run("rules", "show", "https://www.a.example/x").stdout)
    assert (own.table["title"], learned.table) == ("css:.标题", LAYOUT)

    assert run("rules", "remove", "a.example").stdout == "Removed the rule for a.example\n"
    assert [rule.table for rule in written(run("rules", "show", "a.example").stdout)] == [LAYOUT]
    run("sources", "add", "--rules", tmp_path / "r.toml")
    assert "sources remove" in run("rules", "remove", "b.example", "c.example", status=2).stderr
    listed = map(json.loads, run("rules", "list", "--json").stdout.splitlines())
    assert [(one["match"], one["file"]) for one in listed] == [
        (["a.example", "b.example"], "r.toml"),
        (["c.example"], "r.toml"),
    ]


def test_a_wrong_file_makes_no_library(tmp_path):
    (tmp_path / "r.toml").write_text("[[site]]\nmach = 1")
    result = command("rules", "add", tmp_path / "r.toml", "--library", tmp_path / "library")
    assert (result.returncode, "did you mean match" in result.stderr) == (2, True)
    assert not (tmp_path / "library").exists()
