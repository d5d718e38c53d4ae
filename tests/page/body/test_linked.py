"""Links in a story's text."""

import pytest

from tests.page.body.test_edges import STORY, body


def link(text):
    return f"<a href=/k/1>{text}</a>"


@pytest.mark.parametrize(
    "widget",
    [
        f"({link('分数线')},{link('专业')})",
        f"（{link('参数')}|{link('图片')}）",
        link("（股吧）"),
        link("【维权】"),
        f"（{link('点击了解造桥知识>>')}）",
    ],
)
def test_a_sites_widget_after_a_word_is_left_out(widget):
    assert body([STORY[0].replace("青溪镇", link("青溪镇") + widget), *STORY[1:]]) == STORY


@pytest.mark.parametrize(
    "aside", [f"（{link('河东')}）", f"（{link('河东')}、{link('河西')}）", link("(600001)")]
)
def test_a_linked_word_in_brackets_stays(aside):
    found = body([STORY[0].replace("青溪镇", "青溪镇" + aside), *STORY[1:]])[0]
    assert found == STORY[0].replace(
        "青溪镇", "青溪镇" + aside.replace("<a href=/k/1>", "").replace("</a>", "")
    )


def test_a_series_of_linked_subheadings_stays():
    headings = ["老林看路：晴天再出门", "阿青说车：慢一点更好", "村医提醒：别忘带外套"]
    parts = list(zip(headings, STORY[1:], strict=False))
    lines = [line for heading, text in parts for line in (f"<b>{link(heading)}</b>", text)]
    assert body([STORY[0], *lines]) == [STORY[0], *(line for part in parts for line in part)]


def test_a_linked_name_stays_above_its_text_and_another_story_does_not():
    lines = [STORY[0], f"<b>{link('春茶开采 茶农忙')}</b>", STORY[1], link("公交线路"), STORY[-1]]
    assert body(lines) == [*STORY[:2], "公交线路", STORY[-1]]


def test_an_address_that_the_text_cites_stays_and_the_pages_own_does_not():
    address = "http://bridge.example/toll/2024/index.html"
    lines = [STORY[0], f"收费表：{link(address)}", STORY[1], f"本文地址：{link(address)}", STORY[2]]
    assert body(lines) == [STORY[0], f"收费表：{address}", *STORY[1:3]]


def test_keywords_that_head_a_part_stay_and_tags_do_not():
    assert body([STORY[0], "关键词：提速", STORY[1], f"关键词：{link('大桥')}"]) == [
        STORY[0],
        "关键词：提速",
        STORY[1],
    ]
