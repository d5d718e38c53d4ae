from importlib.resources import files
from string import Formatter

import pytest
from babel.messages.pofile import read_po

from newsspider.errors import BadInput
from newsspider.text.reasons import Reason
from newsspider.text.translation import Phrase, Translator
from tests.support.messages import find_messages


@pytest.fixture(scope="module")
def chinese():
    with files("newsspider.text").joinpath("zh.po").open("rb") as file:
        entries = [entry for entry in read_po(file, abort_invalid=True) if entry.id and not entry.fuzzy]
    return {entry.id: entry.string[0] if entry.pluralizable else entry.string for entry in entries}


def test_everything_that_the_reader_can_show_is_translated(chinese):
    found, not_literal = find_messages()
    assert not not_literal, "an error that the reader can show needs a literal template"
    assert {text: place for text, place in found.items() if not chinese.get(text)} == {}
    assert set(chinese) - set(found) == set(), "no longer used"


def test_each_translation_has_the_values_of_its_english(chinese):
    def values(text):
        return {name for _, name, _, _ in Formatter().parse(text) if name}

    for english, translated in chinese.items():
        assert values(translated) == values(english if isinstance(english, str) else english[-1]), english


def test_errors_and_reasons_are_translated_all_the_way_down():
    fault = BadInput("is ambiguous; write {one} or {other}", one="{甲}", other="since")
    error = BadInput("{name}: {value!r} {fault}", name=Phrase("since"), value="1/2", fault=fault)
    assert Translator("zh").error(error) == "起始日期“1/2”有歧义，请写成 {甲} 或 since"
    assert Translator("en").error(error) == str(error)
    assert Translator("zh").reason(Reason.STORY_PAGE_FAILED.of(Reason.TIMED_OUT)) == "新闻的分页：超时"


def test_plurals():
    said = [Translator(code).tn("{n} reprint", "{n} reprints", n) for code in ("en", "zh") for n in (1, 2)]
    assert said == ["1 reprint", "2 reprints", "1 篇转载", "2 篇转载"]
