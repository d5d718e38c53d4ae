import json
import os
import signal
from contextlib import closing

import sqlalchemy

from newsspider.library import migrations
from newsspider.library.database import Database
from newsspider.library.sites import rules
from newsspider.library.sources import sources, upgrade
from newsspider.library.storage import Storage
from tests.library.test_migrations import restore
from tests.support.forks import fork
from tests.support.rules import written

SITE = '[[site]]\nmatch = "{}"\ndelay = {}\n'.format
BOARD = '[[board]]\nname = "{0}"\nurl = "http://a.example/{0}"\nrows = "css:li"\n'.format
ADD_SOURCE = sqlalchemy.text(
    "INSERT INTO sources (url, is_board, guessed, since, rules, rules_at, paused, added_at)"
    " VALUES (:url, :is_board, false, '2026-01-01', :rules, :at, false, 0)"
)


def test_a_rule_that_was_taken_out_of_its_file_stays_and_is_named(database, caplog):
    with database.writing() as connection:
        rules.add(connection, written(SITE("a.example", 1) + SITE("b.example", 1)))
        assert caplog.text == ""
        rules.add(connection, written(SITE("a.example", 2)))
        assert [rule.table["delay"] for rule in rules.stored(connection)] == [2, 1]
    assert "b.example is no longer in rules.toml" in caplog.text


def upgrade_and_die(folder, database_url):
    whole = upgrade.from_format_2
    upgrade.from_format_2 = lambda connection: (whole(connection), os.kill(os.getpid(), signal.SIGKILL))
    Storage(folder, {"NEWS_DATABASE": database_url})


def test_format_2_gives_up_the_rules_of_its_sources_and_crawls(tmp_path, database_url, monkeypatch, caplog):
    folder = tmp_path / "library"
    restore(2, folder, database_url)
    monkeypatch.chdir(folder if database_url is None else tmp_path)
    with closing(Database(folder, database_url)) as database:
        with database.writing() as connection:
            site = connection.exec_driver_sql("SELECT site FROM stories").scalar()
            (tmp_path / "mend.toml").write_text(SITE(site, 7) + SITE("never-crawled.example", 7))
            connection.exec_driver_sql("DELETE FROM sources")
            for url, is_board, text, at in (
                ("http://a.example/", False, SITE("a.example", 2) + BOARD("top"), 2),
                ("http://a.example/hot", True, SITE("a.example", 1) + BOARD("hot") + BOARD("new"), 1),
            ):
                texts = json.dumps({f"{at}.toml": text})
                connection.execute(ADD_SOURCE, {"url": url, "is_board": is_board, "rules": texts, "at": at})
            for file in ("mend.toml", "lost.toml"):
                connection.exec_driver_sql(
                    "INSERT INTO runs (command, arguments, machine, started_at, lease_until)"
                    f" VALUES ('news', '{json.dumps({'rules': file})}', '', 0, 0)"
                )
        assert fork(upgrade_and_die, folder, database_url) == -signal.SIGKILL
        with database.reading() as connection:
            assert (migrations.stored_format(connection), rules.stored(connection)) == (2, [])

    with (
        Storage(folder, {"NEWS_DATABASE": database_url}) as storage,
        storage.database.reading() as connection,
    ):
        watched = sources.watched(connection).rules
    assert {rule.name: rule.delay for rule in watched.sites} == {"a.example": 2, site: 7}
    assert sorted(board.name for board in watched.boards) == ["hot", "top"]
    assert "lost.toml was not found" in caplog.text
