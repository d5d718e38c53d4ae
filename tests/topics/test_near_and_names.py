import json
import random
import re
from contextlib import closing

import pytest

from newsspider import open_library
from newsspider.errors import BadInput
from newsspider.library.analysis import topics
from newsspider.library.analysis.analyser import catch_up
from newsspider.library.database import Database
from newsspider.library.stories import query
from newsspider.topics.query import hints, match_topics, parse_topic
from tests.library.test_migrations import restore
from tests.support.commands import command
from tests.support.stocking import library_options, make_story, stock

SCRIPTS = {
    "Chinese": ([*"甲乙丙丁戊己庚辛", "甲乙", "丙丁丙"], [*"的的了是，。、"], ""),
    "English": (
        ["ant", "bee", "cat", "dog", "eel", "fox", "ant bee"],
        ["of", "the", "it,", "so.", "x-ray"],
        " ",
    ),
}


def plainly_near(text, left, right, distance, space):
    """Counts the characters, or the words, between every two places."""
    units = text.split() if space else list(text)

    def places(terms):
        for term in (term.split() if space else list(term) for term in terms):
            yield from (
                (at, at + len(term)) for at in range(len(units)) if units[at : at + len(term)] == term
            )

    return any(max(a, c) - min(b, d) <= distance for a, b in places(left) for c, d in places(right))


def found(database, **filters):
    return sorted(story.id for story in query.stream(database, query.choose(database, **filters)))


@pytest.mark.parametrize("script", SCRIPTS)
def test_near_agrees_with_a_plain_reference(database, script):
    rng, (terms, fillers, space) = random.Random(25), SCRIPTS[script]
    texts = {f"{n:02}": space.join(rng.choices(terms + fillers * 7, k=rng.randint(1, 40))) for n in range(60)}
    stock(database, *(make_story("题", text, id=name) for name, text in texts.items()))
    telling = 0
    for _ in range(40):
        sides, distance = [rng.sample(terms, rng.choice([1, 1, 2, 4])) for _ in "ab"], rng.randrange(9)
        near = f" NEAR/{distance} ".join(
            "(" + ", ".join(f'"{term}"' for term in side) + ")" for side in sides
        )
        is_negated = rng.random() < 0.25
        typed = f"-({near})" if is_negated else near
        expected = [
            n for n, text in texts.items() if plainly_near(text, *sides, distance, space) != is_negated
        ]
        assert found(database, query=typed) == expected, typed
        topic = parse_topic(typed)
        assert [n for n, text in texts.items() if match_topics([topic], "题", text)] == expected, typed
        telling += 0 < len(expected) < len(texts)
    assert telling > 25


def test_the_index_and_the_topics_agree_on_near_in_mixed_text(database):
    rng, pieces = random.Random(2), [*"甲乙丙，.-' \n", " ", "  ", "ai", "b", "5", "한"]

    def text(most):
        return "".join(rng.choices(pieces, k=rng.randint(1, most))).strip() or "丙"

    def part(depth=0):
        if depth == 2 or rng.random() < 0.6:
            return rng.choice(["", "", "", "title:"]) + f'"{text(2)}"'
        joint = rng.choice([", ", ", ", " ", " -", " NEAR/2 "])
        return f"({part(depth + 1)}{joint}{part(depth + 1)})"

    stories = stock(database, *(make_story(text(6), text(40), id=f"{n:02}") for n in range(50)))
    for _ in range(50):
        typed = f"{part()} NEAR/{rng.randrange(6)} {part()}"
        typed = rng.choice([typed, typed, f"-({typed})", f"{typed}, {part()} {part()}"])
        expected = [s.id for s in stories if match_topics([parse_topic(typed)], s.title, s.text)]
        assert found(database, query=typed) == expected, typed


@pytest.mark.parametrize(
    ("typed", "same"),
    [
        ("汽车NEAR/5召回", "汽车 NEAR/5 召回"),
        ("（汽车，车企）ＮＥＡＲ／５（召回）", "(汽车, 车企) near/5 (召回)"),
        ("a b NEAR/1 c, d", "a b NEAR/1 c OR d"),
        ("＠車 -@车", "(汽车, 车企) -(汽车, 车企) AND (汽车, 车企)"),
        ('(@车, @"a b") title:@车', "((汽车, 车企), (c)) AND title:(汽车, 车企)"),
        ("a@b.example @ x", '"a@b.example" "@" x'),
    ],
)
def test_other_ways_to_type_it(typed, same):
    named = {"车": "汽车, 车企", "a b": "c"}
    assert parse_topic(typed, named=named).alternatives == parse_topic(same).alternatives


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("a NEAR/ b", "takes a distance"),
        ("a NEAR/1001 b", "takes a distance"),
        ("a NEAR/5", "must follow"),
        ("NEAR/5 b", "missing before"),
        ("a NEAR/5 -b", "without a minus"),
        (" NEAR/1 ".join("abcdefghij"), "too many brackets"),
        ("@无", 'write "@无"'),
        ("@甲", "circle: 甲 → 乙 → 甲"),
        ("@n0", "too long together"),
    ],
)
def test_errors(typed, cause):
    named = (
        {"甲": "a, @乙", "乙": "@甲"} | {f"n{n}": f"@n{n + 1} @n{n + 1}" for n in range(25)} | {"n25": "x"}
    )
    with pytest.raises(BadInput, match=re.escape(cause)):
        parse_topic(typed, named=named)


def test_near_without_a_distance_gets_a_hint():
    assert "NEAR/20" in str(hints("汽车 NEAR 召回")[0])


@pytest.mark.parametrize(
    ("term", "fitting", "unfitting"),
    [
        ("和服", "车站旁开了一家和服店", "继续改进产品和服务"),
        ("华人", "当地华人社区", "中华人民共和国成立"),
        ("美的", "收购美的股份", "这是完美的一天"),
        ("中国", "其中中国队领先", "许多发展中国家"),
        ("大学", "北京大学校领导", "扩大学生范围"),
        ("蔚来", "对蔚来说这是好事", "蔚蓝的来信"),
        ("青澜汽车", "青澜汽车行业第一", "青澜的汽车"),
        ("华为", "华为了解到", "以中华为荣"),
        ("玛拉·奎尔", "玛拉．奎尔到访", "玛拉奎尔"),
        ("玛拉．奎尔", "玛拉•奎尔到访", "玛拉,奎尔"),
    ],
)
def test_a_term_must_read_as_a_word(term, fitting, unfitting):
    assert [bool(match_topics([parse_topic(term)], "", text)) for text in (fitting, unfitting)] == [
        True,
        False,
    ]


def test_topics_follow_the_names_that_they_use(database):
    texts = {"a": "青澜汽车宣布召回", "b": "青澜汽车降价", "c": "青澜汽车" + "很" * 31 + "召回"}
    stock(database, *(make_story("题", text, id=name) for name, text in texts.items()))

    def tagged():
        catch_up(database)
        return found(database, topic="负面")

    topics.set_topic(database, "公司", "青澜汽车")
    topics.set_topic(database, "负面", "@公司 NEAR/30 @风险")
    assert tagged() == found(database, query="@负面") == ["a"]
    topics.set_topic(database, "风险", "降价")
    assert tagged() == ["b"]
    with pytest.raises(BadInput, match="circle: 公司 → 负面 → 公司"):
        topics.set_topic(database, "公司", "@负面")
    with pytest.raises(BadInput, match="负面 uses @公司"):
        topics.remove_topic(database, "公司")
    topics.remove_topic(database, "风险")
    assert tagged() == ["a"]


def test_an_old_topics_at_sign_stays_text(tmp_path):
    restore(2, tmp_path / "old", None)
    with closing(Database(tmp_path / "old")) as old, old.writing() as connection:
        connection.exec_driver_sql("UPDATE topics SET query = '(青川县|@某人) -@广告'")
    with open_library(tmp_path / "old") as library:
        assert list(library.stories(topic="青川"))
    assert (
        command("topics", "show", "青川", "--library", tmp_path / "old").stdout
        == '(青川县|"@某人") -"@广告"\n'
    )


def test_every_topic_that_is_given_counts_and_so_does_each_half_of_a_credit(storage, database_url, tmp_path):
    day = {"published": "2026-12-01", "source": "浙江在线－钱江晚报"}
    stock(
        storage.database, *(make_story(word, word * 3, id=word, **day) for word in ("芯片", "光伏", "天气"))
    )
    topics.set_topic(storage.database, "半导体", "芯片")
    both = ("--topic", "半导体", "--topic", "光伏", *library_options(storage, database_url))

    def rows(*words):
        return [json.loads(line) for line in command(*words, *both, "--json").stdout.splitlines()]

    assert sorted(row["title"] for row in rows("events")) == ["光伏", "芯片"]
    assert sorted(row["id"] for row in rows("search", "芯片, 光伏, 天气")) == ["光伏", "芯片"]
    assert [(row["query"], row["count"]) for row in rows("trends")] == [("半导体", 1), ("光伏", 1)]
    for words in (("export",), ("digest", "--since", "2026-12-01")):
        file = tmp_path / ("out.csv" if words == ("export",) else "out.md")
        assert command(*words, *both, "-O", file).returncode == 0
        assert [word in file.read_text() for word in ("芯片", "光伏", "天气")] == [True, True, False]
    assert "only once" in command("events", "--site", "a", "--site", "b", *both).stderr
    assert [len(found(storage.database, source=name)) for name in ("钱江晚报", "浙江在线", "新华")] == [
        3,
        3,
        0,
    ]
