import json
import random

import pytest

from newsspider import extract
from newsspider.page.fields.names import split_authors

SENTENCE = "全县工业生产保持平稳，重点行业增长较快，新投产企业贡献明显，记者在园区看到车间里一片繁忙。"
ENGLISH = (
    "<p>The council said that the work on the harbour bridge is now complete and has been paid for.</p>" * 3
)


def chinese(byline="", opening="", closing="", below="", head=""):
    text = f"<p>{opening}{SENTENCE}</p><p>{SENTENCE}</p><p>{SENTENCE}{closing}</p>"
    html = f"{head}<h1>全县工业生产保持平稳增长</h1><div>{byline}</div><div>{text}</div><div>{below}</div>"
    return extract(html, "http://news.example/1.html")


def english(byline="", head=""):
    html = f"{head}<h1>Harbour bridge opens early</h1><div>{byline}</div><div>{ENGLISH}</div>"
    return extract(html, "http://news.example/1.html")


def json_ld(*entities):
    return f'<script type="application/ld+json">{json.dumps({"@graph": entities})}</script>'


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("作者：林晓、周远、欧阳青 来源：某报", ["林晓", "周远", "欧阳青"]),
        ("林晓,周远;林晓", ["林晓", "周远"]),
        ("（记者 林晓 通讯员 周远）", ["林晓", "周远"]),
        ("青禾日报全媒体记者林晓 实习生周远", ["林晓", "周远"]),
        ("本报记者 林 晓 周 远", ["林晓", "周远"]),
        ("文/林晓 图/周远", ["林晓"]),
        ("記者林曉／台北報導", ["林曉"]),
        ("林晓 责任编辑：周远", ["林晓"]),
        ("责任编辑：周远", []),
        ("作者：佚名", []),
        ("作者：青禾市儿童医院主任医师、博士生导师、教授林晓", ["林晓"]),
        ("作者：青禾市医院（市第二医院）外科主任医师林晓", ["林晓"]),
        ("撰稿：林晓 本栏目长期征稿启事", ["林晓"]),
        ("⊙记者 林晓 ○编辑 周远", ["林晓"]),
        ("林晓/文 周远/摄影", ["林晓"]),
        ("作者：网络整理", []),
        ("作者：阿 Qing", ["阿 Qing"]),
        ("阿依古丽·买买提", ["阿依古丽·买买提"]),
        ("By Ada Marsh, Tom Reed and Li Wei", ["Ada Marsh", "Tom Reed", "Li Wei"]),
        ("By Ada Marsh, Political Editor | June 15, 2021", ["Ada Marsh"]),
        ("By Ada Marsh June 15, 2021", ["Ada Marsh"]),
        ("José Ortega y Gasset", ["José Ortega y Gasset"]),
        ("Tom Reed, Jr.", ["Tom Reed Jr."]),
        ("Von Eva Berg und Jan Roth", ["Eva Berg", "Jan Roth"]),
        ("ada@news.example (Ada Marsh)", ["Ada Marsh"]),
        ("https://social.example/ada", []),
        ("", []),
    ],
)
def test_split_authors(text, names):
    assert split_authors(text) == names


def test_any_text_gives_distinct_trimmed_names():
    chance = random.Random(1)
    pieces = [*"林晓周 、，/：（）()|.@1", "记者", "作者", "编辑", "By ", " and ", "Ada", "摄", "报道"]
    for _ in range(3000):
        names = split_authors("".join(chance.choices(pieces, k=chance.randrange(12))))
        assert len(set(names)) == len(names)
        assert all(name and name == name.strip() for name in names)


def test_three_authors_and_the_source_share_a_line():
    page = chinese("作者：林晓、周远、欧阳青 来源：某报")
    assert (page.authors, page.source) == (["林晓", "周远", "欧阳青"], "某报")


def test_names_of_one_character_are_kept_where_marks_part_them():
    assert chinese("作者：甲、乙、丙 来源：某报").authors == ["甲", "乙", "丙"]
    assert chinese(closing="（记者 甲 乙）").authors == ["甲", "乙"]


@pytest.mark.parametrize(
    "place",
    [
        {"opening": "本报讯（记者 林晓 周远）"},
        {"opening": "青禾社6月15日电（记者林晓、周远）"},
        {"opening": "本报讯 记者林晓、周远报道："},
        {"closing": "（青禾日报记者 林晓 通讯员 周远）"},
        {"byline": "本报记者 林晓 周远"},
        {"byline": "<span>作者：林晓 周远</span><span>2021-06-15</span><span>点击：7</span>"},
        {"below": "撰稿：林晓 周远 审核：高山"},
        {"opening": "[青禾网报道 记者 林晓 周远]"},
        {"opening": "青禾社6月15日电（林晓、周远）"},
        {"opening": "青禾财经 林晓 周远 发自临溪</p><p>"},
        {"opening": "林晓 周远</p><p>"},
        {"opening": "青禾资讯网林晓、周远</p><p>"},
        {"opening": "作者 林晓 周远</p><p>"},
        {"closing": "文/本报记者 林晓 周远"},
        {"closing": "（青禾周刊评论员 林晓 周远）"},
        {"closing": "（林晓 周远/文 高山/摄）"},
        {"closing": "（林晓 周远）"},
        {"closing": "</p><p>□林晓 周远"},
        {"opening": "本报讯（记者 林晓 周远）", "closing": "</p><p>摄影/本报记者 高山"},
    ],
)
def test_where_chinese_stories_are_signed(place):
    assert chinese(**place).authors == ["林晓", "周远"]


@pytest.mark.parametrize(
    "place",
    [
        {},
        {"below": "（责任编辑：周远）"},
        {"byline": "作者： 编辑：周远"},
        {"byline": "作者： 来源：某报"},
        {"byline": "本报记者 周远 摄"},
        {"opening": "（记者周远摄）"},
        {"closing": "（记者注：数字为初步统计）"},
        {"closing": "（作者系南岭大学教授）"},
        {"closing": "（周远/图）"},
        {"closing": "（高新网）"},
        {"closing": "（全文完）"},
        {"closing": "（青禾科技）"},
        {"closing": "（县发改局）"},
        {"closing": "（图片来自网络）"},
        {"closing": "新馆共投资九百（万元）"},
        {"opening": "周远</p><p>周远说，"},
        {"opening": "<img src=a.jpg></p><p align=center>周远</p><p>"},
        {"head": '<meta name="author" content="周远">'},
    ],
)
def test_editors_photographers_and_subjects_are_not_authors(place):
    assert chinese(**place).authors == []


@pytest.mark.parametrize("name", ["小舟", "Ada", "桥头常驻居民"])
def test_a_pen_name_closes_a_story(name):
    assert chinese(closing=f"（{name}）").authors == [name]


def test_the_writer_beats_the_account_that_is_called_the_author():
    assert chinese("来源：青禾志 作者：青禾志", opening="文/林晓</p><p>").authors == ["林晓"]
    assert chinese("来源：青禾志 作者：青禾志").authors == ["青禾志"]


def test_json_ld_authors_by_name_by_parts_and_by_reference():
    authors = [{"name": "Ada Marsh"}, {"givenName": "Tom", "familyName": "Reed"}, {"@id": "#li"}]
    head = json_ld({"@type": "NewsArticle", "author": authors}, {"@id": "#li", "name": "Li Wei"})
    assert english(head=head).authors == ["Ada Marsh", "Tom Reed", "Li Wei"]


def test_a_byline_beats_the_publisher_named_as_author():
    head = json_ld({"@type": "NewsArticle", "author": "Harbour Post", "publisher": {"name": "Harbour Post"}})
    assert english("By Ada Marsh", head).authors == ["Ada Marsh"]
    assert english("", head).authors == ["Harbour Post"]


@pytest.mark.parametrize(
    "place",
    [
        {"head": '<meta name="author" content="Ada Marsh">'},
        {"byline": "June 15, 2021 | By Ada Marsh"},
        {"byline": "<p>By</p><p>Ada Marsh</p>"},
        {"byline": 'In Local, <a rel="author" href="/ada">Ada Marsh</a>'},
    ],
)
def test_where_western_stories_are_signed(place):
    assert english(**place).authors == ["Ada Marsh"]
