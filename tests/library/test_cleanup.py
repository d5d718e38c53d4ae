import shutil
import signal
import time
from itertools import count

import pytest
from sqlalchemy import event, select

from newsspider.library import cleanup
from newsspider.library.cleanup import tidy
from newsspider.library.files import archive, compaction, warc
from newsspider.library.files.stores import FolderStore
from newsspider.library.files.warc import split
from newsspider.library.frontier.schema import pages
from newsspider.library.schema import run_counts, runs
from newsspider.library.storage import Storage
from newsspider.parsing.capture import Capture, Place
from newsspider.text.ids import key_of
from tests.support.forks import countdown, fork
from tests.support.stocking import make_story, stock, stock_run

DAY = 86_400


@pytest.fixture
def library(tmp_path):
    with Storage(tmp_path / "library", create=True) as storage:
        yield storage


def url(name):
    return f"http://a.example/{name}.html"


def remember(storage, name, place, story_id=None):
    row = {"key": key_of(name), "url": url(name), "fetched_at": 0, "outcome": "saved", "reason": ""}
    row |= {
        "is_story": False,
        "story_id": story_id,
        "archive_path": place.path,
        "archive_offset": place.offset,
    }
    with storage.database.writing() as connection:
        connection.execute(pages.delete().filter_by(key=row["key"]))
        connection.execute(pages.insert(), row)


def archive_run(storage, *names, days_ago=0, outcome="finished"):
    writer = archive.ArchiveWriter(storage, stock_run(storage.database, [], outcome))
    places = [writer.write(Capture(url(n), n.encode(), time.time() - days_ago * DAY)) for n in names]
    writer.close()
    for name, place in zip(names, places, strict=True):
        remember(storage, name, place)
    return places


def archived(storage):
    found = []
    for path in archive.files_of(storage):
        with archive.open_file(storage, path) as stream:
            found += [one.capture.body.decode() for one in map(warc.unpack, split(stream, path)) if one]
    return sorted(found)


def replayable(storage):
    """Every place that the database names must hold its page."""
    with storage.database.reading() as connection:
        rows = connection.execute(select(pages).where(pages.c.archive_path.is_not(None))).all()
    captures = [archive.read_at(storage, Place(row.archive_path, row.archive_offset)) for row in rows]
    assert [capture.url for capture in captures] == [row.url for row in rows]
    return sorted(capture.body.decode() for capture in captures)


def end_all_runs(storage):
    with storage.database.writing() as connection:
        connection.execute(runs.update().values(finished_at=time.time(), outcome="finished"))


def a_month_of_pages(storage):
    """Gives the captures that outlast ten days."""
    stock(storage.database, make_story("甲", id="story", page_urls=[url("story"), url("story_2")]))
    stock(storage.database, make_story("乙", id="other"))
    *_, place = archive_run(storage, "old_list", "story", "story_2", "off_topic", "api", days_ago=30)
    remember(storage, "api", place, story_id="other")
    archive_run(storage, "story", "less_old", days_ago=11)
    for number in range(8):
        archive_run(storage, f"list{number}", days_ago=9 - number)
    return ["api", *(f"list{number}" for number in range(8)), "story", "story", "story_2"]


def check_tidying(storage):
    kept = a_month_of_pages(storage)
    everything = archived(storage)
    tidy(storage)
    assert (archived(storage), len(storage.files.listing("archive"))) == (everything, 1)
    tidy(storage, archive_days=10)
    assert (archived(storage), replayable(storage)) == (kept, sorted(set(kept)))
    files = storage.files.listing("archive")
    tidy(storage, archive_days=10)
    assert storage.files.listing("archive") == files
    tidy(storage, archive_days=0)
    assert archived(storage) == ["api", "story", "story", "story_2"]


def test_files_are_merged_and_old_pages_dropped_unless_a_story_rests_on_them(storage):
    check_tidying(storage)


def test_the_same_on_s3(s3, tmp_path):
    with Storage(tmp_path / "library", s3, create=True) as storage:
        check_tidying(storage)


def test_small_files_do_not_pile_up(library):
    (library.folder / "archive").mkdir()
    (library.folder / "archive" / "mine.txt").write_text("not ours")
    for number in range(30):
        archive_run(library, f"page{number}")
        tidy(library)
        assert len(library.files.listing("archive")) <= compaction.MERGED_AT_ONCE
    assert archived(library) == replayable(library) == sorted(f"page{number}" for number in range(30))
    assert (library.folder / "archive" / "mine.txt").exists()


def test_a_live_run_keeps_its_file_and_the_places_that_it_holds(library):
    [held], *_ = [archive_run(library, f"page{number}") for number in range(8)]
    [own] = archive_run(library, "live", days_ago=0.01, outcome=None)
    tidy(library)
    assert len(library.files.listing("archive")) == 2
    assert [archive.read_at(library, place).body for place in (held, own)] == [b"page0", b"live"]
    remember(library, "page0", held)
    end_all_runs(library)
    tidy(library)
    assert len(library.files.listing("archive")) == 2
    assert len(replayable(library)) == 9


def test_files_stay_while_reparse_reads_them(library):
    [place] = archive_run(library, "list", days_ago=2)
    stock_run(library.database, [], outcome=None, command="reparse")
    tidy(library, archive_days=1)
    assert (archive.files_of(library), library.files.exists(place.path)) == ([], True)
    end_all_runs(library)
    tidy(library)
    assert not library.files.exists(place.path)


def test_a_run_that_never_ends_has_its_earlier_files_tidied(library):
    writer = archive.ArchiveWriter(library, stock_run(library.database, [], outcome=None))
    for days_ago in (5, 4, 3):
        writer.write(Capture(url(days_ago), b"%d" % days_ago, time.time() - days_ago * DAY))
    tidy(library, archive_days=1)
    writer.close()
    assert archived(library) == ["3"]


def test_only_one_tidies_at_a_time(storage, database_url):
    archive_run(storage, "list", days_ago=2)
    with Storage(storage.folder, {"NEWS_DATABASE": database_url}) as other, other.database.turn("tidying"):
        tidy(storage, archive_days=1)
        assert archived(storage) == ["list"]
    tidy(storage, archive_days=1)
    assert archived(storage) == []


def tidy_and_die(folder, steps):
    step, write = countdown(steps), FolderStore.write
    FolderStore.write = lambda *arguments: (write(*arguments), step())
    with Storage(folder) as storage:
        event.listen(storage.database.engine, "commit", step)
        tidy(storage, archive_days=10)


def test_a_kill_at_any_step_loses_and_doubles_nothing(tmp_path):
    with Storage(tmp_path / "model", create=True) as model:
        kept = a_month_of_pages(model)
    for steps in count():
        folder = shutil.copytree(model.folder, tmp_path / str(steps))
        ending = fork(tidy_and_die, folder, steps)
        with Storage(folder) as storage:
            assert set(kept) <= set(replayable(storage))
            tidy(storage, archive_days=10)
            assert (archived(storage), replayable(storage)) == (kept, sorted(set(kept)))
            assert len(storage.files.listing("archive")) == 2
        if ending != -signal.SIGKILL:
            break
    assert (ending, steps > 10) == (0, True)


def test_old_runs_are_forgotten(storage, monkeypatch):
    monkeypatch.setattr(cleanup, "MOST_RUNS", 5)
    counts, long_ago = [("a.example", "saved", "", 1)], time.time() - 100 * DAY
    live = stock_run(storage.database, counts, outcome=None)
    only_one = stock_run(storage.database, counts, crawl_id=7, finished_at=long_ago)
    recent = [stock_run(storage.database, counts) for _ in range(6)]
    stock_run(storage.database, counts, finished_at=long_ago)
    last = stock_run(storage.database, counts)
    tidy(storage)
    with storage.database.reading() as connection:
        for ids in (runs.c.id, run_counts.c.run_id):
            assert sorted(connection.scalars(select(ids))) == [live, only_one, *recent[-3:], last]
