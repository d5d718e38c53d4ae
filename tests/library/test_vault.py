"""No copy of a library gives a secret away."""

import json
import os
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy

from newsspider.alerts.setup import add_channel, send_test
from newsspider.errors import BadInput, NewsError
from newsspider.library import traces, vault
from newsspider.library.alerts import channels, messages
from newsspider.library.database import Database
from newsspider.library.sites import rules
from newsspider.library.sources import sources
from newsspider.library.storage import Storage
from tests.library.test_migrations import restore
from tests.support.forks import die, fork
from tests.support.pages import add_stories, listing
from tests.support.rules import written
from tests.support.site import redirect

RULE = """[[site]]
match = "news.example"
proxy = "http://me:hush-proxy@proxy.example:3128"
headers = { Cookie = "hush-cookie" }
"""
OLD_ROWS = (
    "UPDATE alert_channels SET url = 'http://hook.example/hush-removed/" + "x" * 9000 + "'",
    "UPDATE alert_channels SET url = 'http://hook.example/hush-address', secret = 'hush-signing'",
    "UPDATE alert_channels SET topic = '青川'",
    "UPDATE sources SET url = 'http://me:hush-source@news.example/', rules = :rules",
    """UPDATE crawls SET seeds = '["http://me:hush-seed@news.example/"]'""",
    """UPDATE runs SET arguments = '{"seeds": "a.example, me:hush-typed@news.example"}'""",
    "UPDATE frontier SET url = replace(url, '://', '://me:hush-link@')",
    "UPDATE site_health SET example = 'http://me:hush-example@news.example/'",
)


def files_with_secrets(database, folder):
    """On PostgreSQL, the files of its tables."""
    if not database.file:
        with database.reading() as connection:
            connection.exec_driver_sql("CHECKPOINT")
            place = "current_setting('data_directory') || '/base/' || oid"
            query = f"SELECT {place} FROM pg_database WHERE datname = current_database()"
            folder = Path(connection.exec_driver_sql(query).scalar())
    return [file.name for file in folder.rglob("*") if file.is_file() and b"hush-" in file.read_bytes()]


def open_and_die(folder, database_url, step):
    whole = getattr(traces, step)
    setattr(traces, step, lambda *given: (step == "drop_logins" and whole(*given), die()))
    Storage(folder, {"NEWS_DATABASE": database_url})


def test_the_migration_leaves_no_secret_in_any_file_though_it_is_killed(tmp_path, database_url):
    restore(2, folder := tmp_path / "library", database_url)
    with closing(Database(folder, database_url)) as old:
        old.allow_readers_while_writing()
        for statement in OLD_ROWS:
            with old.writing() as connection:
                if old.file:  # As most builds of SQLite have it.
                    connection.exec_driver_sql("PRAGMA secure_delete = OFF")
                connection.execute(sqlalchemy.text(statement), {"rules": json.dumps({"r.toml": RULE})})
    for step in ("drop_logins", "rewrite"):
        assert fork(open_and_die, folder, database_url, step) == -signal.SIGKILL
        assert files_with_secrets(old, folder)
        old.close()

    with (
        Storage(folder, {"NEWS_DATABASE": database_url}) as storage,
        storage.database.reading() as connection,
    ):
        [channel], [source] = channels.all_channels(connection), sources.all_sources(connection)
        assert (channel.url, channel.secret) == ("http://hook.example/hush-address", "hush-signing")
        assert (channel.topics, channel.tell) == (["青川"], ["stories"])
        assert (source.url, source.written[0].table) == ("http://news.example/", written(RULE)[0].table)
        assert files_with_secrets(storage.database, folder) == []


def test_a_reader_that_holds_up_the_wiping_leaves_it_to_the_next_opening(tmp_path, monkeypatch):
    monkeypatch.setattr("newsspider.library.database.BUSY_SECONDS", 0)
    restore(2, folder := tmp_path / "library", None)
    with closing(sqlite3.connect(folder / "library.sqlite", isolation_level=None)) as other:
        other.executescript(f"PRAGMA journal_mode = WAL; {OLD_ROWS[1]}; BEGIN")
        other.execute("SELECT * FROM stories").fetchall()
        Storage(folder).close()
        other.execute("COMMIT")
        with Storage(folder) as storage:
            assert files_with_secrets(storage.database, folder) == []


def test_without_the_key_it_asks_again_and_takes_nothing_away(storage, database_url, caplog):
    add_channel(storage.database, "群", "webhook", "http://hook.example/hush-address", secret="hush-signing")
    with storage.database.writing() as connection:
        rules.add(connection, written(RULE))
    assert files_with_secrets(storage.database, storage.folder) == []

    with Storage(storage.folder, {"NEWS_DATABASE": database_url, "NEWS_SECRET_KEY": "another"}) as copy:
        with copy.database.writing() as connection:
            [(name, cause, _)] = messages.failing_channels(connection)
            held = rules.add(connection, written('[[site]]\nmatch = "b.example"\ndelay = 2'))
        with pytest.raises(NewsError, match="give the address again"):
            send_test(copy.database, "群")
    assert (name, "give the address again" in cause, "hush" in str(held[1].table)) == ("群", True, False)
    assert "The rule for news.example has ***" in caplog.text

    with storage.database.reading() as connection:
        assert rules.stored(connection)[1].table == written(RULE)[0].table
        assert messages.failing_channels(connection) == []


def test_the_key_is_made_once_for_its_owner_and_can_be_shared(database, tmp_path, monkeypatch):
    monkeypatch.delenv("NEWS_SECRET_KEY")
    monkeypatch.setattr(vault, "key_file", lambda: tmp_path / "home" / "secret.key")
    with database.reading() as connection:
        assert (vault.unseal(connection, "anything"), (tmp_path / "home").exists()) == (None, False)
        sealed = [vault.seal(connection, secret) for secret in ("一", "二")]
        assert os.name == "nt" or vault.key_file().stat().st_mode & 0o077 == 0
        key = vault.key_file().read_text()
        monkeypatch.setattr(vault, "key_file", lambda: tmp_path / "home" / "secret.key" / "not a folder")
        with pytest.raises(BadInput, match="set NEWS_SECRET_KEY"):
            vault.seal(connection, "三")
        monkeypatch.setenv("NEWS_SECRET_KEY", key)
        assert [vault.unseal(connection, one) for one in sealed] == ["一", "二"]


def test_a_crawl_sends_a_rules_secret_and_stores_none(site, collector, tmp_path):
    site["/"], site["/home"] = redirect("/home"), listing(*add_stories(site, range(2)))
    rule = f'[[site]]\nmatch = "{site.url}"\nheaders = {{ Authorization = "hush-token" }}'
    (tmp_path / "rules.toml").write_text(rule)
    done = collector.run(seeds=site.url.replace("://", "://me:hush-seed@"), rules=tmp_path / "rules.toml")
    assert "The login was left out" in done.stderr
    assert {asked.headers["Authorization"] for asked in site.log} == {"hush-token"}
    assert len(collector.stories()) == 2
    assert files_with_secrets(Database(collector.folder), collector.folder) == []
