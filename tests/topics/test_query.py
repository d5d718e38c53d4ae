import pickle
import random

import pytest

from newsspider.errors import BadInput
from newsspider.topics.files import load_topics
from newsspider.topics.query import hints, match_topics, mentions, parse_topic
from newsspider.topics.terms import Term


def match(topic, text, title=""):
    return match_topics([parse_topic(topic)], title, text)


def test_structure():
    assert parse_topic("芯片 出口 -股價, title:ＡＩ").alternatives == (
        (Term("芯片", "芯片"), Term("出口", "出口"), Term("股价", "股價", negated=True)),
        (Term("ai", "ＡＩ", title_only=True),),
    )


@pytest.mark.parametrize(
    ("topic", "same"),
    [
        ("甲，乙、丙；丁,", "甲, 乙, 丙, 丁"),
        ("甲　－乙", "甲 -乙"),
        ("“a b” 「c d」 ‘e f’ 'g  h'", '"a b" "c d" "e f" "g h"'),
        ("標題：甲 TITLE: 乙", "title:甲 title:乙"),
        ('title:-"a b"', '-title:"a b"'),
        ("（芯片|召回）+青澜汽车", "(芯片, 召回) 青澜汽车"),
        ("青澜+(芯片|召回+起火)-(股价||基金)", "青澜 (芯片, 召回 起火) -(股价, 基金)"),
        ("(a|b)&(c|d)!e", "(a, b) (c, d) -e"),
        ("a AND NOT b OR c && d", "a -b, c d"),
        ("title:(a, -'b c')", '(title:a, -title:"b c")'),
        ("(C++|401(k)|互联网+) x", '("C++", "401(k)", "互联网+") x'),
        ("召回 !大使 ！AI", "召回 -大使 -AI"),
        ("芯片 或 召回 且 汽车", "芯片, 召回 汽车"),
        ("中国 not 美国", "中国 -美国"),
        ("中国 +美国 + 日本", "中国 美国 日本"),
        ("to be or not to be", 'to be "or" "not" to be'),
        ("中国（上海）自贸区 互联网+医疗 +86 或", '"中国（上海）自贸区" "互联网+医疗" "+86" "或"'),
        ("\ufeff甲\u200b", "甲"),
    ],
)
def test_other_ways_to_type_it(topic, same):
    assert parse_topic(topic).alternatives == parse_topic(same).alternatives


@pytest.mark.parametrize(
    ("topic", "text", "fits"),
    [
        ("AI", "he said so", False),
        ("AI", "国产AI芯片", True),
        ("ai", "（ＡＩ）", True),
        ("5G", "15G流量", False),
        ("caf", "café", False),
        ("мир", "мирный", False),
        ("반도체", "반도체가", True),
        ("C++", "用C++写", True),
        ("covid-19", "COVID-19", True),
        ("o'brien", "O’Brien", True),
        ("401(k)", "a 401(k) plan", True),
        ("a.c", "abc", False),
        ("半導體", "半导体", True),
        ("半导体", "半導體", True),
        ("AI芯片", "AI 芯片", True),
        ('"AI 芯片"', "AI芯片", True),
        ('"trade war"', "Trade\u00a0 war", True),
        ('"trade war"', "war on trade", False),
        ('"trade war"', "tradewar", False),
        ('"甲,乙"', "甲，乙", True),
        ("芯片 出口", "芯片", False),
        ("芯片 出口", "出口" + "文" * 50_000 + "芯片", True),
        ("芯片 -股价", "芯片股价", False),
        ("芯片 -股价, 光伏", "光伏股价", True),
        ("(芯片, 光伏) 出口", "光伏出口", True),
        ("(芯片, 光伏) 出口", "光伏", False),
        ("芯片 -(股价 大跌)", "芯片股价", True),
        ("芯片 -(股价 大跌)", "芯片股价大跌", False),
        ("計畫", "计划", True),
        ("五年计划", "五年計畫", True),
        ("账户 什么", "帳戶是甚麼", True),
        ("动画", "自动划转", False),
        ("画面", "设计画面", True),
        ("晶片", "芯片", False),
        ("-体育", "芯片", True),
        ("title:芯片", "芯片", False),
        ("芯片 -title:股价", "芯片股价", True),
    ],
    ids=lambda value: str(value)[:20],
)
def test_matching(topic, text, fits):
    assert bool(match(topic, text)) == fits


def test_terms_may_be_split_between_headline_and_body_but_a_phrase_may_not():
    assert match("芯片 出口", "出口", title="芯片")
    assert not match("芯片出口", "出口", title="芯片")


def test_only_the_terms_of_satisfied_alternatives_are_recorded():
    [found] = match("半導體 -股价, 芯片 出口, AI", "半导体、芯片和ai")
    assert found["terms"] == ["半導體", "AI"]


def test_only_the_terms_that_hold_in_brackets_are_recorded():
    [found] = match("(芯片, 光伏 出口, 风电) -(股价 大跌)", "芯片、光伏和股价")
    assert found["terms"] == ["芯片"]


def test_a_query_that_format_1_took_for_words_keeps_its_identity():
    assert parse_topic("召回 !大使").identity == parse_topic('召回 "!大使"').identity
    assert parse_topic("(a, b) c").identity != parse_topic("-(a, b) c").identity


@pytest.mark.parametrize(
    ("topic", "hint"),
    [
        ("晶片 軟體", "“晶片” as 芯片"),
        ("芯片出口", "晶片出口"),
        ("芯片+出口", "“芯片+出口” is sought just as it is written"),
        ("china not usa", "“not” is sought"),
        ("中国 与 美国", "“与” is sought"),
        ("芯片, 晶片", None),
        ('"互联+医疗" C++ 召回 !大使', None),
    ],
)
def test_hints(topic, hint):
    found = " ".join(map(str, hints(topic)))
    assert hint in found if hint else not found


def test_relevance_rises_with_mentions_and_most_with_the_headline():
    stories = [
        ("芯片" + "文" * 9000, ""),
        ("芯片", ""),
        ("芯片" * 9, ""),
        ("芯片", "芯片"),
        ("芯片" * 999, "芯片"),
    ]
    scores = [match("芯片", *story)[0]["relevance"] for story in stories]
    assert scores == sorted(set(scores))
    assert 0 < scores[0] < scores[-1] <= 1


def test_mentions_needs_only_one_wanted_term():
    topics = pickle.loads(pickle.dumps(load_topics("芯片 出口 -股价")))
    assert mentions(topics, "出口增长")
    assert not mentions(topics, "股价上涨")


@pytest.mark.parametrize(
    ("topic", "message"),
    [
        (" ", "the topic is empty"),
        ('芯片 "出口', "character 4: this quote is never closed: '芯片 ▶\"出口'"),
        ("芯片 -", "character 4: a word must follow '-'"),
        ("title:, a", "character 1: a word must follow 'title:'"),
        ("a,,b", "character 3: a word is missing"),
        ('a ""', "character 3: there is nothing between"),
        ("芯片」", "character 3: this quote was never opened"),
        ("(a, b c", "character 1: this bracket is never closed"),
        ("a b) c", "character 4: this bracket was never opened"),
        ("a ( )", "character 3: there is nothing between these brackets"),
        ("a OR", "character 3: a word must follow 'OR'"),
        ("|乙", "character 1: a word is missing"),
        ("(" * 5000, "character 7: there are too many brackets"),
        ("a\udcff", "character 2: this is not text"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_malformed_topic_is_pointed_at(topic, message):
    with pytest.raises(BadInput) as raised:
        parse_topic(topic)
    assert message in str(raised.value)


def test_any_text_is_a_topic_that_finds_its_own_terms_or_a_one_line_error():
    chance = random.Random(1)
    pieces = [*"ab5 ,，-\"'“”「」()[\\*.:\n芯體İ\x1b", "title:", "OR", "NOT", *"|+!&或"]
    for _ in range(3000):
        try:
            topic = parse_topic("".join(chance.choices(pieces, k=chance.randint(0, 8))))
        except BadInput as error:
            assert str(error).isprintable()
        else:
            assert all(mentions([topic], term.label) for term in topic.wanted)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.toml", '"芯片" = "晶片, 半导体"\nenergy = "光伏 -股价"'),
        ("t.toml", '[topics]\n芯片 = ["晶片", "半导体"]  # no quotes\nenergy = "光伏 -股价"'),
        ("t.txt", "# mine\n\n芯片：晶片，半导体\n energy = 光伏 -股价 \n"),
        ("topics", '芯片 = "晶片, 半导体"\nenergy: 光伏 -股价'),
    ],
)
def test_a_file_tags_a_story_with_every_topic_it_fits(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.replace("\n", "\r\n").encode("gbk"))
    topics = load_topics(str(tmp_path / name))
    assert [found["name"] for found in match_topics(topics, "半导体", "光伏")] == ["芯片", "energy"]
    assert [found["name"] for found in match_topics(topics, "半导体", "光伏股价")] == ["芯片"]


def test_a_line_without_a_name_is_named_by_its_text(tmp_path):
    (tmp_path / "t.txt").write_text("芯片 title:出口\n光伏\nwind: title:风电", "utf-8")
    assert [topic.name for topic in load_topics(str(tmp_path / "t.txt"))] == [
        "芯片 title:出口",
        "光伏",
        "wind",
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.txt", 'a: x\nb: y "z', r"t.txt, line 2: bad topic at character 3"),
        ("t.txt", "a: x\na: y", "line 2: the name 'a' is used twice"),
        ("t.txt", "a:", "line 1: the topic is empty"),
        ("t.txt", "# nothing", "holds no topics"),
        ("t.toml", "a = 3", "t.toml, 'a': a topic is text in quotes"),
        ("t.toml", 'a = "x"\nb = "y', "t.toml: "),
    ],
)
def test_a_bad_file_is_named_with_the_place(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(BadInput, match=message):
        load_topics(str(tmp_path / name))


@pytest.mark.parametrize("value", ["absent.toml", "话题.txt", "./absent", "C:\\topics"])
def test_a_missing_file_is_not_taken_for_a_topic(value):
    with pytest.raises(BadInput, match="cannot read"):
        load_topics(value)


@pytest.mark.parametrize("value", ["node.js", "AC/DC", '"robots.txt"', "芯片, " * 200 + "x"], ids=len)
def test_a_topic_is_not_taken_for_a_file(value):
    assert [topic.name for topic in load_topics(value)] == [value]


def test_a_name_loses_its_control_characters(tmp_path):
    file = tmp_path / "topics.toml"
    file.write_text(r'"port\u0000s" = "harbour"')
    assert [topic.name for topic in load_topics(str(file))] == ["ports"]
