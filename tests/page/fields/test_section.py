import json

import pytest

from newsspider import extract
from tests.support.pages import paragraphs

HEADLINE = "临溪大桥提前两个月通车→两岸车程缩短一半"
HOME, NEWS, LOCAL = '<a href="/">首页</a>', '<a href="/xw/">新闻</a>', '<a href="/xw/bd/index.html">本地</a>'
MENU = f'{HOME}<a href="/xw/">新闻</a><a href="/ty/">体育</a><a href="/cj/">财经</a>'


def section_of(above="", head=""):
    text = "".join(f"<p>{line}</p>" for line in paragraphs(1, 8))
    html = f"<title>{HEADLINE}</title>{head}<body>{above}<h1>{HEADLINE}</h1><div>{text}</div>"
    return extract(html, "http://news.example/xw/bd/1.html").section


def items(*crumbs):
    return "".join(f"<li>{crumb}</li>" for crumb in crumbs)


@pytest.mark.parametrize(
    "trail",
    [
        f"<div>{HOME} &gt; {NEWS} &gt; {LOCAL} &gt; 正文</div>",
        f"<div>{HOME}&gt;&gt;{NEWS}&gt;&gt;{LOCAL}&gt;&gt;</div>",
        f"<div>{HOME} » {LOCAL} » {HEADLINE}</div>",
        f"<div>{HOME} » {LOCAL} » {HEADLINE[:9]}...</div>",
        f"<div>{HOME} / {NEWS} / {LOCAL}</div>",
        f"<div>{HOME} - {LOCAL} - 新闻详情</div>",
        f"<div>当前位置：{HOME}{NEWS}{LOCAL}</div>",
        "<div>您现在的位置：首页 &gt; 本地</div>",
        f"<div><div>当前位置：</div><div>{HOME}<img src=a.gif>{LOCAL}</div></div>",
        f'<div><a href="//example.com">青禾网</a> &gt; {LOCAL} &gt; 正文 <a href="/d">订阅</a></div>',
        f"<div>{HOME} &gt; {LOCAL} <span>2021年6月15日 星期二</span></div>",
        f'<ol class="breadcrumb">{items(HOME, "新闻", "本地")}</ol>',
        f"<ul>{items(HOME, '&gt;', LOCAL, '&gt;', '正文')}</ul>",
        f"<ul>{items(HOME, NEWS, LOCAL)}</ul>",
        f"<div>{HOME} &gt; {LOCAL}</div><ul>{items(NEWS, '<a href=/b>更多&gt;&gt;</a>')}</ul>",
    ],
)
def test_the_last_crumb_that_names_a_section(trail):
    assert section_of(f"<div>{MENU}</div>{trail}") == "本地"


@pytest.mark.parametrize(
    "above",
    [
        f"<div>{MENU}</div>",
        f"<div>{MENU.replace('><', '> / <')}</div>",
        f"<ul>{MENU.replace('<a', '<li><a')}</ul>",
        f"<div>{HOME} &gt; 正文</div>",
        '<div><a href="/">青禾网</a> &gt; 正文</div>',
        '<div><a href="/a">更多&gt;&gt;</a> <a href="/b">我要投稿</a></div>',
        "<div>会场位置：青禾体育馆</div>",
    ],
)
def test_a_menu_or_a_bare_trail_names_none(above):
    assert section_of(above) is None


def json_ld(**entity):
    return f'<script type="application/ld+json">{json.dumps(entity)}</script>'


CRUMBS = [{"name": "青禾网", "item": "http://news.example/"}, {"item": {"name": "本地"}}, {"name": HEADLINE}]


@pytest.mark.parametrize(
    "head",
    [
        json_ld(**{"@type": "BreadcrumbList", "itemListElement": CRUMBS}),
        json_ld(**{"@type": "NewsArticle", "articleSection": ["本地", "交通"]}),
        '<meta property="article:section" content="本地">',
        '<meta name="ColumnName" content="本地">',
    ],
)
def test_a_declared_section_serves_where_none_is_shown(head):
    assert section_of(head=head) == "本地"
    assert section_of(f"<div>{HOME} &gt; {NEWS}</div>", head) == "新闻"


def test_a_trail_in_the_menus_of_a_declared_article():
    trail = f'<nav><ol class="breadcrumb">{items(HOME, LOCAL)}</ol></nav>'
    assert section_of(trail, '<meta property="og:type" content="article">') == "本地"
