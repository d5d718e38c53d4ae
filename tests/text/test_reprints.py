import random

import pytest
from opencc import OpenCC

from newsspider.text.reprints import are_reprints, same_text, sketch
from tests.support.stocking import REPORT

PARAGRAPHS = REPORT.split("\n")
LEAD = "编者按：沿海港口正在加快更新，下面这篇报道值得一读。\n"
FOOTER = (
    "\n青澜在线创办于上世纪末，是本地最早的综合门户之一，设有时政、民生、财经和文体等频道。"
    "我们的记者常年奔走在街巷和码头，欢迎读者随时提供线索，一经采用即有酬谢。"
    "商务合作请到编辑部面谈，来访前请先通过前台预约时间，节假日照常有人值班。"
    "本站另有手机应用，可以收听每天早晚各一次的方言播报。"
)
BULLETIN = (
    "{}，青澜水产市场带鱼批发价为每公斤{}元，全天到货{}吨，交易秩序总体平稳。"
    "市场管理处提醒商户提前备好冰块，按照划定的区域停放车辆，收市以后及时冲洗摊位，保持通道畅通。"
)
ENGLISH = (
    "The harbour board approved a second ferry on Tuesday, ending a dispute that had run since spring.\n"
    "Islanders had complained that the single boat left them stranded whenever it needed repairs.\n"
    "The new vessel will carry 240 passengers, and should enter service before the herring festival."
)
REPRINTS = {
    "lead": LEAD + REPORT,
    "footer": REPORT + FOOTER,
    "cut": "\n".join(PARAGRAPHS[:2] + PARAGRAPHS[3:]),
    "opening cut": "\n".join(PARAGRAPHS[1:]),
    "traditional": OpenCC("s2twp").convert(REPORT),
    "one line": REPORT.replace("\n", " ").replace("，", ", "),
    "digits": REPORT.replace("两百", "200").replace("五百", "500"),
    "notice": REPORT + "\n免责声明：" + FOOTER.strip() * 4,
    "everything": OpenCC("s2hk").convert(LEAD + "\n".join(PARAGRAPHS[:3]) + "\n责任编辑：甲"),
}


@pytest.mark.parametrize("edit", REPRINTS)
def test_a_reprint_is_recognised_and_shares_a_key(edit):
    assert are_reprints(REPORT, REPRINTS[edit])
    assert set(sketch(REPORT)) & set(sketch(REPRINTS[edit]))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (ENGLISH, f"PORT ELLEN (Wire) - {ENGLISH.upper()}\nAll rights reserved."),
        ("本报讯 " + REPORT, "青澜社12月3日电（记者甲）" + REPORT),
        (PARAGRAPHS[0], PARAGRAPHS[0] + "（完）"),
        ("".join(filter(str.isalpha, REPORT)), "快讯" + "".join(filter(str.isalpha, REPORT))),
    ],
    ids=["English", "datelines", "one sentence", "no punctuation"],
)
def test_other_kinds_of_text(one, other):
    assert are_reprints(one, other)
    assert set(sketch(one)) & set(sketch(other))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (BULLETIN.format("12月3日", 32, 18), BULLETIN.format("12月4日", 35, 21)),
        (BULLETIN.format("12月3日", 32, 18), BULLETIN.format("12月4日", 32, 18)),
        (BULLETIN.format("周一", "三十", "八"), BULLETIN.format("周二", "四十", "九")),
        (PARAGRAPHS[0] + FOOTER, PARAGRAPHS[3] + FOOTER),
        ("渡轮今晚因大雾停航。" + FOOTER, PARAGRAPHS[3] + FOOTER),
        (
            REPORT,
            f"历时近一年，青澜港三号泊位改造完工，万吨级货轮可两艘同时停靠。\n{PARAGRAPHS[1]}\n当地企业普遍看好，认为出口成本将因此下降。",
        ),
        (PARAGRAPHS[2], FOOTER + REPORT + BULLETIN),
        ("视频加载中", "视频加载中"),
        ("", ""),
    ],
    ids=[
        "template",
        "date alone",
        "numerals",
        "footer",
        "flash",
        "one event",
        "digest",
        "too short",
        "empty",
    ],
)
def test_what_is_not_a_reprint(one, other):
    assert not are_reprints(one, other)


def test_a_long_reprint_may_correct_one_figure():
    story = f"{REPORT}{FOOTER}{ENGLISH}" * 2
    assert are_reprints(story, story.replace("240", "260"))
    assert not are_reprints(ENGLISH, ENGLISH.replace("240", "260"))


def test_versions_of_one_story_are_the_same_text():
    assert same_text(REPORT, REPRINTS["one line"])
    assert same_text(REPORT + "\n责任编辑：甲", "打印本页\n" + REPORT + "\n返回顶部")
    assert same_text(REPORT, "\n".join([*PARAGRAPHS[:2], "图为改造后的泊位", *PARAGRAPHS[2:]]))
    assert same_text("短讯。", "短訊")


@pytest.mark.parametrize(
    "other",
    [
        REPORT.replace("四成", "五成"),
        REPORT.replace("青澜港", "白沙港"),
        REPORT.replace("可同时", "不可同时"),
        REPORT.replace("下降", "上升"),
        PARAGRAPHS[0],
        "",
    ],
    ids=["figure", "name", "not", "word", "excerpt", "empty"],
)
def test_a_change_makes_another_text(other):
    assert not same_text(REPORT, other)


def test_keys_are_as_stored_indexes_have_them():
    assert sum(sketch(REPORT) + sketch(ENGLISH) + sketch(PARAGRAPHS[0])) == -77466460070968396769


def test_any_texts_give_few_keys_and_the_same_answer_in_both_directions():
    chance = random.Random(1)
    pieces = [
        *PARAGRAPHS,
        LEAD,
        ENGLISH,
        "责任编辑",
        "免责声明：",
        "3.5",
        "。",
        "\n",
        "\ud800",
        "😀" * 16,
        "a" * 70,
    ]
    for _ in range(400):
        one, other = ("".join(chance.choices(pieces, k=chance.randint(0, 7))) for _ in range(2))
        keys = sketch(one)
        assert len(keys) <= 13
        assert all(-(2**63) <= key < 2**63 for key in keys)
        assert are_reprints(one, other) == are_reprints(other, one)
        assert same_text(one, other) == same_text(other, one)
        assert same_text(one, one)
