"""The titles that a page declares, and how to take the site's name off them."""

import re
from dataclasses import dataclass, replace

from newsspider.page.dates import is_date
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.likeness import letters, width
from newsspider.page.metadata import Metadata, tidy
from newsspider.page.state import State
from newsspider.page.state.records import title_of

_SEPARATOR = lazy_regex(
    # A bare hyphen separates only next to Chinese text, never inside 1-9月 or COVID-19.
    r"(\s?[|｜_]+\s?|\s[-–—·•»«/:>]{1,2}\s|\s?-{2,}\s?|——|(?<=[^\x00-\u2e7f])\s?[-－—–]\s?(?!\d)"
    r"|[-－—–](?=[\u4e00-\u9fff]))"
)
_MAY_SEPARATE = lazy_regex("[-|｜_–—－·•»«/:>]")
_SITE_ENDING = lazy_regex(
    r"(?:[网網](?:站)?|在线|在線|门户|频道|頻道|政府|大学|大學|学院|中心|[日晚时時商早周]报|[日晚時]報|新闻"
    r"|新聞|资讯|财经"
    r"|首页|正文|客户端|委员会|公司|[厅局站]|集团|协会|医院|[中小]学|学校|办公室|研究[院所]|动态|要闻"
    r"|\.(?:com|cn|net|org))$",
    re.I,
)
_WESTERN_SITE = lazy_regex(
    r"(?:[A-Z]\S* (?:of |& )?){0,3}"
    r"(?:News|Post|Times|Daily|Herald|Journal|Gazette|Tribune|Online|Blog|Site|College|University"
    r"|School|Council|Ltd|Inc)\.?"
)
_NO_SITE = lazy_regex(r"(?:频道|頻道|首页|正文|动态|要闻|新闻中心)$|^(?:新闻|新聞|资讯|财经|News)$")
_TITLE_METAS = ("articletitle", "og:title", "twitter:title", "headline", "dc.title", "title")
_NAMES_A_TITLE = lazy_regex(r"(?:itle|eadline)\W{0,3}[:=]")


@dataclass(frozen=True, slots=True)
class DeclaredTitle:
    text: str
    # The text without the names of site and channel.
    core: str
    origin: str
    key: str
    core_key: str
    is_from_data: bool = False


def declared_titles(state: State, metadata: Metadata) -> list[DeclaredTitle]:
    """The most trustworthy first, without repeats."""
    declared = [(metadata.article.get("headline"), "JSON-LD headline")]
    declared += [(metadata.metas.get(name), f"meta {name}") for name in _TITLE_METAS]
    declared += [(metadata.paper.get("title"), "enpproperty title"), (metadata.window_title, "<title>")]
    site_names = {letters(name) for name in metadata.site_names()}
    titles: dict[str, DeclaredTitle] = {}
    for value, origin in declared:
        title = value and (text := tidy(value)[:400]) not in titles and _declared(text, origin, site_names)
        if title and title.key and not is_date(title.core):
            titles[text] = title
    if all(is_site_name(title.core, site_names) for title in titles.values()):
        for record in state.records("", _NAMES_A_TITLE):
            text = tidy(title_of(record.fields))
            if (
                not record.is_listed
                and width(text) >= 14
                and letters(text)
                and not is_site_name(text, site_names)
            ):
                return [
                    replace(_declared(text, record.origin, site_names), is_from_data=True),
                    *titles.values(),
                ]
    return list(titles.values())


def parts_of_title(title: str) -> list[str]:
    return [part for piece in _SEPARATOR.split(title)[::2] if (part := piece.strip())]


def site_name_of(metadata: Metadata, headline: str) -> str:
    """What a story's page declares, or else what its window's title has beside the headline."""
    others = [
        part for part in parts_of_title(metadata.window_title[:400]) if letters(part) not in letters(headline)
    ]
    sounding = (part for part in reversed(others) if is_site_name(part, set()))
    last = others[-1:] if " ".join(others) != metadata.window_title else []
    names = (tidy(name) for name in (*metadata.site_names(), *sounding, *last))
    return next(
        (
            name
            for name in names
            if 3 <= width(name) <= 60 and "://" not in name and not _NO_SITE.search(name)
        ),
        "",
    )


def is_site_name(text: str, site_names: set[str]) -> bool:
    """Whether the text names a site or a channel rather than a story."""
    if len(text) > 60:
        return False
    sounds_like_one = (len(text) <= 16 and _SITE_ENDING.search(text[-6:])) or _WESTERN_SITE.fullmatch(text)
    return bool(sounds_like_one) or (bool(site_names) and letters(text) in site_names)


def _declared(text: str, origin: str, site_names: set[str]) -> DeclaredTitle:
    core = _without_site(text, site_names)
    key = letters(text)
    return DeclaredTitle(text, core, origin, key, key if core == text else letters(core) or key)


def _without_site(title: str, site_names: set[str]) -> str:
    """The widest part, with the neighbours that belong to the headline."""
    pieces = _SEPARATOR.split(title) if _MAY_SEPARATE.search(title) else [title]
    if len(pieces) == 1:
        return title
    parts = pieces[::2]
    first = last = max(
        range(len(parts)), key=lambda i: (not is_site_name(parts[i], site_names), width(parts[i]))
    )
    while first > 0 and _is_kicker(parts[first - 1], pieces[2 * first - 1], site_names):
        first -= 1
    while last + 1 < len(parts) and _continues(parts[last + 1], pieces[2 * last + 1], site_names):
        last += 1
    return "".join(pieces[2 * first : 2 * last + 1]).strip()


def _is_kicker(part: str, separator: str, site_names: set[str]) -> bool:
    """Sites put their own name last, so a leading part such as 早报｜ or 北京- is the headline's."""
    is_site = is_site_name(part, site_names) and len(part) > 2
    return bool(part) and not is_site and "_" not in separator


def _continues(part: str, separator: str, site_names: set[str]) -> bool:
    if is_site_name(part, site_names) or separator.strip() in ("|", "_"):
        return False
    return width(part) >= (14 if not part.isascii() and width(part) > len(part) else 28)
