import pickle
import random
from datetime import date, datetime

import pytest

from newsspider.page.document import parse
from newsspider.page.links import MAX_LINKS, Link, read_links
from newsspider.urls import looks_like_story, shape_of

SITE = "http://a.test"
NOW = datetime(2024, 3, 10, 12)


def links_of(html, **options):
    return read_links(parse(html, f"{SITE}/news/"), **options)


def paths(html):
    return [link.url.removeprefix(SITE) for link in links_of(html).links]


def test_links_are_normalised_unique_and_keep_their_best_text():
    found = links_of(
        f"""<a href="1.html?utm_source=x"><img src=a.jpg></a>
        <a href="/news/1.html#c"> 渡轮今日\n 恢复运营 </a>
        <a href="1.html?ref=1">详细</a><a href="1.html">{"摘要" * 80}</a>
        <a href="2.html"><img alt="图说"></a>
        <a href="3.html" title="港口扩建工程完工">港口扩建...</a>""",
        extra_parameters=("ref",),
    )
    assert found.links == [
        Link(f"{SITE}/news/1.html", "渡轮今日 恢复运营"),
        Link(f"{SITE}/news/2.html", "图说"),
        Link(f"{SITE}/news/3.html", "港口扩建工程完工"),
    ]
    assert pickle.loads(pickle.dumps(found)) == found


def test_a_bad_link_costs_that_link_only():
    hrefs = ["http://[bad", "mailto:a@a.test", "javascript:;", "#", "", "a.pdf", "/{{id}}.html", "/ok"]
    assert paths("</body></html><a>x</a>" + "".join(f'<a href="{href}">x</a>' for href in hrefs)) == ["/ok"]


def test_the_base_and_charset_of_each_page_apply():
    html = '<a href="b?q=新">x</a>'
    document = parse(html.encode("gbk"), SITE, encoding="gbk")
    document.base_url = "http://b.test/x/"
    assert read_links(document).links[0].url == "http://b.test/x/b?q=%D0%C2"
    assert paths(html) == ["/news/b?q=%E6%96%B0"]


@pytest.mark.parametrize(
    "html",
    [
        '<map><area href="/a/123456.html"></map>',
        """<li onclick="location.href='/a/123456.html'">题</li>""",
        """<a href="#" onclick="window.open('/a/123456.html', '_blank')">题</a>""",
        """<a href="javascript:show(3, '/a/123456.html')">题</a>""",
        '<div data-href="/a/123456.html">题</div>',
        '<select><option value="0">请选择<option value="/a/123456.html">题</select>',
        '<script type="text/xml"><record><![CDATA[<li><a href="/a/123456.html">题</a></li>]]>'
        "</record></script>",
        '<xml><record><![CDATA[<a href="/a/123456.html">题</a>]]></record></xml>',
        '<script type="text/template"><a href="/a/123456.html">题</a><a href="/a/${id}.html">题</a></script>',
        '<textarea><a href="/a/123456.html">题</a></textarea>',
        '<template><a href="/a/123456.html">题</a></template>',
        r'<script>document.write("<a href=\"/a/123456.html\">题</a>")</script>',
        r'<script>var d = {"list": [{"docUrl": "http:\/\/a.test\/a\/123456.html"}]}</script>',
        r'<script>push("{\"url\":\"\\u002Fa\\u002F123456.html\"}")</script>',
        "<script>var rows = [['题', '/a/123456.html']]</script>",
    ],
)
def test_links_that_are_no_plain_anchor(html):
    assert paths(html) == ["/a/123456.html"]


def test_ordinary_scripts_give_no_links():
    html = """<script>load("/js/app.123456.js"); $.ajax({url: "/api/hits/123456"});
        var a = {url: "/a/123456" + n,
        imageUrl: "/cut/123456", url: "http://ads.test/123456", path: "/login"};
        w('<a href="/a/' + id + '.html">'); w("<a href='/help'>?</a>")</script>
        <b onclick="location.href='/a/' + id">x</b><b onclick="toggle('menu')">x</b>"""
    assert paths(html) == []


def test_embedded_json_gives_headline_and_day():
    html = r"""<script>x = [{"title": "\u6e21\u8f6e", "url": "/a/123456.html", "pubTime": "2024-03-01 08:00"},
        {"url": "/a/123457.html"}]</script>"""
    assert [link[1:] for link in links_of(html, with_days=True).links] == [
        ("渡轮", date(2024, 3, 1)),
        ("", None),
    ]


def test_feeds_frames_and_canonical():
    found = links_of(
        """<link rel=alternate type="application/rss+xml" href="/commentary/feed">
        <link rel=sitemap href="/map.xml">
        <link rel=alternate type="application/rss+xml" title="Comments Feed" href="/1/feed">
        <link rel=alternate type="application/json+oembed" href="/oembed">
        <link rel=alternate hreflang=en href="/en">
        <link rel=alternate type="application/json" href="/wp-json/1"><link rel=canonical href="/n?spm=1">
        <frameset><frame src="left.html"><frame src="about:blank"></frameset>"""
    )
    assert found.feeds == [f"{SITE}/commentary/feed", f"{SITE}/map.xml"]
    assert (found.frames, found.canonical) == ([f"{SITE}/news/left.html"], f"{SITE}/n")


@pytest.mark.parametrize(
    ("html", "forwards"),
    [
        ("""<meta http-equiv=Refresh content="0.1; URL='/to'">""", True),
        ('<meta http-equiv=refresh content="3;/to">', True),
        ('<script>window.location.replace("/to")</script>正在跳转', True),
        ('<script>if (isMobile) location = "/m"; else location.href = "/to"</script>', True),
        ('<meta http-equiv=refresh content="5">', False),
        ('<meta http-equiv=refresh content="5;url=/news/">', False),
        ('<meta http-equiv=refresh content="1800;url=/to">', False),
        ('<script>if (/Mobi/.test(navigator.userAgent)) location = "/to"</script>', False),
        ('<script>function out() { location = "/to" }</script><p>渡轮今日恢复运营。', False),
        (f'<script>location = "/to"</script><p>{"正文" * 100}', False),
    ],
)
def test_forwarding(html, forwards):
    assert links_of(html).refresh == (f"{SITE}/to" if forwards else None)


@pytest.mark.parametrize(
    "row",
    [
        '<li><a href="/port/">港口</a><a href="{url}">1月5日起渡轮停航</a><span>{day}</span></li>',
        '<li><a href="{url}"><b>{day}</b>回顾1月5日的大雾</a></li>',
        '<div><h2><a href="{url}">渡轮</a></h2><p>1月5日，渡轮停航。</p>'
        '<time datetime="{day}">周五</time></div>',
        '<a href="{url}">渡轮停航</a> ({day})<br>',
        '<record><![CDATA[<tr><td><a href="{url}">渡轮停航</a></td><td>{day}</td></tr>]]></record>',
    ],
)
def test_each_link_gets_the_day_of_its_own_row(row):
    days = ["2024-03-02", "", "2023-12-31"]
    html = "<div>" + "".join(row.format(url=f"/a/12345{n}.html", day=day) for n, day in enumerate(days))
    found = [link.day for link in links_of(html, fetched_at=NOW, with_days=True).links if "/a/" in link.url]
    assert found == [date(2024, 3, 2), None, date(2023, 12, 31)]
    assert not any(link.day for link in links_of(html).links)


def test_relative_days_resolve_against_the_fetch_time():
    html = (
        '<li><a href="/a/123456.html">渡轮</a><i>昨天 08:00</i><li><a href="/a/123457.html">港口</a>[03-01]'
    )
    found = links_of(html, fetched_at=NOW, with_days=True).links
    assert [link.day for link in found] == [date(2024, 3, 9), date(2024, 3, 1)]


@pytest.mark.parametrize("extra", [0, 5])
def test_the_number_of_links_is_capped(extra):
    found = links_of("".join(f'<a href="/{n}">x</a>' for n in range(MAX_LINKS + extra)))
    assert (len(found.links), found.truncated) == (MAX_LINKS, bool(extra))


def test_any_markup_gives_fetchable_links():
    chance = random.Random(3)
    pieces = [
        *"\"'>\\{}[,:/ 新\0",
        *[
            "<a href=",
            "<a ",
            "</a>",
            "<li>",
            "<br>",
            "<script>",
            "</script>",
            "<![CDATA[",
            "]]>",
            "<option value=",
        ],
        *[
            "<meta http-equiv=refresh content=",
            "onclick=",
            "location=",
            '"url":"',
            "/a/123456.html",
            "\\ud800",
        ],
        *["2024-02-30", "<template>", "<time datetime>", "<link rel>", "<frameset>", "²", "http://"],
    ]
    for _ in range(2000):
        links = links_of("".join(chance.choices(pieces, k=25)), fetched_at=NOW, with_days=True).links
        assert all(link.url.isascii() and link.url.startswith("http://") for link in links)
        assert len({link.url for link in links}) == len(links)


def test_plain_only_leaves_out_menus_scripts_frames_and_feeds():
    html = """<link rel="alternate" type="application/rss+xml" href="/feed"><a href="/a">a</a>
    <select><option value="/b">b</select><iframe src="/c"></iframe>
    <script>var more = {"url": "/news/2026/0305/100001.html"}</script>"""
    document = parse(html, "http://news.example/")
    whole, plain = read_links(document), read_links(document, plain_only=True)
    assert (len(whole.links), len(whole.frames), len(whole.feeds)) == (3, 1, 1)
    assert ([link.url for link in plain.links], plain.frames, plain.feeds) == (
        ["http://news.example/a"],
        [],
        [],
    )


def test_a_very_long_menu_counts_only_for_stories_and_dates():
    values = ["/news/2026/0305/100001.html", "/2026/03/", *(f"/?country=c{number}" for number in range(60))]
    html = "<select>" + "".join(f'<option value="{value}">x' for value in values) + "</select>"
    found = read_links(parse(html, "http://news.example/")).links
    assert [link.url.removeprefix("http://news.example") for link in found] == values[:2]


def test_routes_are_links_with_a_shape_of_their_own():
    found = links_of(
        '<a href="#/news/12">甲</a><a href="#/news/13">乙</a><a href="#/about">丙</a><a href="#top">'
    )
    urls = [link.url for link in found.links]
    assert urls == [f"{SITE}/news/#/{route}" for route in ("news/12", "news/13", "about")]
    assert list(map(looks_like_story, urls)) == [True, True, False]
    assert shape_of(urls[0]) == shape_of(urls[1]) != shape_of(urls[2]) != shape_of(f"{SITE}/news/")


@pytest.mark.parametrize(
    ("row", "is_link"),
    [
        ('<li data-link="/a/1.html">渡轮恢复运营</li>', True),
        ('<a href="javascript:;" data-url="../a/1.html">渡轮恢复运营</a>', True),
        (
            "<div data-article-url='http://a.test/a/1.html' data-title=渡轮恢复运营><img src=a.jpg></div>",
            True,
        ),
        ('<img data-url="/a/1.html" alt="渡轮恢复运营">', False),
        ('<p data-share-url="/a/1.html">分享</p><p class="share" data-url="/a/1.html">分享</p>', False),
        ('<p data-img-url="/a/1.html">图</p><p data-url="/a/1.html"></p><p data-url="/api/1">赞</p>', False),
    ],
)
def test_a_row_may_keep_its_address_in_a_data_attribute(row, is_link):
    assert links_of(row).links == [Link(f"{SITE}/a/1.html", "渡轮恢复运营")] * is_link


def test_buttons_settings_and_widgets_are_left_alone():
    found = links_of(
        """<a href="/share?url=http%3A%2F%2Fa.test%2F">分享</a><a href="/login?back=http://a.test/">登录</a>
        <a href="/go?url=http://b.test/1">外链</a><a href="/shares-fall?id=2">股价</a>
        <select><option value="/?region=ZA">Africa<option value="/?channel=city">城市</select>
        <script>play({url: "/embed/DZv8VyIQ7YU"})</script>
        <iframe src="/pagead/ads?n=1"></iframe><iframe src="/n.html" width=0></iframe>
        <noscript><iframe src="/ns.html"></iframe></noscript>
        <iframe src="/roads/list.html" height=0 style="display:none; border-width:0"></iframe>"""
    )
    kept = ["/go?url=http://b.test/1", "/shares-fall?id=2", "/?channel=city"]
    assert [link.url for link in found.links] == [SITE + path for path in kept]
    assert found.frames == [f"{SITE}/roads/list.html"]
