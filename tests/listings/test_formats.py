import gzip
import json
import pickle
import random
from datetime import date

import pytest

from newsspider.listings import feeds, model, stream
from newsspider.listings.formats import read_listing
from newsspider.page.links import Link

SITE = "http://a.test"
OLD = Link(f"{SITE}/a/100001.html?a=1&b=2", "渡轮今日恢复运营", date(2024, 3, 1))
NEW = Link(f"{SITE}/a/100002.html", "港口扩建工程完工", date(2024, 3, 9))
ESCAPED = OLD.url.replace("&", "&amp;")
RSS = f"""<rss version="2.0"><channel><link>{SITE}/</link>
    <item><title>{OLD.text}</title><link>{ESCAPED}</link>
    <pubDate>Fri, 01 Mar 2024 00:10:00 +0800</pubDate></item>
    <item><title><![CDATA[{NEW.text}]]></title><guid>{NEW.url}?utm_source=rss</guid>
    <pubDate>2024-03-09 08:00</pubDate></item>
    </channel></rss>"""
ATOM = f"""<feed xmlns="http://www.w3.org/2005/Atom"><link href="/"/><link rel="next" href="?page=2"/>
    <entry><title>{OLD.text}</title><link href="{ESCAPED}"/>
    <published>2024-03-01T00:10:00+08:00</published></entry>
    <entry><title>{NEW.text}</title><link href="a/100002.html"/>
    <updated>2024-03-09T00:00:00Z</updated></entry></feed>"""
NEWS_SITEMAP = f"""<urlset><!-- <url><loc>{SITE}/hidden</loc></url> -->
    <url><image:image><image:loc>{SITE}/picture</image:loc><image:title>图</image:title></image:image>
    <loc>{ESCAPED}</loc><lastmod>2024-05-01</lastmod><news:news><news:title>{OLD.text}</news:title>
    <news:publication_date>2024-03-01</news:publication_date></news:news></url>
    <url><loc> <![CDATA[{NEW.url}]]> </loc>
    <lastmod>2024-03-09</lastmod><n:title>{NEW.text}</n:title></url></urlset>"""
ITEMS = [{"url": link.url, "title": link.text, "date_published": str(link.day)} for link in (OLD, NEW)]
JSON_FEED = json.dumps(
    {
        "version": "https://jsonfeed.org/version/1.1",
        "home_page_url": SITE,
        "next_url": "?page=2",
        "items": ITEMS,
    },
    ensure_ascii=False,
)
JSONP = f"""cb({{"result": {{"next": "?page=2", "data": [
    {{"title": "{OLD.text}", "docurl": "{OLD.url}", "ctime": "1709251200", "imgurl": "{SITE}/cut/100003"}},
    {{title: '{NEW.text}', link: '/a/100002.html',
    focus_date: '2024-03-09 08:00', by: {{name: '甲', url: '/jia'}}}}]}}}})"""
KINDS = {RSS: "feed", ATOM: "feed", JSON_FEED: "feed", NEWS_SITEMAP: "sitemap", JSONP: "json"}
every_listing = pytest.mark.parametrize("text", KINDS, ids=["rss", "atom", "json feed", "sitemap", "jsonp"])


def read(content, **period):
    return read_listing(content.encode() if isinstance(content, str) else content, f"{SITE}/list", **period)


def sitemap(*entries, root="urlset", tag="url"):
    rows = (f"<{tag}><loc>{SITE}{path}</loc><lastmod>{day}</lastmod></{tag}>" for path, day in entries)
    return f"<{root}>{''.join(rows)}</{root}>"


def paths(listing):
    return [link.url.removeprefix(SITE) for link in listing.entries]


@every_listing
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_entries_come_newest_first_with_titles_and_days(text, encoding, pack):
    declaration = '\n<?xml version="1.0" encoding="utf-8"?>' if text.startswith("<") else ""
    listing = read(pack((declaration + text).encode(encoding)))
    assert (listing.kind, listing.entries, listing.problem) == (KINDS[text], [NEW, OLD], None)
    assert pickle.loads(pickle.dumps(listing)) == listing


@every_listing
def test_old_entries_are_counted_with_a_day_of_slack(text):
    assert read(text, since=date(2024, 3, 2)).entries == [NEW, OLD]
    listing = read(text, since=date(2024, 3, 3))
    assert (listing.entries, listing.outside) == ([NEW], 1)


def test_next_page_and_home():
    assert {read(text).next for text in (ATOM, JSON_FEED, JSONP)} == {f"{SITE}/list?page=2"}
    assert {read(text).home for text in (RSS, ATOM, JSON_FEED)} == {f"{SITE}/"}


def test_lastmod_is_only_an_upper_bound():
    text = sitemap(("/edited", "2024-09-01"), ("/2024/08/01/late", "2024-09-01"), ("/undated", ""))
    listing = read(text, until=date(2024, 3, 1))
    assert (listing.entries, listing.outside) == ([Link(f"{SITE}/edited"), Link(f"{SITE}/undated")], 1)


def test_an_index_gives_its_sitemaps_newest_first():
    children = [("/b.xml", "2024-02-01"), ("/a.xml", "2020-01-01"), ("/c.xml.gz", "2024-03-01")]
    listing = read(sitemap(*children, root="sitemapindex", tag="sitemap"), since=date(2024, 1, 1))
    assert (listing.children, listing.entries) == ([f"{SITE}/c.xml.gz", f"{SITE}/b.xml"], [])


def test_opml_gives_its_feeds():
    assert read(f'<opml><body><outline xmlUrl="{ESCAPED}"/></body></opml>').children == [OLD.url]


@pytest.mark.parametrize(
    "text",
    [
        f"{OLD.url}\r\n\r\n{SITE}/a.pdf\r\n",
        f"<urlset><url><loc>{OLD.url}</loc></url></urlset>",
        f"<s:urlset><s:url><s:loc>{ESCAPED}</s:loc></s:url ></s:urlset>",
        f"<rss><channel><item><link>{OLD.url}</link></item></channel></rss>",
        json.dumps([OLD.url, f"{SITE}/about"]),
        json.dumps({"html": f'<li><a href="{ESCAPED}">题</a><a href="/about">关于</a></li>'}),
    ],
)
def test_plainer_and_sloppier_lists(text):
    assert [link.url for link in read(text).entries] == [OLD.url]


@pytest.mark.parametrize(
    "content",
    [
        *[
            "",
            "<!DOCTYPE html><rss>",
            '<?xml version="1.0"?><!-- rss --><html xmlns="x"><urlset>',
            "<p>{}</p>",
        ],
        *["plain words", '{"status": "ok"}', "[1] A footnote", "<svg/>", b"\x1f\x8bnot gzip", b"\x89PNG\r\n"],
    ],
)
def test_other_content_is_no_listing(content):
    assert read(content) is None


@pytest.mark.parametrize("text", [RSS, NEWS_SITEMAP], ids=["rss", "sitemap"])
def test_what_was_read_before_a_break_is_kept(text):
    listing = read(text[: text.index("100002")])
    assert listing.entries == [OLD]
    assert "XML" in listing.problem


def test_a_cut_gzip_keeps_its_start():
    packed = gzip.compress(sitemap(*((f"/{n}", "") for n in range(5000))).encode())
    listing = read(packed[: len(packed) // 2])
    assert (paths(listing)[:2], listing.problem) == (["/0", "/1"], "the gzip data is broken")


def test_a_huge_sitemap_keeps_its_newest(monkeypatch):
    monkeypatch.setattr(model, "MAX_ENTRIES", 2)
    listing = read(sitemap(*((f"/{n}", f"2024-03-{n:02}") for n in (3, 9, 1, 7, 5))))
    assert (paths(listing), listing.problem) == (["/9", "/7"], "only the newest 2 of 5 entries were kept")


def test_a_huge_feed_keeps_its_start(monkeypatch):
    monkeypatch.setattr(feeds, "MAX_FEED_TAGS", 14)
    listing = read(RSS.replace("<item>", f"<item><description>{'<br/>' * 50}</description>"))
    assert (listing.entries, listing.problem) == ([OLD], "only the first 14 tags were read")


def test_decompression_is_capped():
    padding = gzip.compress(b" " * 1_000_000) * (stream.MAX_BYTES // 1_000_000)
    start, end = (gzip.compress(sitemap((path, "")).encode()) for path in ("/first", "/beyond"))
    listing = read(start + padding + end)
    assert (paths(listing), listing.problem) == (["/first"], "only the first 100 MB were read")


@pytest.mark.parametrize("text", [RSS, ATOM, NEWS_SITEMAP], ids=["rss", "atom", "sitemap"])
@pytest.mark.parametrize("entity", ["&file;", "&e0;", "&e9;"])
def test_entities_are_never_resolved(tmp_path, text, entity):
    (tmp_path / "file").write_text("RESOLVED")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">\n' for n in range(9))
    external = f'<!ENTITY file SYSTEM "{(tmp_path / "file").as_uri()}">'
    doctype = f'<!DOCTYPE x [\n{external}\n<!ENTITY e0 "RESOLVED">\n{laughs}]>'
    listing = read(doctype + text.replace(NEW.text, entity).replace("100002", entity))
    assert OLD in listing.entries
    assert "RESOLVED" not in repr(listing)


def test_damaged_listings_never_raise():
    chance = random.Random(5)
    damage = [
        b"",
        b"<",
        b"&#99999999999;",
        b"&#xD800;",
        b"\xff",
        b'"',
        b"]]>",
        b"<!--",
        b"null",
        b"\\ud800",
        b"[",
        b"\0",
    ]
    for _ in range(800):
        content = bytearray(chance.choice(list(KINDS)).encode())
        for _ in range(3):
            start = chance.randrange(len(content))
            content[start : start + chance.randrange(12)] = chance.choice(damage)
        listing = read(bytes(content), since=date.min, until=date.max)
        for link in listing.entries if listing else ():
            assert link.url.isascii()
            assert link.text == link.text.encode("utf-8", "replace").decode()


@pytest.mark.parametrize("broken", ["", "<b>&nbsp;"], ids=["sound", "broken"])
@pytest.mark.parametrize(
    "link",
    ["<link>{}</link>", "<link><![CDATA[{}]]></link>", '<link href="{}"/>', "<guid>{}</guid>"],
)
@pytest.mark.parametrize("ampersand", ["&", "&amp;"])
def test_a_parameter_named_like_an_entity_stays_a_parameter(link, ampersand, broken):
    url = f"{SITE}/a?id=1&copy=2&reg=3&times=4"
    item = link.format(url.replace("&", ampersand))
    assert read(f"<rss><channel><item>{item}</item>{broken}</channel></rss>").entries == [Link(url)]


@pytest.mark.parametrize(
    ("path", "changed", "is_read"),
    [
        ("/2026-12-01_2026-12-31.xml", "2026-12-24", True),
        ("/2026-12-01_2026-12-31.xml", "", True),
        ("/2026-12-01.xml", "2026-12-24", True),
        ("/2026-12-01.xml", "", True),
        ("/2026-12-25-all.xml", "2026-12-25", True),
        ("/2026/11/all.xml", "2026-12-21", True),
        ("/2026-11-01_2026-11-30.xml", "", False),
        ("/20270101-20270131.xml", "2027-01-31", False),
        ("/2026-12-01.xml", "2026-12-02", False),
        ("/2026/11/30/1.xml", "", False),
    ],
)
def test_a_sitemap_is_passed_over_only_if_it_cannot_hold_the_period(path, changed, is_read):
    index = sitemap((path, changed), root="sitemapindex", tag="sitemap")
    listing = read(index, since=date(2026, 12, 20), until=date(2026, 12, 22))
    assert (listing.children, listing.outside) == ([SITE + path] * is_read, not is_read)


@pytest.mark.parametrize(
    "entry",
    [
        "<loc>{}</loc><video:video><video:publication_date>2019-01-01</video:publication_date></video:video>",
        "<v:video><v:title>片</v:title><v:publication_date>2019-01-01</v:publication_date></v:video><loc>{}</loc>",
        '<image xmlns="x"><loc>http://a.test/picture</loc></image><loc>{}</loc>',
        '<loc xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{}</loc>',
        "<s:loc\n>{}</s:loc>",
    ],
)
def test_an_entry_is_read_whatever_its_namespaces_and_media(entry):
    text = f'<urlset><url>{entry.format(NEW.url)}<lastmod xmlns="x">2024-03-09</lastmod></url></urlset>'
    assert read(text, since=date(2024, 3, 1)).entries == [NEW._replace(text="")]


@pytest.mark.parametrize(
    ("query", "said", "following"),
    [
        ("page=1", {"has_more": True}, "page=2"),
        ("page=3", {"data": {"hasMore": False}}, None),
        ("page=3", {"next": None}, None),
        ("page=3", {"is_end": 1}, None),
        ("offset=0&limit=20", {}, "offset=20&limit=20"),
        ("cursor=&n=2", {"next": "a/b+c="}, "cursor=a%2Fb%2Bc%3D&n=2"),
        ("last_id=9", {"data": {"lastId": 7}}, "last_id=7"),
        ("cursor=7", {"cursor": 7}, None),
        ("cursor=7", {"cursor": 7, "next_cursor": 8}, "cursor=8"),
        ("channel=7", {}, None),
    ],
)
def test_a_json_list_goes_on_by_its_number_or_cursor(query, said, following):
    listing = read_listing(json.dumps({"rows": ITEMS} | said).encode(), f"{SITE}/list?{query}")
    assert listing.next == (following and f"{SITE}/list?{following}")
