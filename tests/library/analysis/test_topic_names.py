import pytest

from newsspider.alerts.setup import add_channel
from newsspider.errors import BadInput
from newsspider.library.alerts.channels import all_channels
from newsspider.library.analysis import analyser, topics
from newsspider.library.analysis.schema import named_queries
from newsspider.library.analysis.topic_names import rename_topic
from newsspider.topics.syntax import with_new_name
from tests.support.commands import command
from tests.support.stocking import library_options, make_story, stock


def test_tags_marks_alerts_and_other_topics_follow(storage, database, database_url):
    stock(database, *(make_story(title, id=title) for title in ("汽车召回", "汽车大使", "芯片")))
    topics.set_topic(database, "Auto", "汽车")
    topics.set_topic(database, "负面", '@auto 召回 -"@Auto"')
    topics.mark(database, "Auto", "汽车大使", False)
    add_channel(database, "desk", None, "http://127.0.0.1:9/", topic=["负面", "Auto"])
    analyser.catch_up(database)
    assert (
        command(
            "topics", "rename", "Auto", "汽车\u3000产业", *library_options(storage, database_url)
        ).returncode
        == 0
    )
    with database.reading() as connection:
        assert named_queries(connection) == {"汽车 产业": "汽车", "负面": '@"汽车 产业" 召回 -"@Auto"'}
        assert topics.topic_counts(connection) == {"汽车 产业": 1, "负面": 1}
        assert topics.marked(connection, "汽车 产业") == {"汽车大使": False}
        assert all_channels(connection)[0].topics == ["负面", "汽车 产业"]
        assert not analyser.backlog(connection)


def test_a_name_that_is_taken_or_would_change_another_topic_is_refused(database):
    for name, query in (("AI 芯片", "芯片"), ("汽车", "汽车"), ("负面", "汽车 @风险")):
        topics.set_topic(database, name, query)
    for name in ("ai芯片", "ＡＩ 芯片", "汽車"):
        with pytest.raises(BadInput, match="already a topic"):
            topics.set_topic(database, name, "别的")
        with pytest.raises(BadInput, match="already a topic"):
            rename_topic(database, "负面", name)
    with pytest.raises(BadInput, match="the topic 负面 uses @风险"):
        rename_topic(database, "汽车", "风险")
    assert rename_topic(database, "AI 芯片", "ai芯片") == "ai芯片"
    with database.reading() as connection:
        assert named_queries(connection) == {"ai芯片": "芯片", "汽车": "汽车", "负面": "汽车 @风险"}


@pytest.mark.parametrize(
    ("query", "new", "rewritten"),
    [
        ("@车, @车企 -＠车", "新", "@新, @车企 -＠新"),
        ("(@车|芯片)+召回", "a|b", '(@"a|b"|芯片)+召回'),
        ("title:@“车” NEAR/5 a@车", '说"车"', 'title:@「说"车"」 NEAR/5 a@车'),
    ],
)
def test_only_references_are_rewritten(query, new, rewritten):
    assert with_new_name(query, "车", new, {"车": "汽车", "车企": "车企"}) == rewritten
