import pytest

from newsspider.text.words import Wordage
from newsspider.topics.live import LiveJudges
from newsspider.topics.query import parse_topic
from newsspider.topics.relevance import TopicJudge
from newsspider.topics.sample import Sample
from tests.support.newsroom import mixed_library, story_on
from tests.support.stocking import make_story

CARS = {f"cars{n}" for n in range(12)}


def judge(query, stories, marks=None):
    topic = parse_topic(query)
    return TopicJudge(topic, Sample([Wordage(s.title, s.text) for s in stories]).learn(topic, marks or {}))


def about(query, stories, among=None):
    learned = judge(query, stories)
    return {s.id for s in among or stories if learned.tag(Wordage(s.title, s.text))}


def test_stories_without_the_word_are_kept_and_passing_mentions_are_not():
    assert about("汽车", mixed_library()) == CARS


def test_stories_that_were_not_in_the_sample_are_judged_alike():
    new = [story_on("cars", 50), story_on("farms", 50, "汽车", 1), make_story("", "")]
    assert about("汽车", mixed_library(), among=new) == {"cars50"}


@pytest.mark.parametrize("query", ["汽车 -事故", "汽车, 车企 -事故", "汽车 -(事故, 火灾)"])
def test_a_minus_always_excludes(query):
    stories = [*mixed_library(), story_on("cars", 50, "汽车事故", 5, True), story_on("cars", 51, "事故", 1)]
    assert about(query, stories) == CARS


@pytest.mark.parametrize("size", [0, 1, 3])
def test_with_nothing_to_learn_from_the_headline_and_the_mentions_decide(size):
    new = [
        story_on("cars", 50, "汽车", 0, True),
        story_on("cars", 51, "汽车", 4),
        story_on("farms", 50, "汽车", 1),
        story_on("farms", 51),
    ]
    assert about("汽车", mixed_library()[-size:] if size else [], among=new) == {"cars50", "cars51"}


def test_a_library_that_is_all_on_the_subject_is_kept():
    stories = [story_on("cars", n, "汽车", 4) for n in range(30)]
    assert len(about("汽车", stories)) == 30


def test_a_subject_that_the_library_lacks_finds_nothing():
    assert about("芯片", mixed_library()) == set()


def test_marks_teach_a_subject_that_the_query_does_not_find():
    stories = mixed_library()
    farms = [place for place, story in enumerate(stories) if story.id.startswith("farms")]
    taught = judge("农业", stories, dict.fromkeys(farms[:4], True))
    assert [p for p, s in enumerate(stories) if taught.tag(Wordage(s.title, s.text))] == farms


def test_english_is_learned_too():
    def story(n, words):
        return make_story(
            words.split()[n % 3], f"The {words} was in the news, and {words} will be.", id=str(n)
        )

    stories = [story(n, "vaccine doses clinic nurses trial") for n in range(6)]
    stories += [story(6, "doses clinic nurses trial")]
    stories += [story(n, "striker league goal coach") for n in range(10, 20)]
    stories += [story(n, "shares market investors bonds") for n in range(20, 30)]
    assert about("vaccine", stories) == set("0123456")


def test_a_crawl_learns_from_the_stories_that_it_leaves_out_too():
    live, wordless = LiveJudges([parse_topic("汽车")]), story_on("cars", 50)
    assert not live.tags(wordless.title, wordless.text)
    assert not live.should_learn
    for story in mixed_library():
        live.tags(story.title, story.text)
    assert live.should_learn
    live.learn()
    assert live.tags(wordless.title, wordless.text)
    assert not live.should_learn
