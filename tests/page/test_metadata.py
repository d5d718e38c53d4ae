import pytest

from newsspider.page.document import parse
from newsspider.page.metadata import read_metadata


def metadata_of(html):
    return read_metadata(parse(html, "http://news.example/1"))


def json_ld(text):
    return f'<script type="application/ld+json">{text}</script>'


def test_metas_are_found_by_any_of_their_names_and_the_first_wins():
    html = """<meta name="PubDate" content=" 2021-06-15 "><meta name="pubdate" content="later">
        <meta property="og:type" itemprop="genre" content="article"><meta name="empty" content>"""
    assert metadata_of(html).metas == {"pubdate": "2021-06-15", "og:type": "article", "genre": "article"}


def test_the_title_of_an_icon_is_not_the_windows():
    assert (
        metadata_of("<svg><title>Search</title></svg><title> A &amp;amp;\n B </title>").window_title
        == "A & B"
    )


@pytest.mark.parametrize(
    "wrapping",
    ["%s", "[%s]", '{"@graph": [{"@type": "WebSite"}, %s]}', '{"mainEntity": %s}', "//<![CDATA[\n%s;\n//]]>"],
)
def test_the_article_is_found_however_it_is_wrapped(wrapping):
    html = json_ld("{broken") + json_ld(wrapping % '{"@type": ["NewsArticle"], "headline": "Two\nlines"}')
    assert metadata_of(html).article["headline"] == "Two\nlines"


def test_the_articles_of_a_list_are_not_the_pages():
    html = json_ld('{"@type": "ItemList", "itemListElement": [{"@type": "NewsArticle", "headline": "A"}]}')
    assert metadata_of(html).article == {}
