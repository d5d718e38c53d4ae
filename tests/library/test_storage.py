"""Libraries in the outside world: read-only ones, old databases, other makers' S3."""

import os
import pwd
import shutil
import sqlite3
import tempfile
import uuid
from pathlib import Path

import pytest

from newsspider import open_library
from newsspider.errors import BadInput, LibraryError
from newsspider.library.database import TRUSTED_SECONDS
from newsspider.library.storage import Storage
from tests.library.test_migrations import restore
from tests.support.forks import fork
from tests.support.stocking import make_story, stock


@pytest.fixture
def folder():
    """Where every user can reach it."""
    parent = Path(tempfile.mkdtemp())
    parent.chmod(0o755)
    yield parent / "图书 馆?#"
    (parent / "图书 馆?#").chmod(0o755)
    shutil.rmtree(parent)


def check_it_is_read_and_left_alone(folder, words, hits):
    def search(place):
        with open_library(place) as library:
            return len(list(library.stories(topic=words)))

    def as_another_user():
        # Python's own files may be out of that user's reach, so all imports come first.
        assert search(shutil.copytree(folder, folder.parent / "copy", copy_function=shutil.copyfile)) == hits
        if os.geteuid() == 0:
            os.setuid(pwd.getpwnam("nobody").pw_uid)
        assert search(folder) == hits
        with Storage(folder) as storage, pytest.raises(LibraryError, match="read-only"):
            stock(storage.database, make_story("新"))

    before = {file.name: file.stat().st_size for file in folder.iterdir()}
    for file in folder.iterdir():
        file.chmod(0o444)
    folder.chmod(0o555)
    assert fork(as_another_user) == 0
    assert {file.name: file.stat().st_size for file in folder.iterdir()} == before


def test_a_read_only_library(folder):
    with Storage(folder, create=True) as storage:
        stock(storage.database, make_story("芯片"), make_story("港口"))
    check_it_is_read_and_left_alone(folder, "芯片", 1)


def test_a_read_only_library_of_format_1(folder):
    restore(1, folder, None)
    check_it_is_read_and_left_alone(folder, "title:第2号 记者获悉", 1)


def test_a_read_only_library_whose_writer_was_killed(folder):
    def write_and_vanish():
        stock(Storage(folder, create=True).database, make_story("芯片"))
        os._exit(0)

    fork(write_and_vanish)
    assert (folder / "library.sqlite-wal").stat().st_size
    (folder / "library.sqlite-shm").unlink()
    check_it_is_read_and_left_alone(folder, "芯片", 1)


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_a_postgresql_role_that_may_only_read(storage, database_url):
    stock(storage.database, make_story("芯片"))
    role = f"guest_{uuid.uuid4().hex}"
    with storage.database.writing() as connection:
        connection.exec_driver_sql(f"CREATE ROLE {role} LOGIN")
        connection.exec_driver_sql(f"GRANT SELECT ON ALL TABLES IN SCHEMA public TO {role}")
    guest_url = database_url.replace("postgres@", f"{role}@")
    with open_library(storage.folder, guest_url) as library:
        assert len(list(library.stories(topic="芯片"))) == 1
    with Storage(storage.folder, {"NEWS_DATABASE": guest_url}) as guest:
        assert (guest.database.read_only, storage.database.read_only) == (True, False)


def test_an_old_sqlite_is_named_at_the_start(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(LibraryError, match=r"SQLite 3\.34\.1, and 3\.35 or later"):
        Storage(tmp_path, create=True)


def request_to_write(store):
    """Caught before it is sent."""
    from botocore.awsrequest import AWSResponse

    def catch(request, **_):
        caught.append(request)
        response = AWSResponse(request.url, 200, {}, None)
        response._content = b""
        return response

    caught = []
    store._client.meta.events.register("before-send", catch)
    store.write("a.txt", b"text")
    return caught[0]


def test_s3_settings_reach_the_request(tmp_path):
    settings = {"FILES_STORE": "s3://news/library", "AWS_ENDPOINT_URL": "https://oss.example"}
    settings |= {"AWS_ACCESS_KEY_ID": "a", "AWS_SECRET_ACCESS_KEY": "b", "AWS_REGION_NAME": "cn-hangzhou"}
    settings |= {"NEWS_S3_ADDRESSING": "virtual", "FILES_STORE_S3_ACL": "private"}
    with Storage(tmp_path, settings | {"IMAGES_STORE_S3_ACL": "public-read"}, create=True) as storage:
        text, picture = request_to_write(storage.files), request_to_write(storage.images)
    assert text.url == "https://news.oss.example/library/a.txt"
    assert not {"x-amz-trailer", "content-encoding", "x-amz-acl"} & {name.lower() for name in text.headers}
    assert picture.headers["x-amz-acl"] == b"public-read"
    with Storage(tmp_path, settings | {"FILES_STORE_S3_ACL": "authenticated-read"}) as storage:
        assert request_to_write(storage.files).headers["x-amz-acl"] == b"authenticated-read"
    with pytest.raises(BadInput, match="NEWS_S3_ADDRESSING"):
        Storage(tmp_path, settings | {"NEWS_S3_ADDRESSING": "oss"})


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_a_connection_that_was_lost_while_idle_is_replaced(database, database_url):
    import psycopg

    with database.reading() as connection:
        backend = connection.exec_driver_sql("SELECT pg_backend_pid()").scalar()
    with psycopg.connect(database_url) as other:
        other.execute("SELECT pg_terminate_backend(%s, 60000), pg_sleep(%s)", (backend, 2 * TRUSTED_SECONDS))
    with database.reading() as connection:
        assert connection.exec_driver_sql("SELECT pg_backend_pid()").scalar() != backend
