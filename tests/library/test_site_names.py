from datetime import datetime

import pytest

from newsspider.library.sites import names
from newsspider.library.sites.knowledge import Remember
from newsspider.library.sources import sources
from newsspider.library.stories.query import choose
from newsspider.page.document import parse
from newsspider.page.fields.titles import site_name_of
from newsspider.page.metadata import read_metadata


def test_the_users_name_goes_before_the_catalogues_and_that_before_the_pages(storage):
    with storage.database.writing() as connection:
        for site in ("people.com.cn", "news.cn", "qingchuan.test", "renamed.test"):
            Remember(site, names.DECLARED, ["财经", f"{site[:9]}网", f"{site[:9]}网"]).apply(connection)
        Remember("copy.test", names.DECLARED, ["新华社"]).apply(connection)
        names.give(connection, "news.cn", " 新华\x1b社 ")
        names.give(connection, "renamed.test", "青川日报")
        name = names.site_names(connection)
    sites = (
        "news.cn",
        "people.com.cn",
        "www.gov.cn",
        "qingchuan.test",
        "renamed.test",
        "copy.test",
        "x.test",
    )
    assert list(map(name, sites)) == [
        *("新华 社", "人民网", "中国政府网", "qingchuan网", "青川日报", "新华社 (copy.test)", "x.test")
    ]
    typed = ("人民網", "人民日报", "青川日报", "新华社 (copy.test)", "www.x.test")
    assert [choose(storage.database, site=one).site for one in typed] == [
        *("people.com.cn", "people.com.cn", "renamed.test", "copy.test", "x.test")
    ]


@pytest.mark.parametrize(
    "claim", ["人民網", "人民网·时政", "人 民 网首页", "people．com.cn", "甲报 (a.test)"]
)
def test_a_page_cannot_pass_for_another_site(storage, claim):
    with storage.database.writing() as connection:
        names.Declare("copy.test", claim).apply(connection)
        assert names.site_names(connection)("copy.test") == f"{claim} (copy.test)"


def test_a_sections_name_is_its_sites_only_while_nothing_else_of_it_is_followed(storage):
    section, home = "http://qingchuan.test/money/", "http://www.qingchuan.test/"
    with storage.database.writing() as connection:
        sources.add(connection, [section], datetime.now())
        names.give(connection, "qingchuan.test", "青川财经", section)
        assert names.site_names(connection)("qingchuan.test") == "青川财经"
        sources.add(connection, [home], datetime.now())
        assert names.site_names(connection)("qingchuan.test") == "qingchuan.test"
        names.give(connection, "qingchuan.test", "青川网", home)
        name = names.site_names(connection)
    assert (name("qingchuan.test"), name.of_source(section)) == ("青川网", "青川财经")
    assert name.of_source("https://finance.sina.com.cn/") == "新浪财经"


@pytest.mark.parametrize(
    ("head", "name"),
    [
        ("<title>大桥今日通车_青川日报_新闻频道</title>", "青川日报"),
        ("<title>大桥今日通车 - 青川发布</title>", "青川发布"),
        (
            '<title>大桥今日通车_财经</title><meta property="og:site_name" content="Qingchuan Post">',
            "Qingchuan Post",
        ),
        ("<title>大桥今日通车</title>", ""),
        ("<title>正文</title>", ""),
    ],
)
def test_the_name_that_a_page_gives(head, name):
    assert site_name_of(read_metadata(parse(head.encode(), "http://a.test/1.html")), "大桥今日通车") == name
