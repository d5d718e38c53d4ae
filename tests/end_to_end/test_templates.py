"""A site whose template adds words that no list knows comes out clean, its first story too."""

import signal
import threading

from sqlalchemy import func, select

from newsspider.library.schema import story_versions
from newsspider.library.storage import Storage
from tests.support.pages import headline, listing, paragraphs, path_of, picture, story, titles
from tests.support.processes import finish, scrapy, wait_until

SLOGAN = "山高水长，灯火可亲，我们陪你走过每一个寻常日子，也陪你等每一场雪落下来。"
FOOTER = [f"灯火守则之{word}：{word}时{word}刻，{SLOGAN}" for word in "晨午昏夜"]
ENDING = "去灯火里坐坐，这里有更多故事"
COLUMN = "灯火里的城市，一周民生大事记与街谈巷议"


def spoiled(number, count=1, **options):
    text = paragraphs(number, count)
    title = COLUMN if number % 2 else f"灯火眼｜{headline(number)}"
    pictures = [f"/p/{number}.png", "/p/lamp.png"]
    return story(
        number, title=title, text=[*text[:-1], text[-1] + ENDING, *FOOTER], pictures=pictures, **options
    )


def publish(site, numbers):
    site["/p/lamp.png"] = picture(999)
    for number in numbers:
        site[path_of(number)], site[f"/p/{number}.png"] = spoiled(number), picture(number)
    site["/"] = listing(*((path_of(number), headline(number)) for number in numbers))


def found(collector):
    return [(each.title, each.text, len(each.image_urls)) for each in collector.stories()]


def clean(numbers):
    return [(headline(number), paragraphs(number, 1)[0], 1) for number in numbers]


def versions(collector):
    with (
        Storage(collector.folder, {"NEWS_DATABASE": collector.database}) as storage,
        storage.database.reading() as connection,
    ):
        return connection.scalar(select(func.count()).select_from(story_versions))


def test_every_story_is_clean_and_later_runs_remember(site, any_collector):
    collector = any_collector
    publish(site, range(14))
    assert "cleaned of their site's template" in collector.crawl(site).stdout
    assert found(collector) == clean(range(14))
    assert not site.repeated()
    stories, files = collector.stories(), collector.files("stories")
    assert len({each.group for each in stories}) == 14
    assert sorted(files) == sorted(each.text_path for each in stories)
    assert not any("灯火" in path + content.decode() for path, content in files.items())
    told = collector.explain(site.url + path_of(1))
    assert all(text in told for text in (COLUMN, ENDING, FOOTER[0], "lamp.png", "different stories"))

    publish(site, range(15))
    site.log.clear()
    assert "Stories: 1 new, 14 already stored\n" in collector.crawl(site, refresh="9999d").stdout
    assert "/p/lamp.png" not in site.paths
    assert "Stories: 0 new, 15 already stored\n" in collector.run("reparse").stdout
    assert (found(collector), versions(collector), collector.files("versions")) == (clean(range(15)), 0, {})


def test_stories_of_several_pages_and_of_earlier_runs_are_corrected(site, collector):
    pager = '<div class="pages"><a href="/long/7.html">1</a> <a href="/long/7_2.html">2</a></div>'
    site["/long/7.html"] = story(70, after=pager)
    site["/long/7_2.html"] = story(70, text=[*paragraphs(71), *FOOTER], after=pager)
    collector.crawl(site, "/long/7.html")
    assert FOOTER[0] in collector.stories()[0].text
    publish(site, range(10))
    # What the topic leaves out still teaches.
    collector.crawl(site, topic="第2号", images="no")
    long, wanted = collector.stories()
    assert long.text.splitlines() == paragraphs(70) + paragraphs(71)
    assert (wanted.title, wanted.text, versions(collector)) == (headline(2), paragraphs(2, 1)[0], 0)


def test_without_an_archive_the_stored_text_is_cleaned(site, collector):
    publish(site, range(0, 20, 2))
    collector.crawl(site, archive="no")
    assert found(collector) == clean(range(0, 20, 2))


def test_the_run_after_a_kill_corrects_what_that_left(site, collector):
    publish(site, range(10))
    is_killed = threading.Event()
    for number in range(3, 10):
        site[path_of(number)] = lambda _, number=number: is_killed.wait(60) and spoiled(number)
    process = collector.start(seeds=site.url, CONCURRENT_REQUESTS_PER_DOMAIN=16)
    wait_until(lambda: len(collector.files("stories")) == 3 and len(collector.stories()) == 3)
    process.kill()
    finish(process)
    is_killed.set()
    collector.crawl(site, CONCURRENT_REQUESTS_PER_DOMAIN=16)
    assert (found(collector), len(collector.files("stories"))) == (clean(range(10)), 10)


def test_watch_corrects_as_it_goes(site, collector):
    publish(site, range(3))
    assert (
        scrapy("sources", "add", site.url, "--since", "2020-01-01", "--library", collector.folder).returncode
        == 0
    )
    process = collector.start("crawl", "watch", NEWS_WATCH_MIN=0.5, NEWS_WATCH_MAX=1)
    try:
        wait_until(lambda: len(collector.stories()) == 3)
        publish(site, range(10))
        wait_until(lambda: found(collector) == clean(range(10)))
    finally:
        process.send_signal(signal.SIGINT)
        result = finish(process)
    assert "Traceback" not in result.stderr
    assert (collector.titles(), versions(collector)) == (titles(range(10)), 0)
