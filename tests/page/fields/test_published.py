from datetime import UTC, datetime

import pytest

from newsspider import extract
from newsspider.page.document import parse
from newsspider.page.reader import read_page

TEXT = (
    "<p>记者从县统计局获悉，2020年1月5日开工的项目已经投产，全县工业生产保持平稳，重点行业增长较快。</p>" * 3
)
ENGLISH = (
    "<p>The council said that the work, which began on 5 January 2020, is now complete and paid for.</p>" * 3
)
FETCHED = datetime(2024, 3, 1, 2, 0, tzinfo=UTC)


def published(dateline="", *, head="", above="", below="", path="/a/1.html", fetched_at=None, english=False):
    headline, text = (
        ("Harbour bridge opens early", ENGLISH) if english else ("2019年3月8日以来全县工业保持平稳", TEXT)
    )
    html = (
        f"<title>{headline}</title>{head}<body>{above}<h1>{headline}</h1>{dateline}<div>{text}</div>{below}"
    )
    found = read_page(parse(html, f"http://news.example{path}"), fetched_at).published
    return found and found.isoformat()


def meta(name, content):
    return f'<meta name="{name}" content="{content}">'


@pytest.mark.parametrize(
    "dateline",
    [
        "<div>2021年06月15日08:18 青禾日报</div>",
        "<div>2021-06-15 08:18来源：青禾日报</div>",
        "<div><span>2021</span><span><em>06</em>/<em>15</em></span><span>08:18</span></div>",
        "<div><div>2021</div><div>06/15</div><div>08:18</div></div>",
        "<div><div>2021</div><div>06-15</div><div>08:18</div></div>",
        "<div><p>2021-06-15</p><p>08:18</p></div>",
        "<div><p>06/15</p><p>2021</p><p>08:18</p></div>",
        "<div><p>15</p><p>2021-06</p><p>08:18</p></div>",
        "<div>2021-06-15 08:18 扫一扫，用手机看，更方便！</div>",
        "<div>2021年6月15日</div><div>来源：青禾日报 时间：2021-06-15 08:18</div>",
        "<div>来源：青禾日报 2021年6月12日发稿时间：2021-06-15 08:18</div>",
        "<div>来源：2021-06-12 青禾日报</div><div>2021-06-15 08:18</div>",
        "<div>《青禾日报》（2021年06月12日 第3版）</div><div>日期：2021-06-15 08:18</div>",
        "<div>原载青禾网 2021-06-12 10:00 更新时间：2021-06-15 08:18</div>",
        "<div>来源：青禾日报 2021-06-15 08:18</div><div>2021年6月12日</div>",
        "<div>更新时间：2021-07-01 10:00 发布时间：2021-06-15 08:18</div>",
        "<table><tr><td>成文日期<td>2021-06-01<td>发布日期<td>2021-06-15 08:18</table>",
    ],
)
def test_the_dateline_gives_the_time(dateline):
    assert published(dateline) == "2021-06-15T08:18:00"


@pytest.mark.parametrize("path", ["/a/20190412.html", "/2021/06/14/story.html", "/202106/t20210616_1.html"])
def test_the_pages_own_time_beats_the_url(path):
    assert published("<div>2021-06-15 08:18</div>", path=path) == "2021-06-15T08:18:00"


def test_dates_in_scripts_sidebars_and_the_masthead_are_passed_over():
    head = '<script>var built = "2023-01-01 00:00"; var hot = {"publishTime": "2023-02-02 10:00"}</script>'
    above = "<div>今天是2024年3月1日 星期五</div>"
    below = "<ul>" + '<li><a href="/2">另一条新闻的标题在这里</a> 2023-12-01 10:00</li>' * 4 + "</ul>"
    assert published("<div>2021-06-15</div>", head=head, above=above, below=below) == "2021-06-15"
    assert published(head=head, above=above, below=below, fetched_at=FETCHED) is None


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/2021/06/15/story.html", "2021-06-15"),
        ("/202106/t20210615_693227.shtml", "2021-06-15"),
        ("/html/2021-06/15/content_7.htm", "2021-06-15"),
        ("/20210615/abc.html", "2021-06-15"),
        ("/a/20210615.html", None),
        ("/a/20210615/", None),
        ("/a/920210615001.html", None),
        ("/show?id=20210615", None),
    ],
)
def test_the_url_counts_only_where_it_spells_out_a_day(path, expected):
    assert published(path=path) == expected


def test_a_date_below_the_text_or_above_the_headline():
    assert published(below="<div>发布时间：2021-06-15 08:18</div>") == "2021-06-15T08:18:00"
    assert published(above="<div>15 June 2021</div>", english=True) == "2021-06-15"


def test_a_table_of_particulars_above_the_headline():
    cells = ["发布日期", "2021-06-15", "成文日期", "2021-06-01"]
    assert published(above=f"<table><tr><td>{'<td>'.join(cells)}</table>") == "2021-06-15"


def test_a_date_inside_the_headlines_element():
    headline = "全县工业生产保持平稳增长"
    html = f"<title>{headline}</title><h1>{headline}<span>2021-06-15</span></h1>{TEXT}"
    page = extract(html, "http://news.example/1")
    assert (page.title, page.published.isoformat()) == (headline, "2021-06-15")


def test_a_meta_completes_the_printed_day():
    assert (
        published("<div>2021-06-15</div>", head=meta("PubDate", "2021-06-15 08:18")) == "2021-06-15T08:18:00"
    )


def test_a_meta_padded_with_midnight_adds_no_time():
    assert published("<div>2021-06-15</div>", head=meta("PubDate", "2021-06-15 00:00:00")) == "2021-06-15"


def test_the_time_a_page_was_generated_is_not_its_date():
    assert published(head=meta("Maketime", "2023-01-01 03:00:00")) is None
    assert (
        published("<div>2021-06-15 08:18</div>", head=meta("PubDate", "2023-01-01")) == "2021-06-15T08:18:00"
    )


def test_a_declared_instant_is_given_in_the_printed_wall_clock_time():
    head = meta("article:published_time", "2021-06-14T22:18:07Z")
    assert published("<div>2021-06-15 06:18</div>", head=head) == "2021-06-15T06:18:07+08:00"
    assert published(head=head, english=True) == "2021-06-14T22:18:07+00:00"


def test_a_chinese_story_that_is_declared_in_utc_has_its_day_in_china():
    head = meta("article:published_time", "2021-06-14T22:18:07Z")
    assert published(head=head) == "2021-06-15T06:18:07+08:00"
    assert published("<div>2021-06-14 22:18</div>", head=head).startswith("2021-06-14T22:18")
    for day in ("2021-06-14", "2021-06-15"):
        assert published(f"<div>{day}</div>", head=head).startswith(day)


def test_a_printed_update_does_not_beat_the_declared_publication():
    head = (
        '<script type="application/ld+json">{"@type": "NewsArticle", "datePublished": "2021-06-15"}</script>'
    )
    assert published("<div>Updated July 1, 2021</div>", head=head, english=True) == "2021-06-15"


def test_a_time_element_knows_more_than_its_text():
    dateline = '<div><time datetime="2021-06-15T08:18:00+02:00">3 days ago</time></div>'
    assert published(dateline, english=True, fetched_at=FETCHED) == "2021-06-15T08:18:00+02:00"


def test_relative_dates_resolve_against_the_fetch_time_only():
    assert published("<div>昨天 21:10</div>", fetched_at=FETCHED) == "2024-02-29T21:10:00"
    assert published("<div>3小时前 青禾日报</div>", fetched_at=FETCHED) == "2024-03-01T07:00:00"
    assert published("<div>昨天 21:10</div>") is None


def test_a_missing_year_comes_from_the_url_or_else_the_fetch_time():
    dateline = "<div>09-27 20:12 青禾日报</div>"
    assert published(dateline, path="/20190927/9.html", fetched_at=FETCHED) == "2019-09-27T20:12:00"
    assert published(dateline, fetched_at=FETCHED) == "2023-09-27T20:12:00"
    assert published(dateline, path="/info/2012/9.html", fetched_at=FETCHED) == "2023-09-27T20:12:00"
    assert published(dateline) is None


def test_an_empty_field_printed_as_1970_is_no_date():
    assert published("<div>发布时间：1970-01-01 08:00</div>") is None


def test_an_e_paper_gives_its_date_in_a_comment():
    comment = "<!--enpproperty <founder-date>2021-06-15</founder-date> /enpproperty-->"
    assert published(below=comment) == "2021-06-15"


def test_a_page_drawn_by_a_script_has_its_time_there():
    html = '<title>临溪大桥提前两个月通车</title><script>data = {"publishTime":1623716280000}</script>'
    assert extract(html, "http://news.example/1").published.isoformat() == "2021-06-15T08:18:00+08:00"


@pytest.mark.parametrize("period", ["试用时间：2021.06.15-2021.06.30", "展期：2021年6月15日至6月30日"])
def test_a_period_is_no_date(period):
    assert published(period) is None


def test_a_cited_day_may_follow_a_colon():
    assert (
        published("<div>来源：青禾网：2021年6月13日发稿时间：2021-06-15 08:18</div>") == "2021-06-15T08:18:00"
    )


def test_the_metadata_and_the_address_together_beat_the_day_of_regeneration():
    head, printed = meta("article:published_time", "2017-01-24T10:54:02"), "<div>2019年10月08日15:38</div>"
    assert published(printed, head=head, path="/2017-01-24/a.html") == "2017-01-24T10:54:02"
    assert published(printed, head=head) == "2019-10-08T15:38:00"
