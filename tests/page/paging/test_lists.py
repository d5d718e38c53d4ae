import pytest

from newsspider.page.document import parse
from newsspider.page.paging import list_paging

FOLDER = "http://a.test/news/"
GO = "<script>function go(n) { location.href = 'list_' + n + '.html' }</script>"


def paging_of(name, html):
    found = list_paging(parse(html, FOLDER + name))
    return found and [url and url.removeprefix(FOLDER) for url in (found.next, *found.others)]


@pytest.mark.parametrize(
    ("name", "html", "pages"),
    [
        ("", '1 <a href="list_2_2.html">2</a><a href="list_2_3.html">3</a>', "list_2_2.html list_2_3.html"),
        ("2.html", '<a href="index.html">1</a> 2 <a href="3.html">3</a>', "3.html index.html"),
        (
            "list.htm",
            '<a href="list2.htm"><span>下一页&gt;&gt;</span></a><a href="list9.htm">尾页</a>',
            "list2.htm",
        ),
        (
            "xw.htm",
            '<a href="xw/25.htm">2</a><a href="xw/24.htm">3</a><a href="xw/25.htm">下页</a>',
            "xw/25.htm xw/24.htm",
        ),
        ("xw/2.htm", '<a href="3.htm">上页</a><a href="1.htm">下页</a>', "xw/1.htm"),
        ("page/2/", '<a href="../">Newer posts</a><a href="../3/">« Older posts</a>', "page/3/"),
        ("page/2/", '<a href="../">Next</a><a href="../3/">Previous</a>', "page/3/"),
        ("", '<link rel=next href="?after=k9">', "?after=k9"),
        ("", '<a href="?before=2024-01-02">Older</a>', "?before=2024-01-02"),
        ("", '<a class="pager-next" href="?page=2"><svg></svg></a>', "?page=2"),
        ("?start=20", '<a href="?start=0">1</a> 2 <a href="?start=40">3</a>', "?start=40 ?start=0"),
        ("2024/01/", '<a href="page/2/">»</a>', "2024/01/page/2/"),
        ("2024/01/", '<a href="index_2.html">下一页</a>', "2024/01/index_2.html"),
        ("", '<select><option value="./">1<option value="index_1.html">2</select>', "index_1.html"),
        ("", """<select onchange="location='?pg='+this.value"><option value=2>2</select>""", "?pg=2"),
        ("", '<select onchange="go(this.value)"><option value=2>2</select>' + GO, "list_2.html"),
        ("", '<span onclick="go(2)">下一页</span>' + GO, "list_2.html"),
        ("", '<script>createPageHTML(3, 0, "index", "shtml")</script>', "index_1.shtml index_2.shtml"),
        ("index_1.htm", "<script>createPageHTML('3', '1', 'index', 'htm')</script>", "index_2.htm"),
        ("list.htm", "<script>createPageHTML('pager', 2, 1, 'list', 'htm', 40)</script>", "list_2.htm"),
        ("", '<script>var currentPage = 0, countPage = 2; w("_" + n + "." + "htm")</script>', "index_1.htm"),
        ("index_1.html", "<script>var currentPage = 1; var countPage = 3</script>", "index_2.html"),
        (
            "",
            '<nextgroup><![CDATA[<a href="rows.jsp?page=2&amp;col=1"></a>]]></nextgroup>',
            "rows.jsp?page=2&col=1",
        ),
        ("node_01.html", '<a href="node_02.html">下一版</a>', "node_02.html"),
    ],
)
def test_each_kind_of_pager(name, html, pages):
    assert paging_of(name, html) == pages.split()


def test_a_script_pager_gives_only_the_next_few_pages():
    pages = paging_of("index_7.html", '<script>createPageHTML(9000, 7, "index", "html")</script>')
    assert pages == [f"index_{n}.html" for n in range(8, 13)]


def test_the_last_page_has_no_next():
    assert paging_of("?page=2", '<a href="?page=1">1</a> 2 <a href="?page=1">下一页</a>') == [None, "?page=1"]
    assert paging_of("index_2.html", '<script>createPageHTML(3, 2, "index", "html")</script>') is None


@pytest.mark.parametrize(
    ("name", "html"),
    [
        ("cal/5", '<a href="6" rel="next">Next month</a><a href="7">下个月</a>'),
        ("cal?month=2024-01", '<a href="?month=2024-02">下一页</a>'),
        ("cal?y=2024&m=1", '<a href="?y=2024&m=2">»</a>'),
        ("2024/01/", '<a href="../02/">Next</a><a href="2/">2</a><a href="3/">3</a>'),
        ("calendar/5", '<a href="6">Next</a>'),
        ("", '<div class="calendar"><a href="?n=2">»</a></div>'),
        ("", '<a href="/a/123456.html">1</a><a href="/a/123457.html">2</a><a href="/a/123457.html">›</a>'),
        ("", '<a href="http://b.test/?page=2">下一页</a><a href="javascript:;">下一页</a>'),
    ],
)
def test_calendars_and_slides_are_no_pagers(name, html):
    assert paging_of(name, html) is None


ROWS = '<li><a href="/a/100001.html">甲</a><li><a href="/a/100002.html">乙</a>'


@pytest.mark.parametrize(
    ("name", "html", "following"),
    [
        ("", '<a href="javascript:;" data-url="./more?page=2">加载更多</a>', "more?page=2"),
        ("", '<button data-next="./more/2.json"><svg></svg></button>', "more/2.json"),
        ("", '<div data-api="?after=k9">Load more</div>', "?after=k9"),
        ("", '<div data-url="./more?page=" data-page="1">点击加载更多</div>', "more?page=2"),
        ("", '<div data-url="list_{page}.html" data-page="3">查看更多</div>', "list_3.html"),
        ("", '<div data-url="./more">加载更多</div>', None),
        ("", '<div data-url="./more?page=2" data-method="POST">加载更多</div>', None),
        ("", '<div data-url="http://b.test/?page=2">加载更多</div>', None),
        ("more?page=2", ROWS, "more?page=3"),
        ("more?offset=10", ROWS, "more?offset=12"),
        ("more_09.html", ROWS, "more_10.html"),
        ("more?page=2", f"<html>{ROWS}", None),
        ("more?page=2", "<p>没有更多了", None),
        ("more/52011", ROWS, None),
    ],
)
def test_a_list_that_a_button_extends(name, html, following):
    assert paging_of(name, html) == (following and [following])
