import random

from newsspider.search.snippets import mark, snippet
from newsspider.topics.query import parse_topic


def shown(parts):
    return "".join(f"[{text}]" if hit else text for text, hit in parts)


def terms(words):
    return parse_topic(words).wanted


def test_marks_keep_the_original_spelling():
    assert shown(mark("經濟 said ＡＩ", terms("经济 ai -said"))) == "[經濟] said [ＡＩ]"


def test_overlapping_terms_repeat_no_text():
    assert shown(mark("半导体厂", terms("半导体 导 体厂"))) == "[半导体][厂]"


def test_the_snippet_is_where_most_terms_meet():
    text = "芯片" + "无" * 300 + "芯片的出口" + "关" * 300
    assert shown(snippet(text, terms("芯片 出口"), 20)) == "…无无[芯片]的[出口]关关关…"


def test_without_a_match_the_snippet_is_the_lead_in_whole_words():
    assert shown(snippet("Harbour works finish\nahead of schedule", [], 24)) == "Harbour works finish …"


def test_a_snippet_is_a_stretch_of_the_text_with_a_match_in_it():
    rng = random.Random(1)
    for _ in range(300):
        words = rng.choices(["甲", "乙，", "word ", "a" * 20 + " "], k=rng.randrange(200))
        words.insert(rng.randint(0, len(words)), "芯片")
        parts = snippet("".join(words), terms("芯片"))
        assert ("芯片", True) in parts
        assert "".join(text for text, _ in parts).strip("…") in "".join(words)
