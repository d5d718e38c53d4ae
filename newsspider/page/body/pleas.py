"""What a publisher says for itself before and after a story: follow us, scan this, our accounts."""

from newsspider.page.body.wording import is_east_asian
from newsspider.page.lazy_regex import lazy_regex

MAX_PLEA = 200
# In so few words, a plea is one even in the middle of a story.
MAX_BRIEF_PLEA = 60
MAX_HANDLE = 60
# Fewer characters before a plea only lead up to it.
MIN_TOLD = 20

_CHANNEL = lazy_regex(
    r"公[众眾][账帐]?[号號]|订阅号|微信|微博|二[维維][码碼]|[群吧][”」，,]|QQ群|[头頭][条條][号號]|客[户戶]端"
    r"|(?<![a-z])app(?![a-z])|facebook|[专專][页頁]|粉[丝絲][团團]|[扫掃][码碼描一]"
)
_PROMISE = lazy_regex(
    r"更多.{0,8}(?:精彩|[资資][讯訊]|[内內]容|新[闻聞]|信息|消息|[图圖]片)|每[天日]|[关關]注我"
)
# The imperative. 邀请 and 申请 tell what somebody did.
_CALL = (
    r"(?:[欢歡]迎|(?<![邀申聘宴恳提])[请請](?![求假教了])|记得|赶[紧快]|快[来到點]|别忘了?|[扫掃][码碼描一]|[长長]按"
    r"|搜索(?=[“《「]|公众号))[^。！？]{0,20}?"
)
_ASKS_TO_FOLLOW = lazy_regex(
    f"{_CALL}(?:[关關]注|[订訂][阅閱]|追蹤)"
    r"|^\W{0,3}(?:[关關]注|[订訂][阅閱]|追蹤|下[载載]).{0,30}更多"
    r"|[关關]注我[们們]?(?:[吧就哦]|，.{0,10}(?:更多|每天))"
    r"|微[博信][关關]注[@：]|更多.{0,12}[请請](?:访问|登[录陆]|[点點][击擊])"
)
_ASKS_TO_JOIN = lazy_regex(f"{_CALL}(?:加入|添加|识别)" r"|加\w{0,8}微信号? ?[（(:：] ?[a-z]")
_OFFERS = lazy_regex(
    r"(?:[点點][击擊]|猛?戳|按此)(?:查看|了解|立即)?(?:[阅閱][读讀]原文|免费|[详詳]情|我\W| ?like)"
    r"|[点點][击擊][:：]\D"
    r"|(?:投稿|爆料|合作)(?:[邮郵]箱|信箱|热线)[:：]|[欢歡]迎投稿|二[维維][码碼].{0,40}(?:打赏|赞赏)"
    r"|^公众号.{0,4}更新|(?:天猫|淘宝|京东|当当).{0,6}有售，?[感欢]"
    r"|(?:^|[，。…])(?:[欢歡]迎|[请請])[关關]注(?!本|后续|[今明][天日晚]|下[期周]|相关|最新)\w{2,10}[，！]"
)
# 微博： before Chinese words may head a part of a round-up.
_ACCOUNT = lazy_regex(
    r"(?!微[信博][:：][^ -~])\W{0,2}[\w《》]{0,12}(?:微信|微博|公[众眾][号號]|订阅号|[头頭][条條][号號]|QQ群)"
    r"(?:[号號]|咨询)?\s?[:：][^，。！？]*$"
)
_ACCOUNTS = lazy_regex(
    r"(?:[^，。]{0,8}(?:微信|微博|公[众眾][号號])[号號]?[:：][^，。]{1,24}(?:[，。]|$)){2,}"
)
# A report tells of others' pleas, and a notice sends the public to a channel for its business.
_REPORTED = lazy_regex(r"^[“\"「]|记者|記者|表示|[说称說稱][，：]|提醒")
_BUSINESS = lazy_regex(
    r"[广廣]大|[请請]各|市民|居民|旅客|考生(?:可|请|须|应)|[办辦]理|[预預][约約]|[报報]名|[申缴][报请费]|查[询詢]"
    r"|师生|同学|参[会赛]"
)
_OF_A_NOTICE = lazy_regex(
    r"(?:联系人|(?:联系|咨询)电话)\s?[:：]|[\d〇一二三四五六七八九十]{4} ?年.{1,3}月.{1,4}日$"
)
_PAUSE = lazy_regex(r"[。！？][”]? ?|(?<=[）)]) ")
_END_MARK = lazy_regex(r"(?i)[\W_]*(?:the)?end[\W_]*")
_DIVIDER = lazy_regex(r"[-_=*~—―－·•.▼▽↓👇\s]+")
_LEAD_IN = lazy_regex(r"[:：]$|(?:大家|您)[^。！？]*\w$")
_ADDRESSES_THE_READER = lazy_regex(r"您|[欢歡]迎|留言|[:：] ?[!-~]{6}|^\W?作者(?:简介|介绍)")


def is_plea(text: str) -> bool:
    """It asks the reader to follow, join, write or buy."""
    if len(text) > MAX_PLEA or not is_east_asian(text):
        return False
    text = text.lower().replace("qq", "QQ")
    has_channel = _CHANNEL.search(text)
    to_follow = (has_channel or _PROMISE.search(text)) and _ASKS_TO_FOLLOW.search(text)
    is_asked = (to_follow or (has_channel and _ASKS_TO_JOIN.search(text))) and not _BUSINESS.search(text)
    return bool(is_asked or _OFFERS.search(text)) and not _REPORTED.search(text)


def before_the_plea(text: str) -> str:
    """A paragraph or a caption may tell some of the story first. Empty where it is all plea."""
    if not is_plea(text[-MAX_PLEA:]):
        return text
    cuts = [match.end() for match in _PAUSE.finditer(text, max(len(text) - MAX_PLEA, 0))]
    fitting = (cut for cut in reversed(cuts) if is_plea(text[cut:]) and not is_plea(text[:cut][-MAX_PLEA:]))
    own = text[: next(fitting, 0 if len(text) <= MAX_PLEA else len(text))].rstrip()
    is_of_the_plea = _CHANNEL.search(own.lower()) or own.count("（") > own.count("）")
    return "" if is_of_the_plea and len(text) <= MAX_PLEA else own


def is_all_plea(text: str) -> bool:
    return is_plea(text) and (len(own := before_the_plea(text)) < MIN_TOLD or addresses_the_reader(own))


def is_brief_plea(text: str) -> bool:
    """Or a row of accounts."""
    if len(text) >= MAX_BRIEF_PLEA or text.isascii():
        return False
    if "微" in text and _ACCOUNTS.fullmatch(text):
        return True
    return ("关注" in text or "關注" in text) and is_all_plea(text)


def names_an_account(text: str) -> bool:
    """Such as 微信号：qingxi."""
    return len(text) < MAX_HANDLE and _ACCOUNT.match(text) is not None and "来" not in text.partition("：")[0]


def is_of_a_notice(text: str) -> bool:
    """Its contact or its date. The accounts beside them are its business."""
    return _OF_A_NOTICE.match(text) is not None


def is_end_mark(text: str) -> bool:
    return len(text) < 30 and _END_MARK.fullmatch(text.replace(" ", "")) is not None


def leads_in(text: str) -> bool:
    """It is there only for what follows it."""
    return _DIVIDER.fullmatch(text) is not None or (len(text) < 40 and _LEAD_IN.search(text) is not None)


def addresses_the_reader(text: str) -> bool:
    """Or gives a way to get in touch, or presents the author."""
    return len(text) < MAX_PLEA and _ADDRESSES_THE_READER.search(text) is not None
