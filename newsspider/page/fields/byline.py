"""Who wrote the story. Editors, photographers and proof-readers are not its authors."""

from collections.abc import Iterator
from itertools import takewhile

from newsspider.page.fields.names import BY, HAN, distinct, is_person, split_authors, western_names
from newsspider.page.fields.surroundings import Surroundings, elements
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.likeness import letters
from newsspider.page.metadata import Metadata, tidy
from newsspider.page.state.credits import OUTLET

_BYLINE_PARTS = lazy_regex(r" [|·•–—-] |(?<=\d) (?=[Bb]y )")
_METAS = (
    "author",
    "article:author",
    "parsely-author",
    "sailthru.author",
    "dc.creator",
    "byl",
    "citation_author",
)
_MARKED = '[rel~="author"], [itemprop~="author"], [class*="author" i], [class*="byline" i]'
# How many lines at the start and at the end of the text may hold a signature.
OPENING, CLOSING = 6, 3
MAX_LINE, MAX_PEN_NAME = 24, 8
# A longer caption is a gallery's text.
MAX_CAPTION = 60

_MAY_BE_SIGNED = lazy_regex("[者撰笔文员員]")
_LABELLED = lazy_regex(
    r"(?:(?:作\s?者|撰[稿文]人?|执笔人?|(?<![\w/])文(?:字|/图)?)\s?[:：/／|丨｜]\s?|作者 (?!.*[:：，]))"
    r"(?P<anyone>.{0,80})"
    r"|(?<![摄攝]影)(?:记者|記者|通讯员|通訊員)"
    r"(?P<person>[\s:：/／].{1,80}|[^\s，。]{2,3}(?:[/／、 ].{0,40})?$)"
)
_IN_BRACKETS = lazy_regex(r"[（(【〔\[]([^（()）【】〔〕\[\]]{2,80})[）)】〕\]]")
_REPORTER = lazy_regex(
    r"(?<![摄攝]影)(?:记者|記者|通讯员|通訊員|评论员 |执笔人?[:：]|编译[:：]|作者(?:署名)?[:：\s]"
    r"|^文 ?[/／:：]|[/／]文)(?![注按][:：])"
)
_PHOTO_CREDIT = lazy_regex(
    r"(?!.*(?:[/／]文|文[/／]))(?:.*(?:[摄攝](?![影像])|[摄攝]影\W?$)|\W?(?:[摄攝]影|[图圖])\s?[/／:：])"
)
_AFTER_THE_LAST_SENTENCE = lazy_regex(
    r"(?:^|[。！？”] ?)((?:图[/／]文|文[/／])[^。，]{2,30}|[\w ]{2,12}[/／]文(?:[、/／]?图)?)$"
)
# In brackets at either end, or on a line of their own, perhaps after a mark or an outlet.
_BARE_BRACKETS = lazy_regex(r"(?<=日电) ?[（(]([\w 、]{2,24})[）)]")
_LAST_BRACKETS = lazy_regex(r"(?:^|(?<=[。！？”▲]) ?)[（(]([\w 、]{2,24})[）)]$")
_BARE_LINE = lazy_regex(
    r"(?:[□■◎]|作者)? ?([\w 、]{2,24}?)(?: [发發]自\w{2,6}|[（(].{2,20}[）)]"
    r"|/\w{2,20} ?\w{0,8}(?:医师|教授|研究员))?"
)
# What else stands in brackets at a story's end: a mark, a note on its pictures, an office or an outlet.
_NO_PEN_NAME = lazy_regex(
    r"[完续續终图圖转轉源摄攝编編略附注的据據自见\d]|[视視][频頻]|综合|原创|广告|推广|(?i:end)"
    r"|[视局办委部院处科室队会团站中心]$"
)
_GLUED_OUTLET = lazy_regex(r"^\w{3,10}[网报](?=\w{2,3}(?:、|$))")
_WRITTEN_BY = lazy_regex(r"(?:采访、)?(?:撰[稿文]|文)\s?[:：/／|丨｜]")
_WIRE_OPENING = lazy_regex(rf"[电電讯訊]\s?(?:记者|記者)\s?([{HAN}、 ]{{2,20}}?)\s?[报報][道導]")

Credits = Iterator[tuple[list[str], str]]


def find_authors(
    metadata: Metadata, around: Surroundings, language: str | None, source: str | None
) -> tuple[list[str], str]:
    """The names, and where they were found."""
    if language != "zh":
        return next((credit for credit in _western(metadata, around, language) if credit[0]), ([], ""))
    after_headline = metadata.window_title.partition(around.headline.text or " ")[2]
    outlets = " ".join([source or "", *metadata.site_names(), after_headline])
    account: tuple[list[str], str] = [], ""
    for names, origin in _chinese(metadata, around, source):
        people = [name for name in names if not _is_outlet(name, outlets, is_alone=len(names) == 1)]
        # A platform calls the account the author, and the text may then name the writer.
        if people == [source]:
            account = people, origin
        elif people:
            return people, origin
    return account


def _is_outlet(name: str, outlets: str, is_alone: bool) -> bool:
    """An account or a blog may well bear the name of its one author."""
    is_named_like_one = bool(OUTLET.fullmatch(name)) and not is_person(name)
    if is_alone:
        return is_named_like_one and name in outlets
    return is_named_like_one or name in outlets


def _chinese(metadata: Metadata, around: Surroundings, source: str | None) -> Credits:
    """The metas of Chinese pages mostly name the site or the editor, so the last line must agree."""
    yield from signatures(around)
    declared = distinct(name for value in _declared(metadata) for name in split_authors(value))
    yield [name for name in declared if len(name) <= 3 and name[-1] not in "社网报網報"], "JSON-LD author"
    yield from _by_line(around)
    yield from bare_signatures(around, source)
    for meta in ("author", "article:author"):
        name = metadata.metas.get(meta, "")
        if is_person(name) and any(name in text for text in around.body.paragraphs[-1:] if len(text) < 40):
            yield [name], f"meta {meta}"


def _western(metadata: Metadata, around: Surroundings, language: str | None) -> Credits:
    # A Japanese name has a space between its two parts.
    split = western_names if language == "ja" else split_authors
    declared = distinct(name for value in _declared(metadata) for name in split(value))
    if len(declared) == 1 and letters(declared[0]) in map(letters, metadata.site_names()):
        yield from _by_line(around)
    yield declared, "JSON-LD author"
    for name in filter(metadata.metas.__contains__, _METAS):
        yield distinct(split(tidy(metadata.metas[name]))), f"meta {name}"
    yield from _by_line(around)
    yield from _marked_up(around)


def _declared(metadata: Metadata) -> list[str]:
    return metadata.names(metadata.article.get("author") or metadata.article.get("creator"))


def _by_line(around: Surroundings) -> Credits:
    texts = [line.text for line in around.head + around.above[:3]]
    for text, following in zip(texts, [*texts[1:], ""], strict=False):
        for part in _BYLINE_PARTS.split(f"{text} {following}" if BY.fullmatch(f"{text} ") else text):
            if BY.match(part):
                yield [name for name in split_authors(part) if not name[0].islower()], "byline"


def _marked_up(around: Surroundings) -> Credits:
    for line in around.head + around.above[:3]:
        texts = [
            text for node in elements(line, _MARKED) if (text := tidy(node.text())) and text in line.text
        ]
        innermost = [text for text in texts if not any(other != text and other in text for other in texts)]
        yield distinct(name for text in innermost for name in split_authors(text)), "author markup"


def signatures(around: Surroundings) -> Credits:
    """Those with a word such as 记者 or 作者, the surest first."""
    paragraphs = _without_captions(around)
    yield from _labelled([line.text for line in around.head + around.foot + around.above[:2]])
    yield from _signed(paragraphs)
    opening = [text for text in paragraphs[:OPENING] if "。" not in text]
    yield from _labelled([text for text in opening if _WRITTEN_BY.match(text) or len(text) < MAX_LINE])
    # Several further down are those of a collection's parts.
    below = [text for text in paragraphs[OPENING:] if len(text) < MAX_LINE and _WRITTEN_BY.match(text)]
    yield from _labelled(below if len(below) == 1 else [])


def _without_captions(around: Surroundings) -> list[str]:
    captions = {picture.caption for picture in around.body.pictures}
    return [text for text in around.body.paragraphs if text not in captions or len(text) > MAX_CAPTION]


def _people(text: str) -> list[str]:
    """In running text only what is short enough to be a name counts."""
    return [name for name in split_authors(text) if len(name) <= 4 or "·" in name or name.isascii()]


def _labelled(texts: list[str]) -> Credits:
    for text in texts:
        match = _MAY_BE_SIGNED.search(text) and _LABELLED.search(text)
        if match and not _PHOTO_CREDIT.match(match[0] if match["anyone"] else text):
            yield _people(match["person"]) if match["person"] else split_authors(match["anyone"]), "byline"


def _signed(paragraphs: list[str]) -> Credits:
    """（记者 甲 乙） at the start or the end of the text."""
    closing = [text[-90:] for text in paragraphs[-CLOSING:]]
    for text in [text[:120] for text in paragraphs[:4]] + closing:
        for inside in _IN_BRACKETS.findall(text):
            if _REPORTER.search(inside) and not _PHOTO_CREDIT.match(inside):
                yield split_authors(inside) if "署名" in inside else _people(inside), "signature in the text"
        if match := _WIRE_OPENING.search(text):
            yield _people(match[1]), "signature in the text"
    for match in filter(None, map(_AFTER_THE_LAST_SENTENCE.search, closing)):
        yield _people(match[1]), "signature in the text"


def bare_signatures(around: Surroundings, source: str | None) -> Credits:
    """Names with no word to say what they are."""
    # A gallery is signed by its photographers.
    paragraphs = [] if around.body.is_gallery else _without_captions(around)
    opening = list(takewhile(lambda text: "。" not in text, paragraphs[:3]))
    found = [_BARE_LINE.fullmatch(text) for text in opening + paragraphs[1:][-1:] if len(text) < 40]
    found += [_BARE_BRACKETS.search(text[:40]) for text in paragraphs[:3] if "电" in text[:30]]
    found += [_LAST_BRACKETS.search(text[-30:]) for text in paragraphs[-1:]]
    for match in filter(None, found):
        outlet, _, rest = _GLUED_OUTLET.sub(r"\g<0> ", match[1]).partition(" ")
        if len(outlet) > 3 and rest and not outlet.isascii():
            names, told = split_authors(rest), paragraphs
            are_names = all(map(is_person, names)) or (outlet == source and len(rest) <= 3)
        else:
            names, told = split_authors(match[1]), [around.headline.text, *paragraphs]
            is_placed = match[0] != match[1] or match.string in opening
            in_brackets = match[0].lstrip()[0] in "(（"
            are_names = is_placed and all(
                is_person(name) or (in_brackets and _is_pen_name(name)) for name in names
            )
        if are_names:
            yield _unmentioned(names, told), "signature in the text"


def _is_pen_name(name: str) -> bool:
    return len(name) <= MAX_PEN_NAME and not _NO_PEN_NAME.search(name) and not OUTLET.fullmatch(name)


def _unmentioned(names: list[str], texts: list[str]) -> list[str]:
    """A name that the story mentions elsewhere is that of its subject."""
    whole = "".join(set(texts)).replace(" ", "")
    return [name for name in names if whole.count(name.replace(" ", "")) == 1]
