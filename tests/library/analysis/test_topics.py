import threading
from dataclasses import replace

import pytest

from newsspider.errors import BadInput
from newsspider.library.analysis import advice, analyser, topics
from newsspider.library.analysis.analyser import backlog, catch_up
from newsspider.library.analysis.tagger import load_judges
from newsspider.library.stories import query, story_writer
from newsspider.library.stories.story_reader import load_story
from newsspider.page.model import Picture
from newsspider.topics.query import match_topics, parse_topic
from tests.support.newsroom import mixed_library, story_on
from tests.support.stocking import make_story, stock

CARS = {f"cars{n}" for n in range(12)}
MENTIONS = {f"cars{n}" for n in range(8)} | {f"schools{n}" for n in range(4)}


def under(database, name):
    assert catch_up(database)
    return {story.id for story in query.stream(database, query.Selection(tag=name))}


def why(database, name, story_id):
    with database.reading() as connection:
        return str(advice.why(connection, name, load_story(connection, story_id)))


@pytest.fixture
def announced(monkeypatch):
    calls = []
    monkeypatch.setattr(analyser.outbox, "enqueue", lambda _, news: calls.extend(news.items()))
    return calls


def test_tags_follow_the_topic_and_the_stories(database, monkeypatch):
    monkeypatch.setattr(analyser, "STORIES_A_STEP", 7)
    stories = stock(database, *mixed_library())
    topics.set_topic(database, "车", "汽车")
    assert under(database, "车") == MENTIONS
    topics.set_topic(database, "车", "汽车 -学生 -教师")
    stock(database, replace(stories[0], title="改过", text="别的事"), story_on("farms", 50, "汽车", 1))
    with database.writing() as connection:
        story_writer.Delete("cars1").apply(connection)
    assert under(database, "车") == {f"cars{n}" for n in range(2, 8)} | {"farms50"}
    topics.remove_topic(database, "车")
    assert under(database, "车") == set()
    with pytest.raises(BadInput, match="no topic is called 车"):
        topics.remove_topic(database, "车")


def test_a_topic_without_stories_is_not_taken_for_a_query(database):
    stock(database, make_story("汽车"))
    topics.set_topic(database, "汽车", "芯片")
    assert query.choose(database, topic="汽车") == query.Selection(tag="汽车")


def test_a_word_in_a_caption_is_a_mention(database):
    picture = Picture(url="http://a.example/1.jpg", caption="一辆汽车", line=0)
    story_writer.store(
        database, [story_writer.Draft(make_story("图", id="1", image_urls=[picture.url]), [picture])]
    )
    topics.set_topic(database, "车", "汽车")
    assert under(database, "车") == {"1"}


def test_about_learns_as_a_new_library_fills_and_says_why(database):
    topics.set_topic(database, "车", "汽车", "about")
    stories = mixed_library()
    for start in range(6):
        catch_up(database)
        stock(database, *stories[start::6])
    topics.set_topic(database, "提到", "汽车")
    assert under(database, "车") == CARS
    assert why(database, "车", "cars0").startswith("It mentions 汽车, and is like other stories")
    assert why(database, "车", "cars9").startswith("It has no word of the query, but is like")
    assert why(database, "车", "schools0") == "It mentions 汽车, but is mainly about something else."
    assert why(database, "提到", "schools0") == "It mentions 汽车."
    topics.remove_topic(database, "提到")
    with database.reading() as connection:
        judges = load_judges(connection)
    assert [judges.wants("", story_on(subject, 50).text) for subject in ("cars", "farms")] == [True, False]


@pytest.mark.parametrize("match", ["mention", "about"])
def test_marks_always_win_until_they_are_taken_back(database, match):
    stories = stock(database, *mixed_library())
    topics.set_topic(database, "车", "汽车 -水稻", match)
    before = under(database, "车")
    topics.mark(database, "车", "cars0", False)
    topics.mark(database, "车", "farms0", True)
    topics.set_topic(database, "车", "汽车 -水稻 -农民", match)
    stock(database, replace(stories[0], topics=match_topics([parse_topic("汽车", "车")], "汽车", "")))
    assert under(database, "车") == before - {"cars0"} | {"farms0"}
    assert why(database, "车", "cars0") == "You marked it as not fitting."
    asked = [story.id for story in advice.ask(database, "车", 100)]
    assert "cars1" in asked and not {"cars0", "farms0"} & set(asked)
    for story_id in ("cars0", "farms0"):
        topics.mark(database, "车", story_id, None)
    assert under(database, "车") == before


def test_the_likeliest_false_hits_are_asked_about_first(database):
    stock(database, *mixed_library())
    topics.set_topic(database, "车", "汽车")
    assert advice.ask(database, "车", 1)[0].id.startswith("schools")


def test_a_preview_is_what_the_edit_then_does(database):
    stock(database, *mixed_library())
    topics.set_topic(database, "车", "汽车")
    for edit in (("汽车", "about"), ("title:汽车, 水稻", "mention")):
        before = under(database, "车")
        seen = advice.preview(database, "车", *edit, limit=50)
        assert under(database, "车") == before
        topics.set_topic(database, "车", *edit)
        after = under(database, "车")
        assert {story.id for story in seen.gained_stories} == after - before != set()
        assert (seen.kept, seen.lost, seen.among) == (len(before & after), len(before - after), None)


def test_only_news_is_announced_and_not_under_a_later_topic(database, announced):
    topics.set_topic(database, "早", "汽车")
    drafts = [
        story_writer.Draft(make_story(t), announce=t != "汽车旧闻") for t in ("汽车", "汽车旧闻", "别的")
    ]
    story_writer.store(database, drafts)
    topics.set_topic(database, "晚", "汽车")
    assert len(under(database, "晚")) == 2
    topics.set_topic(database, "早", "汽车, 别的")
    assert len(under(database, "早")) == 3
    assert announced == [(1, ["早"]), (3, [])]


def test_a_failure_to_announce_undoes_the_tagging(database, monkeypatch):
    topics.set_topic(database, "车", "汽车")
    story_writer.store(database, [story_writer.Draft(make_story("汽车"), announce=True)])
    monkeypatch.setattr(analyser.outbox, "enqueue", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        catch_up(database)
    with database.reading() as connection:
        assert (backlog(connection), topics.topic_counts(connection)) == (1, {})


def test_several_at_once_announce_each_story_once(database, announced, monkeypatch):
    monkeypatch.setattr(analyser, "STORIES_A_STEP", 5)
    topics.set_topic(database, "车", "汽车")
    story_writer.store(database, [story_writer.Draft(story, announce=True) for story in mixed_library()])
    threads = [threading.Thread(target=catch_up, args=[database]) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(number for number, _ in announced) == list(range(1, 49))
    assert under(database, "车") == MENTIONS


def test_an_edit_during_a_step_is_not_overwritten(database, monkeypatch):
    stock(database, *mixed_library())
    catch_up(database)
    topics.set_topic(database, "车", "汽车")
    judge = analyser.judge

    def judge_and_edit(*arguments, **named):
        monkeypatch.setattr(analyser, "judge", judge)
        topics.set_topic(database, "车", "title:汽车")
        return judge(*arguments, **named)

    monkeypatch.setattr(analyser, "judge", judge_and_edit)
    assert under(database, "车") == {f"cars{n}" for n in range(4)}


def test_tags_follow_a_crawls_topic_when_it_changes_or_is_renamed(database):
    def crawl(name, text):
        with database.writing() as connection:
            return topics.follow_crawl(connection, [parse_topic(text, name)], "mention")

    crawl("中", "中国")
    stories = [make_story(title, id=title) for title in ("中国大使", "中国队")]
    stock(
        database,
        *(replace(s, topics=match_topics([parse_topic("中国", "中")], s.title, "")) for s in stories),
    )
    stock(database, make_story("中国菜", id="another crawl's"))
    assert under(database, "中") == {"中国大使", "中国队"}
    crawl("中", "中国 -大使 -菜")
    assert under(database, "中") == {"中国队"}
    crawl("华", "中国 -大使 -菜")
    assert (under(database, "中"), under(database, "华")) == (set(), {"中国队"})
    topics.set_topic(database, "华", "大使")
    assert (crawl("华", "中国"), under(database, "华")) == (["华"], {"中国大使"})
