import shutil
import signal
import sqlite3
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest
from sqlalchemy import select

from newsspider import open_library
from newsspider.library.backup import back_up
from newsspider.library.files import archive, story_files
from newsspider.library.files.stores import FolderStore
from newsspider.library.schema import runs
from newsspider.library.storage import Storage
from newsspider.library.stories.story_writer import Delete
from newsspider.parsing.capture import Capture
from tests.support.commands import command
from tests.support.forks import countdown, fork
from tests.support.stocking import REPORT, make_story, stock, stock_picture, stock_run


def keep(storage, title, text="港口今天恢复通航。", **fields):
    story = make_story(title, text, **stock_picture(storage, f"ab/{len(title)}.png"), **fields)
    story.text_path = story_files.path_for(story)
    story_files.write(storage, story, story.text_path)
    return stock(storage.database, story)[0]


def whole(folder, database=None):
    with open_library(folder, database) as library:
        return list(library)


def assert_has_files(folder):
    found = whole(folder)
    for story in found:
        assert story.text in (folder / story.text_path).read_text("utf-8")
        assert all((folder / "images" / picture["path"]).stat().st_size for picture in story.images)
    return sorted(story.title for story in found)


def test_a_copy_of_a_live_library_is_whole_and_can_be_collected_into(storage, database_url, tmp_path):
    storage.files.write("attachments/ab/1.pdf", b"%PDF-1")
    attached = [{"url": "http://a.example/1.pdf", "name": "附件", "path": "attachments/ab/1.pdf"}]
    keep(storage, "泊位完成改造", REPORT, attachments=attached)
    keep(storage, "三号泊位改造完成", REPORT, site="b.example")
    writer = archive.ArchiveWriter(storage, stock_run(storage.database, [], outcome=None))
    place = writer.write(Capture("http://a.example/", b"front page", 1_797_000_000))
    with (storage.folder / place.path).open("ab") as file:
        file.write(b"\x1f\x8b\x08 half a record")
    before, copy = whole(storage.folder, database_url), tmp_path / "copy"
    assert back_up(storage, copy) == (2, 6, 0)
    writer.close()
    assert whole(copy) == before
    assert len(assert_has_files(copy)) == 2
    assert (copy / "attachments/ab/1.pdf").read_bytes() == b"%PDF-1"
    assert not (copy / place.path).read_bytes().endswith(b"half a record")
    assert len(command("search", "岸桥", "--json", "--library", copy).stdout.splitlines()) >= 1
    with Storage(copy) as restored, restored.database.reading() as connection:
        assert archive.read_at(restored, place).body == b"front page"
        assert connection.scalars(select(runs.c.outcome)).all() == ["stopped"]
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
        keep(restored, "山区小学开设机器人课程", "孩子们第一次自己编写程序。")
    assert len({story.event for story in whole(copy)}) == 2


def test_a_bucket_is_copied_into_the_folder(s3, tmp_path):
    with Storage(tmp_path / "library", s3, create=True) as storage:
        keep(storage, "通航")
        writer = archive.ArchiveWriter(storage, 1)
        places = [writer.write(Capture("http://a.example/", b"page", day * 86_400)) for day in (1, 2)]
        assert [back_up(storage, tmp_path / "copy").files_written for _ in range(2)] == [4, 0]
        writer.close()
    assert assert_has_files(tmp_path / "copy") == ["通航"]
    with Storage(tmp_path / "copy") as copy:
        assert [archive.read_at(copy, place).body for place in places] == [b"page"] * 2


def test_an_earlier_copy_gains_what_changed_and_loses_what_went(tmp_path):
    copy = tmp_path / "copy"
    with Storage(tmp_path / "library", create=True) as storage:
        _, gone, lost = (keep(storage, title, id=f"{len(title)}") for title in ("甲", "乙乙", "丙丙丙"))
        back_up(storage, copy)
        assert back_up(storage, copy).files_written == 0
        keep(storage, "甲", "港口明天恢复通航。", id="1")  # As long as before, and within the second.
        with storage.database.writing() as connection:
            Delete(gone.id).apply(connection)
        for path in (gone.text_path, lost.text_path, "images/ab/2.png", "images/ab/3.png"):
            storage.files.delete(path)
        assert back_up(storage, copy) == (2, 1, 0)
        assert back_up(storage, tmp_path / "new") == (2, 3, 1)
    assert assert_has_files(copy) == ["丙丙丙", "甲"]
    assert not (copy / gone.text_path).exists() and not (copy / "images/ab/2.png").exists()


def back_up_and_die(folder, copy, steps):
    step = countdown(steps)
    for owner, name in ((FolderStore, "write"), (Path, "replace"), (Path, "unlink")):
        real = getattr(owner, name)
        setattr(owner, name, lambda *given, real=real, **named: (step(), real(*given, **named))[1])
    with Storage(folder) as storage:
        back_up(storage, copy)


def test_a_kill_at_any_step_spoils_no_copy(tmp_path):
    with Storage(tmp_path / "library", create=True) as storage:
        old = keep(storage, "旧闻")
        back_up(storage, tmp_path / "model")
        with storage.database.writing() as connection:
            Delete(old.id).apply(connection)
        storage.files.delete(old.text_path)
        keep(storage, "新的消息")
    for steps in count():
        copy = shutil.copytree(tmp_path / "model", tmp_path / str(steps))
        ending = fork(back_up_and_die, storage.folder, copy, steps)
        assert assert_has_files(copy) in (["旧闻"], ["新的消息"])
        with Storage(storage.folder) as storage:
            back_up(storage, copy)
        assert assert_has_files(copy) == ["新的消息"]
        if ending != -signal.SIGKILL:
            break
    assert (ending, steps > 6) == (0, True)


def test_a_folder_that_holds_anything_else_is_refused(tmp_path):
    for name in ("library", "other"):
        with Storage(tmp_path / name, create=True) as storage:
            back_up(storage, tmp_path / f"{name} copy")
    with Storage(tmp_path / "library copy") as restored:
        stock_run(restored.database, [])
    refusals = {
        "library/inside": "within",
        "": "within",
        "other": "neither empty",
        "other/library.sqlite": "neither empty",
        "other copy": "another library",
        "library copy": "collected into",
    }
    for name, cause in refusals.items():
        result = command("backup", "-O", tmp_path / name, "--library", tmp_path / "library")
        assert (result.returncode, cause in result.stderr) == (2, True), result.stderr


def damage(folder, part):
    with closing(sqlite3.connect(folder / "library.sqlite")) as plain:
        [page] = plain.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [part]).fetchone() or [1]
    with (folder / "library.sqlite").open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)


@pytest.mark.parametrize("part", ["header", "story_texts"])
def test_a_damaged_database_is_named_and_replaces_no_good_copy(tmp_path, part):
    library, copy = tmp_path / "library", tmp_path / "copy"
    with Storage(library, create=True) as storage:
        keep(storage, "通航")
        back_up(storage, copy)
        damage(copy, part)
        back_up(storage, copy)
    damage(library, part)
    for words in (("search", "通航"), ("backup", "-O", copy)):
        result = command(*words, "--library", library)
        assert (result.returncode, "is damaged" in result.stderr) == (1, True), result.stderr
    assert assert_has_files(copy) == ["通航"]
