"""Format 2 cut the sentences that bulletins repeat. `2-cut` is such a library, as that release left it."""

import shutil
import signal
from contextlib import closing

import pytest
from sqlalchemy import func, select

from newsspider import open_library
from newsspider.library import migrations
from newsspider.library.database import Database
from newsspider.library.schema import stale_stories, story_changes, story_texts, story_versions
from newsspider.library.storage import Storage
from newsspider.library.stories import corrections, upgrade
from newsspider.library.stories.story_reader import load_story
from newsspider.page.model import Page
from tests.support import bulletins
from tests.support.forks import die, fork
from tests.support.formats import unpack
from tests.support.processes import finish, wait_until

WHOLE = {bulletins.title(n): "\n".join(bulletins.lines(n)) for n in range(bulletins.COUNT)}


def storage_of(collector):
    return Storage(collector.folder, {"NEWS_DATABASE": collector.database})


def texts(collector):
    return {story.title: story.text for story in collector.stories()}


def count(collector, table, *conditions):
    with storage_of(collector) as storage, storage.database.reading() as connection:
        return connection.scalar(select(func.count()).select_from(table).where(*conditions))


def assert_whole(collector):
    assert texts(collector) == WHOLE
    files = collector.files("stories")
    assert len(files) == len(WHOLE)
    assert all(files[story.text_path].decode().endswith(f"{story.text}\n") for story in collector.stories())
    with open_library(collector.folder, collector.database) as library:
        assert len(list(library.stories(topic="沿岸居民"))) == len(WHOLE)
    assert (count(collector, story_versions), count(collector, stale_stories)) == (0, 0)
    assert count(collector, story_changes, story_changes.c.announce) == 0


def test_a_new_crawl_keeps_what_every_edition_repeats(site, collector):
    collector.run(**bulletins.publish(site))
    assert_whole(collector)


def test_a_crawl_of_another_site_restores_them_from_the_archive(site, any_collector):
    collector = unpack("2-cut", any_collector)
    assert not any("沿岸居民" in text for text in texts(collector).values())
    site["/"] = "<h1>Nothing yet</h1>"
    assert "12 corrected" in collector.crawl(site).stdout
    assert_whole(collector)


def test_reparse_restores_them(collector):
    unpack("2-cut", collector).run("reparse")
    assert_whole(collector)


def test_watch_restores_them(collector):
    process = unpack("2-cut", collector).start("crawl", "watch")
    try:
        wait_until(lambda: texts(collector) == WHOLE and not count(collector, stale_stories))
    finally:
        process.send_signal(signal.SIGINT)
        finish(process)
    assert_whole(collector)


def test_without_an_archive_they_are_fetched_again_once(site, collector):
    shutil.rmtree(unpack("2-cut", collector).folder / "archive")
    collector.run(**bulletins.publish(site))
    assert_whole(collector)
    site.log.clear()
    collector.run(**bulletins.publish(site))
    assert not [path for path in site.paths if "/news/" in path]


def test_a_story_that_a_pipeline_reworded_is_not_overwritten_behind_its_back(site, collector):
    with storage_of(unpack("2-cut", collector)) as storage, storage.database.writing() as connection:
        connection.execute(story_texts.update().values(text=func.replace(story_texts.c.text, "米", "█")))
    site["/"] = "<h1>Nothing yet</h1>"
    collector.crawl(site)
    assert all("█" in text for text in texts(collector).values())


def migrate_and_die(collector):
    share = upgrade.from_format_2
    upgrade.from_format_2 = lambda connection: (share(connection), die())
    storage_of(collector)


def correct_and_die(collector, step):
    with storage_of(collector) as storage:
        with storage.database.reading() as connection:
            story = load_story(connection, corrections.stale_ids(connection)[0])
        work = corrections.store
        corrections.store = lambda *arguments: (step == "after" and work(*arguments), die())
        corrections.correct(storage, story, Page(story.url, story.title, WHOLE[story.title]))


@pytest.mark.parametrize("step", ["before", "after"])
def test_kills_in_the_migration_and_around_a_correction_lose_nothing(step, site, any_collector):
    collector = unpack("2-cut", any_collector)
    assert fork(migrate_and_die, collector) == -signal.SIGKILL
    with (
        closing(Database(collector.folder, collector.database)) as database,
        database.reading() as connection,
    ):
        assert migrations.stored_format(connection) == 2
    assert fork(correct_and_die, collector, step) == -signal.SIGKILL
    site["/"] = "<h1>Nothing yet</h1>"
    collector.crawl(site)
    assert_whole(collector)
