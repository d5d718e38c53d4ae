from datetime import UTC, date, datetime

import pytest

from newsspider.page.model import Page, Picture
from newsspider.rules import expressions

URL = "http://a.example/n/1.html"
FETCHED = datetime(2026, 12, 3, 20, tzinfo=UTC)


@pytest.fixture
def apply(site):
    def apply(keys, html, missing=(), **automatic):
        page = Page(URL, **automatic)
        assert site(keys).apply(page, html, URL, FETCHED) == list(missing)
        return page

    return apply


@pytest.mark.parametrize(
    ("selector", "html"),
    [
        ("css:h2", "<h2> </h2><h2>甲 &amp;<br><b>乙</b><script>x</script></h2><h2>丙</h2>"),
        ("css:h2::text", '<?xml version="1.0" encoding="gbk"?><html><h2>甲 &amp; 乙</h2>'),
        ("css:meta[name=t]", '<meta name="t" content="甲 & 乙">'),
        ("css:h2", "<p>x</p></body></html><h2>甲 & 乙</h2>"),
        ("css:table > tr > td", "<table><tr><td>甲 & 乙</table>"),
        ("css:table > tbody > tr > td", "<table><tr><td>甲 & 乙</table>"),
        ("xpath:string(//h2)", "<h2>甲 & 乙</h2>"),
        ("xpath://comment()", "<p><!-- 甲 & 乙 --></p>"),
        ("regex:<h2>(.*?)</h2>", "<h2><b>甲</b> &amp; 乙</h2>"),
        ('regex:t = "(.*?)"', r'<script>t = "\u7532 & 乙"</script>'),
        ("json:props.t", '<script type="application/json">{"props": {"t": "甲 & 乙"}}</script>'),
        ("json:doc.t", "<script>var a = {b: 1}; f(2); window.data = {doc: {t: '甲 & 乙'}};</script>"),
        ("json:t", '{"t": "甲 & 乙"}'),
    ],
)
def test_each_kind_of_selector(apply, selector, html):
    page = apply(f"title = '{selector}'", html, title="wrong")
    assert (page.title, page.origins) == ("甲 & 乙", {"title": selector})


def test_fields_that_are_not_found_stay_automatic(apply):
    keys = 'title = "css:h9"\ntext = "css:hr"\npublished = "css:p"\nsource = "css:p"\nfields.tag = "json:a"'
    automatic = {"title": "自动", "text": "正文", "published": date(2026, 1, 2)}
    page = apply(keys, "<hr><p>青澜日报</p>", ["title", "text", "published", "tag"], **automatic)
    assert page == Page(URL, source="青澜日报", origins={"source": "css:p"}, **automatic)


def test_text_is_read_once_without_the_headline_and_with_its_pictures(apply):
    html = '<div><h1>题</h1><div>一<br>二</div><img src="p.jpg"><p>三</p></div>'
    page = apply('text = "css:div"\ntitle = "css:h1"', html, images=[Picture("http://a.example/logo.png")])
    assert page.text == "一\n二\n三"
    assert page.images == [Picture("http://a.example/n/p.jpg", line=2)]


@pytest.mark.parametrize("body", [r'"<p>1 &lt; 2</p><p>二</p>"', r'"1 < 2\n二"', '["1 < 2", "二"]'])
def test_text_in_json(apply, body):
    assert apply('text = "json:body"', f'{{"body": {body}}}').text == "1 < 2\n二"


@pytest.mark.parametrize("selector", ["css:.g img", "css:.g", "css:.g img::attr(data-src)", "css:.g a"])
def test_images(apply, selector):
    html = '<img src="/logo.png"><p class="g"><a href="/p.jpg"><img data-src="/p.jpg"></a></p>'
    page = apply(f'images = "{selector}"', html)
    assert [picture.url for picture in page.images] == ["http://a.example/p.jpg"]


def test_labels_are_left_out_of_source_and_authors(apply):
    page = apply('source = "css:p"\nauthors = "css:p"', "<p>作者：林晓、周平 来源：青澜日报 编辑：甲</p>")
    assert (page.source, page.authors) == ("青澜日报", ["林晓", "周平"])


def test_named_groups_become_fields(apply):
    page = apply("fields = 'regex:(?P<source>\\w+)/(?P<column>\\w+)'", "青澜日报/财经 ")
    assert (page.source, page.extra) == ("青澜日报", {"column": "财经"})


def test_an_extra_field_joins_its_matches(apply):
    assert apply('fields.tags = "css:i"', "<i>港口</i><i>航运</i><i>港口</i>").extra == {"tags": "港口, 航运"}


@pytest.mark.parametrize(
    ("html", "published"),
    [
        ("<i>2026-12-03</i><i>08:30</i>", "2026-12-03T08:30:00+08:00"),
        ("<i>昨天 08:30</i>", "2026-12-03T08:30:00+08:00"),
        ("<i>1796257800</i>", "2026-12-03T08:30:00+08:00"),
        ("<i>2026-12-03T08:30:00Z</i>", "2026-12-03T08:30:00+00:00"),
        ("<i>2026-12-03</i>", "2026-12-03"),
    ],
)
def test_times_are_in_the_sites_zone(apply, html, published):
    assert apply('published = "css:i"\ntimezone = "asia/shanghai"', html).published.isoformat() == published


def test_the_zone_applies_to_an_automatic_time_too(apply):
    page = apply('timezone = "-05:00"', "", published=datetime(2026, 12, 3, 8))
    assert page.published.isoformat() == "2026-12-03T08:00:00-05:00"


def test_a_runaway_expression_finds_nothing(apply, monkeypatch, caplog):
    monkeypatch.setattr(expressions, "TIME_LIMIT", 0.02)
    apply("title = 'regex:(a|aa)+$'", "a" * 60 + "!", missing=["title"])
    assert "Gave up on regex:(a|aa)+$" in caplog.text


def test_removing_keeps_the_rest_of_the_page(site):
    rule = site("""remove = ["css:.ad", "xpath://aside", 'regex:【.*?】']""")
    cleaned = rule.clean('<p>一<b class="ad">x</b>二【x】</p><aside>x</aside></html><a href="?q=中">三</a>')
    assert '<p>一二</p><a href="?q=中">三</a>' in cleaned
    assert rule.clean("<p>untouched") == site("").clean("<p>untouched") == "<p>untouched"


@pytest.mark.parametrize(
    ("selector", "title"),
    [
        ("css:li", "甲"),
        ("css:li a", "甲"),
        ("css:li a::attr(href)", ""),
        ('regex:<a href="(.*?)"', ""),
        ('regex:<a href="(?P<url>[^"]*)">(?P<title>\\w+)', "甲"),
    ],
)
def test_links_of_a_list(site, selector, title):
    html = '<base href="/x/"><li><a href="1?a&amp;copy=2">甲</a><li><a href="javascript:f()">乙</a>'
    links = site(f"links = '{selector}'").list_links(html, URL)
    assert [(link.url, link.text) for link in links] == [("http://a.example/x/1?a&copy=2", title)]


def test_no_selector_differs_from_no_links(site):
    assert site("").list_links("{}", URL) is None
    assert site('links = "json:a"').list_links("{}", URL) == []
