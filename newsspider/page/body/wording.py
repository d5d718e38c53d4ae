"""What a line's own words say that it is: prose, or the furniture that surrounds a story."""

from functools import lru_cache

from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.visibility import is_unfolding_control

# Furniture is short: longer lines are not searched for it.
MAX_FURNITURE = 400
MAX_TOOL = 200

_IDEOGRAPHS = lazy_regex(r"[\u3400-\u9fff]{2}")
_SENTENCE_MARK = lazy_regex(r"[。，！？；、।॥۔،؟።]|[.,!?;](?:[\s\"'”’»)]|$)|[\u0e01-\u0e5b]{30}")
_SENTENCE_ENDS = tuple("。！？；.!?…।۔؟።")
_CLOSERS = " \"'”’“»«」』)）"

_DISCLAIMER = lazy_regex(
    r"^\W{0,2}(?:免[责責][声聲条條]|版[权權](?:[声聲]明|所有))"
    r"|ICP[备備证證]\s?\d|版[权權]所有\s?(?:[©(（\dA-Z]|，[未翻违]|$)|网站标识码|公网安备"
)
# Stories about copyright and politics say these things too, but not about themselves.
_RESERVATION = lazy_regex(
    r"(?:不代表|[仅僅]代表|[并並]不意味)[^，。]{0,16}(?:作者|[观觀][点點]|立[场場])|如(?:有|涉及?)侵[权權]"
    r"|(?:不得|[请請]勿|禁止|[严嚴]禁)[^，。]{0,8}[转轉][载載]|[转轉][载載].{0,3}(?:[注註]明|[联聯][系繫])"
    r"|不[构構]成[^，。]{0,8}建[议議]|版[权權][归歸]|不(?:保[证證]|承[担擔])"
)
_SELF_REFERENCE = lazy_regex(
    r"此文|^\W?\w{0,2}[声聲]明[:：】]|(?<![日基文版成根])本(?:文(?!件)|[网網]|站|稿|作品)|^\W?(?:[未非][经經]|[转轉][载載]).{0,14}$"
)
DISCLAIMER_HEADING = lazy_regex(r"【?(?:(?:免[责責]|版[权權]|特别)\w{0,3}[声聲]明|Disclaimer)[:：】]?$")
_WESTERN_DISCLAIMER = lazy_regex(
    r"^(?:©|copyright (?:©|\(c\)|\d)|disclaimer:)|rights reserved|rechte vorbehalten|droits réservés"
    r"|^(?:we|this (?:site|website|material|article))\b[^.]{0,60}"
    r"(?:uses? cookies|(?:earn|receive)s? (?:\w+ ){0,2}commission"
    r"|may not be (?:published|reproduced)|purposes only)"
)
_EDITOR = lazy_regex(
    r"\W{0,3}(?:(?:[责責]任|本文|值班|[执執]行|[网網][站络]|[实實][习習]|本期|流程)?[编編]\s?[辑輯]|[责責]\s?[编編]"
    r"|校\s?[对對]|[审審]\s?[核校]|[监監][制製]|主[编編]|[编編][审審]|[签簽][发發]|排版"
    # A court has a first and a second instance too, but no name follows.
    r"|[终初复一二三]审(?=\W+\w ?\w\w?\b))\s?[:：|｜丨/\s]"
)
_CREDIT = lazy_regex(
    r"\W{0,2}(?:(?:本文|文章|信息|稿件|[资資]料)?(?:[来來]源(?:于?(?:微信)?公众号)?|作者)"
    r"|(?:[发發][布佈]|更新)(?:[时時][间間]|日期))\s?[:：|｜︱]"
)
_MORE = lazy_regex(
    r"\W{0,4}(?:(?:相[关關]|延伸|推[荐薦]|[热熱][门門点點]|更多|精彩|往期)"
    r"(?:[阅閱][读讀]|新[闻聞]|[报報][道導]|文章|[链鏈連][接結]|推[荐薦]|[资資][讯訊]|[内內]容|[专專][题題]|回顾)"
    r"|猜你喜[欢歡]|[网網]友[评評][论論]|(?:the )?end"
    r"|related(?: \w+)?|(?:read|see) (?:more|also|next)|also read|more (?:on|from) .{1,30}"
    r"|recommended(?: \w+){0,2}|you (?:may|might) (?:also )?like|(?:\d+ )?comments?|about the author"
    r"|share this(?: \w+)?|lesen sie auch|mehr zum thema|(?:[àa] )?lire aussi|関連記事)\W{0,4}$"
)
_TOOL = lazy_regex(
    r"\W{0,3}(?:[上下前后]一(?:篇|[条條则則页頁张](?:新闻)?(?:\W|$))|分享(?:到|至|\W*$)"
    r"|(?:微信)?[扫掃](?:一[扫掃]|描?.{0,4}二[维維][码碼]|[码碼])\W?(?:[关關]注|下载|查看|阅读|分享|[在用]?手机|$)"
    r"|(?:相[关關]|延伸|推[荐薦])(?:[阅閱][读讀]|新[闻聞]|[报報][道導])\s?[:：】]"
    r"|(?:(?:本文|文章)?(?:[关關][键鍵][词詞字]|[标標][签簽籤])|tags?|topics|filed under)\s?[:：]"
    r"|[请請]?[点點][击擊](?:[进進]入|查看|[这這]里|此[处處]|[图圖]片|下[载載]|[关關]注|[阅閱][读讀]|上方)"
    r"|(?:[当當]前|您的|您?所在的?|您?[现現]在的)位置|字[号號体體]\s?[:：]"
    r"|返回[^，。]{0,8}，?(?:查看更多|首[页頁]|[顶頂]部|列表)"
    r"|(?:打印|列印|[关關][闭閉]|收藏)(?:本[页頁文]|此[页頁]|窗口|[\s|】\]])|[第共]\s?\d+\s?[页頁]"
    r"|(?:[广廣]告|advert(?:isement|ising)?|ad|anzeige|publicit[éà]|publicidade?|sponsored|share|print"
    r"|正文|.{0,4}加[载載]中|(?:story|article) continues.{0,40}|(?:back|return) to .{1,30})\W*$"
    r"|(?:sign up|subscribe) (?:for|to|now|here|today)\b|click here\b|follow (?:us|.{1,30}) on\b"
    r"|(?:read more|read also|also read|read|related|see also|watch|more|lesen sie auch)\s?[:|])"
)
# A publisher asks in its first words. A notice or a report tells who may follow a channel, and why.
_PLEA = lazy_regex(
    r"\W{0,3}(?:更多[^。]{0,12}[请請迎]|[欢歡]迎|[长長]按|[扫掃][码碼描])[^。，]{0,8}(?:[关關]注|[订訂][阅閱]|识别)"
    r"[^。，]{0,20}(?:微[信博]|公[众眾][号號]|客[户戶]端|二[维維][码碼]|@)[^。，]{0,20}\W*$"
)
_INVITATION = lazy_regex(r"newsletter|\bfollow (?:us|him|her|@)")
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
_DATED_HEADING = lazy_regex(r"\d日[^\s:：]*[\u4e00-\u9fff]{4}[^:：]*$")
_BLANK = lazy_regex(r"\$\{[\w.+$ \[\]]{1,80}\}|\{\{[#/=]? ?[a-zA-Z$][ -z|]{0,80}\}\}|</?#[a-z]{2,8}\b|<%[= ]")
_DAY = lazy_regex(r"\W?(?:\d{2,4}[-/.年])?\d\d?[-/月]\d\d?|\W?\d{4}\.\d\d?\.\d|\d\d:\d\d")
_PAGER = lazy_regex(
    r"(?=.*(?:[页頁]|next|prev|page))(?:[\d\W]|[首尾末上下一第共页頁]|next|prev(?:ious)?|pages?|of)++"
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


def is_furniture(text: str) -> bool:
    """Whether it reads like anything that a site puts around its stories."""
    return is_disclaimer(text) or (size_of(text) < MAX_TOOL and _is_short_furniture(text))


# A site's pages share most of their short lines.
@lru_cache(maxsize=4096)
def _is_short_furniture(text: str) -> bool:
    is_code = is_template_code(text) and not ends_sentence(text)
    return is_code or is_tool(text) or is_end_mark(text) or bool(_PLEA.match(text))


def is_end_mark(text: str) -> bool:
    """An editor's name, or the heading of other stories, of the comments or of a disclaimer."""
    return is_editor_line(text) or bool(DISCLAIMER_HEADING.match(text) or _MORE.match(text[:60].lower()))


def is_invitation(text: str) -> bool:
    """Asks the reader to follow or subscribe. Stories use these words too, so it counts only with a link."""
    return size_of(text) < 260 and _INVITATION.search(text.lower()) is not None


def asks_to_scan(text: str) -> bool:
    """The label of a QR code."""
    return len(text) < 30 and "。" not in text[:-1] and _SCAN.search(text) is not None


def is_disclaimer(text: str) -> bool:
    return _reserves_rights(text) if len(text) <= MAX_FURNITURE else bool(_DISCLAIMER.match(text))


@lru_cache(maxsize=1024)
def _reserves_rights(text: str) -> bool:
    if not is_east_asian(text) or text.startswith(("©", "Copyright")):
        return _WESTERN_DISCLAIMER.search(text.lower()) is not None
    return bool(_DISCLAIMER.search(text) or (_RESERVATION.search(text) and _SELF_REFERENCE.search(text)))


def is_editor_line(text: str) -> bool:
    return len(text) < 60 and not text.isascii() and _EDITOR.match(text) is not None and "。" not in text


def is_credit(text: str) -> bool:
    """Such as 来源：某报, on a line of its own."""
    return len(text) < 60 and _CREDIT.match(text) is not None and "。" not in text


def is_tool(text: str) -> bool:
    """Sharing, tags, the way to other pages, an advert's label."""
    if size_of(text) >= MAX_TOOL or text.endswith("。"):
        return False
    text = text.lower()
    return bool(_TOOL.match(text) or _PAGER.fullmatch(text)) or is_unfolding_control(text)


def is_template_code(text: str) -> bool:
    """Markup with blanks for a script to fill."""
    return ("{" in text or "<" in text) and _BLANK.search(text) is not None


def is_dateline(text: str) -> bool:
    """A time of day alone, as in a live report, is not one."""
    return is_detail(text) and any(":" not in found for found in _DATE.findall(text))


def is_dated_heading(text: str) -> bool:
    """Such as 5月6日全市交通运行情况, whose words go on from its date."""
    return _DATED_HEADING.search(text) is not None


def is_day(text: str) -> bool:
    return len(text) < 22 and _DAY.match(text) is not None


def is_detail(text: str) -> bool:
    """A byline, or a line with the date or source."""
    if len(text) > 140 or "。" in text or (len(text) > 40 and (ends_sentence(text) or "！" in text)):
        return False
    if _DETAIL.search(text.lower()):
        return True
    is_sentence = "，" in text or (ends_sentence(text) and not text.endswith(".m."))
    return len(text) < 80 and not is_sentence and _DATE.search(text) is not None
