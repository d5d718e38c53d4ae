from newsspider.library.analysis.topics import set_topic
from newsspider.library.storage import Storage
from tests.support.newsroom import mixed_library, story_on
from tests.support.pages import listing, picture, story
from tests.support.processes import finish, scrapy, wait_until
from tests.support.stocking import stock


def publish(site, stories, with_pictures=False):
    paths = {f"/2026/0305/{1000 + n}.html": one for n, one in enumerate(stories)}
    for n, (path, one) in enumerate(paths.items()):
        pictures = [f"/p{n}.png"] * with_pictures
        site[path] = story(n, title=f"{one.title}{one.id}", text=[one.text], pictures=pictures)
        site[f"/p{n}.png"] = picture(n)
    site["/"] = listing(*((path, f"{one.title}{one.id}") for path, one in paths.items()))


def tags(collector):
    crawled = (one for one in collector.stories() if "127.0.0.1" in one.url)
    return {one.title.rpartition("）")[2]: [tag["name"] for tag in one.topics] for one in crawled}


NEW = [story_on("cars", 50), story_on("cars", 51, "汽车", 4), story_on("farms", 50, "汽车", 1)]


def test_a_crawl_keeps_what_is_about_its_topic_and_trends_say_so(collector, site):
    with Storage(collector.folder, create=True) as storage:
        stock(storage.database, *mixed_library())
    publish(site, NEW)
    collector.crawl(site, topic="汽车", match="about")
    assert tags(collector) == {"cars50": ["汽车"], "cars51": ["汽车"]}
    assert "A crawl's topic (汽车) kept" in scrapy("trends", "汽车", "--library", collector.folder).stderr


def test_tags_follow_a_topic_that_is_narrowed_and_then_renamed(collector, site, tmp_path):
    publish(site, NEW)
    file = tmp_path / "topics.txt"
    for text in ("车: 汽车", "车: 汽车 -水稻 -农民", "汽车业: 汽车 -水稻 -农民"):
        file.write_text(text, "utf-8")
        collector.crawl(site, topic=file)
    assert tags(collector) == {"cars51": ["汽车业"], "farms50": []}


def test_watch_stores_every_story_but_only_the_pictures_of_those_that_fit(collector, site):
    publish(site, NEW, with_pictures=True)
    scrapy("sources", "add", site.url, "--since", "2026-01-01", "--library", collector.folder)
    with Storage(collector.folder) as storage:
        set_topic(storage.database, "车", "汽车", "about")
    watch = collector.start("crawl", "watch")
    try:
        wait_until(lambda: len(collector.stories()) == 3)
    finally:
        watch.terminate()
        finish(watch)
    assert [len(one.images) for one in collector.stories()] == [0, 1, 0]
    assert [path for path in site.paths if path.endswith(".png")] == ["/p1.png"]
