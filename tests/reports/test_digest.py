import io
import re
from base64 import b64decode
from datetime import datetime
from uuid import UUID
from zipfile import ZipFile
from zoneinfo import ZoneInfo

import docx
import lxml.html
import openpyxl
import pytest
import uharfbuzz
from lxml import etree

from newsspider.library import time_zone
from newsspider.library.analysis.analyser import catch_up
from newsspider.library.analysis.topics import mark, set_topic
from newsspider.library.sites.schema import site_health
from newsspider.reports.axes import percentages
from newsspider.reports.blocks import Chart, Paper, Piece, Span, Table
from newsspider.reports.digest import make_digest
from newsspider.reports.digest_formats import Layout, render_digest
from newsspider.reports.documents import FORMATS
from newsspider.text.reasons import Reason
from tests.support.newsroom import BRIDGE, RECALL, mixed_library, reports, story_on
from tests.support.stocking import make_story, stock, stock_board

NOW = datetime.fromisoformat("2026-12-04T07:00:00+08:00")


@pytest.fixture
def stories(database):
    stock(database, *mixed_library(published="2026-11-25"))
    stock(database, make_story("清晨的港口", published="2026-12-03T06:00:00"))
    return stock(database, *reports(RECALL + BRIDGE))


def digest_of(database, **options):
    time_zone.choose(database, ZoneInfo("Asia/Shanghai"))
    catch_up(database)
    return make_digest(database, now=NOW, **options)


def test_each_topic_has_its_events_of_the_last_24_hours(database, stories):
    for name, words in {"青澜": "青澜, 大桥, 港口", "芯片": "芯片"}.items():
        set_topic(database, name, words)
    stock_board(database, "2026-12-03", "08:00", [("别的", None, 9), ("召回", stories[1].url, 5)])
    stock_board(database, "2026-12-03", "12:00", [("召回", stories[1].url, 20), ("新的", None, 3)])
    digest = digest_of(database, since="2026-12-03", language="en")
    text = render_digest(digest, "txt").decode()
    assert "No. 1 on a.example hot" in text
    assert "No. 1: 召回 (was No. 2)" in text and "No. 2: 新的 (new on the board)" in text

    digest = digest_of(database, language="en")
    assert [(s.name, s.stories.count) for s in digest.sections] == [("青澜", 7), ("芯片", 0), (None, 7)]
    recall, bridge = digest.sections[0].items
    assert (len(recall.event.outlets), len(bridge.event.outlets)) == (5, 2)
    assert recall.sentences
    assert all(any(sentence in text for _, text in RECALL) for sentence in recall.sentences)
    assert "召回" in [word.word for word, _ in digest.rising]
    assert Layout(digest).period == "2026-12-03 07:00 to 2026-12-04 07:00 (Asia/Shanghai)"


def test_every_format_has_the_event_its_first_outlet_and_its_links(database, stories):
    digest = digest_of(database, topic="大桥", language="en")
    page = lxml.html.fromstring(render_digest(digest, "html"))
    word = docx.Document(io.BytesIO(render_digest(digest, "docx")))
    urls = [story.url for story in stories[5:]]
    assert page.xpath("//a/@href") == [link.address for p in word.paragraphs for link in p.hyperlinks] == urls
    texts = [page.text_content(), " ".join(p.text for p in word.paragraphs)]
    for text in (*texts, *(render_digest(digest, kind).decode() for kind in ("md", "txt"))):
        assert "News digest: 大桥" in text and "First: s13.example, 2026-12-03 13:00" in text
        assert BRIDGE[0][0] in text and "青澜汽车" not in text


def test_sources_in_trouble_are_named_with_the_cause(database):
    with database.writing() as connection:
        for site, state, reason in (
            ("a.example", "blocked", Reason.HTTP.of(403)),
            ("b.example", "quiet", ""),
        ):
            row = {"site": site, "is_board": False, "state": state, "reason": reason, "evidence": {}}
            connection.execute(site_health.insert(), row | {"since": NOW.timestamp(), "checked_at": 0})
    text = render_digest(digest_of(database, language="en"), "txt").decode()
    assert text.endswith("【Sources in trouble】\n· a.example: HTTP 403 (since 2026-12-04 07:00)\n")


def test_an_empty_library_has_a_digest(database):
    text = render_digest(digest_of(database, language="en"), "md").decode()
    assert "## Main events\n\nNo story in this period." in text


def test_a_pages_words_stay_text():
    hostile = '1. <script>[a](http://b) @all\x00\ufffe\n# "x"'
    blocks = [
        Piece("text", hostile),
        Piece("item", Span(hostile, "javascript:x"), Span("y", 'http://a/b (c)"')),
        Table(("a|b", hostile), ("=1+1", "2")),
        *(Chart(form, hostile, ["=1+1"], [(hostile, [2])]) for form in ("over_time", "ranking", "shares")),
    ]
    written = {kind: write(Paper(hostile, "zh", blocks)) for kind, write in FORMATS.items()}
    page = lxml.html.fromstring(written["html"])
    assert (page.xpath("//script"), page.xpath("//a/@href")) == ([], ["http://a/b%20%28c%29%22"])
    assert written["md"].decode().startswith(r'1\. \<script\>\[a\](http\://b) \@all \# "x"' + "\n\n- 1\\. ")
    assert docx.Document(io.BytesIO(written["docx"])).paragraphs[0].text.startswith("1. <script>[a]")
    assert r"| a\|b | 1. \<script\>" in written["md"].decode()
    with ZipFile(io.BytesIO(written["docx"])) as word:
        cell = openpyxl.load_workbook(io.BytesIO(word.read("word/embeddings/chart4.xlsx"))).active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def text_of(database, **options):
    return render_digest(digest_of(database, language="en", **options), "txt").decode()


def test_a_library_with_a_topic_has_main_events_too_and_a_struck_story_is_gone(database, stories):
    set_topic(database, "青澜", "青澜")
    mark(database, "青澜", stories[0].id, False)
    ours, others = text_of(database).split("【Main events】")
    assert "4 stories · 4 sites" in ours and "First: s9.example" in ours and "望鹭大桥" in others
    assert stories[0].title not in ours + others and stories[0].site not in ours + others


def test_main_events_are_about_the_topic_and_no_advert_is_one(database, stories):
    aside = "大桥的建设历时三年，是全省跨度最大的桥梁。" * 9 + "首批驶过望鹭大桥的是青澜生产的十辆公交车。"
    stock(database, *reports([(BRIDGE[0][0], BRIDGE[0][1] + aside)], first_hour=15))
    stock(database, *reports([("青澜新车直降三万！", "您还在等什么？订车热线400-820-1234，名额有限。")]))
    [section] = (digest := digest_of(database, topic="青澜")).sections
    assert section.stories.count == 7 and ["云帆" in item.lead.title for item in section.items] == [True]
    assert "直降" not in render_digest(digest, "txt").decode()
    assert [item.sentences for item in section.mentions] == [["首批驶过望鹭大桥的是青澜生产的十辆公交车。"]]


def days(first, last, word="港口"):
    return [make_story(f"{word}{day}日", published=f"2026-11-{day:02}") for day in range(first, last + 1)]


@pytest.mark.parametrize(
    ("earlier", "said"),
    [
        (days(9, 15), "The period before, 2026-11-09 to 2026-11-15, had 7 stories. The change is +100.0%."),
        (days(12, 15), "The library begins on 2026-11-12, so there is no comparison with 2026-11-09 to"),
        (days(1, 10), "The library lacks many days of 2026-11-09 to 2026-11-15, so there is no comparison"),
    ],
)
def test_a_week_is_compared_only_with_one_that_the_library_has(database, earlier, said):
    stock(database, *earlier, *days(16, 22), *days(16, 22, "湿地"))
    assert f"14 stories in all. {said}" in text_of(database, since="2026-11-16", until="2026-11-22")


def test_a_month_is_compared_with_the_month_before_and_a_year_goes_by_months(database):
    stock(database, *days(1, 3))
    month, year = (digest_of(database, since=period, until=period) for period in ("2026-11", "2026"))
    assert (str(month.earlier.period.since), len(month.volumes.slots)) == ("2026-10-01", 30)
    assert (str(year.earlier.period.since), len(year.volumes.slots)) == ("2025-01-01", 12)
    assert digest_of(database, since="2026-11-01", until="2026-11-02").volumes is None


def test_word_and_html_have_the_charts_and_every_letter_of_them(database, stories):
    digest = digest_of(database, topic=["青澜", "大桥"], since="2026-12-01", until="2026-12-03")
    page = lxml.html.fromstring(html := render_digest(digest, "html"))
    assert page.xpath("//svg/@aria-label") == ["每日篇数", "声量占比", "主要网站"]
    assert {"青澜 71.4%", "大桥", "12-03"} <= set(page.xpath("//svg/text/text()"))
    with ZipFile(io.BytesIO(render_digest(digest, "docx"))) as word:
        charts = [etree.fromstring(word.read(name)) for name in word.namelist() if "charts/chart" in name]
        key = UUID(re.search(r'fontKey="(.*?)"', word.read("word/fontTable.xml").decode())[1]).bytes[::-1]
        masked = word.read("word/fonts/font1.odttf")
    values = [chart.xpath("//*[local-name()='v']/text()") for chart in charts]
    assert values[1][:3] == ["声量占比", "青澜", "大桥"] and len(values) == 3
    assert list(map(float, values[1][3:])) == [71.4, 28.6]
    in_word = bytes(byte ^ key[place % 16] for place, byte in enumerate(masked[:32])) + masked[32:]
    for font in (in_word, b64decode(re.search(rb"base64,(.*?)\)", html)[1])):
        assert set(map(ord, page.body.text_content())) - set(uharfbuzz.Face(font).unicodes) == {ord("\n")}


def test_a_story_that_only_names_the_topic_is_no_main_event_however_wide_its_reach(database):
    cars = [story_on("cars", n, "汽车", 4, True, published=f"2026-{n:02}-01") for n in range(1, 9)]
    others = [story_on(subject, n) for subject in ("schools", "farms") for n in range(8)]
    theft = story_on("schools", 50, "汽车", 0, True)
    round_up = story_on("cars", 51, "汽车", 4)
    stock(database, *cars, *others, *reports([(theft.title, theft.text)] * 3))
    stock(database, make_story("早报：汽车降价；球队换帅；水稻丰收", round_up.text, published="2026-10-01"))
    set_topic(database, "车", "汽车")
    for topic in ("车", "汽车"):
        [section] = digest_of(database, topic=topic, since="2026").sections
        assert {item.lead.id for item in section.items} == {story.id for story in cars}
        assert section.mentions == []  # A report leaves them out.


@pytest.mark.parametrize(
    ("counts", "shares"),
    [([25, 47, 62], [18.6, 35.1, 46.3]), ([5, 5, 5], [33.3] * 3), ([0, 7], [0, 100])],
)
def test_shares_add_up_unless_equal_counts_would_differ(counts, shares):
    assert percentages(counts) == shares
