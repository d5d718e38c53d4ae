import io
import tomllib
from datetime import datetime, timedelta
from urllib.parse import urljoin
from urllib.request import ProxyHandler, build_opener
from zoneinfo import ZoneInfo

import pytest
from parsel import Selector
from PIL import Image

from newsspider import extract
from newsspider.demo.content import load_content
from newsspider.demo.site import serve_demo
from newsspider.rules import load_rules
from newsspider.text.reprints import Wording
from newsspider.topics.files import load_topics
from newsspider.topics.query import match_topics

NOW = datetime.now(ZoneInfo("Asia/Shanghai"))
ARTICLES = load_content(NOW).articles


@pytest.fixture(scope="module")
def demo():
    with serve_demo() as served:
        yield served


def fetch(demo, path):
    url = urljoin(demo.seeds[0], path)
    with build_opener(ProxyHandler({})).open(url) as response:
        return response.read(), url


def test_every_story_is_read_as_it_was_written_and_fits_a_topic(demo):
    topics = load_topics(str(demo.topics_file))
    for article in ARTICLES:
        page = extract(*fetch(demo, article.path()))
        assert (page.is_news, page.title, page.source) == (True, article.title, article.source)
        assert page.published.date() == article.published.date()
        assert NOW - timedelta(days=14) < article.published < NOW + timedelta(hours=1)
        assert match_topics(topics, page.title, page.text)
        assert len(page.images) == sum(line.startswith("[") for line in article.pages[0])
        for picture in page.images:
            assert Image.open(io.BytesIO(fetch(demo, picture.url)[0])).size == (960, 540)


def test_the_other_pages_are_no_stories_and_the_sections_list_them_all(demo):
    links = set()
    for path in ("/", "/about.html", "/rank/", "/tech/", "/economy/", "/green/", "/life/"):
        html, url = fetch(demo, path)
        assert not extract(html, url).is_news, path
        links.update(Selector(html.decode()).css("a::attr(href)").getall())
    assert links > {article.path() for article in ARTICLES}


def test_reprints_are_recognised():
    by_number = {article.number: article for article in ARTICLES}
    pairs = [(article, by_number[number // 10 * 10]) for number, article in by_number.items() if number % 10]
    assert pairs
    assert all(Wording(copy.text).is_reprint_of(Wording(original.text)) for copy, original in pairs)


def test_the_board_rule_finds_its_rows(demo):
    load_rules(demo.rules_file)
    [board] = tomllib.loads(demo.rules_file.read_text(encoding="utf-8"))["board"]
    page = Selector(fetch(demo, board["url"])[0].decode())
    assert len(page.css(board["rows"].removeprefix("css:"))) == 10
