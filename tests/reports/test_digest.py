import io
from datetime import datetime

import docx
import lxml.html
import pytest

from newsspider.events.summaries import summary
from newsspider.library.analysis.analyser import catch_up
from newsspider.library.analysis.topics import set_topic
from newsspider.library.sites.schema import site_health
from newsspider.reports.digest import make_digest
from newsspider.reports.digest_formats import render_digest
from newsspider.reports.documents import FORMATS, Paper, Piece, Span
from newsspider.text.reasons import Reason
from tests.support.newsroom import BRIDGE, RECALL, mixed_library, reports
from tests.support.stocking import make_story, stock, stock_board

NOW = datetime.fromisoformat("2026-12-04T07:00:00+08:00")


@pytest.fixture
def stories(database):
    stock(database, *mixed_library(published="2026-11-25"))
    stock(database, make_story("清晨的港口", published="2026-12-03T06:00:00"))
    return stock(database, *reports(RECALL + BRIDGE))


def digest_of(database, **options):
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
    assert [(s.name, s.count, s.events) for s in digest.sections] == [("青澜", 7, 2), ("芯片", 0, 0)]
    recall, bridge = digest.sections[0].items
    assert (len(recall.event.outlets), len(bridge.event.outlets)) == (5, 2)
    assert len(recall.sentences) > 1
    assert all(any(sentence in text for _, text in RECALL) for sentence in recall.sentences)
    assert "召回" in [word.word for word in digest.rising]
    assert digest.period == "2026-12-03 07:00 to 2026-12-04 07:00"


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
    ]
    written = {kind: write(Paper(hostile, "zh", blocks)) for kind, write in FORMATS.items()}
    page = lxml.html.fromstring(written["html"])
    assert (page.xpath("//script"), page.xpath("//a/@href")) == ([], ["http://a/b%20%28c%29%22"])
    assert written["md"].decode().startswith(r'1\. \<script\>\[a\](http\://b) \@all \# "x"' + "\n\n- 1\\. ")
    assert docx.Document(io.BytesIO(written["docx"])).paragraphs[0].text.startswith("1. <script>[a]")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "原标题：望鹭大桥今天上午正式通车了，两岸居民都来了。\n"
            "青澜社白苇12月3日电（记者 甲乙）望鹭大桥今天上午通车，两岸车程缩短到十分钟。",
            ["望鹭大桥今天上午通车，两岸车程缩短到十分钟。"],
        ),
        ("船长在码头上说：“渡船停了。我们都改行了。”", ["船长在码头上说：“渡船停了。我们都改行了。”"]),
        (
            "Dr. Vane opened the U.S. Tarn Bridge at 9.30 today. Ferries under the bridge will stop in May.",
            [
                "Dr. Vane opened the U.S. Tarn Bridge at 9.30 today.",
                "Ferries under the bridge will stop in May.",
            ],
        ),
        (f"{BRIDGE[0][1]}\n更多精彩内容，欢迎关注我们的公众号，天天都有惊喜！", [BRIDGE[0][1]]),
        ("只有一句", ["只有一句"]),
        ("", []),
    ],
)
def test_a_summary_is_whole_sentences_without_credits(text, expected):
    assert summary([("大桥通车", text)]) == expected


def test_a_summary_does_not_say_a_thing_twice():
    assert summary([BRIDGE[0], BRIDGE[0]]) == [BRIDGE[0][1]]
