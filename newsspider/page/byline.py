"""Who wrote the story. Editors, photographers and proof-readers are not its authors."""

import re
from collections.abc import Iterator

from newsspider.page.document import Document
from newsspider.page.metadata import Metadata, tidy
from newsspider.page.surroundings import Surroundings

MAX_AUTHORS = 12

_HAN = "\u3400-\u9fff"
_HAS_HAN = re.compile(f"[{_HAN}]")
# Where a credit ends: the label of another field, or a date.
NEXT_FIELD = re.compile(
    r"(?:责任|責任|值班|执行|本文|网站|网络|见习|实习)?(?:编辑|編輯)|责编|責編|[审審][核校稿]|[初复终一二三]审|校对|签发|监制|主编|录入"
    r"|(?:文章|信息|稿件|新闻|本文|内容|资料|图片)?[来來]源|稿源|出处|手机[版看]|(?:发布|發布|發佈|发表|更新|添加)?(?:时间|時間|日期)\s?[:：]"
    r"|发[布表](?:时间|日期|于|者|人|机构)|(?:浏览|瀏覽|点击|點擊|阅读|閱讀|访问|人气|评论|热度)(?:[量数數率]|次数|人数)?\s?[:：(（\d]"
    r"|(?:浏览|点击|阅读|访问)(?:次数|[量数])|字[号號体體]|分享|打印|收藏|我要|我有话说|[摄攝]影\s?[:：/]|原标题|关键[词字]|栏目[:：]|分类[:：]"
    r"|(?:19|20)\d\d\s?[-/.年]|\d\d?[-月]\d\d?|\d\d?:\d\d|\d+\s?(?:小时|分钟|天)前|[昨今前]天"
)
_ROLE = r"(?:(?:实习|见习|特约|首席|特派|本报|高级|全媒体|融媒体?)?(?:记者|記者)|通讯员|通訊員|实习生|[撰供]稿人?|作者|评论员|撰文|编译|編譯)"
_ROLE_MARK = re.compile(
    rf"(?:^|(?<=[\s、，,；;/]))[{_HAN}A-Za-z0-9·]{{0,14}}?(?:记者|記者)|{_ROLE}|^文(?:字|/图)?(?=\s?[:：/／|丨｜])"
)
_LABELLED = re.compile(
    r"(?:作\s?者|撰[稿文]人?|执笔人?|(?<![\w/])文(?:字|/图)?(?=\s?[/／|丨｜:：]))\s?[:：/／|丨｜]\s?(?P<after>.{0,80})"
    r"|(?<![摄攝]影)(?:记者|記者|通讯员|通訊員)(?P<named>[\s:：/／].{1,80}|[^\s，。]{2,3}(?:[/／、 ].{0,40})?$)"
)
_IN_BRACKETS = re.compile(r"[（(【〔\[]([^（()）【】〔〕\[\]]{2,80})[）)】〕\]]")
_REPORTER = re.compile(r"(?<![摄攝]影)(?:记者|記者|通讯员|通訊員|作者[:：\s]|^文[/／])")
_PHOTO_CREDIT = re.compile(r"[摄攝](?![影像])|[摄攝]影\W?$")
_WIRE_OPENING = re.compile(rf"[电電讯訊]\s?(?:记者|記者)\s?([{_HAN}、 ]{{2,20}}?)\s?(?:报道|報導)")
_FILED_FROM = re.compile(
    rf"(?:[/／][{_HAN}]{{0,8}}|(?<=[{_HAN}]{{3}})[{_HAN}]{{2,4}}(?=\d)|\s[{_HAN}]{{0,4}})?(?:\d{{1,2}}日[专專]?[电電]|报道|報導|報道).*"
)
_CHINESE_MARKS = re.compile(r"[\s、，,；;/／|｜丨:：&]+")
_NOT_A_NAME = re.compile(
    r"^(?:佚名|未知|不详|匿名|本站|原创|管理员|无|等|文|图|摄|完|整理|综合|admin\w*|no author|about the author|unknown|null|none|author|staff)$|[会會]$",
    re.I,
)

_BY = re.compile(
    r"^(?:(?:written|posted|reported|story|words|reporting|published) )?(?:by|von|par|por|door|av|af|di|текст|автор|autor(?:in)?|authors?)\b:? ",
    re.I,
)
_WESTERN_MARKS = re.compile(r"\s?[,;/&、]\s?| (?:and|und|et|y|e|en|og|och|with) ")
_WESTERN_END = re.compile(
    r"\s?[|•·(\d]| [-–—] |\s(?:on|in|for|at|am|updated|published|publiziert|posted|source|date)\b|\s@"
    r"|\s(?:Updated|Published|Posted|Source|Date)\b"
    r"|\s(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.? \d"
)
_JOB = re.compile(r"\b(?:editor|correspondent|reporter|writer|contributor|columnist|photographer)s?$", re.I)
_AUTHOR_METAS = (
    "author",
    "article:author",
    "parsely-author",
    "sailthru.author",
    "dc.creator",
    "byl",
    "citation_author",
)
_AUTHOR_NODES = '[rel~="author"], [itemprop~="author"], [class*="author" i], [class*="byline" i]'


def find_authors(
    document: Document, metadata: Metadata, around: Surroundings, paragraphs: list[str], language: str | None
) -> tuple[list[str], str]:
    """The names, and where they were found."""
    # On Chinese pages the metas mostly name the site or the editor.
    if language == "zh":
        found = [
            _labelled(around),
            _signed(paragraphs),
            _in_json_ld(metadata, language),
            _by_line(around),
        ]
    else:
        found = [_in_json_ld(metadata, language), _in_metas(metadata), _by_line(around), _marked_up(around)]
    for finder in found:
        for names, origin in finder:
            if names:
                return names, origin
    return [], ""


def split_authors(text: str) -> list[str]:
    """The names in a byline such as `作者：甲、乙 来源：某报` or `By A and B`."""
    text = tidy(text)[:300]
    names = _chinese_names(text) if _HAS_HAN.search(text) else _western_names(text)
    return _unique(names)


def _unique(names: list[str]) -> list[str]:
    return list(dict.fromkeys(name for name in names if name and not _NOT_A_NAME.search(name)))[:MAX_AUTHORS]


def _chinese_names(text: str) -> list[str]:
    text = text.strip("（()）【】[] ")
    if label := re.search(r"作\s?者\s?[:：]", text):
        text = text[label.end() :]
    text = NEXT_FIELD.split(re.split(r"[（(【\[）)】\]。]|\S{0,4}[摄攝]影|\s图\s?[/／:：]", text)[0])[0]
    text = _ROLE_MARK.sub(" ", _FILED_FROM.sub("", text))
    if not _HAS_HAN.search(text):
        return _western_names(text.strip(" :：/"))
    names: list[str] = []
    for word in _CHINESE_MARKS.split(text):
        # Two-character names are often spaced out to the width of three.
        if len(word) == 1 and names and len(names[-1]) == 1:
            names[-1] += word
        elif word:
            names.append(word)
    return [name for name in names if 2 <= len(name) <= 16 and not name.isdigit()]


def _western_names(text: str) -> list[str]:
    if text.startswith(("http", "www.", "@", "/")):
        return []
    text = _BY.sub("", text)
    end = _WESTERN_END.search(text, 2)
    names = [name.strip(" :") for name in _WESTERN_MARKS.split(text[: end.start()] if end else text)]
    return [name for name in names if 1 < len(name) < 50 and name.count(" ") < 6 and not _JOB.search(name)]


def _in_json_ld(metadata: Metadata, language: str | None) -> Iterator[tuple[list[str], str]]:
    names = metadata.names(metadata.article.get("author") or metadata.article.get("creator"))
    # A Japanese name has a space between its two parts.
    split = _western_names if language == "ja" else split_authors
    names = _unique([part for name in names for part in split(name)])
    if language == "zh":
        names = [
            name for name in names if len(name) <= 3 and not name.endswith(("社", "网", "报", "網", "報"))
        ]
    yield names, "JSON-LD author"


def _in_metas(metadata: Metadata) -> Iterator[tuple[list[str], str]]:
    for name in _AUTHOR_METAS:
        if name in metadata.metas:
            yield split_authors(metadata.metas[name]), f"meta {name}"


def _labelled(around: Surroundings) -> Iterator[tuple[list[str], str]]:
    for line in around.head + around.foot + around.above[:2]:
        if (match := _LABELLED.search(line.text)) and not _PHOTO_CREDIT.search(match[0]):
            names = split_authors(match["after"] or match["named"] or "")
            yield [name for name in names if match["after"] or _is_personal(name)], "byline"


def _signed(paragraphs: list[str]) -> Iterator[tuple[list[str], str]]:
    """（记者 甲 乙） at the start or the end of the text."""
    for text in [text[:120] for text in paragraphs[:4]] + [text[-90:] for text in paragraphs[-3:]]:
        for inside in _IN_BRACKETS.findall(text):
            if _REPORTER.search(inside) and not _PHOTO_CREDIT.search(inside):
                yield [name for name in split_authors(inside) if _is_personal(name)], "signature in the text"
        if match := _WIRE_OPENING.search(text):
            yield [name for name in split_authors(match[1]) if _is_personal(name)], "signature in the text"


def _is_personal(name: str) -> bool:
    return len(name) <= 4 or "·" in name or name.isascii()


def _by_line(around: Surroundings) -> Iterator[tuple[list[str], str]]:
    lines = around.head + around.above[:3]
    for index, line in enumerate(lines):
        text = line.text
        if _BY.fullmatch(text + " ") and index + 1 < len(lines):
            text += " " + lines[index + 1].text
        for part in re.split(r" [|·•–—-] |(?<=\d) (?=[Bb]y )", text):
            if _BY.match(part):
                yield [name for name in split_authors(part) if not name[0].islower()], "byline"


def _marked_up(around: Surroundings) -> Iterator[tuple[list[str], str]]:
    for line in around.head + around.above[:3]:
        nodes = line.node.css(_AUTHOR_NODES)[:MAX_AUTHORS]
        texts = [text for node in nodes if (text := tidy(node.text())) in line.text]
        innermost = [
            text for text in texts if not any(other and other != text and other in text for other in texts)
        ]
        yield _unique([name for text in innermost for name in split_authors(text)]), "author markup"
