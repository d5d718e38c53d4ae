"""What an element's tag, class and id say that it is for."""

import re
from enum import IntEnum
from functools import lru_cache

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


_TAGS = {
    "figcaption": Role.CAPTION,
    "address": Role.DETAIL,
    "header": Role.DETAIL,
    "time": Role.DETAIL,
    "aside": Role.MARGIN,
    "form": Role.MARGIN,
    "dialog": Role.FOREIGN,
    "footer": Role.FOREIGN,
    "marquee": Role.FOREIGN,
    "menu": Role.FOREIGN,
    "nav": Role.FOREIGN,
}
_ARIA = {
    "complementary": Role.MARGIN,
    "banner": Role.MARGIN,
    "alertdialog": Role.FOREIGN,
    "contentinfo": Role.FOREIGN,
    "dialog": Role.FOREIGN,
    "navigation": Role.FOREIGN,
}


def _names(parts: str, words: str) -> re.Pattern[str]:
    """Matches `parts` anywhere in a name, and `words` only whole."""
    return re.compile("|".join([*parts.split(), rf"\b(?:{'|'.join(words.split())})\b"]))


# Tried in this order on one name whose words are separated by spaces. A dot stands for that space.
_NAMES = {
    Role.FOREIGN: _names(
        """comment(?!ar[yi]) kommentar disqus pinglun related recommend recirc tuijian xiangguan
        newsletter subscribe signup sign.up advert sponsor affiliate outbrain taboola footer cookie consent breadcrumb
        popular trending most.?(?:read|viewed) read.?(?:more|also|next) also.?read see.?also
        more.?(?:stories|news|articles|from|on\\b) disclaimer mianze shengming qr.?code erweima
        author.?(?:bio|box|desc|card|profile) about.?(?:the.)?author login pagination pagenav""",
        """ads? adv adbox dfp gg guanggao promos? promotion cta foot cmt reply replies respond modal popup
        ewm bio donate donation pager crumbs? rank ranking relate relation relevant teasers upsell regwall""",
    ),
    Role.CAPTION: _names(
        """caption img.?desc image.?desc pic.?desc photo.?desc pictext pic.text bildunterschrift cutline
        (?:image|img|photo|media|figure).?(?:source|info|meta|text|credit|title)""",
        "credits? legende legend tushuo attribution",
    ),
    Role.DETAIL: _names(
        """byline dateline timestamp share(?!d) sharing social(?!.*embed) toolbar copyright keywords fenxiang bianji
        screen.?reader visually.?hidden sr.only no.?print print.?(?:only|hide)""",
        """authors? meta metadata date time pubtime published updated tags taglist topics tools? actions
        autor zrbj source laiyuan vote likes rating follow toc breadcrumbs audio player jwplayer listen""",
    ),
    Role.LEAD: _names(
        "standfirst subheadline sub.?title abstract chapo perex vorspann ingress entradilla zhaiyao daodu",
        "lead lede dek deck intro introduction summary excerpt description subhead preface teaser",
    ),
    Role.MARGIN: _names(
        "sidebar side.bar navbar navigation carousel slideshow gallery lightbox pull.?quote",
        "side aside rail widget nav menu banner hot header btn button slider overlay tooltip",
    ),
    Role.BODY: _names(
        """(?:article|story|entry|post|news|art|arti|blog|detail|main|rich.media).?(?:body|content|text|txt)
        (?:body|content).?(?:text|copy|body) trs.?u?editor trs.editor.view vsb.content rich.?text zhengwen""",
        "zoom ozoom artibody endtext prose wysiwyg",
    ),
}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Names that tell a state, a style or the story's own categories, not a purpose.
_NO_PURPOSE = re.compile(
    r"(?:has|with|without|is|not?|show|hide|enable|category|tag|topic|format|status|type)[-_](?!print)"
    r"|author-(?!bio|box|desc|card|profile|info|name|details|meta|wrap|cont)|[^:\[]*[:\[]"
)
_HIDING = frozenset({"hidden", "hide", "d-none", "is-hidden"})
_SHOWN_WHEN_WIDE = re.compile(r"(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline)")
_MODIFIER = re.compile(r"--|[-_](?:has|with|without|no)[-_]")


def role_of(node: LexborNode, tag: str) -> Role:
    attributes = node.attributes
    if not attributes:
        return _TAGS.get(tag, Role.PLAIN)
    get = attributes.get
    if get("itemprop") == "articleBody":
        return Role.BODY
    names = f"{get('class') or ''} {get('id') or ''} {get('data-testid') or get('data-component') or ''}"
    named = _role_of_names(names[:MAX_NAMES])
    return max(named, _TAGS.get(tag) or _ARIA.get(get("role") or "", Role.PLAIN))


def describe(node: LexborNode) -> str:
    """Such as `div#zoom` or `div.TRS_Editor`."""
    attributes = node.attributes
    for key, mark in (("id", "#"), ("class", ".")):
        if (names := (attributes.get(key) or "").split()) and names[0].isprintable():
            return f"{node.tag}{mark}{names[0][:40]}"
    return (node.tag or "")[:40]


@lru_cache(maxsize=4096)
def _role_of_names(names: str) -> Role:
    each = names.split()
    roles = set(map(_role_of_name, each))
    if not _HIDING.isdisjoint(each) and not _SHOWN_WHEN_WIDE.search(names):
        roles.add(Role.DETAIL)
    return Role.BODY if Role.BODY in roles and Role.FOREIGN not in roles else max(roles, default=Role.PLAIN)


@lru_cache(maxsize=8192)
def _role_of_name(name: str) -> Role:
    if _NO_PURPOSE.match(name):
        return Role.PLAIN
    words = " ".join(_WORD.findall(_MODIFIER.split(name, 1)[0])).lower()
    return next((role for role, pattern in _NAMES.items() if pattern.search(words)), Role.PLAIN)
