"""What a line's own words say that it is: prose, or the furniture that surrounds a story."""

from newsspider.page.hiding import is_unfolding_control
from newsspider.page.lazy_regex import lazy_regex

# Furniture is short: longer lines are not searched for it.
MAX_FURNITURE = 400
MAX_TOOL = 200
MAX_HEADING = 12

_IDEOGRAPHS = lazy_regex(r"[\u3400-\u9fff]{2}")
_SENTENCE_MARK = lazy_regex(r"[。，！？；、।॥۔،؟።]|[.,!?;](?:[\s\"'”’»)]|$)|[\u0e01-\u0e5b]{30}")
_SENTENCE_ENDS = tuple("。！？；.!?…।۔؟።")
_CLOSERS = " \"'”’“»«」』)）"

# Every Chinese disclaimer has one of these; looking for them first is much quicker.
_DISCLAIMER_HINT = lazy_regex("[声聲责責权權载載製制备備证證表味议議险險凡码办持供担擔递遞]")
_DISCLAIMER = lazy_regex(
    r"^\W{0,2}(?:(?:特[别別]|[郑鄭]重|重要|本[网網站]|法律|[转轉][载載])?[声聲]明\s?[:：】\]]"
    r"|免[责責](?:[声聲]明|[条條]款)|版[权權](?:[声聲]明|所有|与免责)|[风風][险險]提示及免|凡本[网網站]"
    r"|(?:主办|承办|技术支持)(?:单位)?[:：].{2,40}\s(?:承办|协办|地址|技术支持|版权))"
    r"|ICP[备備证證]\s?\d|版[权權]所有\s?(?:[©(（\dA-Z]|$)|网站标识码|公网安备"
)
# Stories about copyright and politics say these things too, but not about themselves.
_RESERVATION = lazy_regex(
    r"(?:不代表|并不意味着|並不意味著)[^，。]{0,16}(?:[观觀][点點]|立[场場])|[仅僅]代表(?:该|原)?作者"
    r"|[未非][经經][^。]{0,24}(?:授[权權]|[许許]可|允[许許]|同意)[^。]{0,24}(?:[转轉][载載]|[复複][制製])"
    r"|[转轉][载載][时時]?[务務]?[请請必]?(?:[注註]明|[联聯][系繫])|如(?:有|涉及?)侵[权權]"
    r"|不[构構]成[^，。]{0,8}投[资資]建[议議]|[请請]勿[转轉][载載]|[仅僅]供.{0,4}[参參]考|版[权權][归歸]"
    r"|不得以任何(?:方式|形式)|(?:自行|不)承[担擔].{0,8}[责責风風后。]|[传傳][递遞]更多(?:的)?[信资資]"
)
_SELF_REFERENCE = lazy_regex(
    r"此文|本(?:文|[网網]|站|作品|稿|平台|[报報]|[号號])|作者|稿件|[内內]容|原[创創]|[删刪]除|出[处處]|版[权權]所有"
)
_DISCLAIMER_HEADING = lazy_regex(r"【?(?:(?:免[责責]|版[权權]|特别)\w{0,3}[声聲]明|Disclaimer)[:：】]?")
_DISCLAIMER_OPENINGS = ("©", "copyright ©", "copyright (c)", "copyright 19", "copyright 20", "disclaimer:")
_DISCLAIMER_PHRASES = (
    "rights reserved",
    "rechte vorbehalten",
    "droits réservés",
    "derechos reservados",
    "site uses cookies",
    "we use cookies",
    "protected by recaptcha",
    "may not be published",
    "may not be reproduced",
    "affiliate commission",
    "may earn a",
    "informational purposes only",
    "not necessarily reflect",
)
_EDITOR = lazy_regex(
    r"\W{0,3}(?:(?:[责責]任|本文|值班|[执執]行|[网網][站络]|[实實][习習]|本期|流程)?[编編]\s?[辑輯]|[责責]\s?[编編]"
    r"|校\s?[对對]|[审審]\s?[核校]|[监監][制製]|[终初复一二三]审|主[编編]|[编編][审審]|[签簽][发發]|排版)\s?[:：|｜丨/\s]"
)
_CREDIT = lazy_regex(
    r"\W{0,2}(?:(?:本文|文章|信息|稿件|[资資]料)?(?:[来來]源(?:于?(?:微信)?公众号)?|作者)"
    r"|(?:[发發][布佈]|更新)(?:[时時][间間]|日期))\s?[:：|｜︱]"
)
_MORE = lazy_regex(
    r"\W{0,4}(?:(?:相[关關]|延伸|推[荐薦]|[热熱][门門点點]|更多|精彩|往期|[扩擴]展|最新)"
    r"(?:[阅閱][读讀]|新[闻聞]|[报報][道導]|文章|[链鏈連][接結]|推[荐薦]|[资資][讯訊]|[内內]容|[专專][题題]"
    r"|[视視]频|回顾|稿件|[评評][论論]|搜索)|猜你喜[欢歡]|[网網]友[评評][论論]"
    r"|[你您](?:可能|也许|还)[^，。]{0,4}(?:喜[欢歡]|[兴興]趣|想看)[^，。]{0,4}"
    r"|related(?: \w+)?|(?:read|see) (?:more|also|next)|also read|more (?:on this.{0,10}|stories|news)"
    r"|more from .{1,30}|recommended(?: \w+){0,2}|you (?:may|might) (?:also )?like|most (?:read|popular)"
    r"|trending(?: \w+)?|don.t miss|(?:\d+ )?comments?|leave a (?:reply|comment)|about the author"
    r"|share this(?: \w+)?|like this|lesen sie auch|mehr zum thema|auch interessant|(?:[àa] )?lire aussi"
    r"|lee también|leggi anche|leia (?:também|mais)|lees ook|читайте также|関連記事|관련\s?기사)\W{0,4}$"
)
_TAGS = (
    r"(?:(?:本文|文章)?(?:[关關][键鍵][词詞字]|[标標][签簽籤])"
    r"|tags?|topics|filed under|categories|posted in)\s?[:：]"
)
_TAG_LIST = lazy_regex(_TAGS)
_TOOL = lazy_regex(
    r"\W{0,3}(?:[上下前后]一(?:篇|[条條则則页頁张](?:新闻)?(?:\W|$))|分享(?:到|至|工具|本文|\W*$)"
    r"|(?:微信)?[扫掃](?:一[扫掃]|描?.{0,4}二[维維][码碼]|[码碼])\W?(?:[关關]注|下载|查看|阅读|分享|[在用]?手机|加|$)"
    f"|{_TAGS}"
    r"|[请請]?[点點][击擊](?:[进進]入|查看|[这這]里|此[处處]|[图圖]片|下[载載]|[关關]注|[阅閱][读讀]|上方)"
    r"|(?:[欢歡]迎|敬请|请|[長长]按)(?:[关關]注|下[载載]|识别)[^，。]{0,16}(?:微信|公[众眾][号號]|客[户戶]端|码|app)"
    r"|[关關]注.{0,4}公[众眾][号號].{2,16}更多|(?:[当當]前|您的|您?所在的?|您?[现現]在的)位置|字[号號体體]\s?[:：]"
    r"|返回[^，。]{0,6}，?(?:查看更多|首[页頁]|[顶頂]部|列表)"
    r"|(?:打印|列印|[关關][闭閉]|收藏)(?:本[页頁文]|此[页頁]|窗口|[\s|】\]])|[第共]\s?\d+\s?[页頁]"
    r"|(?:[广廣]告|advert(?:isement|ising)?|ad|anzeige|werbung|publicit[éà]|publicidade?|реклама|sponsored"
    r"|share|print|tweet|loading|正文|打印|[纠糾][错錯]|我要[评評][论論]|[图圖]集|.{0,4}加载中.{0,6}"
    r"|(?:story|article) continues.{0,40}|continue reading.{0,20}|advertisement.{0,40}continue.{0,20})\W*$"
    r"|(?:sign up|subscribe) (?:for|to|now|here|today)\b|click here\b"
    r"|follow (?:us|@?\w+(?: \w+){0,3}) on (?:twitter|x\b|facebook|instagram)"
    r"|(?:read more|read also|also read|read|related|see also|watch|more|lesen sie auch)\s?[:|])"
)
_BUTTON = lazy_regex("字[体號号體]|收藏|微[博信]|分享|打印|[评評][论論]|举报|[关關][闭閉]")
_INVITATION = lazy_regex(
    r"newsletter|subscri|sign up|\bfollow\b|e-?mail us|contact (?:us|the)|reached at|\w@\w|click here|our app"
    r"|whatsapp|telegram|abonn|folgen sie|suscr[ií]b|[扫掃][码碼描]|二[维維][码碼]|公[众眾][号號]"
    r"|下[载載].{0,12}(?:app|客[户戶]端)|更多.{0,20}(?:[请請]|[点點][击擊]|[关關]注|[尽盡]在)"
    r"|(?:追蹤|了解|获取)更多|[订訂][阅閱]"
)
_SCAN = lazy_regex(
    r"[扫掃]一[扫掃]|(?:[扫掃][码碼描]|[长長]按|识别).{0,10}(?:[关關]注|下[载載]|二[维維][码碼])"
)
_DETAIL = lazy_regex(
    r"(?:[来來]源于?(?:(?:微信)?公众号)?|作者|[时時][间間]|日期|[发發][布佈表稿]\w{0,2}|[浏瀏][览覽]\w{0,2}|[点點][击擊]\w{0,2}"
    r"|[阅閱][读讀]\w?|出[处處]|稿源|字[号號体體]|^[频頻]道|^[栏欄]目)\s?[:：]"
    r"|^(?:by|von|par|por|written by|posted|published|(?:last )?updated)\b|\d min(?:ute)?s? read"
)
_DATE = lazy_regex(
    r"(?:19|20)\d\d\s?[-/.年]\s?\d\d?\s?[-/.月]\s?\d|\d[./]\s?\d\d?[./]\s?(?:19|20)\d\d|\d:\d\d"
    r"|\d(?:st|nd|rd|th)?,? (?:\w{3,10}\.?,? )?(?:19|20)\d\d|\d ?(?:小时前|分钟前|天前|\w{3,7} ago)"
)
_BLANK = lazy_regex(r"\$\{[\w.+$ \[\]]{1,80}\}|\{\{[#/=]? ?[a-zA-Z$][ -z|]{0,80}\}\}|</?#[a-z]{2,8}\b|<%[= ]")
_DANGLING = lazy_regex(r"\W*(?:(?:版权)?[声聲]明|(?:编辑)?推[荐薦]|简介|[标標][签籤]|[评評][论論])\W*")
_PROFILE_LINK = lazy_regex(r"[\[(（](?:微博|博客|股吧)[\])）]")
_DEBRIS = lazy_regex(r'(?<![a-z])(?:[a-z-]{2,20}="[^"]{0,300}" ?){1,8}>|^[^"\s]{0,30};"> ?')
_DAY = lazy_regex(r"\W?(?:\d{2,4}[-/.年])?\d\d?[-/月]\d\d?|\W?\d{4}\.\d\d?\.\d|\d\d:\d\d")
_PAGER = lazy_regex(
    r"(?:[\d\W]|[首尾末上下一第共页頁]|next|prev(?:ious)?|pages?|of)++|(?:[\[【]\w{1,6}[\]】] ?){4,}"
)


def size_of(text: str) -> int:
    """How much a text says, in Latin letters; a Chinese character says about three."""
    return len(text) if text.isascii() else len(text.encode(errors="ignore"))


def is_east_asian(text: str) -> bool:
    return not text.isascii() and _IDEOGRAPHS.search(text) is not None


def has_sentence_marks(text: str) -> bool:
    return _SENTENCE_MARK.search(text) is not None


def ends_sentence(text: str) -> bool:
    return text.rstrip(_CLOSERS).endswith(_SENTENCE_ENDS)


def is_disclaimer(text: str) -> bool:
    if len(text) > MAX_FURNITURE:
        return text.startswith(("免责声明", "免責聲明", "【免责声明", "版权声明", "Disclaimer:"))
    if not text.isascii() and _DISCLAIMER_HINT.search(text):
        if _DISCLAIMER.search(text):
            return True
        if (len(text) < 20 or _SELF_REFERENCE.search(text)) and _RESERVATION.search(text):
            return True
    if " " not in text and not text.startswith("©"):
        return False
    text = text.lower()
    return text.startswith(_DISCLAIMER_OPENINGS) or any(map(text.__contains__, _DISCLAIMER_PHRASES))


def heads_a_disclaimer(text: str) -> bool:
    return len(text) < MAX_HEADING and _DISCLAIMER_HEADING.fullmatch(text) is not None


def is_editor_line(text: str) -> bool:
    return len(text) < 60 and not text.isascii() and _EDITOR.match(text) is not None and "。" not in text


def is_credit(text: str) -> bool:
    """Such as 来源：某报, on a line of its own."""
    return len(text) < 60 and _CREDIT.match(text) is not None and "。" not in text


def announces_other_stories(text: str) -> bool:
    """A heading such as 相关阅读 or "Related", or the one above the comments."""
    return len(text) < 45 and _MORE.match(text.lower()) is not None


def is_tool(text: str) -> bool:
    """Sharing, tags, the way to other pages, an advert's label."""
    return size_of(text) < MAX_TOOL and (_TOOL.match(text.lower()) is not None or is_unfolding_control(text))


def lists_tags(text: str) -> bool:
    return _TAG_LIST.match(text[:20].lower()) is not None


def is_toolbar(text: str) -> bool:
    """The labels of several buttons, run together."""
    return len(text) < 60 and len(set(_BUTTON.findall(text))) > 2 and not has_sentence_marks(text)


def is_invitation(text: str) -> bool:
    """Asks the reader to follow, subscribe or write. Stories use these words too, so it is weak evidence."""
    return size_of(text) < 260 and _INVITATION.search(text.lower()) is not None


def asks_to_scan(text: str) -> bool:
    """The label of a QR code."""
    return len(text) < 30 and "。" not in text[:-1] and _SCAN.search(text) is not None


def is_template_code(text: str) -> bool:
    """Markup with blanks for a script to fill."""
    return ("{" in text or "<" in text) and _BLANK.search(text) is not None


def has_date(text: str) -> bool:
    """A time of day alone, as in a live report, is not one."""
    return any(":" not in found for found in _DATE.findall(text))


def is_day(text: str) -> bool:
    return len(text) < 22 and _DAY.match(text) is not None


def is_dangling_label(text: str) -> bool:
    """It heads something that is no part of the story."""
    return len(text) < 12 and _DANGLING.fullmatch(text.replace(" ", "")) is not None


def without_profile_links(text: str) -> str:
    """Portals put a link such as [微博] after a name."""
    return _PROFILE_LINK.sub("", text) if "博" in text or "吧" in text else text


def without_debris(text: str) -> str:
    """The end of a tag whose start a site's own rewriting has broken."""
    return _DEBRIS.sub("", text) or text if '">' in text and "<" not in text else text


def is_pager(text: str) -> bool:
    return len(text) < 80 and _PAGER.fullmatch(text.lower()) is not None


def is_detail(text: str) -> bool:
    """A byline, or a line with the date or source."""
    if len(text) > 140 or "。" in text or (len(text) > 40 and (ends_sentence(text) or "！" in text)):
        return False
    if _DETAIL.search(text.lower()):
        return True
    is_sentence = "，" in text or (ends_sentence(text) and not text.endswith(".m."))
    return len(text) < 80 and not is_sentence and _DATE.search(text) is not None
