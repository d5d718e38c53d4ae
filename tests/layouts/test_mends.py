"""A click on one page of a made-up site, and what its other pages then give."""

import random
from datetime import UTC, datetime

import pytest

from newsspider.config.periods import Period
from newsspider.layouts.candidates import marks_of, position_for
from newsspider.layouts.clicks import Click
from newsspider.layouts.model import Layout
from newsspider.layouts.pages import read_by_layout
from newsspider.library.mends.changes import Choice, mends_of, with_choice
from newsspider.page.document import parse
from newsspider.parsing.capture import Capture
from newsspider.parsing.judge import NEWS_WORDS, Judge
from newsspider.parsing.parser import Parser
from newsspider.rules import Rules
from newsspider.rules.files import checked
from tests.support.misread import FETCHED, misread, slogan
from tests.support.pages import headline, links, paragraphs, story

NOW, SITE, NUMBERS = datetime.fromtimestamp(FETCHED, UTC), "a.example", range(10, 16)
PLUG = "灯火小站每天傍晚与你相约，记得常来坐坐。"


def url_of(number):
    return f"http://{SITE}/news/{number}.html"


def body_of(number):
    return "".join(f"<p>{line}</p>" for line in paragraphs(number))


def click(field, words, page_of, written=(), numbers=NUMBERS, **options):
    """On the first page. Gives the library's rules after that."""
    page, *others = (parse(page_of(number), url_of(number)) for number in numbers)
    node = [one for one in page.tree.css("body *") if words in one.text(deep=False) + str(one.attributes)][-1]
    clicked, where = Click(field, node, NOW), marks_of(read_by_layout(page, NOW, []), others)
    alike = [other for other in others if Layout("", where=where).fits(other)]
    position = position_for(field, clicked.equals(clicked.likeliest), page, alike, NOW)
    return with_choice(written, [SITE], Choice(field, position, where, **options), "1")


def reading(written, html, number=20):
    parser = Parser(Judge("auto", NEWS_WORDS), Rules.of(written), Period())
    return parser.read(Capture(url_of(number), html.encode(), FETCHED))


def read(written, page_of, numbers=range(20, 26)):
    return [reading(written, page_of(number), number).page for number in numbers]


@pytest.mark.parametrize(
    "heading",
    [
        lambda n: f'<div id="post-{n}" class="k">{headline(n)}</div>',
        lambda n: (
            f'<div id="t{n}"><p class="kind-{"abcdefghijklmnopqrstuvwxyz"[n]} k">{headline(n)}</p></div>'
        ),
        lambda n: "<div>本网讯</div>" * (n % 3) + f'<div class="k"><b>{headline(n)}</b></div>',
        lambda n: "<div>本网讯</div>" * (n % 3) + f"<center><div>副题</div><div>{headline(n)}</div></center>",
        lambda n: "<div>特别策划</div>" * (n % 5 == 1) + f"<div>{headline(n)}</div>",
        lambda n: f'<div class="k">{headline(n)}<div>字号：大 中 小</div></div>',
        lambda n: f"<div><span>要闻</span> <i>{headline(n)}</i></div>",
    ],
)
def test_a_headline_holds_over_pages_that_it_was_not_tried_on(heading):
    def page_of(n):
        return misread(n).replace(f'<div class="k">{headline(n)}</div>', heading(n))

    assert [page.title for page in read([], page_of)] == [slogan(n) for n in range(20, 26)]
    pages = read(click("title", headline(10), page_of), page_of)
    assert [page.title for page in pages] == [headline(n) for n in range(20, 26)]
    assert [page.text.splitlines() for page in pages] == [paragraphs(n) for n in range(20, 26)]


def test_with_no_other_page_to_try_it_on_the_storys_own_number_is_still_kept_out():
    def page_of(n):
        return misread(n).replace('class="k"', f'id="title-{n}"').replace("article", f"post-{n}")

    assert read(click("title", headline(10), page_of, numbers=[10]), page_of)[0].title == headline(20)


@pytest.mark.parametrize(
    "details",
    [
        (
            "<span>来源：{0}</span><span>印于：{1}</span>",
            "<span>作者</span><span>来源：{0}</span><span>印于：{1}</span>",
        ),
        ("<p>来源：<a href=/x>{0}</a> 编辑：林晓</p><p>{1}</p>", "<p>来源：{0} 编辑：林晓</p><p>{1}</p>"),
        (
            "<table><td>机构<td>{0}<td>日期<td>{1}</table>",
            "<table><td>文号<td>机构<td>{0}<td>日期<td>{1}</table>",
        ),
        ("<p>{1} {0}</p>", "<p>{0} | {1}</p>"),
        ("<a class=by>{0}</a><p><i>{1:.10}</i> <i>08:15</i></p>", "<b class=by>{0}</b><p>{1}</p>"),
    ],
)
def test_a_time_and_a_source_win_over_what_the_page_declares(details):
    def page_of(n):
        own = details[n % 2].format(f"{'甲乙丙'[n % 3]}地观察", f"2025-07-{n} 08:15")
        declared = '<meta property="article:published_time" content="2026-03-05T09:30:00+08:00">'
        return story(n, head=declared, after=f'<div class="foot">{own}</div>')

    written = click("source", "乙地观察", page_of, click("published", "2025-07-10", page_of))
    assert [(str(page.published), page.source) for page in read(written, page_of)] == [
        (f"2025-07-{n} 08:15:00", f"{'甲乙丙'[n % 3]}地观察") for n in range(20, 26)
    ]
    assert len(written) == 1


def test_a_body_wins_over_a_wordier_box_and_is_whole_on_request():
    def page_of(n):
        own = f'<div class="brief"><p>第{n}号泊位今天恢复使用。</p><p>责任编辑：林晓</p></div>'
        return story(n, after=own)

    assert read(click("text", "泊位今天", page_of), page_of)[0].text == "第20号泊位今天恢复使用。"
    whole = click("text", "泊位今天", page_of, is_whole=True)
    assert read(whole, page_of)[0].text == "第20号泊位今天恢复使用。\n责任编辑：林晓"
    without = page_of(20).replace("<p>第20号泊位今天恢复使用。</p>", "")
    assert reading(click("text", "泊位今天", page_of), without).page.text.splitlines() == paragraphs(20)


def test_a_body_that_was_cut_short_gains_its_prose_but_no_furniture():
    def page_of(n):
        rest = f"<aside class=more>{paragraphs(n + 50)[0]}<br>免责声明：{PLUG}</aside>"
        return story(n).replace("</p></div>", f"</p>{links(*['/'] * 4)}{rest}</div>")

    before, after = (read(one, page_of, [20])[0] for one in ([], click("text", paragraphs(10)[0], page_of)))
    assert before.text.splitlines() == paragraphs(20)
    assert after.text.splitlines() == [*paragraphs(20), paragraphs(70)[0]]


@pytest.mark.parametrize(
    ("words", "part"),
    [
        ("灯火", lambda n: f"<p>{PLUG}</p>"),
        ("灯火", lambda n: f'<p class="middle"><b>灯火</b>已有{n}位街坊来坐过，欢迎你也来。</p>'),
        ("灯火", lambda n: f"<p><b>{PLUG}</b></p>" if n > 12 else f"<p>{PLUG}</p>"),
        ("灯火", lambda n: f"<p>灯火第{n}期有{headline(n)}，{PLUG}</p>"),
        ("灯火", lambda n: f"<div>灯火<p>{paragraphs(n + 50)[0]}</p></div>"),
        ("值守", lambda n: f"<p>值守：{paragraphs(n + 50)[0]}</p>"),
        ("记者", lambda n: f'<div class="lamp"><p>{paragraphs(n + 50)[0]}</p></div>'),
        ("lamp", lambda n: '<p><img src="/blank.gif" data-src="/lamp.png"></p>'),
    ],
)
def test_a_part_is_left_out_where_it_is_and_nothing_else_where_it_is_not(words, part):
    own = '<p class="middle">街坊们说，灯火已有三处，值守：一人，' + PLUG + "</p>"

    def page_of(n):
        picture = f'<p><img src="/blank.gif" data-src="/{n}.png"></p>'
        return misread(n, body=picture + body_of(n) + (own if n % 5 == 1 else part(n)))

    def kept(written):
        return [(len(page.text.splitlines()), len(page.images)) for page in read(written, page_of, [20, 21])]

    assert kept([])[0] != (3, 1)
    assert kept(click("remove", words, page_of)) == [(3, 1), (4, 1)]


@pytest.mark.parametrize(
    ("part", "own"),
    [
        ("<p>截至3日，灯火小站已有九位街坊来坐过。</p>", "<p>截至5日，全县已有九处码头恢复使用。</p>"),
        (f"<p>{PLUG}欢迎大家都来看看。</p>", f"<p>{PLUG}这是码头上新挂的标语。</p>"),
        ("<p>灯火</p>", "<p>灯火通明的码头上，工人们还在忙碌。</p>"),
        (f'<p class="middle">{PLUG}</p>', '<p class="middle">码头的工人们还在忙碌。</p>'),
        ('<div class="frame"><img src="/灯火.png"></div>', '<div class="frame"><img src="/1.png"></div>'),
        (
            f'<div class="part">{PLUG}</div>',
            '<div class="part">码头很忙。</div><div class="part">船也多。</div>',
        ),
    ],
)
def test_a_part_that_stands_once_takes_nothing_from_stories_that_have_its_like(part, own):
    def page_of(n):
        return misread(n, body=body_of(n) + {10: part, 11: own}.get(n, "") + body_of(n + 50))

    def kept(written):
        return [(page.text, page.images) for page in read(written, page_of, [10, 11])]

    before, after = kept([]), kept(click("remove", "灯火", page_of))
    assert after[0] != before[0] and after[1] == before[1]


def test_the_lines_and_pictures_around_a_part_stay_as_they_were_read():
    def page_of(n):
        opening = f"<p>原题：{paragraphs(n + 50)[0]}</p><p>作者：林晓</p><p><img src=/{n}.png></p>"
        return misread(n, body=opening + body_of(n))

    [before], [after] = (read(one, page_of, [20]) for one in ([], click("remove", "原题", page_of)))
    assert after.text.splitlines() == ["作者：林晓", *paragraphs(20)] == before.text.splitlines()[1:]
    assert [one.line for one in (*before.images, *after.images)] == [2, 1]


def test_another_layout_is_left_alone_though_it_has_that_position():
    def other(n):
        page = story(n).replace("<h1>", '<div class="k">今日天气晴朗</div><h2>').replace("</h1>", "</h2>")
        return page.replace('"content"', '"content"' if n % 2 else '"text"')

    written = click("title", headline(10), lambda n: other(n) if n > 12 else misread(n))
    assert [page.title for page in read(written, other)] == [headline(n) for n in range(20, 26)]
    assert read(written, misread)[0].title == headline(20)


def test_a_mend_joins_a_written_rule_field_by_field_and_casts_no_vote():
    keys = {"title": "css:h1", "text": "css:.content", "source": "css:.nav"}
    rule = checked("site", {"match": SITE, **keys}, "rules.toml")

    def page_of(n):
        return misread(n, body=f"{body_of(n)}<p>{PLUG}</p>")

    written = click("remove", "灯火", page_of, click("title", headline(10), page_of, [rule]))
    mended, plain = reading(written, page_of(20)), reading([rule], page_of(20))
    assert (mended.page.title, mended.page.source) == (headline(20), "首页")
    assert mended.page.text.splitlines() == paragraphs(20)
    assert mended.ballot == plain.ballot and not mended.rule_misses


def test_a_second_click_overrules_the_first_and_leaves_it_for_an_undo():
    first = click("title", headline(10), misread)
    second = click("title", "来源", misread, first)
    assert "来源" in read(second, misread)[0].title
    assert mends_of(second, SITE)[1:] == mends_of(first, SITE)
    assert click("title", headline(10), misread, first) == first
    assert read(click("title", headline(10), misread, second), misread)[0].title == headline(20)


def test_whatever_is_clicked_its_position_is_a_rule_that_finds_it():
    chance = random.Random(27)
    tags = ["div", "p", "span", "td", "o:p", "b", "table", "img", "svg", "h1"]
    attributes = ["", " id=a", ' class="x y"', " class=1:2", " itemprop=名", ' src=a"\\b.png', " src=/1.png"]
    texts = ["", "来源：甲", '"\\)', "2026-03-05", "一句话。", "a\tb: c", "\u2028乙\x7f丙"]
    for _ in range(60):
        pieces = (
            f"<{chance.choice(tags)}{chance.choice(attributes)}>{chance.choice(texts)}" for _ in range(8)
        )
        page = parse("".join(one + chance.choice(["", "</div>", "</p>"]) for one in pieces), url_of(1))
        for field in ("title", "published", "source", "text", "remove"):
            clicked = Click(field, chance.choice(page.tree.css("body, body *")), NOW)
            nodes = clicked.equals(clicked.likeliest)
            if position := position_for(field, nodes, page, [page], NOW):
                [mend] = mends_of(with_choice([], [SITE], Choice(field, position, ("body",)), "1"), SITE)
                assert {one.mem_id for one in page.tree.css(mend.choices[0][1])} & {n.mem_id for n in nodes}
