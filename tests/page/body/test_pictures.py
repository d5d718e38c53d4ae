import pytest

from newsspider import extract

SITE = "https://news.example.cn"
FIRST = "<p>青溪镇的第一批春茶今天开采，茶农们天不亮就上了山，到中午已经收了两百多斤鲜叶。</p>"
SECOND = "<p>今年雨水充足，茶叶的产量预计比去年多出两成，收购价格也略有上涨。</p>"
PHOTO = '<img src="/p/tea.jpg">'


def pictures(content, above="", below="", head=""):
    html = f"""<head><title>青溪镇春茶今日开采</title>{head}</head>
        <div><a href="/"><img src="/i/top.png"></a></div>
        <div><h1>青溪镇春茶今日开采</h1><div>2024-04-02 08:00</div>{above}<div>{content}</div>{below}</div>
        <div class="footer"><img src="/i/police.png">示例网</div>"""
    return extract(html, f"{SITE}/2024/7.html").images


def paths(*args, **options):
    return [picture.url.removeprefix(SITE) for picture in pictures(*args, **options)]


def test_pictures_come_in_order_once_each_with_their_place():
    found = pictures(
        f'<p><img src="a.jpg"></p>{FIRST}<img src="//cdn.test/b"><img src="a.jpg">{SECOND}{PHOTO}'
    )
    assert [(picture.url, picture.line) for picture in found] == [
        (f"{SITE}/2024/a.jpg", 0),
        ("https://cdn.test/b", 1),
        (f"{SITE}/p/tea.jpg", 2),
    ]


@pytest.mark.parametrize(
    "image",
    [
        '<img src="/i/wait.gif" data-src="/p/tea.jpg">',
        '<img src="data:image/gif;base64,R0lGOD" data-original="/p/tea.jpg" width=1 height=1>',
        '<img src="/i/blank.gif" data-picsrc="/p/tea.jpg">',
        '<img src="/p/tea.jpg" oldsrc="W020240402.jpg" data-lazy="true">',
        '<img srcset="/p/small.jpg 320w, /p/tea.jpg 1280w,/p/mid.jpg 640w">',
        '<img src="/i/placeholder.png" data-srcset="/p/small.jpg, /p/tea.jpg 2x">',
        '<picture><source srcset="/p/tea.jpg"><img alt=""></picture>',
        '<img src="/i/loading.gif"><noscript><img src="/p/tea.jpg"></noscript>',
        '<img data-src="/p/tea.jpg"><noscript><img src="/p/tea-plain.jpg"></noscript>',
        '<a href="/p/tea-large.jpg"><img src=" /p/tea.jpg "></a>',
        '<a href="7_2.html"><img src="/p/tea.jpg"></a>',
    ],
)
def test_the_real_address_is_found(image):
    assert paths(FIRST + image + SECOND) == ["/p/tea.jpg"]


@pytest.mark.parametrize(
    "image",
    [
        '<img src="/i/site_logo.png">',
        '<img src="/i/qrcode.jpg">',
        '<img src="/i/8812.jpg" alt="扫码关注">',
        '<p><img src="/i/8812.jpg"></p><p>扫描二维码关注我们</p>',
        '<img src="/u/31.jpg" class="avatar">',
        '<img src="/i/8812.gif" width="16" height="16">',
        '<img src="/i/8812.jpg" width="960" height="120">',
        '<a href="https://shop.test/buy"><img src="/i/8812.jpg"></a>',
        '<div class="ad-box"><img src="/i/8812.jpg"></div>',
        '<img src="/i/8812.jpg" style="display:none">',
        '<img src="file:///a.jpg"><img src="javascript:void(0)">',
        '<img src="http://[bad"><img src=""><img>',
    ],
)
def test_other_images_are_left_out(image):
    assert paths(FIRST + PHOTO + SECOND + image) == ["/p/tea.jpg"]


def test_images_after_the_editors_name_or_the_container_are_left_out():
    content = f'{FIRST}{PHOTO}{SECOND}<p>责任编辑：王五</p><img src="/i/1.jpg">'
    assert paths(content, below='<div><img src="/i/2.jpg"></div>') == ["/p/tea.jpg"]


def test_a_lead_picture_above_the_container_counts_but_an_avatar_does_not():
    above = f'<div><img src="/u/31.jpg"><a href="/u/31">山间客</a></div><figure>{PHOTO}</figure>'
    assert paths(FIRST + SECOND, above=above) == ["/p/tea.jpg"]


@pytest.mark.parametrize("text", ["", "<p>春茶开采。</p>", "<div>春茶开采。</div>"])
def test_a_story_with_little_or_no_text_keeps_its_pictures(text):
    assert paths(f'{text}<p>{PHOTO}</p><p><img src="/p/hill.jpg"></p>') == ["/p/tea.jpg", "/p/hill.jpg"]


@pytest.mark.parametrize("path", ["/ad/3f/07ad-81.jpg", "/p/grey-seal.jpg", "/p/WeChat_20240402.jpg"])
def test_a_name_that_only_resembles_a_decorations_is_kept(path):
    assert paths(f'{FIRST}<img src="{path}">{SECOND}') == [path]


def test_addresses_resolve_against_base():
    head = '<base href="https://static.test/d/">'
    assert paths(f'{FIRST}<img src="a.jpg">{SECOND}', head=head) == ["https://static.test/d/a.jpg"]


@pytest.mark.parametrize(
    ("markup", "caption"),
    [
        (f"<figure>{PHOTO}<figcaption>茶农在采茶</figcaption></figure>", "茶农在采茶"),
        (f"<figure><figcaption>茶农在采茶</figcaption>{PHOTO}</figure>", "茶农在采茶"),
        (f'<div>{PHOTO}<span class="img_descr">茶农在采茶。</span></div>', "茶农在采茶。"),
        (f'<p>{PHOTO}</p><p style="text-align: center">茶农在采茶</p>', "茶农在采茶"),
        (f"<p>{PHOTO}</p><p>茶农在采茶。李四 摄</p>", "茶农在采茶。李四 摄"),
        ('<img src="/p/tea.jpg" alt="茶农在采茶">', "茶农在采茶"),
        ('<img src="/p/tea.jpg" alt="IMG_2041.jpg">', ""),
        ('<img src="/p/tea.jpg" alt="青溪镇春茶今日开采">', ""),
        (PHOTO, ""),
    ],
)
def test_captions(markup, caption):
    assert [picture.caption for picture in pictures(FIRST + markup + SECOND)] == [caption]


@pytest.mark.parametrize("placeholder", ["/blank.gif", "/wait.jpg"])
@pytest.mark.parametrize("path", ["/lazy.png", "/lazy1.jpg", "/placeholder.png", "/pic.php?id=3", "/pic/3"])
def test_a_lazy_address_wins_whatever_it_is_called(placeholder, path):
    assert paths(f'{FIRST}<img src="{placeholder}" data-src="{path}">{SECOND}') == [path]


@pytest.mark.parametrize("path", ["/lazy1.jpg", "/gray-whale.png", "/empty-street.png", "/pic.php?id=3"])
@pytest.mark.parametrize("size", ["", "width=120 height=90"])
def test_a_plain_picture_is_kept(path, size):
    assert paths(f'{FIRST}<img src="{path}" {size}>{SECOND}') == [path]


def test_a_picture_on_an_impossible_host_is_left_out():
    assert paths(f'{FIRST}<img src="//p><b">{PHOTO}{SECOND}') == ["/p/tea.jpg"]
