import pytest

from newsspider.library.old_words import code_for
from newsspider.text.reasons import Reason, code_of, stored_form, words_of

NESTED = Reason.BOARD_FAILED.of("热榜[1]", Reason.HTTP.of(503))


@pytest.mark.parametrize(
    ("reason", "words"),
    [
        ("off_topic", "off topic"),
        ("http[404]", "HTTP 404"),
        (NESTED, "board 热榜[1]: HTTP 503"),
        (Reason.NAMED.of("HTTP news {0}"), "HTTP news {0}"),
        ("", ""),
    ],
)
def test_a_reason_and_its_words(reason, words):
    assert (words_of(reason), code_for(words)) == (words, reason)


def test_words_are_translated_before_they_are_filled_in():
    chinese = {"board {board}: {reason}": "榜单 {board}：{reason}", "HTTP {status}": "状态码 {status}"}
    assert words_of(NESTED, chinese.get) == "榜单 热榜[1]：状态码 503"
    assert code_of(NESTED) == Reason.BOARD_FAILED


@pytest.mark.parametrize("words", ["empty", "http[", "paywall {x}", words_of(NESTED)])
def test_words_come_back_as_they_were_stored(words):
    assert words_of(stored_form(words)) == words
