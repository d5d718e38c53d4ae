"""A made-up site is read, its template is learned, and it is read again."""

from datetime import date

import pytest

from newsspider.config.periods import Period
from newsspider.page.model import Referral
from newsspider.page.template import Template
from newsspider.page.template.learning import learn
from newsspider.parsing.capture import Capture
from newsspider.parsing.judging import NEWS_WORDS, Judge
from newsspider.parsing.parser import Context, Parser
from newsspider.rules import Rules
from tests.support.pages import headline, paragraphs, story

PARSER = Parser(Judge("auto", NEWS_WORDS), Rules(), Period())
SLOGAN = "山高水长，灯火可亲，我们陪你走过每一个寻常日子。"
QUOTE = "有关部门表示，将依法依规处理，并及时向社会公布结果。"


def read(number, html, template=None, listed=None, folder="news"):
    capture = Capture(f"http://a.example/{folder}/{number}.html", html.encode(), 1_790_000_000)
    referral = (
        listed if isinstance(listed, Referral) else Referral(headline(number) if listed is None else listed)
    )
    return PARSER.read(capture, context=Context(template or Template(), referral))


def template_of(pages, known=None, **options):
    outlines = [read(number, html, **options).outline.marks for number, html in enumerate(pages)]
    return learn(outlines, known or Template())


def learned(pages, **options):
    template = Template.from_json(template_of(pages, **options).to_json())
    return [read(number, html, template, **options) for number, html in enumerate(pages)]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda n, text: [*text, SLOGAN],
        lambda n, text: ["晚风电台", *text],
        lambda n, text: [text[0], SLOGAN, *text[1:]],
        lambda n, text: [*text[:-1], text[-1] + "去灯火里坐坐，这里有更多故事"],
        lambda n, text: [line + "灯火出品。好看不止一点！" for line in text],
        lambda n, text: [*text, f"已有{n * 37}位街坊为这篇点灯"],
        lambda n, text: [*text, f"你刚读完的是《{headline(n)}》，明天见。"],
        lambda n, text: [*text[:-1], text[-1] + "灯火出品，必属佳作。", SLOGAN, "灯火小站", QUOTE],
        lambda n, text: [*text, SLOGAN] if n % 3 else text,
    ],
)
def test_what_repeats_over_different_stories_goes(spoil):
    readings = learned([story(n, text=spoil(n, paragraphs(n))) for n in range(9)])
    assert [each.page.text.splitlines() for each in readings] == [paragraphs(n) for n in range(9)]


def test_a_brief_is_told_from_a_footer_that_outweighs_it():
    footer = [f"灯火小站第{word}条守则：{SLOGAN}{word}心{word}意。" for word in "一二三四五"]
    readings = learned([story(n, text=paragraphs(n, 1) + footer) for n in range(9)])
    assert [each.page.text for each in readings] == [paragraphs(n, 1)[0] for n in range(9)]


def test_a_box_that_was_taken_for_the_text_gives_way():
    box = "".join(f"<p>{word}来{word}往，{SLOGAN * 6}</p>" for word in "春夏秋冬")
    pages = [
        story(n, text=[f"{headline(n)}。"], after=f"<div class=article-body>{box}</div>") for n in range(9)
    ]
    assert SLOGAN in read(0, pages[0]).page.text
    assert [each.page.text for each in learned(pages)] == [f"{headline(n)}。" for n in range(9)]


def test_a_repeated_picture_goes_and_the_others_keep_their_places():
    pages = [
        story(n, text=[SLOGAN, *paragraphs(n)], pictures=[f"/p/{n}.jpg", "/p/lamp.jpg"]) for n in range(5)
    ]
    first = learned(pages)[0]
    assert [(each.url, each.line) for each in first.page.images] == [("http://a.example/p/0.jpg", 3)]
    assert [(each.kind, each.text, each.stories) for each in first.removed] == [
        ("picture", "http://a.example/p/lamp.jpg", 5),
        ("line", SLOGAN, 5),
    ]


@pytest.mark.parametrize("pattern", ["灯火眼｜{}", "【灯火眼】{}", "灯火眼 {}", "灯火眼{}", "{}（灯火眼）"])
def test_a_badge_that_the_list_goes_without(pattern):
    pages = [story(n, title=pattern.format(headline(n)) if n < 4 else None) for n in range(20)]
    assert [each.page.title for each in learned(pages)] == [headline(n) for n in range(20)]


def test_a_prefix_of_every_headline_goes_without_a_list_too():
    pages = [story(n, title=f"灯火眼｜{headline(n)}") for n in range(7)]
    assert learned(pages, listed="")[0].page.title == headline(0)


@pytest.mark.parametrize(("prefix", "count"), [("视频：", 20), ("王市长：", 5)])
def test_a_genre_or_a_speaker_stays(prefix, count):
    pages = [story(n, title=prefix * (n < count) + headline(n)) for n in range(20)]
    assert learned(pages)[0].page.title == prefix + headline(0)


COLUMN = "灯火里的城市，一周民生大事记与街谈巷议"


@pytest.mark.parametrize("is_shown", [True, False])
def test_a_columns_name_gives_way_to_the_listed_headline(is_shown):
    pages = [story(n, title=COLUMN, text=[headline(n)] * is_shown + paragraphs(n)) for n in range(5)]
    first = learned(pages)[0]
    assert (first.page.title, first.page.text.splitlines()) == (headline(0), paragraphs(0))
    assert first.page.published.isoformat() == "2026-03-05T09:30:00"
    assert [each.kind for each in first.removed] == ["headline"]


def test_a_short_label_gives_way_at_once_to_the_line_that_the_link_repeats():
    html = story(1, title="民生一线", text=[headline(1), *paragraphs(1)])
    assert read(1, html, listed=headline(1)[:10] + "…").page.title == headline(1)
    assert read(1, story(1), listed="一个完全不同的、列表自己写的标题").page.title == headline(1)


@pytest.mark.parametrize("listed", ["今日全市菜价与天气一览", ""])
def test_a_daily_bulletin_keeps_its_one_headline(listed):
    pages = [story(n, title="今日全市菜价与天气一览") for n in range(9)]
    assert learned(pages, listed=listed)[0].page.title == "今日全市菜价与天气一览"


@pytest.mark.parametrize(
    "texts",
    [
        # Reprints, with datelines of their own.
        [[f"某{n}报讯 {paragraphs(0)[0]}", *paragraphs(0)[1:]] for n in range(7)],
        # A refrain, and a statement that some stories quote.
        [[QUOTE, *paragraphs(0), QUOTE, QUOTE, QUOTE], *(paragraphs(n) for n in range(1, 9))],
        [[*paragraphs(n), QUOTE] if n < 5 else paragraphs(n) for n in range(14)],
        [[paragraphs(n)[0], QUOTE, *paragraphs(n)[1:]] if n % 3 else paragraphs(n) for n in range(7)],
        # Subheadings, a signature, a notice's close, and figures in the same sentence.
        [
            [paragraphs(n)[0], "一、今年以来的主要工作情况", "背景", *paragraphs(n)[1:], "（罗森）"]
            for n in range(9)
        ],
        [[*paragraphs(n), "特此通知。", "青川县人民政府办公室", "2026年3月5日"] for n in range(9)],
        [[*paragraphs(n), f"截至今天，全市累计接种{n}万人次。"] for n in range(9)],
    ],
)
def test_what_stories_share_of_themselves_stays(texts):
    pages = [story(n, text=text) for n, text in enumerate(texts)]
    assert template_of(pages) == Template()


def test_one_sections_template_is_learned_among_many_stories():
    outlines = [
        read(
            n, story(n, text=paragraphs(n) + [SLOGAN] * (n < 4)), folder="lamp" if n < 4 else "news"
        ).outline.marks
        for n in range(30)
    ]
    assert len(learn(outlines, Template()).counts) == 1


def test_more_stories_undo_a_hasty_lesson_but_time_does_not():
    pages = [story(n, text=paragraphs(n) + [QUOTE] * (n < 4)) for n in range(12)]
    hasty = template_of(pages[:4])
    assert hasty
    assert not template_of(pages, hasty)
    assert template_of(pages[2:], hasty) == hasty


def test_a_feeds_date_stands_in_for_the_pages_own():
    listed = Referral(headline(1), date(2026, 3, 9))
    assert read(1, story(1, day=None), listed=listed).page.published == date(2026, 3, 9)
    assert read(1, story(1), listed=listed).page.published.day == 5
