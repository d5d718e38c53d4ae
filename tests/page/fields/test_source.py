import pytest

from newsspider import extract

TEXT = "<p>这批货物的来源：一部分是本地农户，另一部分来源于邻县的合作社，价格比去年略有下降。</p>" * 3


def source_of(dateline="", below="", head=""):
    html = f"{head}<h1>全县秋粮收购工作全面展开</h1><div>{dateline}</div><div>{TEXT}</div><div>{below}</div>"
    return extract(html, "http://news.example/1.html").source


@pytest.mark.parametrize(
    "dateline",
    [
        "2021-06-15 12:11来源：青禾日报",
        "信息来源：青禾日报 发布时间：2021-06-15",
        "来源于：青禾日报 浏览次数：12",
        "2021-06-15 来源 青禾日报",
        "本文来源于《青禾日报》 2021年06月15日",
        "来源：青禾日报作者：林晓",
        "来源：青禾日报：2021年6月13日",
        "来源：青禾日报20210613",
        "来源单位：青禾日报 发布时间：2021-06-15",
        "媒体：青禾日报 2021-06-15",
        "转载自青禾日报 2021-06-15",
        "[2021-06-15] 【青禾日报】",
        "文章来源微信公众号：青禾日报",
        "来源：青禾日报2021-06-15 08:49",
        "[来源:青禾日报] [字号：大 中 小]",
        "（来源：青禾日报）",
        "来源：青禾日报发稿时间：2021-06-15",
        "<span>来源：青禾日报</span><span>审签人员：周远</span>",
        "来源：2021年6月14日 青禾日报 第4版",
        "来源：《 青禾日报 》（ 2021年06月14日 05 版）",
        "来源：青禾日报 | 责任编辑：周远",
        "稿源：青禾日报【打印】",
        "<span>来源：<a href='/'>青禾日报</a></span><span>大</span><span>中</span><span>小</span>",
        "<p>来源：</p><p>青禾日报</p>",
        "<table><tr><td>来源</td><td>青禾日报</td></tr></table>",
        "2021年06月15日 08:18 青禾日报",
        "<span>2021-06-15 08:18</span><a href='/'>青禾日报</a><span>评论（3人参与）</span>",
        "<p>青禾日报</p><p>2021-06-15 08:18</p>",
    ],
)
def test_the_source_by_the_headline(dateline):
    assert source_of(dateline) == "青禾日报"


@pytest.mark.parametrize(
    "name",
    ["青禾网-青禾日报", "县发改局（粮食局）", "IT168", "Harbour Wire", "“临溪发布”微信公众号", "第1财经"],
)
def test_a_name_stays_whole(name):
    assert source_of(f"2021-06-15 来源：{name} 编辑：周远") == name


@pytest.mark.parametrize(
    "dateline",
    [
        "",
        "2021-06-15",
        "来源： 作者：林晓",
        "来源： 发稿时间：2021-06-15",
        "来源： 推送日期：2021-06-15",
        "<span>来源：</span><span>所属科室：办公室</span>",
        "来源： 2021-06-15 08:18 浏览量",
        "来源：未知",
        "资料来源：《挑水稻 选品种》",
        "图片来源：青禾图库",
        "2021-06-15 字体放大",
        "2021-06-15 作者：欧阳青青",
    ],
)
def test_no_source_is_invented(dateline):
    assert source_of(dateline) is None


def test_a_source_below_the_text_or_in_a_meta():
    assert source_of(below="（来源：青禾日报）") == "青禾日报"
    assert source_of(head='<meta name="ContentSource" content="县粮食局">') == "县粮食局"


def test_the_printed_source_beats_the_meta():
    assert source_of("来源：青禾日报", head='<meta name="source" content="青禾网">') == "青禾日报"


def test_a_source_that_a_script_writes():
    assert source_of("2021-06-15 来源：<script>document.write('青禾日报')</script> 字号：大") == "青禾日报"


@pytest.mark.parametrize("name", ["青禾汽车原创", "青禾看点"])
def test_a_marked_name_may_hold_a_buttons_word(name):
    assert source_of(f"2021-06-15 08:18 <a class=source href=/>{name}</a>") == name
    assert source_of("2021-06-15 08:18 <a class=source href=/>手机看新闻</a>") is None


@pytest.mark.parametrize(
    ("ending", "source"),
    [("_田间笔记_青禾博客", "田间笔记"), (" - 老林的博客 - 青禾博客", "老林"), ("_财经_青禾网", None)],
)
def test_a_blog_is_the_source_of_its_posts(ending, source):
    assert source_of(head=f"<title>全县秋粮收购工作全面展开{ending}</title>") == source


def test_a_short_name_beside_the_date_counts_if_it_is_a_link():
    assert source_of("2021-06-15 08:18 <a href=/7>田间客</a>") == "田间客"
