"""What must hold for any input of each parser, with inputs to start from. Files go in the current folder."""

import dataclasses
import re
from contextlib import suppress
from datetime import UTC, date, datetime
from pathlib import Path
from unittest.mock import patch

from scrapy import Request

import newsspider.rules.files  # noqa: F401  Imported now, so that it is instrumented.
from newsspider import urls
from newsspider.config import seeds
from newsspider.config.periods import parse_period
from newsspider.errors import BadInput
from newsspider.page.dates import parse_date, stamped_day
from newsspider.parsing.capture import Capture
from newsspider.parsing.judge import NEWS_WORDS, Judge
from newsspider.parsing.parser import Parsed, Parser
from newsspider.rules import Rules, load_rules
from newsspider.text.durations import parse_duration
from newsspider.topics.files import load_topics
from newsspider.topics.query import match_topics, mentions, parse_topic

NOW = datetime(2026, 3, 1, 12, tzinfo=UTC)
URL = "http://news.example/a/t20260227_12.html"
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")

STORY = """<html lang=zh><title>渡轮增开夜班_青澜网</title><base href="/a/"><h1>渡轮增开夜班航线</h1>
<meta property="og:title" content="渡轮&#22686;开夜班"><link rel=canonical href="?id=1">
<p>2026年2月27日 08:30 来源：青澜日报 作者：甲乙</p>
<div id=zoom><p>本报讯（记者 甲乙）渡轮今起增开夜班。</p>
<figure><img src="/blank.gif" data-src="图.jpg" srcset="a.jpg 2x" width=600><figcaption>码头</figure>
<table><tr><td>1<td>2<tr><td>3<td>4</table></div><a href="t20260227_12_1.html">下一页</a>"""
LIST = """<meta http-equiv=refresh content="0;url=/b"><ul><li><a href="/a/1234.html?q=港">渡轮</a> 02-27
<li><a onclick="go(2)">2</a><a href="?page=3">3</a></ul><iframe src="//m.news.example:80/"></iframe>
<script>function go(n){location="list_"+n+".html"} createPageHTML(3, 0, "index", "html");
var rows=[{"url":"\\/a\\/5678.html","title":"\\u6e2f\\ud83d\\ude00","time":1772150400}]</script>"""
DRAWN = r"""<script type="application/ld+json">{"@type":"NewsArticle","headline":"Ferry \u0041dds trips",
"datePublished":"2026-02-27T08:30:00+08:00","author":[{"name":"Ann \ud83d\ude00 Lee"}],
"articleBody":"The ferry adds night trips, the port said."}</script><script id="__NEXT_DATA__">
{"title":"Ferry adds trips","content":"<p>It sails at \u0031 now, and again at three.</p>"}</script>"""
JSON_LIST = r'show({"data":[{"url":"/a/1234.html","title":"\u6e2f\ud83d\ude00","ctime":"2026-02-27 09:00"}]})'
LISTINGS = [
    JSON_LIST,
    "<rss><channel><item><title>港&#38;</title><link>/a/1.html</link>"
    "<pubDate>Fri, 27 Feb 2026 08:30:00 GMT</pubDate></item></channel></rss>",
    '<?xml version="1.0" encoding="gbk"?><feed><link rel="next" href="?p=2"/>'
    '<entry><link href="/a/1"/><updated>2026-02-27T08:30:00Z</updated></entry></feed>',
    "<urlset><url><loc>http://news.example/a/1</loc><lastmod>2026-02-27</lastmod></url></urlset>",
    '<opml><body><outline xmlUrl="http://news.example/rss"/></body></opml>',
]
RULES = [
    """[[site]]\nmatch = "news.example"\ntitle = "css:h1"\ntext = "xpath://div"\nremove = ["css:td"]
published = 'regex:<p>(?P<published>[^<]+?) 来源：(?P<source>[^<]+)'\ntimezone = "Asia/Shanghai"
images = "css:img::attr(src)"\nfields = { editor = "css:p" }\nencoding = "gbk"\nstories = "/a/"\n""",
    """[[site]]\nmatch = "*.example"\nlinks = "json:data[].{url: url, title: title, published: ctime}"
paging = { url = "/roll?offset={page}", step = 20 }\nnever = ["*?print="]\ndelay = 2
headers = { Referer = "http://news.example/" }\n""",
    """[[board]]\nname = "hot"\nurl = "http://news.example/rank/"\nrows = "css:li"\nperiod = "30m"
fields = { title = "css:a", url = "css:a::attr(href)", clicks = "css:a" }\nnext = "css:a"\n""",
]


def check_storable(value: object) -> None:
    if isinstance(value, str):
        assert not _UNSTORABLE.search(value), value
    elif isinstance(value, date):
        assert type(value).fromisoformat(value.isoformat()) == value
        assert 1900 <= value.year <= 2100, value
    elif isinstance(value, dict):
        check_storable(list(value.items()))
    elif isinstance(value, list | tuple):
        for item in value:
            check_storable(item)
    elif dataclasses.is_dataclass(value):
        check_storable([getattr(value, field.name) for field in dataclasses.fields(value)])


def check_address(url: str) -> None:
    assert Request(url).url == url, url
    assert urls.normalise(url) == url, url


def check_reading(reading: Parsed) -> None:
    check_storable(reading)
    found: list[str | None] = []
    if links := reading.links:
        found += [*(link.url for link in links.links), *links.feeds, *links.frames, links.refresh]
    if listing := reading.listing:
        found += [*(link.url for link in listing.entries), *listing.children, listing.next]
    if reading.story_paging:
        found += reading.story_paging.pages.values()
    if reading.list_paging:
        found += [reading.list_paging.next, *reading.list_paging.others]
    for url in filter(None, found):
        check_address(url)
    for picture in reading.page.images if reading.page else ():
        Request(picture.url)


def read(content: bytes, rules: Rules) -> Parsed:
    reader = Parser(Judge("auto", NEWS_WORDS), rules, parse_period("2026-01-01", None, NOW))
    return reader.read(Capture(URL, content, NOW.timestamp()))


def as_argument(data: bytes) -> str:
    """As Python hands over a command line."""
    return data.decode(errors="surrogateescape")


def fuzz_pages(data: bytes) -> None:
    check_reading(read(data, Rules()))


def fuzz_urls(data: bytes) -> None:
    href = as_argument(data)
    for encoding in ("utf-8", "gb18030"):
        resolved = urls.resolve(URL, href, encoding)
        address = urls.address_of(URL, href, encoding)
        assert address == (resolved and urls.normalise(resolved))
        if resolved and address:
            assert Request(resolved).url == resolved
            check_address(address)
            assert urls.Scope("site", [address]).allows(address)
            for describe in (urls.shape_of, urls.family_of, urls.looks_like_story, urls.day_range_in):
                check_storable(describe(address))


def fuzz_topics(data: bytes) -> None:
    topics = []
    with suppress(BadInput):
        Path("topics.toml").write_bytes(data)
        topics += load_topics("topics.toml")
    text = as_argument(data)
    if not topics:
        topics.append(parse_topic(text))
    check_storable(topics)
    check_storable(match_topics(topics, "渡轮 ferry", data.decode(errors="ignore")))
    mentions(topics, text)


def fuzz_dates(data: bytes) -> None:
    text = as_argument(data)
    check_storable([parse_date(text, NOW), parse_date(text, None), stamped_day(text)])
    with suppress(BadInput):
        assert parse_duration(text).total_seconds() >= 0
    since, _, until = text.partition("~")
    period = parse_period(since, until, NOW)
    assert {period.place(NOW), period.place(NOW.date()), period.place(NOW.replace(tzinfo=None))} <= {-1, 0, 1}


def fuzz_seeds(data: bytes) -> None:
    """A word that names a file would be opened, so every file but these two is made out to be missing."""
    own = ("seeds.txt", "seeds.csv")

    def read_own(path: Path) -> str:
        if str(path) not in own:
            raise BadInput("no such file")
        return path.read_bytes()

    argument = (*own, as_argument(data))[len(data) % 3]
    for name in own:
        Path(name).write_bytes(data)
    with patch.object(seeds, "is_file", own.__contains__), patch.object(seeds, "read_file", read_own):
        for seed in seeds.read_sources([argument]).urls:
            check_address(seed)


def fuzz_rules(data: bytes) -> None:
    Path("rules.toml").write_bytes(data)
    rules = load_rules("rules.toml")
    for content in (STORY, JSON_LIST):
        check_reading(read(content.encode(), rules))
    for board in rules.boards:
        check_storable([board.read(LIST, board.url), board.period_at(NOW)])
        Request(board.next_page(LIST, board.url, 1) or board.url)


TARGETS = {
    "pages": (fuzz_pages, [STORY, LIST, DRAWN, *LISTINGS]),
    "urls": (
        fuzz_urls,
        [
            "HTTPS://u:p@WWW.News.example.:443/2026/02/27/a%2fb/../港.html;jsessionid=1?utm_source=x&q=港#top",
            "//例子.中国:80/(S(abcdefghijklmnopqrstuvwx))/%2e/1.html?sid=0123456789abcdef0123456789abcdef",
            "http://[::1]:8080/a\\b?id=1&amp;from=timeline",
        ],
    ),
    "topics": (
        fuzz_topics,
        [
            '渡轮 "a ferry" -广告, title:港口，码头',
            '"港口" = "渡轮, ferry"\nb = ["a", "b -c"]\n',
        ],
    ),
    "dates": (
        fuzz_dates,
        [
            *("2026-02-27T08:30:00+08:00", "二〇二六年二月廿七日 下午3点05分", "Fri, 27 Feb 2026 08:30 GMT"),
            *("昨天 21:10", "3 hours ago", "115年2月27日", "1772150400", "/Date(1772150400000)/"),
            *("20260227083000", "24h~today", "2026-02~2026", "1w", "2026-02-27 08:30~yesterday"),
        ],
    ),
    "seeds": (
        fuzz_seeds,
        [
            "news.example，ｈｔｔｐ：／／例子。中国/a,b.html; 127.0.0.1:8000 # note\n[::1]/x",
            '名称,网址\n"青澜",http://news.example/?a=1,2\n',
            LISTINGS[-1],
        ],
    ),
    "rules": (fuzz_rules, RULES),
}
