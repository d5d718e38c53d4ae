import gzip
import json
import signal
import sqlite3
import time
from io import BytesIO
from itertools import count
from pathlib import Path

import pytest
from sqlalchemy import JSON, BigInteger, Engine, Text, event, select, text
from warcio import ArchiveIterator

from newsspider.alerts.composer import compose_messages
from newsspider.alerts.schedule import Timing
from newsspider.alerts.setup import add_channel
from newsspider.frontier.keys import url_key
from newsspider.library.alerts import outbox
from newsspider.library.alerts.schema import alert_messages
from newsspider.library.analysis.analyser import catch_up
from newsspider.library.deletion import eraser, rows
from newsspider.library.files import archive, story_files, warc
from newsspider.library.files.stores import FolderStore
from newsspider.library.frontier.schema import pages
from newsspider.library.migrations import all_tables
from newsspider.library.schema import board_rows, stories
from newsspider.library.storage import Storage
from newsspider.library.stories import lookups, query
from newsspider.library.stories.query import Selection
from newsspider.parsing.capture import Capture
from newsspider.text.ids import id_of
from tests.support.commands import command
from tests.support.forks import countdown, fork
from tests.support.stocking import (
    REPORT,
    make_story,
    stock,
    stock_board,
    stock_health,
    stock_picture,
    stock_run,
)

# Every trace of the story that goes has this word. The index and the events hold it as it is.
WORD = "zugzwang"
CHOICE = Selection(site="gone.example")
# Tables with text or digests, in which nothing of a story stands.
HOLD_NO_STORY = {
    *("properties", "runs", "run_counts", "pulses", "crawls", "patterns", "hosts", "sources"),
    *("topics", "alert_channels", "retired_files", "disk_samples", "gaps", "board_snapshots", "tombstones"),
}
# `deletion.rows` has code for each of these.
HAVE_CODE = {
    "stories",
    "frontier",
    "board_rows",
    "alert_messages",
    "events",
    "event_keys",
    "learned",
    "deletions",
}


def test_every_table_is_known_to_delete():
    known = HOLD_NO_STORY | HAVE_CODE | {*rows.BY_ID, *rows.BY_PAGE_KEY}
    known |= {table.name for table in (*rows.BY_MENTION, *rows.BY_ADDRESS)}
    unknown = [
        table.name
        for table in all_tables().sorted_tables
        if table.name not in known
        and not {"story", "story_id"} & set(table.c.keys())
        and any(isinstance(column.type, (Text, JSON, BigInteger)) for column in table.c)
    ]
    assert unknown == [], "name it in library/deletion/rows.py, or above if it holds nothing of a story"
    assert known <= all_tables().tables.keys()


@pytest.fixture(autouse=True)
def freed_pages_keep_their_bytes():
    """As most builds of SQLite have it, though not Debian's."""

    def keep_bytes(connection, _):
        if isinstance(connection, sqlite3.Connection):
            connection.execute("PRAGMA secure_delete = OFF")

    event.listen(Engine, "connect", keep_bytes)
    yield
    event.remove(Engine, "connect", keep_bytes)


def keep(storage, writer, title, text, picture, site="kept.example", **fields):
    url = f"http://{site}/{id_of(title)}{f'-{WORD}' * (site == 'gone.example')}.html"
    fields |= stock_picture(storage, picture) | {"published": "2026-12-20T09:00:00"}
    story = make_story(title, text, id=id_of(url), url=url, site=site, page_urls=[url], **fields)
    story.text_path = story_files.path_for(story)
    story_files.write(storage, story, story.text_path)
    place = writer.write(Capture(url, f"<h1>{title}</h1><p>{text}</p>".encode(), time.time()))
    row = {
        "key": url_key(url),
        "url": url,
        "fetched_at": 0,
        "outcome": "saved",
        "reason": "",
        "is_story": True,
    }
    row |= {
        "story_id": story.id,
        "verdict": {"title": title},
        "archive_path": place.path,
        "archive_offset": place.offset,
    }
    with storage.database.writing() as connection:
        connection.execute(pages.delete().filter_by(key=row["key"]))
        connection.execute(pages.insert(), row)
    return stock(storage.database, story)[0]


def fill(storage):
    """Gives the writer of a live run, whose file is open."""
    database = storage.database
    add_channel(database, "desk", "webhook", "http://127.0.0.1:9/", language="en")
    ended, live = (archive.ArchiveWriter(storage, stock_run(database, [], one)) for one in ("finished", None))
    first = keep(
        storage, ended, f"码头 {WORD} 的初稿", f"起初 {WORD} 只有一句。", "aa/old.png", "gone.example"
    )
    keep(storage, ended, "图书馆延长开放时间", "周末也开放到晚上九点。", "cc/shared.png")
    storage.files.write("attachments/dd/1.pdf", WORD.encode())
    attached = [{"url": f"http://gone.example/{WORD}.pdf", "name": WORD, "path": "attachments/dd/1.pdf"}]
    story_files.write(storage, first, story_files.version_path_for(first))
    gone = keep(
        storage,
        live,
        first.title,
        f"{REPORT}\n{WORD} 号首航。",
        "bb/own.png",
        "gone.example",
        attachments=attached,
    )
    keep(storage, live, f"{WORD} 号停航检修", f"{WORD} 号停航三天。", "cc/shared.png", "gone.example")
    keep(storage, live, "青澜港三号泊位完成改造", REPORT, "ee/other.png")
    for url, body in {
        "http://gone.example/": f'<p>{REPORT}<li><a href="x.html">{gone.title}</a>'.encode("gbk"),
        "http://portal.example/rows": json.dumps([{"name": gone.title}]).encode(),
        "http://kept.example/": b"<li>no headline</li>",
    }.items():
        ended.write(Capture(url, body, time.time()))
    ended.close()
    stock_board(
        database, "2026-12-20", "09:00", [(f"热议 {WORD}", gone.url, 9), ("别的", "http://b.example/", 1)]
    )
    stock_health(database, "gone.example", "broken", example=gone.url)
    catch_up(database)
    with database.writing() as connection:
        lookups.set_star(connection, gone.id, True)
        outbox.enqueue(connection, dict.fromkeys(connection.scalars(select(stories.c.number)), ()))
    compose_messages(database, Timing(batch_seconds=0, least=1, most=1e9))
    return live


def traces(storage):
    found = {}
    for store in (FolderStore(storage.folder, storage.work_folder), storage.files):
        for path in store.listing(""):
            if "/" in path and not path.startswith("."):
                with store.open(path) as file:
                    content = file.read()
            else:
                content = (storage.folder / path).read_bytes()
            found[path] = path.encode() + (gzip.decompress(content) if path.endswith(".gz") else content)
    if not storage.database.file:
        with storage.database.reading() as connection:
            for name in (*all_tables().tables, "story_index"):
                found[name] = str(connection.execute(text(f"SELECT * FROM {name}")).all()).encode()
            connection.exec_driver_sql("CHECKPOINT")
            for name in all_tables().tables:
                place = f"SELECT current_setting('data_directory') || '/' || pg_relation_filepath('{name}')"
                found[name] += Path(connection.scalar(text(place))).read_bytes()
    # The index leaves out the start that a word shares with the one before it.
    return sorted(name for name, content in found.items() if WORD[2:].encode() in content)


def left(storage):
    found = list(query.stream(storage.database, Selection(site="kept.example")))
    with storage.database.reading() as connection:
        places = connection.execute(
            select(*pages.c["archive_path", "archive_offset"]).filter_by(is_story=True)
        )
        places = places.all()
    assert all(
        storage.files.exists(one.text_path) and storage.images.exists(one.images[0]["path"]) for one in found
    )
    return [(one.id, one.title, one.text, one.event) for one in found], places


def assert_erased(storage, before):
    assert traces(storage) == []
    kept, places = left(storage)
    assert kept == before[0]
    assert {archive.read_at(storage, archive.Place(*place)).url[:20] for place in places} == {
        "http://kept.example/"
    }
    assert sorted(storage.images.listing("")) == ["cc/shared.png", "ee/other.png"]
    with storage.database.reading() as connection:
        assert query.count(connection, Selection()) == len(places) == 2
        assert not eraser.is_unfinished(connection)


def delete_everywhere(storage):
    live, before = fill(storage), left(storage)
    assert len(traces(storage)) > 5
    assert eraser.delete(storage, CHOICE) == 2
    place = live.write(Capture("http://kept.example/later", b"later", time.time()))
    live.close()
    assert_erased(storage, before)
    assert archive.read_at(storage, place).body == b"later"
    with storage.database.reading() as connection:
        assert connection.scalars(select(board_rows.c.title)).all() == ["别的"]
        message = connection.execute(select(alert_messages)).one()
        assert "图书馆延长开放时间" in str(message.entries)
        assert f"· {len(message.entries)} new" in message.heading
    urls = []
    for path in archive.files_of(storage):
        with archive.open_file(storage, path) as file:
            records = ArchiveIterator(BytesIO(file.read()))
            urls += [one.rec_headers["WARC-Target-URI"] for one in records if one.rec_type == "response"]
    assert len(urls) == 4 and all(url.startswith("http://kept.example/") for url in urls)
    stock(storage.database, make_story("码头附近的新消息", REPORT[:60], published="2026-12-20T10:00:00"))
    assert catch_up(storage.database)


def test_nothing_of_a_story_stays_and_the_others_are_untouched(storage):
    delete_everywhere(storage)


def test_the_same_on_s3(s3, tmp_path):
    with Storage(tmp_path / "library", s3, create=True) as storage:
        delete_everywhere(storage)


def delete_and_die(folder, url, steps):
    step = countdown(steps)
    for owner, name in ((FolderStore, "delete"), (warc, "filler")):
        real = getattr(owner, name)
        setattr(owner, name, lambda *given, real=real: (step(), real(*given))[1])
    with Storage(folder, {"NEWS_DATABASE": url}) as storage:
        event.listen(storage.database.engine, "begin", step)
        eraser.delete(storage, CHOICE)


def test_killed_again_and_again_it_still_ends_so(storage, database_url):
    """Each attempt goes on from what the last one left."""
    fill(storage).close()
    before = left(storage)
    storage.close()
    for steps in count(4):
        if (ending := fork(delete_and_die, storage.folder, database_url, steps)) != -signal.SIGKILL:
            break
    assert (ending, steps > 10) == (0, True)
    assert_erased(storage, before)


def test_another_story_is_still_told_though_it_quotes_the_headline(tmp_path):
    with Storage(tmp_path, create=True) as storage:
        add_channel(storage.database, "desk", "webhook", "http://127.0.0.1:9/")
        gone = make_story("青澜港口管理通知", site="gone.example")
        stock(storage.database, gone, make_story("另一篇", source="青澜港口管理通知栏"))
        with storage.database.writing() as connection:
            outbox.enqueue(connection, dict.fromkeys(connection.scalars(select(stories.c.number)), ()))
        compose_messages(storage.database, Timing(batch_seconds=0, least=1, most=1e9))
        eraser.delete(storage, CHOICE)
        with storage.database.reading() as connection:
            [entry] = connection.scalar(select(alert_messages.c.entries))
        assert [story["title"] for story in entry["stories"]] == ["另一篇"]


def test_a_repeat_does_not_take_the_reprints_that_became_originals(tmp_path, monkeypatch):
    with Storage(tmp_path, create=True) as storage:
        stock(storage.database, *(make_story(f"第{n}稿", REPORT, published=f"2026-12-0{n}") for n in (1, 2)))
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr(eraser.files, "erase", lambda *_: 1 / 0)
            eraser.delete(storage, Selection(originals_only=True))
        assert eraser.delete(storage, Selection(originals_only=True)) == 1
        assert [story.title for story in query.stream(storage.database, Selection())] == ["第2稿"]


def test_the_command_only_counts_unless_told_and_needs_a_filter(tmp_path):
    with Storage(tmp_path, create=True) as storage:
        stock(storage.database, make_story("甲"), make_story("乙", site="b.example"))
    blank = [["--site", " ", "--starred"], ["--site", "a.example", "--topic", ""]]
    parts = [["--site", "sport.a.example"], ["--site", "https://a.example/news/1.html"]]
    for words in ([], ["--sight", "a.example"], *blank, *parts):
        assert command("delete", "--yes", *words, "--library", tmp_path).returncode == 2
    said = [
        command("delete", "--site", "https://www.a.example/", *yes, "--library", tmp_path).stdout
        for yes in ([], ["--yes"], [])
    ]
    assert [line.partition(".")[0].strip() for line in said] == [
        "1 story would be deleted",
        "1 story deleted",
        "0 stories would be deleted",
    ]
