import pytest

from newsspider.library.analysis import topics
from tests.support.screens import address, text, texts
from tests.support.stocking import make_story, stock


@pytest.fixture(autouse=True)
def stocked(database):
    stock(
        database, make_story("汽车召回", id="1"), make_story("召回大使", id="2"), make_story("芯片", id="3")
    )
    topics.set_topic(database, "召回 & <b>", "召回")


def tagged(page):
    return sorted(texts(page("/", topic="召回 & <b>"), ".hit h2"))


def test_a_preview_shows_what_a_save_then_does(page, submit):
    topic = page(address(page("/topics"), "Edit"))
    previewed = submit(topic.css("#edit form"), "Preview", query="召回 -大使, 芯片")
    assert texts(previewed, "#preview h3, #preview li a") == [
        "Would gain 1",
        "芯片",
        "Would lose 1",
        "召回大使",
    ]
    assert tagged(page) == ["召回大使", "汽车召回"]
    submit(previewed.css("#edit form"), "Save")
    assert tagged(page) == ["汽车召回", "芯片"]


def test_a_bad_topic_stays_in_the_form(page, submit):
    for name, query, cause in (("甲", '"召回', "never closed"), ("召回 & <b>", "芯片", "already a topic")):
        refused = submit(page("/topics").css("#add form"), status=400, name=name, query=query, match="about")
        assert cause in text(refused, ".problem")
        assert (refused.css("[name=name]").attrib["value"], text(refused, "textarea")) == (name, query)
        assert refused.css("[name=match][checked]").attrib["value"] == "about"
    assert tagged(page) == ["召回大使", "汽车召回"]


def test_a_mark_wins_and_undo_brings_back_the_one_before(page, submit):
    marked = submit(page("/story/3").css(".marking"), "Fits 召回 & <b>")
    assert (text(marked, ".cause"), len(tagged(page))) == ("You marked it as fitting.", 3)
    changed = submit(marked.css(".marking"), "Does not fit 召回 & <b>")
    assert len(tagged(page)) == 2
    undone = submit(changed.css(".note form"))
    assert texts(undone, ".marking [aria-pressed=true]") == ["✓ Fits"]
    assert not submit(undone.css(".marking"), "Fits 召回 & <b>").css(".marking [aria-pressed=true]")
    assert len(tagged(page)) == 2


def test_a_removed_topic_leaves_its_stories(page, submit):
    left = submit(page("/topic", name="召回 & <b>").css(".confirm form"))
    assert (text(left, "h1"), left.css("#topics")) == ("Topics", [])
    assert (text(page("/"), "h1"), page("/").css(".topic")) == ("3 stories", [])


def test_the_stories_that_are_asked_about_stay_while_they_are_marked(client, page, submit):
    asking = address(page("/topic", name="召回 & <b>"), "Mark doubtful stories")
    asked = page(client.get(asking).location)
    marked = submit(asked.css("#s2 form"), "Does not fit 召回 & <b>")
    assert (sorted(texts(marked, ".headline")), len(marked.css("[aria-pressed=true]"))) == (
        ["召回大使", "汽车召回"],
        1,
    )
    more = page(client.get(address(marked, "Ask me more")).location)
    assert texts(more, ".headline") == ["汽车召回"]
    submit(more.css(".marking"))
    assert "No story is left" in text(page(asking))


def test_a_name_that_only_looks_new_is_refused(page, submit):
    for name in ("召回\u3000&  <b>", "召回＆<B>"):
        refused = submit(page("/topics").css("#add form"), status=400, name=name, query="芯片")
        assert "already a topic called 召回 & <b>" in text(refused, ".problem")
    assert tagged(page) == ["召回大使", "汽车召回"]


def test_a_topic_is_renamed_on_its_page(page, submit):
    form = page(address(page("/topics"), "Edit")).css("#rename form")
    assert "needs 1 to 100 characters" in text(submit(form, new_name=" "), ".note.failed")
    renamed = submit(form, new_name="质量")
    assert (text(renamed, "h1"), len(page(address(renamed, "2 stories")).css(".hit"))) == ("质量", 2)


def test_a_story_that_waits_for_several_things_is_counted_once(database, page, monkeypatch):
    monkeypatch.setattr(database, "read_only", True)
    assert text(page("/topics"), "#backlog").startswith("3 stories are still")
