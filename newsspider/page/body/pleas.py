"""What a publisher says for itself before and after a story: follow us, scan this, our accounts."""

from newsspider.page.lazy_regex import lazy_regex

MAX_PLEA = 200
# In so few words, a plea is one even in the middle of a story.
MAX_BRIEF_PLEA = 60
MAX_HANDLE = 60

_CHANNEL = (
    r"公[众眾][账帐]?[号號]|订阅号|微信|微博|二[维維][码碼]|[群吧][”」，,]|QQ群|[头頭][条條][号號]|客[户戶]端"
    r"|(?<![a-z])app(?![a-z])|facebook|[专專][页頁]|粉[丝絲][团團]"
)
_HAS_CHANNEL = lazy_regex(f"{_CHANNEL}|更多|我[们們]|[扫掃][码碼描一]|每[天日]")
_ASKS = lazy_regex(
    r"(?:[欢歡]迎|[请請]|记得|赶[紧快]|快[来到點]|别忘了?|[扫掃][码碼描一]|[长長]按|搜索)[^。！？]{0,20}?"
    r"(?:[关關]注|[订訂][阅閱]|加入|添加|识别|追蹤)"
    r"|^\W{0,3}(?:[关關]注|[订訂][阅閱]|追蹤|下[载載]).{0,30}更多|[关關]注我|加\w{0,6}微信"
    r"|微[博信][关關]注|更多.{0,12}[请請](?:访问|登[录陆]|[点點][击擊])"
)
_OFFERS = lazy_regex(
    r"(?:[点點][击擊]|猛?戳|按此)[^。]{0,6}(?:[阅閱][读讀]原文|免费|[详詳]情|我\W|like)"
    r"|(?:投稿|爆料|商务合作|广告合作)(?:[邮郵]箱|信箱|热线|请|[:：])|[欢歡]迎投稿|二[维維][码碼].{0,40}(?:打赏|赞赏)"
    r"|^公众号.{0,4}更新|[点點][击擊][:：]|(?:天猫|淘宝|京东|当当).{0,6}有售"
    r"|(?:[欢歡]迎|[请請])[关關]注(?!本|我们|后续|今|明|下|相关|最新)\w{3,10}[，！]"
)
_ACCOUNT = lazy_regex(
    r"\W{0,2}[\w《》]{0,12}(?:微信|微博|公[众眾][号號]|订阅号|[头頭][条條][号號]|QQ群)(?:[号號]|咨询)?\s?[:：][^，。！？]*$"
    r"|(?:[^，。]{0,8}(?:微信|微博|公[众眾][号號])[号號]?[:：][^，。]{1,24}[，。]){2,}$"
)
# A report tells of others' pleas, and a notice sends the public to a channel for its business.
_REPORTED = lazy_regex(r"^[“\"「]|记者|記者|表示|[说称說稱][，：]|提醒")
_BUSINESS = lazy_regex(
    r"[广廣]大|[请請]各|市民|居民|旅客|考生(?:可|请|须|应)|[办辦]理|[预預][约約]|[报報]名|[申缴][报请费]|查[询詢]"
)
_END_MARK = lazy_regex(r"(?i)[\W_]*(?:the)?end[\W_]*")
_DIVIDER = lazy_regex(r"[-_=*~—―－·•.▼▽↓👇\s]+")
_LEAD_IN = lazy_regex(r"[:：]$|(?:大家|您)[^。！？]*\w$")
_ADDRESSES_THE_READER = lazy_regex(r"您|[欢歡]迎|留言|[:：] ?[!-~]{6}|^\W?作者(?:简介|介绍)")


def is_plea(text: str) -> bool:
    """It asks the reader to follow, join, write or buy."""
    if len(text) > MAX_PLEA or text.isascii():
        return False
    text = text.lower().replace("qq", "QQ")
    is_asked = _HAS_CHANNEL.search(text) and _ASKS.search(text) and not _BUSINESS.search(text)
    return bool(is_asked or _OFFERS.search(text)) and not _REPORTED.search(text)


def without_closing_pleas(text: str) -> str:
    """For a caption or a description, where a plea has no line of its own."""
    while (end := max(text.rfind(mark, 0, -1) for mark in "。！？")) > 0 and is_plea(text[end + 1 :]):
        text = text[: end + 1]
    return text


def is_brief_plea(text: str) -> bool:
    return len(text) < MAX_BRIEF_PLEA and ("关注" in text or "關注" in text) and is_plea(text)


def names_an_account(text: str) -> bool:
    """Such as 微信号：qingxi."""
    return len(text) < MAX_HANDLE and _ACCOUNT.match(text) is not None and "来" not in text.partition("：")[0]


def is_end_mark(text: str) -> bool:
    return len(text) < 30 and _END_MARK.fullmatch(text.replace(" ", "")) is not None


def leads_in(text: str) -> bool:
    """It is there only for what follows it."""
    return _DIVIDER.fullmatch(text) is not None or (len(text) < 40 and _LEAD_IN.search(text) is not None)


def addresses_the_reader(text: str) -> bool:
    """Or gives a way to get in touch, or presents the author."""
    return len(text) < MAX_PLEA and _ADDRESSES_THE_READER.search(text) is not None
