"""Lines of the page that make one line of text."""

import pytest

from tests.page.body.test_edges import STORY, body, read


def test_a_cell_of_several_lines_stays_in_its_row():
    table = """<table><caption>两座桥的长度</caption><tr><th>桥<th>长度<br>（米）
        <tr><td><p>东桥</p><p>（新建）</p><td>800<tr><td>西桥<td>450</table>"""
    assert body([STORY[0], table])[1:] == [
        "两座桥的长度",
        "桥 | 长度 （米）",
        "东桥 （新建） | 800",
        "西桥 | 450",
    ]


def test_the_paragraphs_in_a_table_that_lays_out_the_page_stay_apart():
    cell = "".join(f"<p>{text}</p>" for text in STORY[:3])
    assert (
        body([], above=f"<table><tr><td>{cell}<td><a href=/>首页</a><tr><td>甲<td>乙</table>")[:3]
        == STORY[:3]
    )


@pytest.mark.parametrize(
    "frame", ["<div style='FLOAT: right'>{}</div>", "<a class='album alignleft'><div>{}</div></a>"]
)
def test_a_floating_picture_does_not_split_a_sentence(frame):
    picture = frame.format("<img src=/a.jpg><span>新桥全景</span>")
    texts = [
        STORY[0][:9] + picture + STORY[0][9:],
        f"{STORY[1]}<br>\u3000{picture.replace('a.', 'b.')}{STORY[2]}",
    ]
    found = read([], above="".join(f"<div class=para>{text}</div>" for text in texts))
    assert [line for line in found.text.splitlines() if line != "新桥全景"] == STORY[:3]
    assert found.images[0].line == 1


def test_the_end_of_a_broken_tag_is_left_out():
    broken = STORY[0].replace("青溪镇", 'href="http://a.example/q" target="_blank">青溪镇')
    assert body([broken, *STORY[1:]]) == STORY


def test_a_paragraph_that_is_named_after_the_video_above_it_stays():
    lead = "通车仪式结束以后，第一辆班车载着二十名学生驶向对岸。" * 4
    assert body([STORY[0], f"</p><p class=contentVideo>{lead}", *STORY[4:]]) == [STORY[0], lead, *STORY[4:]]


def test_an_empty_cell_keeps_its_column():
    table = "<table><tr><th><th>长度<th>造价<tr><td>东桥<td>&nbsp;<td>90<tr><td>西桥<td>450<td>70</table>"
    assert body([STORY[0], table])[1:] == ["| 长度 | 造价", "东桥 | | 90", "西桥 | 450 | 70"]
