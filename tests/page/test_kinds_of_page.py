"""One small page for each way in which real pages have been misread."""

import json
from datetime import UTC, datetime

import pytest

from newsspider import extract

NOW = datetime(2026, 6, 20, 4, 0, tzinfo=UTC)
TITLE = "白沙镇建成首座潮汐电站 可供六千户用电"
TEXT = [
    "白沙镇首座潮汐电站昨天并网发电，每年发出的电量可供六千户居民使用，全镇从此不再依赖海底电缆。",
    "电站建在镇东的海湾口，装有四台机组，涨潮和落潮时都能发电，工程前后用了两年零三个月。",
    "镇里的渔民起初担心鱼群受到影响，建设方为此在坝体两侧各留出一条鱼道，并请研究所长期监测。",
    "供电公司表示，多余的电量将送往邻近的两个海岛，相关线路正在铺设，预计入冬以前可以完工。",
]
OTHER = [f"北湾港第{n}号泊位本周恢复作业，积压的{n}千个集装箱将在月底以前运出。" * 3 for n in range(1, 6)]
DATELINE = "2026-06-08 14:20 来源：海岛晚报"


def paragraphs(lines=TEXT):
    return "".join(f"<p>{line}</p>" for line in lines)


def story(text=None, title=TITLE, dateline=DATELINE, head="", above="", below=""):
    return (
        f"<head><title>{title}_海岛网</title>{head}</head><body>{above}<article><h1>{title}</h1>"
        f"<p class=meta>{dateline}</p>"
        f"<section>{paragraphs() if text is None else text}</section></article>{below}"
    )


def shell(script, shown=""):
    return (
        f"<head><title>{TITLE}_海岛网</title></head><body><div id=root>{shown}</div><script>{script}</script>"
    )


def read(html, url="https://island.example/n/5521.html"):
    return extract(html, url, fetched_at=NOW)


def with_line(line, position=2):
    return paragraphs(TEXT[:position]) + line + paragraphs(TEXT[position:])


def with_words(markup):
    return paragraphs([TEXT[0], TEXT[1].replace("装有", f"{markup}装有"), *TEXT[2:]])


NEXT_STORY = story(paragraphs(OTHER), "北湾港泊位恢复作业", "2026-06-07 08:00").partition("<body>")[2]
COPY = f"<div><p><a href=/>首页</a> &gt; 要闻<h2>{TITLE}</h2><p>{DATELINE}<div>{paragraphs()}</div></div>"


@pytest.mark.parametrize(
    "html",
    [
        story(
            with_line("<div id=zq7>此文由海岛网首发，别处看到的都是抄的。</div>"),
            head="<style>#zq7,.b{position:absolute;left:-9999px}</style>",
        ),
        story(
            "<style>span.w3 { visibility: hidden; }</style>" + with_words("<span class=w3>海岛网版权</span>")
        ),
        story(with_words('<font style="font-size: 0pt">k2$海岛</font>')),
        story(with_words('<i style="opacity: 0">防采集</i>')),
        story(with_words('<span style="position:absolute; clip-path: inset(50%)">（在新窗口打开）</span>')),
        story(
            paragraphs(TEXT[:3]) + f"<div hidden>{paragraphs(TEXT[3:])}</div>\n<button>阅读剩余全文</button>"
        ),
        story(below=NEXT_STORY * 2),
        story(below=COPY),
        story(paragraphs() * 2),
        story(with_line("<div class=x1>更多海岛故事，欢迎关注我的微博 @听潮</div>")),
        story(paragraphs([TEXT[0] + "<a href=/game>[点击进入航海游戏]</a>", *TEXT[1:]])),
        story(paragraphs([*TEXT, "更多海岛故事，欢迎关注我的微博 @听潮"])),
        story(
            paragraphs(
                [*TEXT[:3], TEXT[3] + ' <a href="https://island.example/?from=a">海岛网，一网知海岛</a>']
            )
        ),
        story(with_words('<a href="/u/7">[微博]</a>')),
        story(paragraphs() + "<p>${item.title} {{ item.count }}</p>"),
        story("", below=f'<script>var zw = "{paragraphs(TEXT[:2])}" +\n "{paragraphs(TEXT[2:])}";</script>'),
        story("", below=f"<script>window.d = {{k: decode({json.dumps(chr(10).join(TEXT))})}}</script>"),
        shell(f"self.q.push([1, {json.dumps('2a:' + json.dumps({'t': TITLE, 'x': paragraphs()}))}])"),
        shell(f"var s = JSON.parse({json.dumps(json.dumps({'bt': TITLE, 'duan': TEXT}))})"),
    ],
)
def test_the_text_is_the_story_once_and_nothing_else(html):
    page = read(html)
    assert (page.title, page.text.splitlines()) == (TITLE, TEXT)


@pytest.mark.parametrize(
    "html",
    [
        story(
            head="<style>section p{color:#333}.tab{display:none}.tab.on{display:block}</style>",
            text=paragraphs().replace("<p>", '<p class="tab on">', 1),
        ),
        story(
            head="<style>@media print{.a{display:none}}</style>",
            text=paragraphs().replace("<p>", "<p class=a>", 1),
        ),
        story(
            f'<div style="font-size:0"><p style="font-size:16px">{TEXT[0]}</p></div>' + paragraphs(TEXT[1:])
        ),
    ],
)
def test_styles_that_hide_nothing(html):
    assert read(html).text.splitlines() == TEXT


def test_a_table_of_data_is_kept_though_its_cells_link():
    rows = [("白沙潮汐电站一期工程", "4台"), ("北湾海上风电场扩建工程", "12台"), ("东湖抽水蓄能电站", "2台")]
    cells = "".join(f"<tr><td><a href=/p/{count}>{name}</a><td>{count}" for name, count in rows)
    others = "".join(f"<tr><td><a href=/n/{n}>另一条关于港口的新闻标题</a><td>06-0{n}" for n in range(1, 5))
    text = read(story(with_line(f"<div><table>{cells}</table></div>") + f"<table>{others}</table>")).text
    assert text.splitlines() == [*TEXT[:2], *map(" | ".join, rows), *TEXT[2:]]


@pytest.mark.parametrize(
    ("raised", "written"), [("-3", "10⁻³"), ("－6", "10⁻⁶"), ("12", "10¹²"), ("2.5", "10^2.5")]
)
def test_an_exponent_stays_apart(raised, written):
    assert f"{written}装有" in read(story(with_words(f"10<sup>{raised}</sup>"))).text


@pytest.mark.parametrize(
    "heading",
    [
        f"<h1>{TITLE}（3/12）</h1>",
        f"<h1><em>独家</em>{TITLE}</h1>",
        f'<h1>{TITLE}<span class="title-tag">深读</span></h1>',
        f"<p>海洋经济观察</p><p><b>{TITLE}</b></p><p>——白沙镇能源转型纪实</p>",
    ],
)
def test_the_headline_without_its_neighbours(heading):
    assert read(f"<title>海岛晚报电子版</title><div>{heading}</div><div>{paragraphs()}</div>").title == TITLE


@pytest.mark.parametrize(
    ("dateline", "head", "published"),
    [
        ("更新日期：114.11.28", "", "2025-11-28"),
        ("中華民國99年3月5日", "", "2010-03-05"),
        ("平成31年4月30日", "", "2019-04-30"),
        ("令和元年5月1日 午後3:10", "", "2019-05-01T15:10"),
        ("2026年6月8日 傍晚6:45", "", "2026-06-08T18:45"),
        ("发表于：11-02 21:30", '<meta name="last-update-time" content="2022-11-03">', "2022-11-02T21:30"),
        ("45分钟前", '<meta name="pubdate" content="2026-06-20 11:02:00">', "2026-06-20T11:02"),
        (
            "",
            '<script type="application/ld+json">'
            '{"@type":"Article","datePublished":{"@value":"2026-06-01"}}</script>',
            "2026-06-01",
        ),
        ("2062-06-08 14:20", "", None),
        ("有效期：2026年6月1日 至 2026年6月16日", "", None),
        (
            '<span class="show-date"></span>',
            "<script>var serverNow = 1781928000, t0 = 1780899600;</script>",
            "2026-06-08T14:20",
        ),
        (
            "",
            f"<script>var a = {{bt: '{TITLE}', sj: '2026/06/08 14:20', "
            "updated: '2026/06/19 10:00'}</script>",
            "2026-06-08T14:20",
        ),
        ("", "<script>var uid = 1780899600, saleEnds = '2026-06-09'</script>", None),
    ],
)
def test_the_time(dateline, head, published):
    found = read(story(dateline=dateline, head=head)).published
    assert (found and found.isoformat()[:16]) == published


@pytest.mark.parametrize(
    ("dateline", "source", "authors"),
    [
        ("2026-06-08 来源：海岛晚报（舟山）", "海岛晚报", []),
        ("2026-06-08 来源：海岛晚报 作者：海岛晚报 周潮生", "海岛晚报", ["周潮生"]),
        ("2026-06-08 作者：周潮生 组稿：吴岸 美编：郑帆", None, ["周潮生"]),
        ('<a class="nickname">听潮</a> <span>2026-06-08</span>', "听潮", []),
        ("<span>赶海的老周</span><span>+关注</span><span>2026-06-08</span>", "赶海的老周", []),
        ("<span id=author_name>老周</span> <a id=account_name>白沙发布</a>", "白沙发布", []),
        ("2026-06-08 来源：海岛(微博)晚报 作者：周潮生原创", "海岛晚报", ["周潮生"]),
        ("2026-06-08 <span id=media_name>听潮专栏 <a href=#c>我有话说</a></span>", "听潮专栏", []),
        ("海岛新闻记者 周潮生", "海岛新闻", ["周潮生"]),
    ],
)
def test_the_source_and_the_authors(dateline, source, authors):
    page = read(story(dateline=dateline))
    assert (page.source, page.authors) == (source, authors)


@pytest.mark.parametrize(
    "script",
    [
        "window.S = ((h, w, o) => ({page: {bt: h, at: w, by: {name: o}, media: {name: o}, zw: %s}}))"
        "('%s', 1780899600000, '海岛晚报')",
        "window.S = (function (r, h, o) { r.zw = %s; r.bt = h; r.ly = o; "
        "r.at = '2026-06-08 14:20'; return {r: r} })({}, '%s', '海岛晚报')",
    ],
)
def test_a_story_in_the_arguments_of_a_function(script):
    page = read(shell(script % (json.dumps(paragraphs()), TITLE)))
    assert (page.text.splitlines(), page.source, page.published.isoformat()[:16]) == (
        TEXT,
        "海岛晚报",
        "2026-06-08T14:20",
    )
    assert page.is_news


PHOTOS = [f"https://img.example/{n}.jpg" for n in range(3)]


@pytest.mark.parametrize(
    "data",
    [
        {
            "shots": [
                {"thumb": url + "/s.jpg", "big": url, "note": text}
                for url, text in zip(PHOTOS, TEXT, strict=False)
            ]
        },
        {
            "name": "",
            "shots": [
                {"of": TITLE, "src": url, "text": text} for url, text in zip(PHOTOS, TEXT, strict=False)
            ],
        },
        {"files": PHOTOS, "notes": TEXT[:3]},
    ],
)
def test_a_gallery_is_its_pictures_and_their_captions(data):
    others = [
        {"title": line[:12], "url": f"/n/{n}.html", "pic": f"/t/{n}.jpg"} for n, line in enumerate(OTHER)
    ]
    state = {"name": TITLE, "day": "2026-06-08", "more": others, **data}
    page = read(shell(f"var album = {json.dumps(state)}", "<p>已加入收藏夹，您可以在个人中心里查看。</p>"))
    assert [(each.url, each.caption, each.line) for each in page.images] == list(
        zip(PHOTOS, TEXT, range(3), strict=False)
    )
    assert page.text.splitlines() == TEXT[:3]
    assert page.is_news


VIDEO = "https://v.example/2026/tide.mp4"
ROWS = "<textarea><li><a href='${v.url}'><img src='${v.pic}'>${v.title}</a></li><p>${v.count}</p></textarea>"


@pytest.mark.parametrize(
    "html",
    [
        story(f'<video><source src="{VIDEO}"></video>' + paragraphs(TEXT[:1])),
        story(f"<script>new Player({{file: {json.dumps(VIDEO)}}})</script>" + paragraphs(TEXT[:1])),
        story(
            ROWS,
            head=f'<meta property="og:video" content="{VIDEO}"><meta name=description content="{TEXT[0]}">',
        ),
        story(
            f"{ROWS}<div hidden>{TEXT[0]}</div>",
            head=f"<script>var clip = {{name: '{TITLE}', hd: '{VIDEO}'}}</script>",
        ),
    ],
)
def test_a_video_page_is_its_description_and_the_address(html):
    page = read(html)
    assert (page.text, page.videos, page.images, page.is_news) == (TEXT[0], [VIDEO], [], True)


def test_only_players_among_the_text_are_its_videos():
    player = "https://player.example/embed/88123"
    frames = f'<iframe src="{player}"></iframe><iframe src="https://maps.example/view"></iframe>'
    aside = '<div class="recommend"><p>精彩视频</p><video src="/other.mp4"></video></div>'
    assert read(story(with_line(frames), below=aside)).videos == [player]


MENU = "".join(f"<li><a href=/{n}/>栏目{n}</a>" for n in range(30))


@pytest.mark.parametrize(
    ("path", "dateline", "is_news"),
    [
        ("/n/5521.html", DATELINE, True),
        ("/n/5521/", "2026-06-08", True),
        ("/zt/chaoxi2026/", "2026-06-08", False),
        ("/energy/", "2026-06-08", False),
    ],
)
def test_a_sections_front_is_no_story_though_it_reads_like_one(path, dateline, is_news):
    html = (
        f"<title>能源频道_海岛网</title><ul>{MENU}</ul><h2>{TITLE}</h2><p>{dateline}<div>{paragraphs()}</div>"
    )
    assert read(html, f"https://island.example{path}").is_news == is_news


def test_a_headline_and_a_date_alone_are_no_story():
    page = read(story(""))
    assert (page.is_news, page.reasons) == (False, ["it has no text, picture or video"])


CAMPUS = (
    "<ul><li><a href=/1>百年校史</a><li><a href=/2>国际合作处</a></ul>"
    "<p>当前位置：<a href=/>首页</a> &gt; <a href=/s>%s</a> &gt; 正文</p>"
)


@pytest.mark.parametrize(
    ("title", "section", "is_news"),
    [
        ("百年校史", "学校概况", False),
        ("国际合作处", "组织机构", False),
        ("办学理念", "走进海大", False),
        ("校长调研图书馆", "海大要闻", True),
        ("潮汐的秘密", "海大要闻", True),
    ],
)
def test_standing_pages_are_refused_though_they_are_dated(title, section, is_news):
    html = story(title=title, dateline="发布时间：2026-06-08 点击数：91", above=CAMPUS % section)
    assert read(html).is_news == is_news


@pytest.mark.parametrize(
    ("title", "is_news"),
    [
        ("当前访问存在风险，已被阻断", False),
        ("Sorry, you have been blocked", False),
        ("银行防火墙一年拦截攻击三万次", True),
    ],
)
def test_a_firewalls_notice_is_no_story(title, is_news):
    assert read(story(title=title, dateline="时间：2026-06-20 11:58:03")).is_news == is_news


def test_a_videos_description_stays_when_its_data_lists_a_picture():
    clip = json.dumps({"title": TITLE, "hd": VIDEO, "pictures": ["/still.jpg"]})
    page = read(story(f"{ROWS}<div hidden>{TEXT[0]}</div>", head=f"<script>var clip = {clip}</script>"))
    assert (page.text, page.videos, len(page.images)) == (TEXT[0], [VIDEO], 1)
