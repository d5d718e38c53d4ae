"""What an element's tag, class and id say that it is for."""

import re
from enum import IntEnum
from functools import lru_cache
from operator import add

from selectolax.lexbor import LexborNode

MAX_NAMES = 300


class Role(IntEnum):
    PLAIN = 0
    # The story's text, and the summary that stands above it.
    BODY = 1
    LEAD = 2
    CAPTION = 3
    # Byline, date, tags, tools: about the story, not of it.
    DETAIL = 4
    # Layout words, which also turn up on wrappers of the story.
    MARGIN = 5
    # Comments, other stories, adverts.
    FOREIGN = 6


# Looking a member up on its class takes ten times as long.
PLAIN, BODY, LEAD, CAPTION, DETAIL, MARGIN, FOREIGN = Role

_TAGS = {"figcaption": CAPTION} | dict.fromkeys(("address", "header", "time"), DETAIL)
_TAGS |= dict.fromkeys(("aside", "form"), MARGIN)
_TAGS |= dict.fromkeys(("dialog", "footer", "marquee", "menu", "nav"), FOREIGN)
_ARIA = dict.fromkeys(("complementary", "banner"), MARGIN)
_ARIA |= dict.fromkeys(("alertdialog", "contentinfo", "dialog", "navigation"), FOREIGN)


# Words of class names and ids. "read-more", "read_more", "readMore" and "readmore" all count as `readmore`.
_WORDS = {
    FOREIGN: """ad ads adv adbox dfp promo promos promotion cta foot cmt reply replies respond modal
        popup ewm bio donate donation pager crumb crumbs rank ranking relate relation relevant teasers upsell
        regwall signup mostread mostviewed readmore readalso readnext alsoread seealso morestories morenews
        morearticles morefrom moreon qrcode authorbio authorbox authordesc authordescription authorcard
        authorprofile aboutauthor theauthor pagenav pagelink pagelinks prevnext postnavigation backtop""",
    CAPTION: """credit credits legende legend tushuo attribution cutline pictext piccontent """
    + " ".join(
        picture + text
        for picture in ("img", "image", "pic", "photo", "media", "figure")
        for text in ("desc", "descr", "description", "source", "info", "meta", "txt", "title", "note", "alt")
    ),
    DETAIL: """author authors autor meta metadata date time pubtime pubdate published updated tags
        taglist topics tool tools actions zrbj source laiyuan vote likes rating follow toc audio player
        jwplayer listen screenreader visuallyhidden sronly noprint printonly printhide social socials""",
    LEAD: """lead lede dek deck intro introduction summary excerpt description subhead subheadline
        subtitle preface teaser standfirst abstract chapo perex vorspann ingress entradilla zhaiyao daodu""",
    MARGIN: """side aside rail widget nav menu banner hot header btn button slider overlay tooltip
        pullquote video""",
    BODY: """zoom ozoom artibody endtext prose wysiwyg trseditor trsueditor vsbcontent richtext zhengwen
        bodytext bodycopy contentbody contenttext bodycontent mediacontent """
    + " ".join(
        story + text
        for story in ("article", "story", "entry", "post", "news", "art", "arti", "blog", "detail", "main")
        for text in ("body", "content", "text", "txt", "con", "cont")
    ),
}
# These count inside a longer word too.
_STEMS = {
    FOREIGN: """comment(?!ar[yi]) kommentar disqus pinglun related recommend recirc tuijian xiangguan
        newsletter subscribe(?!r) onetrust gdpr advert sponsor affiliate outbrain taboola footer cookie
        consent breadcrumb popular trending disclaimer mianze shengming erweima login pagination guanggao""",
    CAPTION: "caption bildunterschrift",
    DETAIL: "byline dateline timestamp share(?!d$|h) sharing toolbar copyright keyword fenxiang bianji",
    MARGIN: "sidebar navbar navigation carousel slideshow gallery lightbox",
}
_ROLE_OF_WORD = {word: role for role, words in _WORDS.items() for word in words.split()}
_STEM = re.compile("|".join(stem for stems in _STEMS.values() for stem in stems.split()))
_ROLE_OF_STEM = {stem.partition("(")[0]: role for role, stems in _STEMS.items() for stem in stems.split()}
# Where the words of one name disagree, the first of these wins.
_PRECEDENCE = (FOREIGN, CAPTION, DETAIL, LEAD, MARGIN, BODY)

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Names that tell a state, a style or the story's own categories, not a purpose.
_NO_PURPOSE = re.compile(
    r"(?:has|with|without|is|not?|show|hide|enable|category|tag|topic|format|status|type)[-_](?!print)"
    r"|author-(?!bio|box|desc|card|profile|info|name|details|meta|wrap|cont)|[^:\[]*[:\[]"
)
_HIDING = frozenset({"hidden", "hide", "d-none", "is-hidden"})
_SHOWN_WHEN_WIDE = re.compile(r"(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline)")
# A modifier such as "--wide" or "-with-ads", and a generated hash, in which "ad" means nothing.
_NOT_WORDS = re.compile(
    r"(?:--|[-_](?:has|with|without|no)[-_]).*|(?<![a-zA-Z0-9])[a-zA-Z]*+\d++[a-z][a-zA-Z0-9]*+"
)
_MAY_HOLD_NOT_WORDS = re.compile(r"[\d_-](?:(?<=\d)[a-z]|-|has|with|no)")


def role_of(node: LexborNode, tag: str) -> Role:
    attributes = node.attributes
    if not attributes:
        return _TAGS.get(tag, PLAIN)
    get = attributes.get
    names = f"{get('class') or ''} {get('id') or ''} {get('data-testid') or get('data-component') or ''}"
    named = _role_of_names(names[:MAX_NAMES])
    if get("itemprop") == "articleBody":
        return BODY
    marked = _TAGS.get(tag) or _ARIA.get(get("role") or "")
    return marked if marked and marked > named else named


def describe(node: LexborNode) -> str:
    """Such as `div#zoom` or `div.TRS_Editor`."""
    attributes = node.attributes
    for key, mark in (("id", "#"), ("class", ".")):
        if (names := (attributes.get(key) or "").split()) and names[0].isprintable():
            return f"{node.tag}{mark}{names[0][:40]}"
    return (node.tag or "")[:40]


@lru_cache(maxsize=16384)
def _role_of_names(names: str) -> Role:
    each = names.split()
    roles = set(map(_role_of_name, each))
    if not _HIDING.isdisjoint(each) and not _SHOWN_WHEN_WIDE.search(names):
        roles.add(DETAIL)
    return BODY if BODY in roles and FOREIGN not in roles else max(roles, default=PLAIN)


@lru_cache(maxsize=16384)
def _role_of_name(name: str) -> Role:
    if _NO_PURPOSE.match(name):
        return PLAIN
    if _MAY_HOLD_NOT_WORDS.search(name):
        name = _NOT_WORDS.sub(" ", name)
    words = _WORD.findall(name)
    if not name.islower():
        words = [word.lower() for word in words]
    roles = {*map(_role_of_word, words), *map(_ROLE_OF_WORD.get, map(add, words, words[1:]))}
    if "embed" in words:
        # A quoted post, not a row of sharing buttons.
        roles.discard(DETAIL)
    return next((role for role in _PRECEDENCE if role in roles), PLAIN)


@lru_cache(maxsize=8192)
def _role_of_word(word: str) -> Role | None:
    stem = _STEM.search(word) if len(word) > 4 else None
    return _ROLE_OF_STEM[stem[0]] if stem else _ROLE_OF_WORD.get(word)
