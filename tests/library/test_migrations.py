"""Every released format opens, whole. `formats/` holds a small library of each, as it was written then."""

import gzip
import json
import re
import signal
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
import sqlalchemy

from newsspider import open_library
from newsspider.errors import LibraryError
from newsspider.library import migrations
from newsspider.library.database import Database
from newsspider.library.runs import upgrade as run_upgrade
from newsspider.library.runs.lifecycle import error_of
from newsspider.library.schema import runs
from newsspider.library.storage import Storage
from newsspider.library.stories import query, search_index, story_writer, upgrade
from newsspider.text.translation import Translator
from newsspider.topics.query import parse_topic
from tests.support.commands import command
from tests.support.forks import countdown, die, fork
from tests.support.stocking import make_story, stock

FORMATS = Path(__file__).parent / "formats"


def restore(number, folder, database_url):
    folder.mkdir()
    if database_url is None:
        (folder / "library.sqlite").write_bytes(
            gzip.decompress((FORMATS / f"{number}.sqlite.gz").read_bytes())
        )
        return
    import psycopg

    with psycopg.connect(database_url) as connection:
        connection.execute(gzip.decompress((FORMATS / f"{number}.postgresql.sql.gz").read_bytes()))


def layout(folder, database_url):
    with Storage(folder, {"NEWS_DATABASE": database_url}, create=True) as storage:
        found = sqlalchemy.inspect(storage.database.engine)
        return {
            table: (
                {
                    (column["name"], str(column["type"]), column["nullable"])
                    for column in found.get_columns(table)
                },
                {(index["name"], *index["column_names"]) for index in found.get_indexes(table)},
            )
            for table in found.get_table_names()
        }


@pytest.mark.parametrize("number", [1, 2, 3])
def test_a_released_library_opens_with_todays_tables(number, tmp_path, database_url, request):
    restore(number, tmp_path / "library", database_url)
    with open_library(tmp_path / "library", database_url) as library:
        stories = list(library)
        assert [len(story.images) for story in stories if story.page_urls[1:]] == [3]
        assert len({story.group for story in stories}) == len(stories) - 1 == 2
        assert len(list(library.stories(topic="title:第2号 记者获悉"))) == 1
    empty_url = database_url and request.getfixturevalue("postgres").new_database()
    assert layout(tmp_path / "library", database_url) == layout(tmp_path / "new", empty_url)


def test_a_users_decisions_of_format_3_hold(tmp_path, database_url):
    restore(3, tmp_path / "library", database_url)

    def printed(*words):
        given = "--library", tmp_path / "library", "-s", f"NEWS_DATABASE={database_url or ''}"
        return command(*words, *given).stdout

    def rows(*words):
        return list(map(json.loads, printed(*words, "--json").splitlines()))

    assert [event["sites"] for event in rows("events")] == [["news.example"], ["daily.example"]]
    [topic], [alert], [source] = (rows(subject, "list") for subject in ("topics", "alerts", "sources"))
    assert (topic["question"], topic["stories"], topic["marks"]) == ("这是好消息吗？", 2, 1)
    assert (alert["weekly"], alert["timezone"], source["name"]) == ("Mon 08:00", "Asia/Shanghai", "示例新闻")
    assert 'title = "css:h1"' in printed("rules", "show", "news.example")
    with open_library(tmp_path / "library", database_url) as library:
        assert {tag["reason"] for story in library for tag in story.topics} == {"有新的进展"}
    printed("digest", "--starred", "--since", "2026-03", "-O", picks := tmp_path / "picks.md")
    assert re.findall("第(.)号", picks.read_text("utf-8"))[0] == "1"


def test_a_story_field_that_the_library_lacks_is_added_with_its_default(storage, database_url):
    [story] = stock(storage.database, make_story("通知", videos=["1.mp4"], complete=False, language="zh"))
    with storage.database.writing() as connection:
        for name in ("videos", "complete", "language", "score"):
            connection.exec_driver_sql(f"ALTER TABLE stories DROP COLUMN {name}")
    with open_library(storage.folder, database_url) as library:
        assert list(library) == [replace(story, videos=[], complete=True, language=None)]


def add_a_column(connection):
    connection.exec_driver_sql("ALTER TABLE stories ADD COLUMN mood TEXT")


def state_of(storage):
    with storage.database.reading() as connection:
        columns = sqlalchemy.inspect(connection).get_columns("stories")
        return migrations.stored_format(connection), "mood" in [column["name"] for column in columns]


def test_steps_run_once_and_the_older_version_then_refuses(storage, monkeypatch):
    before = migrations.current_format()
    with monkeypatch.context() as newer:
        newer.setattr(migrations, "STEPS", [*migrations.STEPS, add_a_column])
        for _ in range(2):
            migrations.prepare(storage.database, create=False)
    assert state_of(storage) == (before + 1, True)
    with pytest.raises(LibraryError, match="newer newsspider"):
        migrations.prepare(storage.database, create=True)


def test_a_failing_step_leaves_the_library_as_it_was(storage, monkeypatch):
    before = state_of(storage)
    monkeypatch.setattr(migrations, "STEPS", [*migrations.STEPS, add_a_column, add_a_column])
    with pytest.raises(LibraryError, match="mood"):
        migrations.prepare(storage.database, create=False)
    assert state_of(storage) == before


def upgrade_and_die(folder, database_url):
    upgrade._NEXT_STORIES = upgrade._NEXT_STORIES.limit(1)
    step, add = countdown(2), search_index.add
    search_index.add = lambda *arguments: (add(*arguments), step())
    Storage(folder, {"NEWS_DATABASE": database_url})


def test_a_kill_in_the_migration_leaves_format_1_and_the_next_try_indexes_captions(tmp_path, database_url):
    folder = tmp_path / "library"
    restore(1, folder, database_url)
    with closing(Database(folder, database_url)) as database:
        with database.writing() as connection:
            connection.exec_driver_sql("UPDATE pictures SET caption = '码头的岸桥'")
            connection.exec_driver_sql("UPDATE stories SET source = '新華網'")
        tables = sqlalchemy.inspect(database.engine).get_table_names()
        assert fork(upgrade_and_die, folder, database_url) == -signal.SIGKILL
        with database.reading() as connection:
            assert migrations.stored_format(connection) == 1
            assert sorted(sqlalchemy.inspect(connection).get_table_names()) == sorted(tables)

    with Storage(folder, {"NEWS_DATABASE": database_url}) as storage:
        database = storage.database

        def found(words):
            return list(query.stream(database, query.choose(database, query=words)))

        everything = found("记者获悉")
        assert len(everything) == 3
        assert found("岸桥") == [story for story in everything if story.image_urls] != []
        [copy] = stock(database, replace(everything[0], id="copy", site="b.example"))
        assert copy.group == everything[0].group
        with database.writing() as connection:
            assert connection.exec_driver_sql("SELECT DISTINCT outlet FROM stories").all() == [("新华网",)]
            for story in (*everything, copy):
                story_writer.Delete(story.id).apply(connection)
            assert connection.exec_driver_sql("SELECT * FROM reprint_keys").all() == []
            for words in ("岸桥", "记者获悉"):
                left = search_index.matches(connection, parse_topic(words))
                assert connection.execute(sqlalchemy.select(left.number).where(left.condition)).all() == []


def store_codes_and_die(folder, database_url):
    share = run_upgrade.from_format_2
    run_upgrade.from_format_2 = lambda connection: (share(connection), die())
    Storage(folder, {"NEWS_DATABASE": database_url})


def test_reasons_that_format_2_stored_in_english_become_codes(tmp_path, database_url):
    folder, failure = (
        tmp_path / "library",
        "no seed could be fetched: http://a.example/: HTTP 503 (and 2 more)",
    )
    attachments = [{"url": "http://a.example/1.pdf", "name": "表", "error": "a user's {own} words"}]
    restore(2, folder, database_url)
    with closing(Database(folder, database_url)) as database:
        with database.writing() as connection:
            for table, column, value in (
                ("stories", "incomplete_reason", "a story's page: timed out"),
                ("pictures", "error", "HTTP 404"),
                ("story_texts", "attachments", json.dumps(attachments)),
                ("runs", "message", failure),
            ):
                connection.execute(sqlalchemy.text(f"UPDATE {table} SET {column} = :value"), {"value": value})
        assert fork(store_codes_and_die, folder, database_url) == -signal.SIGKILL
        with database.reading() as connection:
            assert connection.exec_driver_sql("SELECT DISTINCT message FROM runs").all() == [(failure,)]

        with open_library(folder, database_url) as library:
            [story] = [story for story in library if story.page_urls[1:]]
        with database.reading() as connection:
            assert connection.exec_driver_sql("SELECT DISTINCT error FROM pictures").all() == [("http[404]",)]
            error = error_of(connection.execute(runs.select()).first())
    assert (story.incomplete_reason, story.attachments) == ("a story's page: timed out", attachments)
    assert {picture["error"] for picture in story.image_failures} == {"HTTP 404"}
    assert str(error) == failure
    assert Translator("zh").reason(story.incomplete_reason) == "新闻的分页：超时"
    assert Translator("zh").error(error).startswith("没有一个起始网址可以抓取：http://a.example/：HTTP 503")
