import json
from importlib.resources import files

import pytest

from newsspider import extract
from newsspider.page.verdict.score import AGAINST, FOR

URLS = ["http://127.0.0.1:8123/a/1.html", "http://127.0.0.1:8123/p/abc"]
MENU = '<div><a href="/">首页</a> <a href="/c/2">财经</a> <a href="/about">关于我们</a></div>'
BIG_MENU = "<ul>" + "".join(f'<li><a href="/c/{n}">第{n}个频道</a></li>' for n in range(120)) + "</ul>"
DATELINE = "<div>2024-05-06 10:20 来源：江畔晚报</div>"
PROSE = [
    "江畔市第二水厂扩建工程近日完工，日供水能力提高到三十万吨。",
    "工程历时十八个月，新铺管道四十公里，惠及城东六个街道。",
    "市水务集团有关人士说，夏季用水高峰的压力将明显缓解。",
]
ENGLISH = [
    "The second waterworks in Riverton reopened this week after an eighteen-month extension.",
    "Engineers laid forty kilometres of new pipe, which now serves six districts in the east.",
    "A spokeswoman said the summer peak would no longer strain the supply.",
]


def paragraphs(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def rows(template, count=8):
    return "".join(template.format(n=n) for n in range(1, count + 1))


def page(headline, content, menu=MENU, site="江畔网"):
    return (
        f"<title>{headline} - {site}</title><body>{menu}<h1>{headline}</h1>{content}<footer>© {site}</footer>"
    )


def english(headline, content):
    return page(
        headline, content, '<nav><a href="/">Home</a> <a href="/local">Local</a></nav>', "Riverton Echo"
    )


LINKS = "<ul>" + rows('<li><a href="/a/{n}.html">第{n}座水厂扩建工程顺利完工</a></li>') + "</ul>"
DATED_LINKS = (
    "<ul>"
    + rows('<li><a href="/a/{n}.html">第{n}座水厂扩建工程顺利完工</a><span>2024-05-0{n}</span></li>')
    + "</ul>"
)
SUMMARY = (
    '<div><h3><a href="/a/{n}.html">第{n}座水厂扩建工程顺利完工</a></h3><p>'
    + PROSE[0]
    + PROSE[2]
    + "</p>%s</div>"
)
ENGLISH_SUMMARY = (
    '<article><h2><a href="/{n}">Waterworks number {n} reopens at last</a></h2><p>'
    + ENGLISH[0]
    + "</p></article>"
)
COMMENTS = rows(
    '<div class="comment"><b>网友{n}</b><div>2024-05-0{n} 11:00</div>'
    '<p>我觉得挺好的啊，谢谢大家。</p><a href="#">回复</a></div>'
)

STORIES = {
    "plain": page("第二水厂扩建工程完工", DATELINE + paragraphs(PROSE)),
    "one sentence": page("第二水厂扩建工程完工", DATELINE + paragraphs(PROSE[:1])),
    "one sentence on a portal": page(
        "第二水厂扩建工程完工", DATELINE + paragraphs(PROSE[:1]) + LINKS, BIG_MENU
    ),
    "one sentence above dated links": page(
        "第二水厂扩建工程完工", DATELINE + paragraphs(PROSE[:1]) + DATED_LINKS
    ),
    "source but no date": page("第二水厂扩建工程完工", "<div>来源：江畔晚报</div>" + paragraphs(PROSE[:1])),
    "date but no source": page("水厂完工", "<p>2024年5月6日</p>" + paragraphs(PROSE[:1])),
    "relative date": page("第二水厂扩建工程完工", "<div>3小时前</div>" + paragraphs(PROSE[:2])),
    "undated": page("第二水厂扩建工程完工", paragraphs(PROSE)),
    "undated above links": page("第二水厂扩建工程完工", paragraphs(PROSE) + LINKS),
    "numbered": page("新闻 17", DATELINE + paragraphs(["这是第17条新闻的正文。" * 3] * 2)),
    "titled like a channel": page("今日财经新闻", DATELINE + paragraphs(PROSE)),
    "pictures": page(
        "组图：第二水厂换了新颜", DATELINE + rows('<p><img src="/{n}.jpg"></p><p>水厂一角之{n}</p>', 4)
    ),
    "pictures only": page(
        "一图读懂第二水厂扩建工程", DATELINE + '<div><img src="/chart.jpg" width="800"></div>'
    ),
    "with comments": page(
        "第二水厂扩建工程完工", f"{DATELINE}<div>{paragraphs(PROSE)}</div><div>{COMMENTS}</div>"
    ),
    "about a forum": page("2024江畔水务论坛", DATELINE + paragraphs(PROSE)),
    "about a deleted page": page(
        "涉事网页已被删除 平台公开致歉", DATELINE + paragraphs(["记者发现，涉事文章已被删除。"])
    ),
    "first person": page(
        "我在水厂的三十年",
        DATELINE + paragraphs(["我十八岁进厂，我的师傅教我看水色。我们的班组从没出过事故。"] * 3),
    ),
    "english": english("Waterworks reopens", "<p>May 6, 2024</p>" + paragraphs(ENGLISH)),
    "english brief": english("Waterworks reopens", "<p>2024-05-06</p>" + paragraphs(ENGLISH[:1])),
    "english undated": english("Riverton waterworks reopens", paragraphs(ENGLISH)),
    "english number first": english("404 workers rehired", "<p>6 May 2024</p>" + paragraphs(ENGLISH)),
}
OTHERS = {
    "home": page("江畔网", "<p>欢迎访问江畔网，这里有最新的本地消息。</p>" + LINKS),
    "channel": page("经济新闻", LINKS),
    "dated list": page("经济新闻", DATED_LINKS),
    "list under a long title": page("江畔市水务集团二〇二四年工程进展汇总", DATED_LINKS),
    "summaries": page("经济新闻", rows(SUMMARY % "")),
    "dated summaries": page("经济新闻", rows(SUMMARY % "<span>2024-05-0{n} 10:20 来源：江畔晚报</span>")),
    "about": page(
        "关于我们",
        paragraphs(
            ["江畔网是江畔市的综合门户，由江畔晚报社主办。", "网站设有新闻、财经、生活等二十个频道。"] * 2
        ),
    ),
    "dated about": page(
        "集团简介", DATELINE + paragraphs(["集团成立于1998年，是一家以供水为主业的企业。"] * 3)
    ),
    "contact": page("联系我们", paragraphs(["地址：江畔市沿江路1号。", "电话：0555-7654321。"])),
    "soft 404": page("江畔网", "<p>对不起，您要查看的页面不存在，请返回首页继续浏览。</p>"),
    "calendar": page("2031年7月", '<p>本月没有活动。</p><a href="?m=6">上个月</a> <a href="?m=8">下个月</a>'),
    "calendar day": page(
        "活动日历", '<p>2031-07-04</p><p>当天没有安排任何活动。</p><a href="?d=5">后一天</a>'
    ),
    "endless pages": page("第 57 页", '<p>这里没有更多内容了。</p><a href="?p=58">下一页</a>'),
    "forum": page(
        "城东的水压是不是变大了",
        rows(
            "<div><div>{n}楼</div><div>只看该作者</div><div>发表于 2024-05-0{n} 10:20</div>"
            "<p>我家也是啊，请问大家都这样吗？</p></div>",
            4,
        ),
    ),
    "shop": page(
        "家用净水器 五级过滤 厨下式",
        "<div>价格：￥899</div><div>库存：12件</div><a href='/cart'>加入购物车</a>"
        "<p>五级过滤，为您的家人提供放心好水。</p>",
    ),
    "statute": page(
        "江畔市城市供水管理条例",
        DATELINE + paragraphs(f"第{n}条 供水单位应当保证水质符合国家标准。" for n in "一二三四五六七八九"),
    ),
    "empty": "",
    "english summaries": english("Local news", rows(ENGLISH_SUMMARY)),
    "english about": english(
        "About the Echo",
        paragraphs(["The Echo has covered Riverton since 1921, and is owned by its staff."] * 3),
    ),
    "english soft 404": english("Sorry!", "<p>We could not find the page that you were looking for.</p>"),
    "english calendar": english(
        "Events for July 2031", '<p>There are no events this month.</p><a href="?m=8">Next</a>'
    ),
}


@pytest.mark.parametrize("url", URLS)
@pytest.mark.parametrize("name", STORIES)
def test_stories_are_kept(name, url):
    found = extract(STORIES[name], url)
    assert found.is_news, found.reasons
    assert found.score >= 0.5
    assert set(found.reasons) <= set(FOR.values())


@pytest.mark.parametrize("url", URLS)
@pytest.mark.parametrize("name", OTHERS)
def test_other_pages_are_refused(name, url):
    found = extract(OTHERS[name], url)
    assert not found.is_news, found.reasons
    assert found.score <= 0.5
    assert found.reasons


@pytest.mark.parametrize("path", ["/", "/list/7.html", "/products/launch", "/about/news/7"])
def test_the_address_alone_never_loses_a_story(path):
    assert extract(STORIES["plain"], f"http://news.example{path}").is_news


@pytest.mark.parametrize(
    ("name", "sign"), [("about", "service_title"), ("soft 404", "missing_page"), ("statute", "statute")]
)
def test_the_weightiest_reason_comes_first(name, sign):
    assert extract(OTHERS[name], URLS[0]).reasons[0] == AGAINST[sign]


def test_every_sign_has_a_weight_in_its_own_direction():
    weights = json.loads(files("newsspider.page.verdict").joinpath("weights.json").read_text("utf-8"))
    assert set(weights) == {"bias", *FOR, *AGAINST}
    assert min(weights[sign] for sign in FOR) >= 0 >= max(weights[sign] for sign in AGAINST)


@pytest.mark.parametrize(
    "content",
    [
        "<ul>"
        + rows("<li><img src=/{n}.jpg><div>视频：第{n}座水厂扩建工程顺利完工 市民拍手</div></li>", 20)
        + "</ul>",
        rows(f"<h3>护水小常识</h3><p>{PROSE[0]}<a href=/a/{{n}}.html>[详情]</a></p>", 4),
    ],
)
def test_cards_and_teasers_are_no_story(content):
    assert not extract(page("今日热门水务消息汇总一览表", content), URLS[0]).is_news
