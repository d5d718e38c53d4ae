"""The names of people in a credit line."""

import re
from collections.abc import Iterable

from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.metadata import tidy

MAX_NAMES = 12
HAN = "\u3400-\u9fff"

# Where a Chinese credit ends: the label of another field, or a date.
NEXT_FIELD = lazy_regex(
    r"(?:责任|責任|值班|执行|本文|网站|网络|见习|实习)?(?:编辑|編輯)(?!部)|责编|責編|[审審][核校稿]"
    r"|[初复终一二三]审|校对|签发|监制"
    r"|主编|录入|[选選组核发供][稿图](?:人|编辑)?\s?[:：]|美[编工]|排版|制图|[编編]审|统筹|策划\s?[:：]|(?:文章|信息|稿件|新闻|本文|内容|资料|图片)?[来來]源|稿源|出处|手机[版看]"
    r"|发[布表](?:时间|日期|于|者|人|机构)"
    r"|(?:[发發][布佈表稿文]|更新|添加|上传|创建|(?<!\S)\w\w)?(?:时间|時間|日期)\s?[:：]"
    r"|(?:浏览|点击|阅读|访问)(?:次数|[量数])"
    r"|(?:浏览|瀏覽|点击|點擊|阅读|閱讀|访问|人气|评论|热度)(?:[數率]|人数)?\s?[:：(（\d]"
    r"|字[号號体體]|分享|打印|收藏|我要|我有话说|[摄攝]影\s?[:：/]|原标题|关键[词字]|(?:栏目|分类)[:：]"
    r"|(?:19|20)\d\d(?:\s?[-/.年]|[01]\d{3})|\d\d?[-月]\d\d?|\d\d?:\d\d|\d{1,3}\s?(?:小时|分钟|天)前|[昨今前]天"
)
BY = lazy_regex(
    r"(?:(?:written|posted|reported|story|words|reporting|published) )?"
    r"(?:by|von|par|por|door|av|af|di|текст|автор|autor(?:in)?|authors?)\b:? ",
    re.I,
)

_HAS_HAN = lazy_regex(f"[{HAN}]")
_AUTHOR_LABEL = lazy_regex(r"作\s?者\s?[:：]")
_ASIDE = lazy_regex(r"[（(][^（()）]{1,40}[）)]")
# What stands before the reporter's name in a wire's opening.
_OPENING = lazy_regex(r"^\w{0,12}(?:[报報][道導]|[讯訊电電]|消息)[\s，]?(?=\w{0,6}(?:记者|記者))")
_CHINESE_END = lazy_regex(
    r"[（(【\[）)】\]。]|\s?[发發]自|(?:^|\s)\S{2,4}[/／][图圖摄攝]|\S{0,4}[摄攝]影|\s[图摄][片表]?\s?[/／:：](?!文)"
)
_ROLE = lazy_regex(
    # 记者 with the outlet and rank before it.
    rf"(?:^|(?<=[\s、，,；;/]))[{HAN}A-Za-z0-9·]{{0,14}}?(?:记者|記者)"
    r"|(?:特约|本报|实习)?(?:记者|記者|通讯员|通訊員|[实實][习習]生|[撰供]稿人?|执笔人?|(?<=..)原创$|撰文|编译|編譯)"
    r"|^(?:文[/／]图|图[/／]文)|^文字?(?=\s?[:：/／|丨｜])|[/／]文(?:[、/／]?[图圖摄攝])?(?!\w)|\s文[/／][图圖摄攝]"
    # A post or a rank, with the institution before it.
    rf"|[{HAN}]{{0,24}}(?:作者(?:署名)?|[评評][论論][员員]|[医醫][师生師]|教授|[导導][师師]|研究[员員]|分析师|律师)"
)
_FILED_FROM = lazy_regex(
    rf"(?:[/／][{HAN}]{{0,8}}|(?<=[{HAN}]{{3}})[{HAN}]{{2,5}}(?=\d)|\s[{HAN}]{{0,2}})?"
    rf"(?:\d{{1,2}}日[专專]?[电電]|[报報][道導]).*"
)
_CHINESE_MARKS = lazy_regex(r"[、，,；;/／|｜丨:：&○⊙□■◎●]+")
# Placeholders, and what follows 记者 in 记者注 or 记者会.
_NOT_A_NAME = lazy_regex(
    r"佚名|未知|不详|匿名|本站|原创|管理员|[无等文图摄完注按]|.*(?:整理|综合|[会會完])|微[博信]"
    r"|admin\w*|no author|about the author|unknown|null|none|author|staff",
    re.I,
)
_SURNAMES = frozenset(
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈姚卢姜崔钟谭陆"
    "汪范金石廖贾夏韦付傅方白邹孟熊秦邱江尹薛闫阎段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔向汤常温康施文牛樊葛邢安齐易"
    "乔伍庞颜倪庄聂章鲁岳翟殷詹申耿关兰焦俞左柳甘祝包宁尚符舒阮柯纪梅童凌毕单季裴霍涂成苗谷盛曲翁冉骆蓝路游辛靳管柴蒙"
    "鲍华喻祁蒲房滕屈饶解牟艾尤阳时穆农司卓古吉缪简车项连芦麦褚娄窦戚岑景党宫费卜冷晏席卫米柏宗瞿桂全佟应臧闵苟邬边卞"
    "張劉陳楊黃趙吳孫馬羅鄭謝許韓馮鄧蕭蔣葉蘇呂盧鍾譚陸賴"
)
# Beside a person's name, such a word is where they work, or a link's text.
_INSTITUTION = lazy_regex(rf"[{HAN}]{{3,}}[院学局司心所栏]|[{HAN}《》]{{8,}}")
_MAILBOX = lazy_regex(r"\S+@\S+ \((.+)\)")
_WESTERN_MARKS = lazy_regex(r"\s?[,;/&、]\s?| (?:and|und|et|en|og|och|with) | [ye] (?=\S+ \S)")
_WESTERN_END = lazy_regex(
    r"\s?[|•·(\d]| [-–—] |\s(?:on|in|for|at|am|publiziert)\b|\s@"
    r"|\s(?i:updated|published|posted|source|date)\b"
    r"|\s?(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.? \d"
)
_JOB = lazy_regex(r"\b(?:editor|correspondent|reporter|writer|contributor|columnist|photographer)s?$", re.I)


def split_authors(text: str) -> list[str]:
    """The names in a byline such as `作者：甲、乙 来源：某报` or `By A and B`."""
    text = tidy(text)[:300]
    return distinct(_chinese_names(text) if _HAS_HAN.search(text) else western_names(text))


def distinct(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(name for name in names if name and not _NOT_A_NAME.fullmatch(name)))[:MAX_NAMES]


def western_names(text: str) -> list[str]:
    if text.startswith(("http", "www.", "@", "/")):
        return []
    if mailbox := _MAILBOX.fullmatch(text):
        text = mailbox[1]
    if by := BY.match(text):
        text = text[by.end() :]
    if end := _WESTERN_END.search(text, 2):
        text = text[: end.start()]
    names = [name.strip(" :。") for name in _WESTERN_MARKS.split(re.sub(r", (?=[JS]r\b)", " ", text))]
    return [name for name in names if 1 < len(name) < 50 and name.count(" ") < 6 and not _JOB.search(name)]


def _chinese_names(text: str) -> list[str]:
    text = text.strip("（()）【】[] ")
    if label := _AUTHOR_LABEL.search(text):
        text = text[label.end() :]
    text = NEXT_FIELD.split(_CHINESE_END.split(_ASIDE.sub(" ", _OPENING.sub("", text)))[0])[0]
    text = _FILED_FROM.sub("", _ROLE.sub("、", text))
    parts = [part.strip() for part in _CHINESE_MARKS.split(text)]
    names = [
        name for part in parts for name in (_spaced(part) if _HAS_HAN.search(part) else western_names(part))
    ]
    if any(is_person(name) or len(name) == 2 for name in names):
        names = [name for name in names if not _INSTITUTION.fullmatch(name)]
    return [name for name in names if len(name) <= 24 and not name.isdigit()]


def is_person(name: str) -> bool:
    return 2 <= len(name) <= 3 and name[0] in _SURNAMES and name[-1] not in "网網报報社台市县省区"


def _spaced(part: str) -> list[str]:
    """Spaces part names, but a two-character name is often spaced out to the width of three."""
    names: list[str] = []
    for word in part.split():
        if len(word) == 1 and names and len(names[-1]) == 1 and names[-1] in _SURNAMES:
            names[-1] += word
        elif names and word.isascii() and (len(names[-1]) == 1 or names[-1].isascii()):
            names[-1] += f" {word}"
        else:
            names.append(word)
    return names
