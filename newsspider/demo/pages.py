"""The demo site's pages, written as a small Chinese portal writes them."""

import re
import zlib
from collections.abc import Iterable
from html import escape
from typing import NamedTuple

from newsspider.demo.content import Article, Catalogue

NAME = "青澜新闻"
BOARD_PATH = "/rank/"
ROBOTS = "User-agent: *\nDisallow: /admin/\n"

_PICTURE_LINE = re.compile(r"\[(\w+)\] (.+)")
_STYLE = (
    "body{max-width:46em;margin:auto;padding:1em;font:17px/1.8 sans-serif}img{max-width:100%}"
    ".nav a,.pages a{margin-right:1em}.info,.footer,figcaption,li span{color:#777}figure{margin:0}"
)


class Resource(NamedTuple):
    content_type: str
    body: bytes


def site_pages(content: Catalogue) -> dict[str, Resource]:
    """By path."""
    pages = {
        "/": _page(content, "首页", "<h2>最新消息</h2>" + _list(content.articles[:12])),
        "/about.html": _page(content, "关于我们", _about()),
        BOARD_PATH: _page(content, "点击排行", _board(content.articles)),
        "/robots.txt": Resource("text/plain", ROBOTS.encode()),
    }
    for section, name in content.sections.items():
        articles = [article for article in content.articles if article.section == section]
        pages[f"/{section}/"] = _page(content, f"{name}频道", f"<h2>{name}</h2>{_list(articles)}")
    for article in content.articles:
        for number in range(1, len(article.pages) + 1):
            body = _story(article, number) + _most_read(content.articles)
            pages[article.path(number)] = _page(content, article.title, body, article.encoding)
    return pages


def site_pictures(content: Catalogue) -> dict[str, tuple[str, int]]:
    """The scene and the seed to draw, by path."""
    lines = (line for article in content.articles for page in article.pages for line in page)
    found = filter(None, map(_PICTURE_LINE.fullmatch, lines))
    return {_picture_path(picture[2]): (picture[1], _picture_number(picture[2])) for picture in found}


def _picture_number(caption: str) -> int:
    return zlib.crc32(caption.encode())


def _picture_path(caption: str) -> str:
    return f"/photos/{_picture_number(caption)}.jpg"


def _page(content: Catalogue, title: str, body: str, encoding: str = "utf-8") -> Resource:
    places = {"/": "首页", **{f"/{key}/": name for key, name in content.sections.items()}, BOARD_PATH: "排行"}
    menu = "".join(f'<a href="{path}">{name}</a>' for path, name in places.items())
    html = f"""<!DOCTYPE html>
<html><head><meta charset="{encoding}"><meta name="viewport" content="width=device-width">
<title>{escape(title)}_{NAME}</title><style>{_STYLE}</style></head>
<body><div class="header"><b>{NAME}</b><div class="nav">{menu}</div></div>
{body}
<div class="footer"><a href="/about.html">关于我们</a> <a href="/admin/">管理入口</a> 本站内容均属虚构</div>
</body></html>"""
    return Resource("text/html", html.encode(encoding))


def _link(article: Article) -> str:
    return f'<a href="{article.path()}">{escape(article.title)}</a>'


def _list(articles: Iterable[Article]) -> str:
    rows = (f"<li>{_link(article)} <span>{article.published:%Y-%m-%d}</span></li>" for article in articles)
    return f'<ul class="list">{"".join(rows)}</ul>'


def _by_clicks(articles: list[Article]) -> list[Article]:
    return sorted(articles, key=lambda article: article.clicks, reverse=True)


def _most_read(articles: list[Article]) -> str:
    return f'<div class="sidebar"><h3>热门推荐</h3>{_list(_by_clicks(articles)[:4])}</div>'


def _board(articles: list[Article]) -> str:
    rows = (
        f"<tr><td>{rank}</td><td>{_link(article)}</td><td>{article.clicks / 10_000:.1f}万</td></tr>"
        for rank, article in enumerate(_by_clicks(articles)[:10], 1)
    )
    return f'<h2>点击排行</h2><table id="hot">{"".join(rows)}</table>'


def _about() -> str:
    return "<h1>关于我们</h1><p>青澜新闻是一个用于演示的网站，其中的地名、机构和事件都是虚构的。</p>"


def _story(article: Article, number: int) -> str:
    paragraphs = "\n".join(map(_paragraph, article.pages[number - 1]))
    day = article.published  # On Windows, a date's format may hold only what the code page has.
    return f"""<div class="article"><h1>{escape(article.title)}</h1>
<div class="info">{day:%Y}年{day:%m}月{day:%d}日 {day:%H:%M} 来源：{article.source}</div>
<div class="content">{paragraphs}</div>{_pager(article, number)}</div>"""


def _paragraph(line: str) -> str:
    if picture := _PICTURE_LINE.fullmatch(line):
        caption = picture[2]
        return f'<figure><img src="{_picture_path(caption)}"><figcaption>{caption}</figcaption></figure>'
    return f"<p>{escape(line)}</p>"


def _pager(article: Article, current: int) -> str:
    count = len(article.pages)
    links = [
        f"<span>{number}</span> " if number == current else f'<a href="{article.path(number)}">{number}</a> '
        for number in range(1, count + 1)
    ]
    if current < count:
        links.append(f'<a href="{article.path(current + 1)}">下一页</a>')
    return f'<div class="pages">{"".join(links)}</div>' if count > 1 else ""
