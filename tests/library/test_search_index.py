import random

import pytest

from newsspider.errors import BadInput
from newsspider.library.stories import query, story_writer
from newsspider.topics.query import match_topics
from tests.support.stocking import make_story, stock

PIECES = [
    *"芯片经濟济の한，。-+%_'\\*^:＊＿｜é ",
    "ai",
    "AI",
    "a",
    "said",
    "5",
    "g",
    " ",
    " ",
    "\n",
    "  ",
    "\u3000",
]


def found(database, words):
    return {story.title for story in query.stream(database, query.choose(database, query=words))}


def random_text(rng, most):
    return "".join(rng.choices(PIECES, k=rng.randint(1, most)))


def random_term(rng, texts):
    text = rng.choice(texts)
    start = rng.randrange(len(text))
    phrase = text[start : start + rng.randint(1, 6)] if rng.random() < 0.7 else random_text(rng, 3)
    return rng.choice(["", "", "", "-"]) + rng.choice(["", "", "title:"]) + f'"{phrase.strip() or "芯"}"'


def random_part(rng, texts, depth=0):
    if depth == 2 or rng.random() < 0.8:
        return random_term(rng, texts)
    one, other = (random_part(rng, texts, depth + 1) for _ in range(2))
    return f"{rng.choice(['', '-'])}({one}{rng.choice([' ', ', '])}{other})"


def test_the_deepest_brackets_and_other_spellings_are_found(database):
    stock(database, make_story("五年計畫", "帳戶"), make_story("动画", "账户"))
    assert found(database, "甲, 账户 -(乙, " * 6 + "title:计划" + ")" * 6) == {"五年計畫"}


def test_search_agrees_with_the_topic_filter(database):
    rng = random.Random(7)
    stories = [make_story(random_text(rng, 8), random_text(rng, 50), id=str(n)) for n in range(80)]
    stock(database, *stories)
    texts = [text for story in stories for text in (story.title, story.text)]
    telling = 0
    for _ in range(200):
        alternatives = [
            " ".join(random_part(rng, texts) for _ in range(rng.randint(1, 2)))
            for _ in range(rng.choice([1, 1, 2]))
        ]
        selection = query.choose(database, query=", ".join(alternatives))
        expected = [n for n, s in enumerate(stories, 1) if match_topics([selection.query], s.title, s.text)]
        with database.reading() as connection:
            assert sorted(query.best(connection, selection, None)) == expected, selection.query.name
        telling += 0 < len(expected) < len(stories)
    assert telling > 100


@pytest.mark.parametrize(
    ("words", "titles"),
    [
        ("芯", {"晶片", "出口"}),
        ("经济", {"晶片"}),
        ("經濟", {"晶片"}),
        ("ai", {"出口"}),
        ("AI芯片", {"出口"}),
        ("c++", {"Remarks"}),
        ("-芯", {"Remarks"}),
        ("title:出口", {"出口"}),
        ("晶片經濟", set()),
    ],
)
def test_words_of_any_length_and_script(database, words, titles):
    stock(
        database,
        make_story("晶片", "經濟與核芯，出口。"),
        make_story("出口", "ＡＩ 芯片"),
        make_story("Remarks", "She said C++ is old."),
    )
    assert found(database, words) == titles


def test_no_query_reaches_the_database_as_syntax(database):
    stock(database, make_story("平安", "无事"))
    rng = random.Random(3)
    signs = [*"\"'\\*^:(){}+-|&!<>%_;?, \0\x01\ud800芯a", "NEAR", "tokens:", "--", "%s", "%(x)s", "x" * 300]
    searched = 0
    for _ in range(150):
        try:
            selection = query.choose(database, query="字" + "".join(rng.choices(signs, k=rng.randint(1, 4))))
        except BadInput:
            continue
        with database.reading() as connection:
            assert len(query.best(connection, selection, 5)) == query.count(connection, selection)
        searched += 1
    assert searched > 75


@pytest.mark.parametrize("separator", [" ", ",", " -", ",-"])
def test_the_longest_queries_run(database, separator):
    words = [chr(0x5000 + n) for n in range(query.LONGEST_QUERY // (len(separator) + 1))]
    stock(database, make_story("长", "".join(words if separator == " " else words[:1])))
    selection = query.choose(database, query=separator.join(words))
    with database.reading() as connection:
        assert query.best(connection, selection, 5) == [1]


def test_a_phrase_with_many_optional_spaces(database):
    stock(
        database,
        make_story("是", "一二 三四五六七 八九十百千万"),
        make_story("否", "一二三四五六七八九十百万千"),
    )
    assert found(database, '"一 二 三 四 五 六 七 八 九 十 百 千 万"') == {"是"}


def test_long_stories_are_found_to_their_end(database):
    many_words = " ".join(f"word{n}" for n in range(120_000))
    stock(
        database,
        make_story("重复", "的确如此，" * 8000 + "的士停运"),
        make_story("词汇", many_words + " 末尾"),
        make_story("长词", "x" * 3000),
    )
    assert found(database, "的士停运") == {"重复"}
    assert found(database, '"word119998 word119999" 末尾') == {"词汇"}
    assert found(database, "x" * 200) == set()


def test_changed_and_deleted_stories_leave_the_index(database):
    stock(database, make_story("旧题", "旧文", id="1"), make_story("另一篇", "旧文", id="2"))
    stock(database, make_story("新题", "新文", id="1"))
    assert (found(database, "旧"), found(database, "新文")) == ({"另一篇"}, {"新题"})
    with database.writing() as connection:
        story_writer.Delete("2").apply(connection)
    assert found(database, "-无") == {"新题"}
