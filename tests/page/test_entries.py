import pytest

from newsspider.config.periods import Period
from newsspider.parsing.capture import Capture
from newsspider.parsing.judge import Judge
from newsspider.parsing.parser import Parser
from newsspider.rules import Rules

SUMMARY = "潮汐是海水在月球和太阳的引力作用下发生的周期性涨落。"
CAUSE = "月球离地球较近，它的引潮力约为太阳的两倍，所以潮汐主要随月相变化，朔望时最大。"
USE = "1966年11月26日，第一座大型潮汐电站投入运行，此后沿海各国陆续建起了试验电站。"
ENTRY = f"""<div class=menu><a href=/>首页</a><a href=/all>分类</a></div><div class=wrap>
<h1>潮汐</h1><div class=note>本词条缺少概述图，欢迎补充。</div>
<div class=intro-summary><p>{SUMMARY}<sup>[1]</sup></p></div>
<div class=box><dl><dt>外 文 名<dd>tide<dt>成因<dd><a href=/w/g>引力</a><dt>别名<dd></dl></div>
<div class=index><h2>目录</h2><ol><li><a href=#a>1 成因</a><li><a href=#b>2 利用</a></ol></div>
<h2><span>潮汐</span>成因<a href="/edit/1">[编辑]</a></h2><p>{CAUSE}</p>
<div class=picks><div>大家都在看</div><div>退潮以后去海边能捡到什么？我们请教了三位老渔民。</div></div>
<h2>利用</h2><p>{USE}</p><table><tr><th>电站<th>国家<tr><td><a href=/w/r>朗斯</a><td><p>法国</table>
<h2>视频</h2><h2>参考资料</h2><ol><li>海洋学讲义．示例出版社，2013-07-21．</ol></div>
<div><p>© 示例百科 版权所有</p></div>"""


def read(html, title="潮汐（自然现象）_示例百科"):
    parser = Parser(Judge("auto", ("百科",)), Rules(), Period())
    return parser.read(
        Capture("http://wiki.example/w/1", f"<title>{title}</title>{html}".encode(), 1_790_000_000)
    )


@pytest.mark.parametrize("title", ["潮汐（自然现象）_示例百科", "潮汐 - 示例百科，自由的百科全书"])
def test_an_entry_is_read_whole(title):
    reading = read(ENTRY, title)
    assert reading.accepted
    assert (reading.page.title, reading.page.published) == ("潮汐", None)
    assert reading.page.text.splitlines() == [
        *(SUMMARY, "外文名：tide", "成因：引力"),
        *("成因", CAUSE, "利用", USE, "电站 | 国家", "朗斯 | 法国"),
    ]


def test_an_entry_with_a_dateline_has_its_date():
    page = read(ENTRY.replace("</h1>", "</h1><div>更新时间：2026-03-05</div>")).page
    assert (page.published.isoformat(), page.text.splitlines()[0]) == ("2026-03-05", SUMMARY)


LINKS = "".join(f"<li><a href=/w/{n}>潮汐的第{n}种意思与用法</a>" for n in range(30))


@pytest.mark.parametrize(
    ("title", "html"),
    [
        (
            "登录_示例百科",
            "<h1>登录</h1><p>©2026 示例百科 版权所有，未经许可不得转载本站的任何内容，违者必究。</p>",
        ),
        ("潮汐_示例百科", f"<h1>潮汐</h1><p>这是一个多义词，请在下列义项上选择浏览。</p><p>{CAUSE}</p>"),
        ("潮汐_示例百科", ENTRY.replace("<h1>", "<div>您正在查看的是历史版本</div><h1>")),
        ("海洋_示例百科", f"<h1>海洋</h1><p>{SUMMARY}</p><ul>{LINKS}</ul>"),
        ("潮汐图片_示例百科", f"<h1>潮汐</h1><p>{CAUSE}</p>"),
        ("潮汐_百科小课堂", f"<h1>潮汐</h1><p>{CAUSE}</p>"),
    ],
)
def test_the_sites_other_pages_are_refused(title, html):
    assert not read(html, title).accepted


def lines_with(old, new):
    return read(ENTRY.replace(old, new)).page.text.splitlines()


WHOLE = lines_with("", "")


def test_a_card_that_repeats_the_facts_is_left_out():
    assert lines_with("<div class=box>", "<dl><dt class=short>外文<dd>tide</dl><div class=box>") == WHOLE


@pytest.mark.parametrize(
    "note", ["<p>以上资料来自：<sup>[2]</sup></p>", "<p>（配图来源：<sup>[2-3]</sup>）</p>"]
)
def test_a_label_goes_with_its_citation(note):
    assert lines_with("<h2>利用", note + "<h2>利用") == WHOLE


def test_the_lines_of_a_fact_stay_apart():
    assert "外文名：tide Gezeiten" in lines_with("<dd>tide", "<dd>tide<sup> [1]</sup> <br>Gezeiten")


def test_the_sites_words_stay_in_an_editors_paragraph():
    own = "本词条只讲海洋的潮汐，不讲大气的潮汐。"
    html = ENTRY.replace("<h2>利用", f"<p>{own}</p><h2>利用").replace("<p>", "<p class=para>")
    assert own in read(html).page.text.splitlines()


def test_a_card_keeps_its_linked_name():
    card = f"<ul><li><dl><dt><div><a href=/w/n>牛顿</a></div><div>国籍 英国</div><dd><p>{CAUSE}</p></dl></ul>"
    assert "牛顿" in lines_with("<h2>利用", card + "<h2>利用")


def test_what_follows_the_tags_is_not_the_entry_however_long():
    clips = "".join(f"<div class=clip>第{n}集：{USE}</div>" for n in range(12))
    assert lines_with("</ol></div>\n<div><p>©", f"</ol><div>词条标签：</div>{clips}</div><div><p>©") == WHOLE


def test_a_box_right_below_a_heading_is_that_section():
    cast = "".join(f"<div><a href=/w/{n}>第{n}座电站</a></div>" for n in range(3))
    html = ENTRY.replace("<h2>利用", f"<h2>名录</h2><div class=wheel>{cast}<div>展开</div></div><h2>利用")
    lines = read(html.replace("<h2>", "<h2 class=part>")).page.text.splitlines()
    assert lines[lines.index("名录") :][:5] == ["名录", "第0座电站", "第1座电站", "第2座电站", "利用"]


def test_a_summary_in_the_terms_poster_is_read():
    poster = f"<div class=poster><h1>潮汐</h1><div class=summary>{SUMMARY}</div></div>"
    html = ENTRY.replace(f"<p>{SUMMARY}<sup>[1]</sup></p>", "").replace("<h1>潮汐</h1>", poster)
    assert read(html).page.text.splitlines()[0] == SUMMARY


def test_related_entries_are_no_fact():
    related = "<div><dl><dt>相关词条：<dd><a href=/w/m>月球</a><a href=/w/s>太阳</a></dl></div>"
    assert lines_with("<div class=box>", related + "<div class=box>") == WHOLE


def test_a_folded_value_is_given_once_and_whole():
    whole = "<div><dl><dt>外文名<dd>tide<br>Gezeiten<a>收起</a></dl></div>"
    lines = lines_with("<dd>tide", f"<dd>tide<a>展开</a>{whole}")
    assert [line for line in lines if "外文名" in line] == ["外文名：tide Gezeiten"]
