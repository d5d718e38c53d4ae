"""A topic's question, from `topics set` to the reader and the alert."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime, timedelta

import pytest

from newsspider.assistants import asker
from newsspider.commands._questions import ask_now
from newsspider.config import model_service
from newsspider.config.model_service import named_service
from newsspider.library.analysis import analyser, answers, questions, topics
from newsspider.library.analysis.analyser import catch_up
from newsspider.library.analysis.topic_names import rename_topic
from newsspider.library.database import Database
from newsspider.library.sources import sources
from newsspider.library.stories import query
from newsspider.library.stories.story_writer import Draft, MarkGone, store
from newsspider.reports.digest import make_digest
from newsspider.reports.digest_formats import render_digest
from tests.support.commands import command
from tests.support.model import KEY, failing, saying
from tests.support.pages import add_stories, listing
from tests.support.processes import wait_until
from tests.support.screens import text
from tests.support.stocking import REPORT, make_story, stock
from tests.support.watching import opened

QUESTION = "这是坏消息吗？"
on_sqlite = pytest.mark.parametrize("database_url", [None])


def story(title, day=1, text="", **fields):
    return make_story(f"青澜{title}", text or title, published=f"2026-12-{day:02}", **fields)


def recall_and_reprint():
    return story("召回", 2, REPORT), story("召回（转载）", 3, REPORT, site="b.example")


@pytest.fixture
def desk(desk, monkeypatch):
    for module in (answers, questions, asker):
        monkeypatch.setattr(module, "clock", lambda _: desk.now)
    topics.set_topic(desk.database, "负面", "青澜", question=QUESTION)
    return desk


def asker_of(desk, model, **settings):
    return asker.Asker(desk.database, named_service(model.settings | settings), desk.timing)


def work(one):
    """Gives the seconds for which it then rests."""
    while not (seconds := one.step()):
        pass
    return seconds


def tagged(database, name="负面"):
    return {one.title for one in query.stream(database, query.Selection(tag=name))}


def test_a_story_and_its_reprints_are_asked_about_once(any_desk, model):
    database, (first, reprint) = any_desk.database, recall_and_reprint()

    def asked_after(name="负面", question=QUESTION, words="青澜"):
        topics.set_topic(database, name, words, question=question)
        catch_up(database)
        work(asker_of(any_desk, model))
        return model.headlines

    stock(database, first, reprint, story("新车"), make_story("别家召回"))
    assert asked_after() == ["青澜召回", "青澜新车"]
    assert tagged(database) == {"青澜召回", "青澜召回（转载）"}
    stock(database, story("再转载", 4, REPORT, site="c.example"))
    store(database, [Draft(first, corrects=True)])  # As `reparse` does.
    assert len(asked_after(question=f" {QUESTION}\n", words="青澜, 港湾")) == 2
    rename_topic(database, "负面", "改名")
    assert len(asked_after("改名")) == 2
    topics.remove_topic(database, "改名")
    assert len(asked_after("另一个名字")) == 2
    assert tagged(database, "另一个名字") == {"青澜召回", "青澜召回（转载）", "青澜再转载"}
    assert len(asked_after("另一个名字", "这是好消息吗？")) == 4


def test_two_processes_do_not_ask_the_same(any_desk, model, storage, database_url):
    topics.set_topic(any_desk.database, "负面", "青澜", question=QUESTION)
    any_desk.find(story("召回"))
    may_answer = threading.Event()
    model.before = lambda body, story: may_answer.wait() and None
    with ThreadPoolExecutor() as pool, closing(Database(storage.folder, database_url)) as other:
        first = pool.submit(work, asker_of(any_desk, model))
        try:
            wait_until(lambda: model.site.log)
            assert asker.Asker(other, named_service(model.settings), any_desk.timing).step() > 0
            any_desk.find(story("新车"))  # Nor do storing and analysing wait.
        finally:
            may_answer.set()
        first.result()
    assert model.headlines == ["青澜召回", "青澜新车"]


def test_pending_stories_follow_their_topic(desk):
    desk.find(story("召回"), story("新车"))
    rename_topic(desk.database, "负面", "改名")
    topics.set_topic(desk.database, "改名", "青澜 新车", question=QUESTION)
    with desk.database.reading() as connection:
        assert questions.next_pending(connection) is None, "it may no longer fit"
    catch_up(desk.database)
    assert desk.read(answers.pending_counts) == {"改名": 1}
    topics.remove_topic(desk.database, "改名")
    assert desk.read(answers.pending_counts) == {}


def test_a_digest_says_how_many_of_its_stories_are_pending(desk):
    desk.find(story("召回", 5), story("新车", 6), story("旧闻", 1))
    for topic, is_said in ((None, True), ("负面", True), ("青澜", False)):
        digest = make_digest(
            desk.database, topic=topic, since="2026-12-05", until="2026-12-06", language="en"
        )
        assert ("the model's answer: 2." in render_digest(digest, "txt").decode()) is is_said


def test_a_mark_wins_and_spares_the_request(desk, model):
    recall, launch, marked = story("召回"), story("新车"), story("再召回")
    desk.find(recall, launch, marked)
    topics.mark(desk.database, "负面", marked.id, False)
    work(asker_of(desk, model))
    assert sorted(model.headlines) == ["青澜召回", "青澜新车"]
    for fits, expected in (((False, True), "青澜新车"), ((None, None), "青澜召回")):
        for one, mark in zip((recall, launch), fits, strict=True):
            topics.mark(desk.database, "负面", one.id, mark)
        assert tagged(desk.database) == {expected}
        topics.set_topic(desk.database, "负面", "青澜", question=QUESTION)
        catch_up(desk.database)
        assert tagged(desk.database) == {expected}


def test_a_failing_service_is_asked_ever_more_rarely_and_then_newest_first(desk, model):
    desk.find(*(story(f"召回{day}", day) for day in (2, 3, 1)))
    one, model.before = asker_of(desk, model), lambda body, story: failing(429)
    assert [work(one) for _ in range(3)] == [10, 20, 40]
    standing = desk.read(answers.standing)
    assert (standing.counts, standing.reason, standing.healthy) == ({"负面": 3}, "model_quota[429]", False)
    model.before = lambda body, story: None
    work(one)
    assert model.headlines[3:] == ["青澜召回3", "青澜召回2", "青澜召回1"]
    assert desk.read(answers.standing) == answers.Standing({})


@pytest.mark.parametrize(
    ("refusal", "most"), [(saying("I cannot help."), 10), (failing(400), 11), (failing(500), 18)]
)
def test_a_story_that_never_gets_an_answer_holds_up_nothing(desk, model, refusal, most):
    desk.find(story("禁区", 9), story("召回"))
    one, model.before = asker_of(desk, model), lambda body, story: "禁区" in story["headline"] and refusal
    work(one)
    assert tagged(desk.database) == {"青澜召回"}
    for _ in range(16):
        desk.now += 4500
        work(one)
    assert 5 < model.headlines.count("青澜禁区") <= most + 1
    assert desk.read(answers.standing).counts == {"负面": 1}


def test_nonsense_for_every_story_does_not_use_up_the_cap(desk, model):
    desk.find(*(story(f"消息{n}") for n in range(15)))
    model.before = lambda body, story: saying("la la")
    assert work(asker_of(desk, model)) == 10
    assert len(model.bodies) == 10
    model.before = lambda body, story: None
    work(asker_of(desk, model))
    assert desk.read(answers.pending_counts) == {}


def test_a_service_that_refuses_the_response_format_is_asked_without_it(desk, model):
    desk.find(story("召回"), story("再召回"))
    model.before = lambda body, story: "response_format" in body and failing(400)
    work(asker_of(desk, model))
    assert ["response_format" in body for body in model.bodies] == [True, False, False]
    assert len(tagged(desk.database)) == 2


def test_the_cap_holds_over_restarts_and_keeps_half_for_news(desk, model, monkeypatch):
    def after_a_restart():
        work(asker_of(desk, model, NEWS_MODEL_DAILY=4))
        return len(model.bodies), desk.read(answers.standing).reason

    today = datetime.now().astimezone()
    monkeypatch.setattr(asker, "now_of", lambda _: today)
    monkeypatch.setattr(answers, "now_of", lambda _: today)
    with desk.database.writing() as connection:
        sources.add(connection, [model.site.url], today)
    desk.find(*(story(f"旧闻{n}", 9) for n in range(5)), announce=False)
    assert after_a_restart() == after_a_restart() == (2, "model_half_cap[2]")
    desk.find(*(story(f"新闻{n}") for n in range(3)))
    assert after_a_restart() == (4, "model_cap[4]")
    today += timedelta(days=1)
    assert after_a_restart()[0] == 6
    assert ["新闻" in title for title in model.headlines] == [False, False, True, True, True, False]


def test_an_alert_waits_for_the_answer_and_gives_its_reason_as_text(desk, model):
    robot = desk.robot(topic="负面")
    desk.find(*recall_and_reprint(), story("新车"))
    desk.wait(300, step=60)
    assert robot.taken == []
    work(asker_of(desk, model))
    desk.wait(900, step=100)
    [told] = robot.stories
    assert (told["topics"][0]["reason"], told["unjudged"]) == ("<b>涉及召回</b> @all", [])
    assert robot.texts[0].count("The model says yes: ＜b＞涉及召回＜/b＞ ＠all") == 1


def test_after_ten_minutes_an_alert_goes_out_unjudged_and_only_once(desk, model):
    robot, spread = (
        desk.robot(topic="负面"),
        desk.robot(name="spread", topic="负面", tell=["spread"], sites=2),
    )
    now = datetime.now().astimezone().isoformat(timespec="seconds")
    desk.find(
        *(
            make_story("青澜召回", REPORT, site=site, published=now, fetched_at=now)
            for site in ("a.example", "b.example")
        )
    )
    desk.find(story("旧闻"), announce=False)
    desk.wait(570, step=30)
    assert robot.taken == []
    desk.wait(31)
    assert [(one["title"], one["unjudged"]) for one in robot.stories] == [("青澜召回", ["负面"])]
    assert not desk.read(answers.standing).healthy
    desk.wait(8 * 86_400)
    work(asker_of(desk, model))
    desk.wait()
    assert tagged(desk.database) == {"青澜召回"}
    for [said] in (robot.texts, spread.texts):
        assert "Unjudged: the model has not answered for 负面" in said


def test_the_take_down_of_a_story_that_went_out_unjudged_is_told(desk):
    robot = desk.robot(topic="负面", tell=["stories", "changes"])
    desk.find(recall := story("召回"))
    desk.wait(660, step=60)
    with desk.database.writing() as connection:
        MarkGone(recall.id, desk.now).apply(connection)
    catch_up(desk.database)
    desk.wait()
    assert ["Unjudged" in said for said in robot.texts] == [True, False]


def test_news_is_not_asked_about_before_its_alert_has_begun_to_wait(desk, monkeypatch):
    store(desk.database, [Draft(story(title), announce=True) for title in ("新车", "召回")])
    topics.set_topic(desk.database, "负面", "青澜", question=QUESTION)
    with monkeypatch.context() as patch:
        patch.setattr(analyser, "_take_changes", lambda _: True)
        while desk.read(topics.find_topic, "负面").retagging:
            catch_up(desk.database, seconds=0)
    assert (desk.read(answers.pending_counts), desk.read(questions.next_pending)) == ({"负面": 2}, None)
    catch_up(desk.database)
    assert desk.read(questions.next_pending).news_since


def test_a_no_that_comes_before_the_message_is_made_stops_it(desk, model):
    robot = desk.robot(topic="负面")
    desk.find(story("新车"), story("召回"))
    desk.wait(550)
    work(asker_of(desk, model))
    desk.wait()
    assert [(one["title"], one["unjudged"]) for one in robot.stories] == [("青澜召回", [])]


@on_sqlite
def test_the_commands_say_what_is_sent_and_what_waits(storage, model, tmp_path):
    def run(*words, status=0):
        results.append(result := command(*words, "--library", storage.folder))
        assert result.returncode == status, result.stderr
        return result.stdout + result.stderr

    results, setting = [], ("topics", "set", "负面", "青澜", "--ask", QUESTION)
    stock(storage.database, *recall_and_reprint(), story("新车"))
    assert "would send 2 stored stories, but no service is named" in run(*setting)
    assert "NEWS_MODEL_URL" in run("status")
    assert "3 stories are pending" in run("search", "--topic", "负面")
    model.before = lambda body, story: failing(401)
    assert f"2 stored stories, and new ones that fit, to small at 127.0.0.1:{model.site.port}" in run(
        *setting, *model.options()
    )
    row = json.loads(run("status", "--json", "--check", status=1))
    assert "3 stories of 负面; the service refuses the key" in row["reason"]
    model.before = lambda body, story: None
    assert run("topics", "judge", *model.options()) == "Pending: 0 stories\n"
    assert "would send 0 stored" in run(*setting, *model.options())
    assert run("topics", "why", "负面", story("新车").id) == "The model says no: 只是日常消息\n"
    assert json.loads(run("topics", "list", "--json"))["question"] == QUESTION
    run("export", "--topic", "负面", "-O", tmp_path / "found.jsonl", *model.options())
    assert "涉及召回" in (tmp_path / "found.jsonl").read_text("utf-8")
    run("backup", "-O", tmp_path / "copy", *model.options())
    assert not [file for file in tmp_path.rglob("*") if file.is_file() and KEY.encode() in file.read_bytes()]
    assert KEY not in str([(result.stdout, result.stderr) for result in results])
    assert "loses its question" in run(*setting[:4])
    assert len(tagged(storage.database)) == 3


def test_without_the_extra_both_say_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr(model_service, "find_spec", lambda name: None)
    for words, package in ((["mcp"], "mcp"), (["topics", "set", "a", "b", "--ask", "c?"], "openai")):
        result = command(*words, "--library", tmp_path / "library")
        assert result.returncode == 2
        assert f'-m pip install "{package}>=' in result.stderr
    assert not (tmp_path / "library").exists()


@on_sqlite
def test_the_form_says_what_is_sent_and_the_pages_give_the_reasons(
    database, model, page, submit, monkeypatch
):
    recall, launch = stock(database, story("召回"), story("新车"))
    assert "No service is named" in text(page("/topics"), "#sending")
    for name, value in model.settings.items():
        monkeypatch.setenv(name, value)
    shown = submit(page("/topics").css("#add form")[0], name="负面", query="青澜", question=QUESTION)
    assert f"small at 127.0.0.1:{model.site.port}" in text(shown, "#sending")
    assert "2 stored stories would be sent" in text(shown, "#would-send")
    assert KEY not in shown.get()
    assert not shown.css("#topics")
    submit(shown.css("#add form")[0])
    catch_up(database)
    assert "2 stories wait" in text(page("/", topic="负面"), ".pending")
    assert len(page("/topic", name="负面").css("#pending li")) == 2
    ask_now(
        database, named_service({}), {"NEWS_ALERT_SECONDS": 60, "NEWS_WATCH_MIN": 120, "NEWS_WATCH_MAX": 999}
    )
    for shown in (page("/", topic="负面"), page(f"/story/{recall.id}")):
        assert "The model says yes: <b>涉及召回</b> @all" in text(shown)
        assert not shown.css(".pending, .cause b")
    shown = page("/topic", name="负面")
    assert "只是日常消息" in text(shown, "#refused")
    assert not submit(shown.css("#refused form")[0], "Fits 负面").css("#refused")
    assert tagged(database) == {recall.title, launch.title}


def test_a_crawl_asks_when_it_has_finished(collector, site, model):
    site["/"] = listing(*add_stories(site, [1], title="青澜汽车召回一批新车"), *add_stories(site, [2]))
    with opened(collector) as database:
        topics.set_topic(database, "负面", "青澜汽车", question=QUESTION)
        collector.crawl(site, env=model.settings)
        assert tagged(database) == set(model.headlines) == {"青澜汽车召回一批新车"}
