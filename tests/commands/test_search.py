import json

import pytest

from newsspider.library.storage import Storage
from tests.support.commands import command
from tests.support.processes import scrapy
from tests.support.stocking import library_options, make_story, stock

STORIES = (
    make_story("市况", "芯片出口增长，股价上涨。", published="2026-12-01"),
    make_story(
        "芯片\x1b[2J[bold]新厂\u2028\x9b", "下月投产。", published="2026-12-02T09:30:00", source="甲报"
    ),
    make_story("别处", "芯片出口。", published="2026-12-03", site="b.example"),
)


@pytest.fixture
def search(tmp_path):
    with Storage(tmp_path, create=True) as storage:
        stock(storage.database, *STORIES)
    return lambda *arguments: command("search", "--library", tmp_path, *arguments)


def test_json_while_a_crawl_is_writing(storage, database_url):
    stock(storage.database, *STORIES)
    with storage.database.writing():
        done = scrapy("search", "芯片", "-股价", "--json", *library_options(storage, database_url))
    found = [json.loads(line) for line in done.stdout.splitlines()]
    assert [story["title"] for story in found] == [STORIES[1].title, "别处"]
    assert found[1]["text"] == "芯片出口。"


def test_results_show_their_matches_and_no_escape_sequence(search):
    done = search("芯片", "--site", "a.example")
    assert done.stdout.startswith("芯片 [2J[bold]新厂 \n  2026-12-02 09:30 · a.example · 甲报 · http://")
    assert "  [芯片]出口增长" in done.stdout
    assert "\x1b" not in done.stdout


def test_dates_and_limit(search):
    done = search("出口, 投产", "--since", "2026/12/2", "--limit", "1")
    assert done.stdout.count("http://") == 1
    assert "[出口]" in done.stdout or "[投产]" in done.stdout
    assert done.stderr == "1 of 2 stories; --limit shows more\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [((), "give words"), (('"芯片',), "never closed"), (("芯片", "--sight"), "unknown option --sight")],
)
def test_bad_arguments(search, arguments, cause):
    done = search(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr
