"""A made-up site is read, its layouts are elected, and it is read again."""

import json
import random
from datetime import date

import pytest

from newsspider.config.periods import Period
from newsspider.layouts.election import is_stale, learn
from newsspider.layouts.model import Ballot, Layouts
from newsspider.layouts.positions import position_of
from newsspider.page.document import parse
from newsspider.page.model import Referral
from newsspider.parsing.capture import Capture
from newsspider.parsing.judge import NEWS_WORDS, Judge
from newsspider.parsing.parser import Context, Parser
from newsspider.rules import Rules
from tests.support import bulletins
from tests.support.pages import headline, links, paragraphs, path_of, story

PARSER = Parser(Judge("auto", NEWS_WORDS), Rules(), Period())
SLOGAN = "山高水长，灯火可亲，我们陪你走过每一个寻常日子。"
QUOTE = "有关部门表示，将依法依规处理，并及时向社会公布结果。"


def read(number, html, layouts=None, listed=None):
    capture = Capture(f"http://a.example{path_of(number)}", html.encode(), 1_790_000_000)
    referral = listed or Referral(headline(number))
    return PARSER.read(capture, context=Context(referral, layouts or Layouts()))


def elected(pages, listed=None):
    """As a crawl does it, with each value through the form in which it is stored."""
    layouts = Layouts()
    for _ in range(3):
        cast = (read(n, html, layouts, listed and Referral(listed(n))).ballot for n, html in enumerate(pages))
        ballots = [Ballot.from_json(json.loads(json.dumps(ballot))) for ballot in cast if ballot]
        layouts = Layouts.from_json([layout.as_rule("a.example") for layout in learn(ballots, layouts.all)])
    return layouts


def learned(pages, listed=None):
    layouts = elected(pages, listed)
    return [read(n, html, layouts, listed and Referral(listed(n))).page for n, html in enumerate(pages)]


def lines_of(pages):
    return [page.text.splitlines() for page in pages]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda n, text: [*text, SLOGAN],
        lambda n, text: ["晚风电台", *text],
        lambda n, text: [*text[:-1], text[-1] + "去灯火里坐坐，这里有更多故事"],
        lambda n, text: [*text, f"已有{n * 37}位街坊为这篇点灯"],
        lambda n, text: [*text, f"你刚读完的是《{headline(n)}》，明天见。"],
        lambda n, text: [*text[:-1], text[-1] + "灯火出品，必属佳作。", SLOGAN, "灯火小站", QUOTE],
        lambda n, text: [*text, SLOGAN] if n % 3 else text,
        lambda n, text: [text[0], f'</p><div class="lamp">{SLOGAN}</div><p>', *text[1:]],
    ],
)
def test_what_unrelated_stories_repeat_at_their_ends_or_set_apart_goes(spoil):
    pages = learned([story(n, text=spoil(n, paragraphs(n))) for n in range(9)])
    assert lines_of(pages) == [paragraphs(n) for n in range(9)]
    assert all(len(removal.signs) >= 2 for page in pages for removal in page.removed)


@pytest.mark.parametrize(
    "texts",
    [
        # Repetition is one sign, and a paragraph among paragraphs has no other.
        [[paragraphs(n)[0], QUOTE, *paragraphs(n)[1:]] for n in range(14)],
        # Reprints, with datelines of their own.
        [[f"某{n}报讯 {paragraphs(0)[0]}", *paragraphs(0)[1:]] for n in range(7)],
        # A statement that some stories close with, and a lead that some share.
        [[*paragraphs(n), QUOTE] if n < 5 else paragraphs(n) for n in range(14)],
        [[QUOTE, *paragraphs(n)] if n % 2 else paragraphs(n) for n in range(20)],
        # Subheadings, a notice's close, and figures in the same sentence.
        [[paragraphs(n)[0], "一、今年以来的主要工作情况", "背景", *paragraphs(n)[1:]] for n in range(9)],
        [[*paragraphs(n), "特此通知。", "青川县人民政府办公室", "2026年3月5日"] for n in range(9)],
        [[*paragraphs(n), f"截至今天，全市累计接种{n}万人次。"] for n in range(9)],
        # Sentences that only begin and end alike.
        [[*paragraphs(n), f"{QUOTE[:-1]}，涉及{n}家单位，{QUOTE[7:]}"] for n in range(9)],
    ],
)
def test_what_stories_share_of_themselves_stays(texts):
    assert lines_of(learned([story(n, text=text) for n, text in enumerate(texts)])) == texts


def test_editions_of_a_bulletin_are_one_story_even_among_others():
    texts = [bulletins.lines(n) if n < 24 else paragraphs(n) for n in range(30)]

    def title(n):
        return bulletins.title(n) if n < 24 else headline(n)

    assert lines_of(learned([story(n, title=title(n), text=texts[n]) for n in range(30)], title)) == texts


def test_a_box_that_was_taken_for_the_text_gives_way():
    box = "".join(f"<p>{word}来{word}往，{SLOGAN * 6}</p>" for word in "春夏秋冬")
    pages = [
        story(n, text=[f"{headline(n)}。"], after=f"<div class=article-body>{box}</div>") for n in range(9)
    ]
    assert SLOGAN in read(0, pages[0]).page.text
    assert [page.text for page in learned(pages)] == [f"{headline(n)}。" for n in range(9)]


def test_a_repeated_picture_goes_and_the_others_keep_their_places():
    first = learned([story(n, pictures=[f"/p/{n}.jpg", "/p/lamp.jpg"]) for n in range(5)])[0]
    assert [(each.url, each.line) for each in first.images] == [("http://a.example/p/0.jpg", 3)]


def campus_page(number, title, body=None):
    body = body or "".join(f"<p>{line}</p>" for line in paragraphs(number))
    return (
        f'<title>青川学院</title><div id="page"><h2 class="column">青川学院本周综合消息一览</h2>'
        f'<div class="name">{title}</div><div class="stamp">发布时间：2026-03-05</div>'
        f'<div class="words">{body}</div></div><div class="foot">地址：青川市文昌路八号</div>'
    )


@pytest.mark.parametrize(("tag", "own"), [("p", [3]), ("div", [2]), ("section", range(4))])
def test_a_storys_own_sentences_stay_in_an_element_that_is_furniture_elsewhere(tag, own):
    def page(n):
        lines, styled = (paragraphs(n, 4), own) if n % 7 == 0 else ([*paragraphs(n, 4), SLOGAN], [4])
        forms = (f"<{tag} class=end>{{}}</{tag}>" if at in styled else "<p>{}</p>" for at in range(5))
        return campus_page(n, headline(n), "".join(map(str.format, forms, lines)))

    assert lines_of(learned(list(map(page, range(14))))) == [paragraphs(n, 4) for n in range(14)]


def test_the_headlines_position_wins_where_a_page_alone_is_misread():
    pages = [campus_page(n, headline(n)) for n in range(14)]
    short, unlinked = campus_page(99, "校庆"), Referral()
    assert read(99, short, listed=unlinked).page.title != "校庆"
    assert read(99, short, elected(pages), unlinked).page.title == "校庆"


def test_a_page_that_fills_the_layout_is_a_story_but_a_list_in_it_is_not():
    layouts = elected([campus_page(n, headline(n)) for n in range(14)])
    poster = read(50, campus_page(50, headline(50), '<img src="/p/poster.jpg">'), layouts)
    assert (poster.accepted, poster.page.text, len(poster.page.images)) == (True, "", 1)
    rows = links(*((path_of(n), headline(n)) for n in range(9)))
    assert not read(51, campus_page(51, "学院要闻", rows), layouts, Referral()).accepted


def test_a_page_whose_text_has_moved_is_read_without_the_layout():
    layouts = elected([story(n) for n in range(14)])
    moved = "".join(f"<p>{line}</p>" for line in paragraphs(40)[1:])
    html = story(40, text=paragraphs(40)[:1]).replace("</div></div>", f"</div>{moved}</div>")
    assert read(41, story(41), layouts).layout
    assert read(40, html, layouts).page.text.splitlines() == paragraphs(40)


def test_a_site_of_three_pages_has_no_layout():
    assert elected([story(n) for n in range(3)]).all == ()


def test_only_pages_that_would_read_otherwise_are_stale():
    pages = [story(n, text=paragraphs(n) + [SLOGAN] * bool(n)) for n in range(9)]
    layouts = elected(pages)
    assert [is_stale(read(n, pages[n]).ballot, layouts.all) for n in (0, 1)] == [False, True]
    assert not is_stale(read(1, pages[1], layouts).ballot, layouts.all)


def test_more_stories_undo_a_hasty_lesson():
    pages = [story(n, text=paragraphs(n) + [QUOTE] * (n < 6)) for n in range(18)]
    hasty = elected(pages[:6])
    assert QUOTE not in read(0, pages[0], hasty).page.text
    ballots = [read(n, html, hasty).ballot for n, html in enumerate(pages)]
    wiser = Layouts(tuple(learn(ballots, hasty.all)))
    assert is_stale(ballots[0], wiser.all)
    assert QUOTE in read(0, pages[0], wiser).page.text


def test_a_feeds_date_stands_in_for_the_pages_own():
    listed = Referral(headline(1), date(2026, 3, 9))
    assert read(1, story(1, day=None), listed=listed).page.published == date(2026, 3, 9)
    assert read(1, story(1), listed=listed).page.published.day == 5


@pytest.mark.parametrize("seed", range(5))
def test_a_position_finds_its_element_whatever_the_names(seed):
    chance = random.Random(seed)
    names = ["", ' class="a"', ' id="b"', ' class="x:y 2z"', ' id="n12345"', ' class="正文"', ' id="a.b"']

    def element(depth):
        tag = chance.choice(["div", "section", "span", "my-box", "o:p"])
        inner = "".join(element(depth - 1) for _ in range(chance.randrange(4) if depth else 0))
        return f"<{tag}{chance.choice(names)}>字{inner}</{tag}>"

    tree = parse("".join(element(4) for _ in range(4)), "http://a.example/").tree
    found = [(node, position_of(node, tree)) for node in tree.css("body *")]
    assert sum(bool(position) for _, position in found) > 0.75 * len(found)
    assert all(tree.css_first(position).mem_id == node.mem_id for node, position in found if position)


def test_a_page_that_took_its_source_from_elsewhere_is_stale():
    pages = [story(n).replace("来源：示例日报", '<span class="source">示例日报</span>') for n in range(14)]
    odd = pages[0].replace('"content">', '"content"><p>来源：临江晚报</p>')
    layouts = elected(pages)
    assert read(0, odd).page.source == "临江晚报"
    assert is_stale(read(0, odd).ballot, layouts.all)
    assert read(0, odd, layouts).page.source == "示例日报"
