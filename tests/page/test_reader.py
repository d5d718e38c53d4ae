import json
import random
from datetime import UTC, datetime

import pytest

from newsspider import extract

URL = "http://news.example/a/1.html"
SENTENCE = "江畔市第二水厂扩建工程近日完工，日供水能力提高到三十万吨，惠及城东六个街道。"
STORY = f"""<html><head><title>第二水厂扩建工程完工_江畔网</title></head><body><h1>第二水厂扩建工程完工</h1>
<div>2024-05-06 10:20 来源：江畔晚报 作者：林晓</div>
<div><p>{SENTENCE}</p><p><img src="/photo.jpg"></p>
<p>市水务集团表示，夏季用水高峰的压力将明显缓解。</p></div></body></html>"""


def test_every_field_is_filled_and_says_where_it_was_found():
    page = extract(STORY.encode("gbk"), URL)
    assert (page.title, page.window_title) == ("第二水厂扩建工程完工", "第二水厂扩建工程完工_江畔网")
    assert page.text.splitlines()[0] == SENTENCE
    assert page.published == datetime(2024, 5, 6, 10, 20)
    assert (page.source, page.authors, page.language) == ("江畔晚报", ["林晓"], "zh")
    assert [picture.url for picture in page.images] == ["http://news.example/photo.jpg"]
    assert page.is_news
    assert set(page.origins) == {"title", "text", "published", "source", "authors", "images"}


def test_an_empty_page_has_no_fields():
    page = extract(b"", URL)
    assert (page.title, page.text, page.published, page.source, page.origins) == ("", "", None, None, {})


def test_a_story_that_is_only_in_a_script():
    story = {"title": "第二水厂扩建工程完工", "pubTime": "2024-05-06 10:20", "source": "江畔晚报"}
    data = json.dumps({"props": {"detail": {**story, "content": f"<p>{SENTENCE}</p>" * 6}}})
    page = extract(
        f'<title>江畔网</title><div id="app"></div><script id="__NEXT_DATA__">{data}</script>', URL
    )
    assert (page.title, page.published, page.source) == (
        story["title"],
        datetime(2024, 5, 6, 10, 20),
        "江畔晚报",
    )
    assert page.is_news


@pytest.mark.parametrize(
    "data", ['{"@graph":' * 50_000, "[{" + '"a":[' * 50_000, '{"a":' + "9" * 50_000 + "}"], ids=len
)
def test_json_ld_that_cannot_be_read_costs_nothing_else(data):
    assert extract(f'{STORY}<script type="application/ld+json">{data}</script>', URL).source == "江畔晚报"


def random_json(chance, depth=0):
    keys = ["@id", "@graph", "@type", "name", "headline", "author", "publisher", "datePublished", "givenName"]
    if depth > 2 or chance.random() < 0.4:
        return chance.choice(
            [None, True, 7, "", "-", "NewsArticle", "2024-05-06", "\ud800x", "&#" + "9" * 5000]
        )
    if chance.random() < 0.3:
        return [random_json(chance, depth + 1) for _ in range(chance.randrange(3))]
    return {key: random_json(chance, depth + 1) for key in chance.sample(keys, 4)}


def test_json_ld_of_any_shape_gives_text_that_can_be_saved():
    chance = random.Random(1)
    for _ in range(300):
        article = {key: random_json(chance) for key in ("headline", "author", "publisher", "datePublished")}
        data = json.dumps([{"@type": "NewsArticle", **article}, random_json(chance)])
        page = extract(f'<script type="application/ld+json">{data}</script><p>Some text.</p>', URL)
        saved = "".join([page.title, *page.authors])
        assert saved.encode("utf-8", "replace").decode() == saved


def test_any_jumble_of_markup_and_credits_gives_a_page():
    chance = random.Random(2)
    pieces = [
        *[
            "<h1>",
            "</h1>",
            "<p>",
            "<div class=title>",
            "</div>",
            "<br>",
            "<a href=x>",
            "</a>",
            "<td>",
            "<title>",
            "</title>",
        ],
        *[
            "<time datetime>",
            "<time datetime=2024-05-06>",
            "<i itemtype>",
            "<i itemprop=datePublished>",
            "<html lang>",
        ],
        *[
            "<b class=author>",
            "<b class=source>",
            "<meta name=pubdate content=0001-01-01>",
            "<!--enpproperty <date>",
        ],
        *[
            "来源",
            "作者",
            "记者",
            "标题",
            "：",
            "（",
            "）",
            " ",
            "-",
            "|",
            "_",
            "By ",
            "昨天",
            "2024-05-06",
            "02-29 ",
            "23:59",
            SENTENCE,
        ],
    ]
    urls = [URL, "", "http://[bad", "20240506", "http://x/2024/02/30/", "http://x/20240506"]
    for _ in range(1500):
        html = "".join(chance.choices(pieces, k=chance.randrange(30)))
        page = extract(
            html, chance.choice(urls), fetched_at=chance.choice([None, datetime(2024, 1, 1, tzinfo=UTC)])
        )
        assert 0 <= page.score <= 1
        assert page.reasons
        assert "\n" not in page.title
