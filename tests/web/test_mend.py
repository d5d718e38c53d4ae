"""“This is wrong”, without a script. The reader's background work is done by `catch_up`."""

import random
import signal
import tomllib

import pytest
from lxml import html
from sqlalchemy import func, select

from newsspider.library.database import clock
from newsspider.library.mends import rereading
from newsspider.library.schema import runs, stale_stories, story_changes, story_texts, story_versions
from newsspider.library.storage import Storage
from newsspider.library.stories import corrections
from newsspider.library.stories.story_reader import stories_after
from newsspider.page.document import parse
from newsspider.parsing.capture import RENDERED
from newsspider.web.inert import inert
from tests.support.commands import command
from tests.support.forks import die, fork
from tests.support.misread import misread, slogan, stock_pages
from tests.support.pages import headline, links, paragraphs, story
from tests.support.processes import wait_until
from tests.support.screens import address, text, texts
from tests.support.stocking import library_options, make_story, stock, stock_run

only_sqlite = pytest.mark.parametrize("database_url", [None])


def pages_of(numbers, page_of=misread):
    return [{f"http://a.example/news/{100000 + number}.html": page_of(number)} for number in numbers]


def stored(storage):
    with storage.database.reading() as connection:
        return list(stories_after(connection, 0).values())


def files(storage):
    return {file.relative_to(storage.folder): file.read_text() for file in storage.folder.rglob("*.txt")}


def count(storage, table, *conditions):
    with storage.database.reading() as connection:
        return connection.scalar(select(func.count()).select_from(table).where(*conditions))


def catch_up(storage):
    while rereading.step(storage):
        pass


@pytest.fixture
def click(page):
    def on(story, choice, words, part=None):
        mending = page(address(page(address(page(f"/story/{story.id}"), "This is wrong")), choice))
        mending = page(address(mending, part)) if part else mending
        archived = page(mending.css("iframe").attrib["src"])
        return page(archived.xpath("//a[contains(., $words)]/@href", words=words).getall()[0])

    return on


def save(submit, tried):
    return submit(tried.css(".saving form"), where=tried.css("[name=where]::attr(value)").getall())


def test_a_mend_is_shown_kept_applied_and_undone(storage, database_url, page, click, submit, monkeypatch):
    monkeypatch.setattr(rereading, "AT_ONCE", 3)
    other_layout = pages_of([9], lambda n: story(n).replace("content", "text"))
    first, *_ = stock_pages(storage, *pages_of(range(4)), *other_layout)
    stock(storage.database, make_story("没有存档", "正文"))
    before, files_before = stored(storage), files(storage)

    tried = click(first, "Headline", headline(0))
    assert (text(tried, "#value del"), text(tried, "#value ins")) == (slogan(0), headline(0))
    assert sorted(texts(tried, "#others ins")) == sorted(map(headline, (1, 2, 3)))
    assert stored(storage) == before

    saved = save(submit, tried)
    assert text(saved, "article h1") == headline(0)
    rereading.step(storage)
    assert "3 of 6" in text(page("/site", name="a.example"), "#rereading[data-live]")
    catch_up(storage)
    assert [one.title for one in stored(storage)] == [*map(headline, (0, 1, 2, 3, 9)), "没有存档"]
    assert {str(path): content.partition("\n")[0] for path, content in files(storage).items()} == {
        one.text_path: f"Title: {one.title}" for one in stored(storage)[:5]
    }
    assert texts(page("/", q="第2号"), ".hit h2") == [headline(2)]
    assert not page("/", q="奋进新征程").css(".hit")
    site = page("/site", name="a.example")
    assert "Changed: 4 of 6" in text(site, "#rereading") and "since: 1." in text(site, "#rereading")
    assert not page(f"/story/{before[4].id}").css("#mends")
    shown = command("rules", "show", "a.example", *library_options(storage, database_url)).stdout
    assert [table["title"] for table in tomllib.loads(shown)["site"]] == ["css:div.article > div.k"]

    assert "is undone" in text(submit(site.css("#mends form")), "#notes")
    assert "no longer there" in text(submit(saved.css("#notes form")), "#notes")
    catch_up(storage)
    assert (stored(storage), files(storage)) == (before, files_before)
    assert count(storage, story_versions) == count(storage, story_changes, story_changes.c.announce) == 0


@only_sqlite
def test_undoing_restores_a_missing_date_and_words_within_a_line(storage, page, click, submit):
    def page_of(n):
        body = "".join(f"<p>{line}<i class=lamp>灯火小站</i>完。</p>" for line in paragraphs(n))
        far = links(*["/"] * 30) + f"<div class=stamp>付印 2025/7/{n + 1}</div>"
        return misread(n, "来源：示例日报", body, far)

    first, _ = stock_pages(storage, *pages_of(range(2), page_of))
    before = stored(storage)
    assert "no date in this" in text(click(first, "Time", "示例日报"), "#value")
    assert not click(first, "Leave out", "首页").css(".saving")
    save(submit, click(first, "Time", "付印"))
    save(submit, click(first, "Leave out", "灯火小站"))
    catch_up(storage)
    assert [(one.published, "灯火" in one.text) for one in (*before, *stored(storage))] == [
        *((None, True), (None, True), ("2025-07-01", False), ("2025-07-02", False))
    ]
    for _ in range(2):
        submit(page(f"/story/{first.id}").css("#mends form")[0])
    catch_up(storage)
    assert stored(storage) == before


@only_sqlite
def test_the_greatest_losses_are_shown_and_no_other_story_is_read_again(storage, click, submit, monkeypatch):
    monkeypatch.setattr("newsspider.library.mends.trials.MOST_OPENED", 2)
    notes = {0: "按语：12345。", 1: "按语：这一段很长，说的是码头的来历。", 2: "按语：请看下文。"}

    def page_of(n):
        return misread(n, body="".join(f"<p>{line}</p>" for line in [notes.get(n, ""), *paragraphs(n)]))

    first, *_ = stock_pages(storage, *pages_of([0, 3, 4, 2, 1, 5], page_of))
    with storage.database.writing() as connection:  # As another layout once read it.
        connection.execute(story_texts.update().filter_by(story=2).values(text=f"首页\n{paragraphs(3)[0]}"))
    before, tried = stored(storage), click(first, "Leave out", "按语")
    assert texts(tried, "#value del, #others del") == list(notes.values())
    save(submit, tried)
    catch_up(storage)
    assert stored(storage)[1] == before[1] and not any("按语" in one.text for one in stored(storage))


@only_sqlite
def test_a_choice_can_be_widened_and_narrowed(storage, page, click):
    [only] = stock_pages(storage, *pages_of([0], lambda n: misread(n, "<b>青澜</b><i>日报</i>")))
    narrow = click(only, "Source", "青澜")
    wide = page(address(narrow, "Wider"))
    values = [text(one, "#value ins") for one in (narrow, wide, page(address(wide, "Narrower")))]
    assert values == ["青澜", "青澜日报", "青澜"]


@only_sqlite
def test_pages_in_gbk_rendered_ones_and_stories_of_several_pages(storage, click, submit):
    plug = "灯火小站每天傍晚与你相约，记得常来坐坐。"
    pager = '<div class="pages"><a href="1.html">1</a><a href="1_2.html">2</a></div>'
    second = misread(1, body=f"<p>{paragraphs(7)[0]}</p><p>{plug}</p>", after=pager)
    paged = {"http://a.example/n/1.html": misread(1, after=pager), "http://a.example/n/1_2.html": second}
    in_gbk = misread(2).replace("<head>", "<head><meta charset=gbk>")
    rendered = RENDERED + in_gbk.replace(headline(2), headline(3)).encode()
    long, *others = stock_pages(
        storage,
        paged,
        {"http://a.example/n/2.html": in_gbk.encode("gbk")},
        {"http://a.example/n/3.html": rendered},
    )
    assert text(click(others[1], "Headline", headline(3)), "#value ins") == headline(3)
    save(submit, click(others[0], "Headline", headline(2)))
    save(submit, click(long, "Leave out", plug, "Page 2"))
    catch_up(storage)
    assert [one.title for one in stored(storage)] == [headline(n) for n in (1, 2, 3)]
    assert plug in long.text and stored(storage)[0].text.splitlines() == [*paragraphs(1), paragraphs(7)[0]]


@only_sqlite
def test_what_cannot_be_mended_says_why(storage, client, page, click, submit):
    [bare] = stock(storage.database, make_story("没有存档", "正文"))
    assert "no archived page" in text(page(f"/story/{bare.id}/mend"))
    first, reworded = stock_pages(storage, *pages_of(range(2)))
    with storage.database.writing() as connection:
        connection.execute(story_texts.update().filter_by(story=3).values(text="经过改写的正文。"))
    assert "left as it is" in text(click(reworded, "Headline", headline(1)), "#value")
    tried = click(first, "Headline", headline(0))
    submit(tried.css(".saving form"), status=400, position="div[")
    save(submit, tried)
    catch_up(storage)
    assert stored(storage)[2].text == "经过改写的正文。"
    for bad in ("field=x", "at=99999", "at=-1"):
        assert client.get(f"/story/{first.id}/mend?{bad}").status_code == 400
    assert page(f"/story/{first.id}/mend?at=0&extent=99&part=99").css("#value .bad")
    assert client.get(f"/story/{bare.id}/archived").status_code == 404


@only_sqlite
def test_a_story_that_was_on_its_way_is_mended_too(storage, page, click, submit, monkeypatch):
    [first] = stock_pages(storage, *pages_of([0]))
    save(submit, click(first, "Headline", headline(0)))
    catch_up(storage)
    monkeypatch.setattr("newsspider.library.files.archive.stamp", lambda _: "20260305-000000")
    stock_pages(storage, *pages_of([1]))
    monkeypatch.setattr(rereading, "LATEST_ARRIVAL", -1)
    catch_up(storage)
    assert [one.title for one in stored(storage)] == [headline(0), headline(1)]
    assert not page("/site", name="a.example").css("#rereading")


@only_sqlite
def test_a_crawl_that_began_before_a_mend_cannot_undo_it(storage, click, submit, monkeypatch):
    monkeypatch.setattr(rereading, "LATEST_ARRIVAL", -1)
    [first] = stock_pages(storage, *pages_of([0]))
    stock_run(storage.database, [], outcome=None)
    save(submit, click(first, "Headline", headline(0)))
    catch_up(storage)
    stock(storage.database, first)
    with storage.database.writing() as connection:
        connection.execute(runs.update().values(finished_at=clock(connection)))
    wait_until(lambda: catch_up(storage) or stored(storage)[0].title == headline(0))


def read_and_die(folder, database_url):
    work = corrections.store
    corrections.store = lambda *arguments: (work(*arguments), die())
    catch_up(Storage(folder, {"NEWS_DATABASE": database_url}))


def test_a_kill_between_a_row_and_its_file_loses_and_leaves_nothing(storage, database_url, click, submit):
    first, *_ = stock_pages(storage, *pages_of(range(3)))
    save(submit, click(first, "Headline", headline(0)))
    assert fork(read_and_die, storage.folder, database_url) == -signal.SIGKILL
    assert len(files(storage)) == 4
    catch_up(storage)
    assert [one.title for one in stored(storage)] == [headline(n) for n in range(3)]
    assert sorted(map(str, files(storage))) == sorted(one.text_path for one in stored(storage))
    assert count(storage, stale_stories) == 0


def test_no_markup_of_a_page_comes_through():
    chance = random.Random(27)
    tags = (
        "div p a img svg math style noscript textarea xmp form table select template iframe x-y title mglyph"
    )
    attributes = [
        "",
        " onclick=x()",
        ' title="</noscript><img src=x>"',
        " href=//x",
        " style=a:url(x)",
        " id='\">'",
    ]
    others = [
        "文",
        "&lt;script&gt;",
        "<!--",
        "-->",
        "<![CDATA[<b>]]>",
        "</p>",
        "</style>",
        "<",
        "<plaintext>",
    ]
    for _ in range(300):
        pieces = (
            f"<{chance.choice(tags.split())}{chance.choice(attributes)}>{chance.choice(others)}"
            for _ in range(6)
        )
        page = parse("<body>文" + "".join(pieces), "http://a.example/")
        shown = html.fragment_fromstring(inert(page, page.tree.css("body, body *"), {}, "/{}".format, "图"))
        for node in shown.iter():
            assert node.tag in ("div", "span", "a", "br") and {*node.attrib} <= {
                "id",
                "class",
                "href",
                "target",
            }
            assert node.get("href", "/0")[1:].isdigit() and node.get("id", "n0")[1:].isdigit()
