import pytest

from newsspider.notices.signs import signs_of
from newsspider.page.document import parse
from newsspider.page.findings import find_fields
from newsspider.page.links import read_links
from newsspider.page.reader import page_of, read_page
from newsspider.text.reasons import Reason
from tests.support import pages

LISTED = pages.headline(1)
CHINESE = [
    "为了给您提供更合适的内容，本站需要处理您的设备信息和阅读记录。",
    "这些信息也会交给我们的广告伙伴，用于评估推广活动的成效。",
    "您可以随时在账户设置里改变主意，此前的处理不受影响。",
]
GERMAN = [
    "Wir und unsere Partner speichern Cookies auf Ihrem Gerät, um Inhalte und Anzeigen auszuwählen.",
    "Ohne Cookies lässt sich dieses Angebot nicht finanzieren, wie der Verlag am Montag mitteilte.",
]
FINNISH = [
    "Käytämme evästeitä ja vastaavia tekniikoita, jotta palvelu toimii ja mainonta voidaan kohdentaa.",
    "Valintaa voi muuttaa milloin tahansa sivun alalaidasta löytyvistä asetuksista, ja se tallennetaan.",
]
ABOUT_COOKIES = [
    "市网信办昨日通报，三家网站未经同意使用 Cookie，已被责令整改。",
    "通报说，这些网站把“同意”按钮做得格外醒目，却把拒绝 Cookie 的入口藏了起来。",
    "记者了解到，今后 Cookie 的使用情况将每季度抽查一次。",
]
BANNER = "<div><p>本站使用 Cookie 来改善您的浏览体验，继续浏览即表示您已知悉。</p><button>同意</button></div>"


def read(title, text, inside="", after=""):
    html = pages.story(1, title=title, text=text, after=after).replace("</p></div>", f"</p>{inside}</div>", 1)
    document = parse(html, "http://news.example/news/100001.html")
    page = read_page(document, None)
    return page, signs_of(document, page, page.is_news, read_links(document), LISTED).obstacle


@pytest.mark.parametrize("title", ["请先确认您的个人信息处理方式", LISTED])
@pytest.mark.parametrize(
    ("text", "controls"),
    [
        (CHINESE, "<div><button>同意并继续</button><button>暂不</button></div>"),
        (CHINESE, '<form action="/consent"><input type="submit" value="好的"></form>'),
        (CHINESE, '<a class="btn" href="?ok=1">我接受</a>'),
        (
            CHINESE * 15,
            '<form><label><input type="checkbox">个性化广告与内容推荐</label><button>允许</button></form>',
        ),
        (GERMAN, '<form action="/gdpr"><button>Einverstanden</button></form>'),
        (GERMAN, '<button id="accept-all">Weiter</button>'),
    ],
)
def test_a_wall_is_a_notice_and_no_story(title, text, controls):
    page, obstacle = read(title, text, controls)
    assert (page.is_news, obstacle) == (False, Reason.CONSENT)


def test_in_unknown_words_it_ends_in_a_choice_and_is_unlike_its_link():
    choice = "<form><button>Hyväksy</button><button>Hylkää</button></form>"
    assert read("Yksityisyytesi on meille tärkeää", FINNISH, choice)[1] == Reason.CONSENT
    assert read("Yksityisyytesi on meille tärkeää", FINNISH)[1] is None


@pytest.mark.parametrize(
    ("text", "inside", "after"),
    [
        (ABOUT_COOKIES, "", BANNER),
        (ABOUT_COOKIES, BANNER, ""),
        (ABOUT_COOKIES, "<button>分享</button>", ""),
        (ABOUT_COOKIES, "<form><textarea></textarea><button>发表</button></form>", ""),
        (ABOUT_COOKIES, "<form><button>点赞</button></form>", ""),
        (pages.paragraphs(1), "<form><button>同意</button><button>反对</button></form>", ""),
    ],
)
def test_a_story_with_buttons_or_a_banner_stays_one(text, inside, after):
    page, obstacle = read(LISTED, text, inside, after)
    assert (page.is_news, obstacle) == (True, None)


def test_a_wall_is_no_story_though_it_fills_the_sites_layout():
    html = pages.story(1, text=CHINESE).replace("</p></div>", "</p><button>同意并继续</button></div>", 1)
    findings = find_fields(parse(html, "http://news.example/news/100001.html"), None)
    assert not page_of(findings, fills_layout=True).is_news
