import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import event, func, select

from newsspider.library.cleanup import tidy
from newsspider.library.database import DatabaseError
from newsspider.library.schema import stories, story_changes, story_versions
from newsspider.library.sites.knowledge import Remember, recall
from newsspider.library.storage import Storage
from newsspider.library.stories import groups, query
from newsspider.library.stories.story_reader import load_story
from newsspider.library.stories.story_writer import Delete, Draft, MarkGone, Tag, store
from newsspider.page.model import Picture
from newsspider.topics.query import match_topics, parse_topic
from tests.library.test_groups import layout, prose, story
from tests.support.forks import die, fork
from tests.support.processes import wait_until
from tests.support.stocking import make_story, stock, stock_run, tags

only_postgres = pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)


def found(database, words):
    return [one.id for one in query.stream(database, query.choose(database, query=words))]


def loaded(database, story_id):
    with database.reading() as connection:
        return load_story(connection, story_id)


def rows_in(database, table):
    with database.reading() as connection:
        return connection.scalar(select(func.count()).select_from(table))


def apply(database, *writes):
    with database.writing(alone=False) as connection:
        for write in writes:
            write.apply(connection)


def test_a_refused_story_does_not_take_its_batch_with_it(database):
    stock(database, story("old"))
    batch = [story("a"), story("old"), story("bad", score=None), story("a", prose(1)), story("b")]
    answers = store(database, [Draft(one) for one in batch])
    assert isinstance(answers.pop(2), DatabaseError)
    assert answers == [True, False, False, True]
    assert layout(database) == {"a": {"a"}, "b": {"b", "old"}}


def test_a_repeated_batch_gets_the_same_answers(database):
    drafts = [Draft(story(name), announce=True) for name in "ab"]
    assert store(database, drafts) == store(database, drafts) == [True, True]
    assert (layout(database), rows_in(database, story_versions)) == ({"a": {"a", "b"}}, 0)
    with database.reading() as connection:
        assert connection.scalar(select(func.count()).where(story_changes.c.announce)) == 2


def test_a_correction_keeps_no_version_and_loses_no_caption_or_mark(database):
    picture = Picture("http://a.example/1.png", caption="码头的岸桥", line=0)
    store(database, [Draft(story("a", "正文 广告", image_urls=[picture.url]), [picture])])
    apply(database, MarkGone("a", 1e9), Tag("a", tags("港口")), Tag("absent", tags("港口")))
    store(database, [Draft(story("a", "正文", image_urls=[picture.url]), corrects=True)])
    assert (found(database, "广告"), found(database, "岸桥"), rows_in(database, story_versions)) == (
        [],
        ["a"],
        0,
    )
    assert (bool(loaded(database, "a").gone_at), loaded(database, "a").topics) == (True, tags("港口"))
    stock(database, story("a", "改过的正文"))
    assert (found(database, "岸桥"), rows_in(database, story_versions)) == ([], 1)


def test_attachments_are_searched_and_an_outlet_has_one_name(database):
    attachments = [{"url": "http://a.example/1.pdf", "name": "名单", "text": "入选的企业"}]
    stock(
        database, story("a", "见附件", attachments=attachments, source="新華網"), story("b", source="新华网")
    )
    assert [found(database, words) for words in ("名单", "企业 附件", "名单入选")] == [["a"], ["a"], []]
    assert (loaded(database, "a").attachments, loaded(database, "a").source) == (attachments, "新華網")
    with database.reading() as connection:
        assert connection.scalars(select(stories.c.outlet).distinct()).all() == ["新华网"]
    apply(database, Delete("a"))
    assert found(database, "名单") == []


@pytest.mark.parametrize("bad", ["\0", "\ud800", "\\\0"])
def test_no_character_fails_a_write(database, bad):
    text, kept = f"甲{bad}乙\\u0000", f"甲{bad[:-1]}\ufffd乙\\u0000"
    fields = {"source": text, "authors": [text], "extra": {text: text}, "topics": tags(text), "url": text}
    for _ in range(2):
        stock(database, make_story(text, text, id="a", attachments=[{"url": text, "text": text}], **fields))
    one = loaded(database, "a")
    assert (one.title, one.text, one.authors, one.extra) == (kept, kept, [kept], {kept: kept})
    assert (found(database, "甲 乙"), rows_in(database, story_versions)) == (["a"], 0)
    stock_run(database, [(text, "failed", text, 1)], message=text)
    apply(database, Remember(text, "etag", text), Delete("a"))
    with database.reading() as connection:
        assert recall(connection, text, "etag") == kept
    assert found(database, "甲") == []


def test_a_topic_of_300_terms_tags_and_finds(database):
    terms = ["".join(chr(0x4E00 + (n * 7919 + k * 104_729) % 20_000) for k in range(5)) for n in range(300)]
    topic = parse_topic(",".join(terms))
    stock(database, story("a", terms[-1], topics=match_topics([topic], "a", terms[-1])), story("b"))
    assert topic.name != parse_topic(",".join(terms[:-1])).name
    for selection in (query.choose(database, topic=topic.name), query.Selection(topic)):
        assert [one.id for one in query.stream(database, selection)] == ["a"]


@only_postgres
def test_writers_wait_neither_for_the_turn_nor_for_each_other_and_still_meet(database):
    stock(database, story("x", prose(1)), story("y", prose(2)))
    is_held, may_go_on = threading.Event(), threading.Event()

    @event.listens_for(database.engine, "commit")
    def hold_up(_):
        if threading.current_thread() is not threading.main_thread():
            is_held.set()
            may_go_on.wait()

    with ThreadPoolExecutor() as pool, database.writing():
        slow = pool.submit(stock, database, story("a"), story("x", prose(1)))
        is_held.wait()
        stock(database, story("b"), story("y2", prose(2)))
        may_go_on.set()
        slow.result()
    assert layout(database) == {"a": {"a", "b"}, "x": {"x"}, "y": {"y", "y2"}}


@only_postgres
def test_groups_come_out_right_with_writers_at_once(database):
    def write(writer):
        for start in range(0, 12, 3):
            batch = [Draft(story(f"{text}-{writer}", prose(text))) for text in range(start, start + 3)]
            until_done(store, database, batch[:: (-1) ** writer])
            until_done(store, database, [Draft(story(f"moving{writer}", prose(start)))])
        until_done(apply, database, Delete(f"moving{writer}"))

    def until_done(work, *arguments):
        try:
            work(*arguments)
        except DatabaseError as error:
            assert error.passing
            until_done(work, *arguments)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    assert layout(database) == {f"{t}-0": {f"{t}-{writer}" for writer in range(4)} for t in range(12)}


@only_postgres
def test_the_stories_of_a_writer_killed_before_grouping_are_grouped_later(storage, database_url):
    def store_and_die():
        groups.join = lambda *_: die()
        stock(Storage(storage.folder, {"NEWS_DATABASE": database_url}).database, story("a"), story("b"))

    assert fork(store_and_die) == -signal.SIGKILL
    assert len(layout(storage.database)) == 2
    wait_until(lambda: tidy(storage) or len(layout(storage.database)) == 1)
