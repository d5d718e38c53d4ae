"""A site with junk that no word list knows comes out clean, its first story too."""

import threading

from sqlalchemy import func, select

from newsspider.library.schema import story_versions
from tests.support.pages import headline, listing, paragraphs, path_of, picture, story
from tests.support.processes import finish, wait_until
from tests.support.watching import follow, opened, patiently, watching

SLOGAN = "山高水长，灯火可亲，我们陪你走过每一个寻常日子，也陪你等每一场雪落下来。"
FOOTER = [f"灯火守则之{word}：{word}时{word}刻，{SLOGAN}" for word in "晨夜"]
ENDING = "去灯火里坐坐，这里有更多故事"


def spoiled(number):
    *text, last = paragraphs(number)
    return story(number, text=[*text, last + ENDING, *FOOTER], pictures=[f"/p/{number}.png", "/p/lamp.png"])


def redesigned(number):
    text = "".join(f"<p>{line}</p>" for line in (*paragraphs(number), "晚风吹过码头，欢迎明天再来听潮。"))
    return (
        f'<title>{headline(number)}</title><main><h2 id="top">{headline(number)}</h2>'
        f'<p class="when">2026-03-05 09:30</p><section id="words">{text}<img src="/p/{number}.png"></section>'
    )


def publish(site, numbers, page=spoiled):
    site["/p/lamp.png"] = picture(999)
    for number in numbers:
        site[path_of(number)], site[f"/p/{number}.png"] = page(number), picture(number)
    site["/"] = listing(*((path_of(number), headline(number)) for number in numbers))


def found(collector):
    return [(each.title, each.text.splitlines(), len(each.image_urls)) for each in collector.stories()]


def clean(numbers):
    return [(headline(number), paragraphs(number), 1) for number in numbers]


def versions(collector):
    with opened(collector) as database, database.reading() as connection:
        return connection.scalar(select(func.count()).select_from(story_versions))


def test_every_story_is_clean_and_later_runs_remember(site, pg_collector):
    collector = pg_collector
    publish(site, range(14))
    assert "corrected" in collector.crawl(site, NEWS_READERS=2).stdout
    assert found(collector) == clean(range(14))
    assert not site.repeated()
    files = collector.files("stories")
    assert sorted(files) == sorted(each.text_path for each in collector.stories())
    assert not any("灯火" in content.decode() for content in files.values())
    told = collector.explain(site.url + path_of(1))
    assert all(f"{text}    <- place, repetition" in told for text in (ENDING, FOOTER[0], "lamp.png"))

    publish(site, range(15))
    site.log.clear()
    collector.crawl(site, refresh="9999d")
    assert "/p/lamp.png" not in site.paths
    assert (found(collector), versions(collector), collector.files("versions")) == (clean(range(15)), 0, {})


def test_a_learned_layout_is_a_rule_that_another_library_can_be_given(site, collector, tmp_path):
    publish(site, range(8))
    collector.crawl(site, images="no")
    (file := tmp_path / "rules.toml").write_text(collector.command("rules", "show", "127.0.0.1"), "utf-8")
    other = type(collector)(tmp_path / "other")
    other.crawl(site, path_of(0), depth=1, images="no", rules=file)
    assert found(other)[0] == clean([0])[0]


def test_stories_of_several_pages_and_of_earlier_runs_are_corrected(site, collector):
    pager = '<div class="pages"><a href="/long/7.html">1</a> <a href="/long/7_2.html">2</a></div>'
    site["/long/7.html"] = story(70, text=[*paragraphs(70), *FOOTER], after=pager)
    site["/long/7_2.html"] = story(70, text=[*paragraphs(71), *FOOTER], after=pager)
    collector.crawl(site, "/long/7.html")
    assert FOOTER[0] in collector.stories()[0].text
    publish(site, range(10), lambda number: story(number, text=[*paragraphs(number), *FOOTER]))
    # What the topic leaves out still teaches.
    collector.crawl(site, topic="第2号", images="no")
    long, wanted = collector.stories()
    assert long.text.splitlines() == paragraphs(70) + paragraphs(71)
    assert (wanted.text.splitlines(), versions(collector)) == (paragraphs(2), 0)


def test_without_an_archive_the_first_stories_are_fetched_again(site, collector):
    publish(site, range(10))
    collector.crawl(site, archive="no")
    assert (found(collector), versions(collector)) == (clean(range(10)), 0)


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


def test_watch_learns_a_redesign_and_loses_no_story(site, collector):
    publish(site, range(14))
    follow(collector, site.url, since="2020-01-01")
    with watching(collector):
        patiently(lambda: found(collector) == clean(range(14)))
        publish(site, range(14, 22), redesigned)
        patiently(lambda: found(collector) == clean(range(22)))
    assert versions(collector) == 0


def test_a_story_takes_its_section_from_its_trail_or_else_its_list(site, collector):
    trail = '<div class="crumb"><a href="/">首页</a> &gt; <a href="/sport/">体育</a> &gt; 正文</div>'
    for number in range(4):
        site[path_of(number)] = story(number).replace(
            '<div class="article">', trail * (number == 3) + '<div class="article">'
        )
    rows = [(path_of(number), headline(number)) for number in range(4)]
    site["/"], site["/farm/"] = listing(rows[0], rows[1], "/farm/"), listing(*rows[1:], title="三农_示例网")
    collector.crawl(site)
    assert [each.section for each in collector.stories()] == [None, "三农", "三农", "体育"]
    collector.run("reparse")
    assert [each.section for each in collector.stories()] == [None, "三农", "三农", "体育"]


def test_stories_without_a_text_of_their_own(site, collector):
    frame = '</p><iframe src="/text/0.htm" width="800" height="600"></iframe><p>'
    site[path_of(0)], site["/text/0.htm"] = story(0, text=[frame]), "<br>".join(paragraphs(0))
    site[path_of(1)], site["/p/1.png"] = story(1, text=[" "], pictures=["/p/1.png"]), picture(1)
    site[path_of(2)], site["/p/2.png"] = story(2, text=[" "], pictures=["/p/2.png"]), picture(2, size=(9, 9))
    site["/"] = listing(*((path_of(number), headline(number)) for number in range(3)))
    collector.crawl(site, IMAGES_MIN_WIDTH=50)
    framed, poster, empty = collector.stories()
    assert (framed.title, framed.text.splitlines(), framed.complete) == (headline(0), paragraphs(0), True)
    assert b"No text: the story is told in pictures" in collector.files("stories")[poster.text_path]
    assert (poster.complete, empty.complete) == (True, False)
