"""Pages as universities and schools make them: a column's banner, a date in large type, pictures for text."""

import pytest

from newsspider import extract
from tests.support.pages import paragraphs

COLUMNS = ["学院概况", "师生风采", "教学科研", "党群工作", "招生就业", "校园生活", "通知公告"]
MENU = "".join(
    f'<li><a href="/c{n}/">{name}{suffix}</a></li>'
    for suffix in ["", *"一二三四"]
    for n, name in enumerate(COLUMNS)
)
OTHERS = "".join(f'<li><a href="/info/{n}.htm">第{n}届校园读书节活动顺利落下帷幕</a></li>' for n in range(8))
TEXT = "".join(f"<p>{line}</p>" for line in paragraphs(1))
PICTURES = "".join(f'<p><img src="/upload/{n}.jpg"></p>' for n in range(3))
DATELINE = "<div>发布时间：2024-05-06 点击：12</div>"


def read(window_title, main, aside=""):
    html = (
        f'<title>{window_title}</title><ul class="nav">{MENU}</ul><div>{main}</div><ul>{aside}</ul>'
        '<div class="footer">版权所有：青禾学院 地址：临溪路1号</div>'
    )
    return extract(html, "http://school.example/info/1021/3456.htm")


@pytest.mark.parametrize("headline", ["我院学子在全省机器人大赛中获得一等奖", "春日研学记"])
@pytest.mark.parametrize("window_title", ["师生风采-青禾学院", "师生风采", "青禾学院", "2024年5月6日"])
@pytest.mark.parametrize(
    "header",
    [
        "<h1>师生风采</h1><h3>{}</h3>" + DATELINE,
        '<h2 class="title">师生风采</h2><div><b>{}</b></div>' + DATELINE,
        '<h1 class="title">师生风采</h1><p>当前位置：<a href="/">首页</a> > 师生风采</p><div>{}</div>'
        + DATELINE,
        '<h1 class="title">2024年5月6日</h1><div class="tit">{}</div><div>来源：宣传部</div>',
        '<div class="tit">{}</div><h2 class="title">2024.05.06 星期一</h2><div>来源：宣传部</div>',
        "<div><h2>05-06</h2><h2>2024</h2></div><h4>{}</h4><div>作者：林晓</div>",
    ],
)
def test_neither_a_date_nor_a_columns_name_is_the_headline(header, window_title, headline):
    assert read(window_title, f"{header.format(headline)}<div>{TEXT}</div>").title == headline


@pytest.mark.parametrize("aside", ["", OTHERS])
@pytest.mark.parametrize("pictures", [PICTURES, '<img src="/upload/1.png">', PICTURES + "<p>请查收</p>"])
@pytest.mark.parametrize("window_title", ["{}-青禾学院", "青禾学院"])
@pytest.mark.parametrize("headline", ["喜报", "第九周食谱", "致全体家长的一封信", "一图读懂今年的招生办法"])
def test_a_headline_a_dateline_and_pictures_are_a_story(headline, window_title, pictures, aside):
    page = read(window_title.format(headline), f"<h2>{headline}</h2>{DATELINE}<div>{pictures}</div>", aside)
    assert (page.is_news, page.title) == (True, headline), page.reasons
    assert page.images


@pytest.mark.parametrize(
    "main",
    [
        f"<h2>校园生活</h2><div>{PICTURES}</div>",
        f"<h2>学校简介</h2>{DATELINE}<div>{PICTURES}</div>",
        "<h2>校园生活</h2><div>今天是2024年5月6日</div>" + PICTURES,
        "<h2>校园生活</h2>"
        + '<div><p>2024-05-06</p><a href="/info/1.htm"><img src="/1.jpg">春日研学记</a></div>' * 6,
        "<h2>校园生活</h2>"
        + '<div><p>2024-05-06</p><img src="/1.jpg"><a href="/info/1.htm">春日研学记</a></div>' * 6,
    ],
)
def test_a_page_of_pictures_is_not_always_a_story(main):
    assert not read("青禾学院", main).is_news
