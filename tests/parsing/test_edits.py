import pytest

from newsspider.page.model import Page
from newsspider.parsing.capture import Capture
from newsspider.parsing.edits import difference, is_edit
from newsspider.parsing.story import Story

URL, TITLE = "http://a.example/1.html", "临江市一工地发生坍塌"
LEAD, TOLL, END = (
    "记者从临江市获悉，一处工地今晨发生坍塌。",
    "事故造成3人受伤，损失约3.5万元。",
    "原因正在调查。",
)
LINK = '<a href="/2.html">{}</a>'


def edited(before, after, title=TITLE, beside_before="", beside_after="", is_archived=True):
    """Lines are what was read, and what stands beside them was not."""

    def capture(title, lines, beside):
        return Capture(URL, f"<h1>{title}</h1><p>{'</p><p>'.join(lines)}</p><div>{beside}</div>".encode(), 0)

    def text(lines):
        return "\n".join(line.removeprefix(LINK[:18]).removesuffix("</a>") for line in lines)

    stored = Story(id="1", url=URL, site="a.example", title=TITLE, text=text(before), fetched_at="")
    changed = difference(stored, Page(URL, title, text(after)))
    then = [capture(TITLE, before, beside_before)] * is_archived
    return bool(changed) and is_edit(changed, then, [capture(title, after, beside_after)])


@pytest.mark.parametrize("is_archived", [True, False])
@pytest.mark.parametrize(
    "after",
    [
        [LEAD, TOLL.replace("3人", "5人"), END],
        [LEAD, TOLL.replace("3.5", "35"), END],
        [LEAD, TOLL.partition("，")[0], END],
        [LEAD, END],
        [LEAD, TOLL, END, "更正：此前误写了地名"],
    ],
)
def test_a_changed_figure_a_cut_and_an_addition_are_edits(after, is_archived):
    assert edited([LEAD, TOLL, END], after, is_archived=is_archived)


def test_a_changed_headline_or_figure_in_a_table_is_an_edit():
    assert edited([LEAD], [LEAD], title="临江市一工地发生事故")
    assert edited([LEAD, "受伤 3", END], [LEAD, "受伤 5", END])
    assert edited([LEAD, "该视频点击量达300万，已被删除。"], [LEAD, "该视频点击量达500万，已被删除。"])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([LEAD, "阅读量：987 | 评论(3)", END], [LEAD, "阅读量：1.2万 | 评论(41)", END]),
        ([LEAD, f"{END}（浏览次数 12）"], [LEAD, f"{END}（浏览次数 3,456）"]),
        ([LEAD, "已有12位网友围观"], [LEAD, "已有345位网友围观"]),
        (["刚刚", LEAD], ["3小时前", LEAD]),
        ([LEAD, "Posted 5 minutes ago, 9 views", END], [LEAD, "Posted 2 hours ago, 1.4K views", END]),
        ([LEAD, LINK.format("白沙镇新建水库通过验收")], [LEAD, LINK.format("云岭区图书馆恢复开放")]),
        ([LEAD + TOLL, END], [LEAD, TOLL, END]),
    ],
)
def test_counters_links_and_line_breaks_are_not(before, after):
    assert not edited(before, after)


def test_a_line_that_is_only_read_differently_is_not():
    assert not edited([LEAD, TOLL, END], [LEAD, TOLL], beside_after=END)
    assert not edited([LEAD, TOLL], [LEAD, TOLL, END], beside_before=END)


def test_a_changed_headline_is_an_edit_though_the_page_links_to_itself():
    new, link = "临江市一工地发生事故", '<a href="/1.html">{}</a>'.format
    assert edited([LEAD], [LEAD], title=new, beside_before=link(TITLE), beside_after=link(new))
