"""The 来源: the outlet that a story is credited to."""

import re
from collections.abc import Iterable, Iterator, Sequence

from newsspider.page.dates import mentions
from newsspider.page.fields.names import NEXT_FIELD, is_person
from newsspider.page.fields.surroundings import Field, Surroundings, elements, pieces
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.lines import Line
from newsspider.page.metadata import Metadata, tidy
from newsspider.page.state.credits import OUTLET, account_in_data

MAX_LENGTH = 50
ACCOUNT = "the account that posted it"
BARE_NAME = "name beside the date"

_MAY_HOLD_LABEL = lazy_regex("[源处處自稿布供所媒]|ource|OURCE|uelle|uente|onte")
_LABEL = lazy_regex(
    # The source of a picture or of figures is not the story's.
    r"(?<![图圖][片表])(?<!数据|视频|封面|题图|资金|经费)"
    r"(?:[来來]\s?源[于於]?(?:\w{0,4}公众号)?\s?[:：/|丨｜]|"
    r"(?:稿源|出处|出處|来自|转自|转载自|出所|来源(?:单位|媒体|网站)|(?<!\w)媒体)\s?[:：]|^(?:摘|转载?)自[:：]?)"
    r"|(?:^|(?<=[\s\d(（\[【]))(?:文章|信息|稿件|新闻|本文)?[来來]源[于於]?(?!.*[，。]|\w{0,4}公众号[:：])"
    r"|(?:^|(?<=[\s|(]))(?i:source|quelle|fuente|fonte) ?[:：]"
)
_OFFICE_LABEL = lazy_regex(r"(?:供稿(?:单位|部门)?|发布(?:机构|单位|部门)|信息提供)\s?[:：]")
_END = lazy_regex(
    r"[|｜丨\[\]【】。，；;]|作\s?者|记者|記者|通讯员|撰稿|供稿|\s\S{1,6}[:：]|[^\s:：]{2}[:：]|\s[·•/-]\s"
    r"|暂无|我要|我来说|\s(?:By|Editor|Updated)\b|(?<![\x00-\x7f]) | (?![\x00-\x7f])"
)
_ANY_LABEL = lazy_regex(r"[\u4e00-\u9fff]{2,5} ?[:：]")
_CITED_TITLE = lazy_regex(r"《 ?([^《》 ]+) ?》(?=$|[\s\d(（)）\]】|]|第)")
_ADDRESS = lazy_regex(r"https?://[!-~]*")
_CLOSING_CREDIT = lazy_regex(r"(?:[(（【。]|据)[^(（【。图]{0,4}[来來]源[:：](.{2,30})$")
_WESTERN_CREDIT = lazy_regex(r"\(?Source: \D{2,30}$")
_QUOTED_NAME = lazy_regex(r"""["'](?:[来來]源[:：])?([\u4e00-\u9fff][^"'<>:：]{1,30})["']""")
_ANY_NAME = lazy_regex(r"(?![a-z]+$)[^\W\d]{4,12}")
_NOT_A_NAME = lazy_regex(
    r"icon|未知|不详|暂无|无|资料图片?|null|none|unknown|https?://.*|[\d\W]*|.*《[^》]*", re.I
)
_FURNITURE = lazy_regex(
    r"[机查观收在试]看|(?<!看)看(?:全文|大图|新闻)|扫码|分享|评论|評論|字[号體体]|佚名|打印|收藏|关注|举报|下载|^.{0,2}原创|正文|首页|返回|相关|更多|阅读|浏览|点击"
    r"|时间|日期|编辑|作者|记者|星期|发[布表]于|^[大中小]$|^发布$"
)
_METAS = ("contentsource", "source", "mediaid", "article:source", "og:source")
_MARKED = '[class*="source" i], [id*="source" i], [id*="media_name"], [class*="laiyuan"]'
_ACCOUNT_MARK = lazy_regex(r"(?:account|user|media|mp|nick|profile|wemedia|publisher|js)[-_]*name|nick", re.I)
_AUTHOR_MARK = lazy_regex(r"author[-_]*name|/(?:user|u|profile|media|account)/", re.I)
_ACCOUNT = lazy_regex(r"[\w·&.-]{2,20}(?: [\w·&.-]{1,12})?")
_NO_ACCOUNT = lazy_regex(
    r"关注|分享|评论|收藏|举报|作者|编辑|记者|粉丝|询价|咨询|对比|文章|登录|官方[账帐]号|创作者|^原创$|[前天]$"
)
_FOLLOW = lazy_regex(r"\W?(?:加|已)?(?:关注|關注|订阅)(?:作者|TA)?")
_PLACE = lazy_regex(
    r"(?:\s?\(|(?<=[网报社台刊闻线济经道端志])（)[\u4e00-\u9fff]{2,4}(?<![局委办厅部院版报网刊])[)）]$"
    r"|[\[(（](?:微博|博客|股吧)[\])）]"
)
_BLOG = lazy_regex(r" ?[-_|] ?(.{2,24}?)(?:的(?:博客|专栏))? ?[-_|] ?[^\W_]{0,6}(?:博客|部落格)园?")
# Where a story says that it was found, rather than who stands for it.
_VAGUE = frozenset(["网络", "互联网", "网络整理", "综合", "本站", "本网", "原创", "本站原创", "其他", "转载"])

_GIVEN_LABEL = lazy_regex(r"(?i)(?:\w{0,2}[来來]\s*源于?|source)\s*[:：]\s*")
_NEXT_LABEL = lazy_regex(r"\s\w{2,4}[:：]|(?:作者|责任编辑|编辑)[:：]")

# Each name with the line that prints it.
Names = Iterable[tuple[str, Line | None]]
Places = Iterator[tuple[Names, str]]


def find_source(
    metadata: Metadata, around: Surroundings, language: str | None, at: Sequence[Line] = ()
) -> Field:
    """`at` are the lines where the site's layout has its source."""
    found = _first(_placed(around, at)) if at else Field()
    if not found.line:
        found = _first(iter([(_labelled(around.head), "label by the headline")]))
    if found.line and not found.value:
        # The header names no source, so only the story itself can.
        credited = _first(_credited(around, language))
        return Field(credited.value, credited.origin, around.own(found.line))
    if not found.value:
        found = _first(_chinese_places(metadata, around) if language == "zh" else _western(metadata, around))
    return Field(found.value, found.origin, around.own(found.line))


def source_in(text: str) -> str:
    """Of a text that a user has said is the source."""
    label = _GIVEN_LABEL.search(text)
    return _NEXT_LABEL.split(text[label.end() :])[0].strip() if label else text


def _first(places: Places) -> Field:
    """The first name, or else the first label that is left blank."""
    blank = None
    for names, origin in places:
        for name, line in names:
            if not _NOT_A_NAME.fullmatch(name):
                if len(name) <= MAX_LENGTH:
                    return Field(_PLACE.sub("", name), origin, line)
            elif not name:
                blank = blank or line
    return Field(line=blank)


def _placed(around: Surroundings, at: Sequence[Line]) -> Places:
    running = around.starting_at(at)
    lines = [line for line in running if around.own(line) in at]
    if labelled := [found for found in _labelled(running) if found[1] in lines]:
        yield labelled, "label by the headline"
        return
    yield _marked_accounts(lines, _ACCOUNT_MARK), ACCOUNT
    yield _outlets_by_the_date(lines), "outlet beside the date"
    yield (found for found in _labelled(running, _OFFICE_LABEL) if found[1] in lines), "issuing office"
    yield _followed_accounts(lines), ACCOUNT
    yield _marked_accounts(lines, _AUTHOR_MARK), ACCOUNT
    yield _any_name_by_the_date(lines), BARE_NAME
    yield _outlets_with_reporters(lines), "byline"
    names = (line for line in lines if _is_account(line.text) and not _FURNITURE.search(line.text))
    yield ((line.text, line) for line in names), BARE_NAME


def _credited(around: Surroundings, language: str | None) -> Places:
    yield _below(around) if language == "zh" else _western_credits(around), "label below the text"
    if around.body.start is None:
        yield from _in_data(around)


def _chinese_places(metadata: Metadata, around: Surroundings) -> Places:
    near = around.head[:6] + around.above[:3]
    yield _marked_accounts(near, _ACCOUNT_MARK), ACCOUNT
    yield _outlets_by_the_date(around.head), "outlet beside the date"
    yield _labelled(around.above), "label by the headline"
    yield _declared(metadata), "metadata"
    below = _below(around)
    yield (found for found in below if found[0] not in _VAGUE), "label below the text"
    yield _labelled(around.head + around.above + around.foot, _OFFICE_LABEL), "issuing office"
    yield _followed_accounts(around.head + around.above[::-1]), ACCOUNT
    yield from _in_data(around)
    yield _marked_accounts(near, _AUTHOR_MARK), ACCOUNT
    yield _any_name_by_the_date(around.head), BARE_NAME
    yield below, "label below the text"
    yield _outlets_by_the_date(around.above[:3][::-1]), "outlet beside the date"
    yield _outlets_with_reporters(around.head), "byline"
    yield _blog_in_title(metadata.window_title, around.headline.text), ACCOUNT


def _western(metadata: Metadata, around: Surroundings) -> Places:
    yield _declared(metadata), "metadata"
    yield _western_credits(around), "label below the text"


def _western_credits(around: Surroundings) -> Names:
    """Below a Western text, a longer "Source:" belongs to a chart or a footnote."""
    return _labelled([line for line in around.last_lines if _WESTERN_CREDIT.match(line.text)])


def _below(around: Surroundings) -> Names:
    closings = (_CLOSING_CREDIT.search(text[-40:]) for text in around.body.paragraphs[-1:])
    return [*_labelled(around.foot), *((_name(closing[1]), None) for closing in closings if closing)]


def _in_data(around: Surroundings) -> Places:
    body = around.body
    if body.paragraphs or body.pictures or body.videos:
        name, origin = account_in_data(around.state, around.headline.text, is_drawn=body.start is None)
        yield [(name, None)], origin


def _declared(metadata: Metadata) -> Names:
    yield from ((tidy(metadata.metas[name]), None) for name in _METAS if name in metadata.metas)
    yield from ((metadata.paper[name], None) for name in ("source", "sourcename") if name in metadata.paper)


def _labelled(lines: list[Line], label: re.Pattern[str] = _LABEL) -> Names:
    """A name comes with its label's line, which stays in place where the name is missing."""
    for index, line in enumerate(lines):
        if not _MAY_HOLD_LABEL.search(line.text) or not (match := label.search(line.text)):
            continue
        rest = line.text[match.end() :]
        # Any label in an element of its own ends the value, even an empty one.
        labels = (piece for piece in pieces(line) if _ANY_LABEL.match(piece) and piece in rest)
        value = rest.partition(next(labels, "\n"))[0]
        yield _within_its_element(_name(value), line), line
        for script in elements(line, "script"):
            yield from ((name, line) for name in _QUOTED_NAME.findall(script.text()[:1000])[:1])
        # A table cell or a block of its own may hold the value.
        for following in [] if rest.strip() else lines[index + 1 : index + 2]:
            if len(following.text) < 20 and not _FURNITURE.search(following.text):
                yield _name(following.text), line


def _name(text: str) -> str:
    """The name that the text starts with."""
    text = _ADDRESS.sub("", text).lstrip(" :：")
    if cited := _CITED_TITLE.match(text):
        return cited[1]
    # A citation may start with its day.
    if text[:1].isdigit() and (days := mentions(text, None)) and days[0].start == 0:
        name = _name(text[days[0].end :])
        return "" if _FURNITURE.search(name) or is_person(name) else name
    text = NEXT_FIELD.split(text, maxsplit=1)[0]
    if OUTLET.fullmatch(name := text.rstrip(" :：")) and name != text.rstrip():
        return name
    name = _END.split(text, maxsplit=1)[0].strip(" -/·,(（")
    if not re.search("[(（]", name):
        name = re.split("[)）]", name)[0]
    return name[1:-1] if _CITED_TITLE.fullmatch(name) else name


def _within_its_element(name: str, line: Line) -> str:
    for piece in pieces(line) if len(name) > 3 else ():
        start = re.split("[:：]", piece)[-1].strip()
        if len(start) > 2 and name.startswith(start) and name[len(start) - 1 : len(start) + 1].isalnum():
            return start
    return name


def _dateline(lines: list[Line]) -> tuple[list[Line], list[str]]:
    """The first line with a date and its neighbours, and the words beside that date."""
    for index, line in enumerate(lines[:8]):
        if found := mentions(line.text, None):
            words: list[str] = []
            for text in (line.text[found[0].end :], line.text[: found[0].start]):
                # What follows a label is that label's value.
                unlabelled = re.split(r"\S*[:：](?!//)", text, maxsplit=1)[0]
                words += re.findall(r"[^\s|｜·╱\[\]【】]+", unlabelled)[:3]
            near = [line, *lines[index + 1 : index + 2], *lines[max(index - 1, 0) : index]]
            return near, [_within_its_element(word, line) for word in words]
    return [], []


def _outlets_by_the_date(lines: list[Line]) -> Names:
    """Names that are marked as a source or read like an outlet's."""
    near, words = _dateline(lines)
    marked = [
        (name, line)
        for line in near
        for node in elements(line, _MARKED)
        if (name := _name(tidy(node.text()))) and name in line.text
    ]
    named = [(word, near[0]) for word in words]
    named += [(line.text.split()[0], line) for line in near[1:] if len(line.text) < 16]
    outlets = [found for found in named if OUTLET.fullmatch(found[0])]
    return (found for found in marked + outlets if not _FURNITURE.search(found[0]))


def _marked_accounts(lines: list[Line], mark: re.Pattern[str]) -> Names:
    """On a platform, the account that posted a story is its source."""
    for line in lines:
        for node in elements(line, '[class*="name" i], [id*="name" i], [class*="nick" i], a'):
            if mark.search(f"{node.attributes.get('class')} {node.id} {node.attributes.get('href')}"):
                name = NEXT_FIELD.split(tidy(node.text()))[0].strip().removesuffix("微博").strip()
                if name in line.text and _is_account(name):
                    yield name, line


def _followed_accounts(lines: list[Line]) -> Names:
    """A name beside a button to follow it."""
    texts = [(text, line) for line in lines for text in pieces(line) or [line.text]]
    for position, (text, _) in enumerate(texts):
        if _FOLLOW.fullmatch(text):
            yield from (each for each in texts[max(position - 3, 0) : position][::-1] if _is_account(each[0]))


def _is_account(name: str) -> bool:
    return bool(_ACCOUNT.fullmatch(name)) and not name[0].isdigit() and not _NO_ACCOUNT.search(name)


def _outlets_with_reporters(lines: list[Line]) -> Names:
    """青川新闻记者 林小舟."""
    names = ((line.text.partition("记者")[0].strip(), line) for line in lines[:4] if "记者" in line.text)
    return ((name, line) for name, line in names if OUTLET.fullmatch(name) and not name.startswith("本"))


def _any_name_by_the_date(lines: list[Line]) -> Names:
    near, words = _dateline(lines)
    for word in words:
        is_link = len(word) == near[0].link_length > 2 and _is_account(word)
        if (is_link or _ANY_NAME.fullmatch(word)) and not _FURNITURE.search(word):
            yield word, near[0]


def _blog_in_title(window_title: str, headline: str) -> Names:
    """A host of blogs names each page after the post, the blog and itself."""
    if headline and (match := _BLOG.fullmatch(window_title[:400].partition(headline)[2])):
        yield match[1], None
