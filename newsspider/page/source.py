"""The 来源: the outlet that a story is credited to."""

import re
from collections.abc import Iterator

from newsspider.page.byline import NEXT_FIELD
from newsspider.page.dates import mentions
from newsspider.page.lines import Line
from newsspider.page.metadata import Metadata, tidy
from newsspider.page.surroundings import Surroundings

_LABEL = re.compile(
    # The source of a picture or of figures is not the story's.
    r"(?<![图圖][片表])(?<!数据|视频|封面|题图|资金|经费)(?:[来來]\s?源[于於]?\s?[:：/|丨｜]|(?:稿源|出处|出處|来自|转自|转载自|供稿单位|供稿|发布机构|出所)\s?[:：]|^摘自[:：]?)"
    r"|(?:^|(?<=[\s\d(（\[【]))(?:文章|信息|稿件|新闻|本文)?[来來]源[于於]?(?!.*[，。])"
    r"|(?:^|(?<=[\s|(]))(?i:source|quelle|fuente|fonte) ?[:：]"
)
_END = re.compile(
    r"[|｜丨\[\]【】。，；;]|作\s?者|记者|記者|通讯员|\S{1,4}[:：]|\s[·•/-]\s|\s(?:By|Editor)\b|(?<![\x00-\x7f]) | (?![\x00-\x7f])"
)
_METAS = ("contentsource", "source", "mediaid", "article:source", "og:source")
_OUTLET = re.compile(
    r"[\w·.-]{1,14}(?:[网網报報社台刊]|在线|新闻|新聞|财经|科技|娱乐|体育|客户端|杂志|频道|发布|之声|观察|视频|传媒)(?:[(（]\w{2,6}[)）])?"
)
_NOT_A_NAME = re.compile(r"未知|不详|暂无|无|资料图片?|null|none|unknown|https?://.*|[\d\W]*", re.I)
_FURNITURE = re.compile(
    r"看|扫码|分享|评论|評論|字[号體体]|佚名|打印|收藏|关注|举报|下载|原创|正文|首页|返回|相关|更多|阅读|浏览|点击|时间|日期|编辑|作者|记者|^[大中小]$"
)
_SOURCE_NODES = (
    '[class*="source" i], [id*="source" i], [id*="media_name"], [class*="laiyuan"], [class*="origin"]'
)


def find_source(
    metadata: Metadata, around: Surroundings, paragraphs: list[str], language: str | None
) -> tuple[str | None, str]:
    """The name, and where it was found."""
    for name, origin in _candidates(metadata, around, paragraphs, language):
        if not _NOT_A_NAME.fullmatch(name) and len(name) <= 50:
            return name, origin
    return None, ""


def _candidates(
    metadata: Metadata, around: Surroundings, paragraphs: list[str], language: str | None
) -> Iterator[tuple[str, str]]:
    yield from ((name, "label by the headline") for name in _labelled(around.head))
    if language == "zh":
        yield from ((name, "name beside the date") for name in _unlabelled(around.head, sure=True))
    yield from ((name, "label by the headline") for name in _labelled(around.above))
    for name in _METAS:
        yield tidy(metadata.metas.get(name)), f"meta {name}"
    yield metadata.paper.get("source") or metadata.paper.get("sourcename", ""), "enpproperty source"
    # Below a Western text, "Source:" mostly belongs to a chart or a footnote.
    foot = [line for line in around.foot if language == "zh" or re.match(r"\(?Source: \D{2,30}$", line.text)]
    yield from ((name, "label below the text") for name in _labelled(foot))
    if paragraphs and (
        match := re.search(r"[(（【][^(（【]{0,4}[来來]源[:：].{2,30}$", paragraphs[-1][-40:])
    ):
        yield _name(re.split("[:：]", match[0], maxsplit=1)[1]), "label below the text"
    if language == "zh":
        yield from ((name, "name beside the date") for name in _unlabelled(around.head, sure=False))


def _labelled(lines: list[Line]) -> Iterator[str]:
    for index, line in enumerate(lines):
        if label := _LABEL.search(line.text):
            rest = line.text[label.end() :]
            if not rest.strip() and index + 1 < len(lines) and len(lines[index + 1].text) < 20:
                # A table cell or a block of its own holds the value.
                rest = "" if _FURNITURE.search(lines[index + 1].text) else lines[index + 1].text
            yield _name(rest)


def _name(text: str) -> str:
    """The name that the text starts with."""
    text = NEXT_FIELD.split(text.lstrip(" :："))[0]
    name = _END.split(text)[0].strip(" -/·,(（")
    if not re.search("[(（]", name):
        name = re.split("[)）]", name)[0]
    return name[1:-1] if re.fullmatch("《[^《》]+》", name) else name


def _unlabelled(lines: list[Line], sure: bool) -> Iterator[str]:
    """A name on the date's line or next to it: one that reads or is marked as an outlet's, or else any."""
    for index, line in enumerate(lines[:8]):
        if not (found := mentions(line.text, None)):
            continue
        texts = [line.text[found[0].end :], line.text[: found[0].start]]
        beside = lines[index + 1 : index + 2] + lines[max(index - 1, 0) : index]
        if sure:
            for near in (line, *beside):
                for node in near.node.css(_SOURCE_NODES)[:3]:
                    name = _name(tidy(node.text()))
                    if name in near.text and not _FURNITURE.search(name):
                        yield name
            texts += [near.text for near in beside if len(near.text) < 16]
        for text in texts:
            for word in re.split(r"[\s|｜·╱]+", text.strip(" |｜·"))[:3]:
                if re.search("[:：]$", word):
                    break
                if not _FURNITURE.search(word) and (
                    _OUTLET.fullmatch(word) if sure else re.fullmatch(r"[^\W\d]{4,12}", word)
                ):
                    yield word
        return
