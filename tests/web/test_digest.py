"""The digest's figures, against the lists that they lead to."""

import random
import re
from datetime import UTC, datetime, timedelta, timezone

import pytest

from newsspider.library.analysis.analyser import catch_up
from newsspider.library.analysis.topics import mark, set_topic
from newsspider.library.stories import lookups
from tests.support.newsroom import BRIDGE, RECALL
from tests.support.screens import address, texts
from tests.support.stocking import REPORT, make_story, stock


def number(element):
    return int(element.xpath("normalize-space()").get().split()[0])


@pytest.fixture
def fortnight(database):
    """Stories with each form of time, reprints, stars and a struck story."""
    chance, now = random.Random(5), datetime.now(UTC)

    def published(hours):
        moment = (now - timedelta(hours=hours)).astimezone(timezone(timedelta(hours=chance.choice((8, -5)))))
        return moment.isoformat(timespec="seconds")[: chance.choice((10, 19, 25))]

    told = [
        (*one, 20 + 9 * place) for place, one in enumerate(RECALL + BRIDGE + [("青澜港改造", REPORT)] * 2)
    ]
    told += [
        (f"{chance.choice(('青澜', '大桥', '天气'))} {hours}", "", hours) for hours in range(30, 230, 13)
    ]
    found = [
        make_story(title, body, published=published(hours), site=f"s{place % 2}.example")
        for place, (title, body, hours) in enumerate(told)
    ]
    stock(database, *found)
    set_topic(database, "青澜", "青澜")
    catch_up(database)
    mark(database, "青澜", found[1].id, False)
    with database.writing() as connection:
        for story in found[::2]:
            lookups.set_star(connection, story.id, True)


@pytest.mark.parametrize(
    "asked",
    [
        {"since": "90h", "topic": ["青澜", "大桥, 召回"]},
        {"since": "4d", "starred": "yes"},
    ],
)
def test_each_figure_is_the_length_of_the_list_that_it_leads_to(fortnight, page, asked):
    shown = page("/digest", **asked)
    figures = {(link.attrib["href"], number(link)) for link in shown.css("a[data-figure]")}
    assert len(figures) > 12 and any("event=" in href for href, _ in figures)
    for href, figure in figures:
        listed = page(href)
        assert number(listed.css(".results h1")) == figure, href
        assert len(listed.css(".hit")) == min(figure, 20), href
    *days, totals = (
        [number(cell) for cell in row.css("td")[1:]] for row in shown.css(".digest table")[0].css("tr")[1:]
    )
    assert list(map(sum, zip(*days, strict=True))) == totals
    assert not re.search(r"\d+ stor", " ".join(shown.xpath("//article//text()[not(parent::a)]").getall()))


def test_topics_and_stars_are_chosen_in_a_form_and_kept_in_the_download(fortnight, client, page):
    shown = page("/digest", since="7d", topic=["青澜", "大桥"], starred="yes")
    assert shown.css("#choices [checked]::attr(value)").getall() == ["青澜", "大桥", "yes"]
    with client.get(address(shown, ".md"), headers={"Accept-Language": "en"}) as response:
        assert response.text.startswith("# Selected news: 青澜, 大桥\n")
        assert texts(shown, "a[data-figure]")[0] + " in all." in response.text
