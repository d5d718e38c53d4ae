import pytest

from newsspider import extract

TEXT = "<p>记者从县统计局获悉，全县工业生产保持平稳，重点行业增长较快，新投产企业贡献明显。</p>" * 3
DATELINE = "<div>2021-10-20 09:30 来源：青禾日报</div>"


def title_of(window_title, markup="", head=""):
    html = f"<title>{window_title}</title>{head}<body>{markup}<div>{TEXT}</div>"
    return extract(html, "http://news.example/a/1.html").title


@pytest.mark.parametrize("shown", ["<h1>{}</h1>", "<div>{}</div>", ""])
@pytest.mark.parametrize(
    "window_title", ["{}_财经频道_青禾网", "{}-青禾网", "{} | 青禾网", "青禾网 - {}", "{}--经济--青禾网"]
)
@pytest.mark.parametrize(
    "headline",
    [
        "1-9月全县工业增加值增长百分之八",
        "早报｜老城区新增三处口袋公园",
        "临溪-南岭高速公路今日正式通车",
        "歼-20亮相航展引来数万观众",
    ],
)
def test_a_headline_keeps_its_own_hyphen_or_bar_and_loses_the_sites_name(headline, window_title, shown):
    assert title_of(window_title.format(headline), shown.format(headline)) == headline


@pytest.mark.parametrize("shown", ["<h1>{}</h1>", ""])
def test_a_western_headline_keeps_its_dashes(shown):
    headline = "COVID-19 ward closes - and the last patient walks home alone"
    assert title_of(f"{headline} - The Harbour Post", shown.format(headline)) == headline


@pytest.mark.parametrize("first", ["<h1>新闻中心</h1>", '<h1 class="logo"><a href="/">青禾网</a></h1>'])
def test_an_h1_that_is_a_logo_or_a_channel_is_passed_over(first):
    markup = f"{first}<h2>临溪大桥提前两个月通车</h2>{DATELINE}"
    assert title_of("临溪大桥提前两个月通车_新闻中心_青禾网", markup) == "临溪大桥提前两个月通车"


@pytest.mark.parametrize("site", ["临溪县人民政府门户网站", "青禾在线", "山水临溪", ""])
@pytest.mark.parametrize(
    "shown",
    ["<h3>{}</h3>", '<div class="art_tit">{}</div>', "<table><tr><td><b>{}</b></td></tr></table>"],
)
def test_the_layout_gives_the_headline_where_the_title_only_names_the_site(site, shown):
    menu = "".join(f'<li><a href="/{n}">栏目{n}</a></li>' for n in range(5))
    markup = f"<div>{site}</div><ul>{menu}</ul>{shown.format('全县秋粮收购工作全面展开')}{DATELINE}"
    assert title_of(site, markup) == "全县秋粮收购工作全面展开"


def test_a_link_to_the_same_story_in_a_sidebar_is_not_its_headline():
    sidebar = '<ul><li><a href="/a/1.html">临溪大桥提前两个月通车</a></li></ul>'
    markup = f"{sidebar}<h2>临溪大桥提前两个月通车！</h2>{DATELINE}"
    assert title_of("临溪大桥提前两个月通车", markup) == "临溪大桥提前两个月通车！"


def test_a_heading_broken_by_br_is_one_headline():
    assert (
        title_of("青禾网", f"<h1>坚持绿色发展<br>建设美丽家园</h1>{DATELINE}") == "坚持绿色发展 建设美丽家园"
    )


def test_a_badge_inside_the_heading_is_left_out():
    markup = "<h1><span>原创</span>临溪大桥提前两个月通车</h1>"
    assert title_of("临溪大桥提前两个月通车_青禾网", markup) == "临溪大桥提前两个月通车"


def test_a_kicker_belongs_to_the_headline_if_the_page_declares_so():
    markup = "<p>After the storm</p><h1>Two mountain roads stay closed</h1>"
    declared = "After the storm: Two mountain roads stay closed"
    assert title_of(declared, markup) == declared
    assert title_of("Two mountain roads stay closed", markup) == "Two mountain roads stay closed"


def test_the_shown_headline_beats_one_written_for_search_engines():
    head = '<meta property="og:title" content="Road closures today: all you need to know">'
    assert (
        title_of("Road closures today", "<h1>Storm shuts two passes</h1>", head) == "Storm shuts two passes"
    )


def test_a_headline_that_is_only_in_a_script():
    script = r'<script>window.data = {"id": 7, "title": "临溪大桥提前两个月\u901a\u8f66"}</script>'
    assert title_of("青禾网", head=script) == "临溪大桥提前两个月通车"


def test_the_title_of_a_menu_in_a_script_does_not_beat_the_shown_headline():
    script = '<script>var share = {title: "下载客户端领取新人大礼包"}</script>'
    assert title_of("青禾网", "<h2>临溪大桥提前两个月通车</h2>", script) == "临溪大桥提前两个月通车"


def test_a_picture_counter_goes_after_a_headline_that_ends_in_a_digit():
    html = (
        "<h1>橙色涂装限量三千台 青禾牌跑车QH-5 <span><em></em>/ 19</span></h1><p>新车今天在车展上亮相。</p>"
    )
    assert extract(html, "http://news.example/1.html").title == "橙色涂装限量三千台 青禾牌跑车QH-5"
