"""Links in a story's text."""

import pytest

from tests.page.body.test_edges import STORY, body

OTHERS = ["春茶开采 茶农忙着请帮工", "县里召开春季防汛工作会议"]


def link(text):
    return f"<a href=/k/1>{text}</a>"


@pytest.mark.parametrize(
    "widget",
    [
        f"({link('分数线')},{link('专业')})",
        f"（{link('参数')}|{link('图片')}）",
        link("（股吧）"),
        link("【维权】"),
    ],
)
def test_a_sites_widget_after_a_word_is_left_out(widget):
    assert body([STORY[0].replace("青溪镇", link("青溪镇") + widget), *STORY[1:]]) == STORY


@pytest.mark.parametrize(
    "aside",
    [f"（{link('河东')}）", f"（{link('河东')}、{link('河西')}）", link("(600001)"), link("（见附件）")],
)
def test_a_linked_word_in_brackets_stays(aside):
    found = body([STORY[0].replace("青溪镇", "青溪镇" + aside), *STORY[1:]])[0]
    assert found == STORY[0].replace(
        "青溪镇", "青溪镇" + aside.replace("<a href=/k/1>", "").replace("</a>", "")
    )


@pytest.mark.parametrize("line", ["老林看路：晴天再出门", "The old ferry made its last crossing at noon."])
def test_a_linked_line_among_the_paragraphs_stays(line):
    assert body([STORY[0], link(line), *STORY[1:]]) == [STORY[0], line, *STORY[1:]]


@pytest.mark.parametrize(
    "pointer",
    [
        f"相关新闻：{link(OTHERS[0])}",
        f"Read more: {link('Tea harvest starts early')}",
        f"延伸阅读</p><p>{link(OTHERS[0])}</p><p>{link(OTHERS[1])}",
        f"</p><h3>相关阅读：</h3><ul><li>{link(OTHERS[0])}<li>{link(OTHERS[1])}</ul><p>",
    ],
)
def test_a_pointer_to_other_stories_goes_and_the_text_goes_on(pointer):
    assert body([STORY[0], pointer, *STORY[1:]]) == STORY


@pytest.mark.parametrize(
    "introduction", ["同时施行的还有：", "镇里公布了以下两份文件。", "The rules are listed below."]
)
@pytest.mark.parametrize(
    "pattern", ["<ol class=list><li>{}<li>{}</ol>", "<div><p>{}<p>{}</div>", "<p>{}<br>{}"]
)
@pytest.mark.parametrize("rest", [STORY[5:], []])
def test_a_list_of_links_that_the_text_introduces_stays(introduction, pattern, rest):
    items = ["《大桥通行管理办法》", "《渡口关闭实施方案》"]
    listed = f"{introduction}</p>{pattern.format(*map(link, items))}<p>"
    assert body([*STORY[:5], listed, *rest]) == [*STORY[:5], introduction, *items, *rest]


@pytest.mark.parametrize(
    "back",
    [
        '<a href="//www.example.cn/?id=1 "><span><i></i>返回示例，查看更多</span></a>',
        "<a href=/news/><b>返回新闻首页&gt;&gt;</b></a>",
        " <a href=https://example.cn>Back to Example News</a>",
        "<a href=/#top>示例网，一网知青溪</a>",
    ],
)
@pytest.mark.parametrize("last", [STORY[-1], "（记者 林晓）", "（完）"])
def test_a_link_back_to_the_site_goes_from_the_last_line(back, last):
    assert body([*STORY[:-1], last + back]) == [*STORY[:-1], last]


def test_a_link_back_goes_from_a_line_that_ends_no_sentence():
    assert body([*STORY, "摄影 林晓<a href=//example.cn/><i></i>返回示例，查看更多</a>"]) == [
        *STORY,
        "摄影 林晓",
    ]


def test_a_link_that_ends_a_sentence_of_the_story_stays():
    assert (
        body([*STORY, "班次可以查询<a href=https://bus.example/>青溪公交网</a>"])[-1]
        == "班次可以查询青溪公交网"
    )


def test_an_address_that_the_text_cites_stays():
    address = "http://bridge.example/toll/2024/index.html"
    assert body([*STORY, f"收费表：{link(address)}"]) == [*STORY, f"收费表：{address}"]


def test_keywords_that_head_a_part_stay_and_tags_do_not():
    assert body([STORY[0], "关键词：提速", STORY[1], f"关键词：{link('大桥')}"]) == [
        STORY[0],
        "关键词：提速",
        STORY[1],
    ]
