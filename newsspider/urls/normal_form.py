"""One spelling for each page. A parameter that might select content is never dropped."""

import re
from functools import lru_cache

from newsspider.urls.hints import looks_like_story
from newsspider.urls.hrefs import MAX_URL_LENGTH, resolve, route_of, split, without_dot_segments

_TRACKING = """
    utm_* spm spm_id_from scm hmsr hmpl hmcu hmkw hmci bd_vid wfr tt_from isappinstalled share_token
    share_source share_medium share_from sharer_* wxshare_count vd_source fbclid gclid gclsrc dclid gbraid
    wbraid gad_source srsltid msclkid yclid twclid ttclid igshid mc_cid mc_eid mkt_tok _ga _gl _hsenc _hsmi
    pk_campaign pk_kwd pk_source pk_medium mtm_* at_medium at_campaign at_link_* ns_campaign ns_mchannel
    ns_source ns_linkname itm_source itm_medium itm_campaign itm_content wt_mc wt.mc_id xtor cmpid intcmp
    ref_src guccounter guce_referrer guce_referrer_sig __twitter_impression
"""
_SESSIONS = "jsessionid phpsessid aspsessionid* asp.net_sessionid cfid cftoken oscsid zenid"
# These names select content on some sites, so the value decides.
_DISPENSABLE_VALUES = re.compile(
    r"from=(?:timeline|singlemessage|groupmessage)|(?:session_?id|sess_?id)=(?!\d{1,8}$).*", re.IGNORECASE
)
_HASHED_SID = re.compile(r"sid=[0-9a-f]{32}", re.IGNORECASE)
_OWN_ID = re.compile(r"(?:id|aid|tid|newsid|[tfp])=\d+", re.IGNORECASE)
_NUMBERED_FILE = re.compile(r"\d\.s?html?$")
_SESSION_IN_PATH = re.compile(
    r";(?:jsessionid|phpsessid)=[^/;]*|/\(S\([a-z0-9]{24}\)\)(?:;[^/]*)?(?=/)", re.IGNORECASE
)
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
# Most hrefs need nothing but their host checked: no query, no escape, no dot segment, and far from too long.
_PLAIN_HREF = re.compile(r"(https?://[\w.:-]++)?((?=/(?!/))(?:/(?!\.)[\w.,~-]{0,150}+){1,12}+)", re.ASCII)
_MAX_PLAIN_ORIGIN = MAX_URL_LENGTH - 12 * 151
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def normalise(url: str, extra_parameters: tuple[str, ...] = ()) -> str:
    """The address that is fetched and stored. `extra_parameters` are dropped too; `name*` is a prefix."""
    if "%" in url:
        url = _ESCAPE.sub(lambda escape: escape[0].upper(), url)
    scheme, authority, path, query = split(url)
    if ";" in path or "(" in path:
        path = _SESSION_IN_PATH.sub("", path)
    address = _plain_origin(scheme, authority) + (without_dot_segments(path) or "/")
    if query and (query := _plain_query(query, path, extra_parameters)):
        address = f"{address}?{query}"
    # On a story's own page, a route only opens its comments or a slide.
    if "#" in url and (route := route_of(url)) and not looks_like_story(address):
        path, _, query = route.partition("?")
        query = _plain_query(query, path, extra_parameters)
        return f"{address}{'#!' if '#!' in url else '#'}{path}{query and '?'}{query}"
    return address


def address_of(
    base: str, href: str, encoding: str = "utf-8", extra_parameters: tuple[str, ...] = ()
) -> str | None:
    """`href` resolved and normalised."""
    plain = _PLAIN_HREF.fullmatch(href)
    if plain and (origin := _origin_of(plain[1] or base)):
        return origin + plain[2]
    url = resolve(base, href, encoding)
    return url and normalise(url, extra_parameters)


@lru_cache(maxsize=4096)
def _origin_of(url: str) -> str | None:
    root = resolve(url, "/")
    return normalise(root).removesuffix("/") if root and len(root) < _MAX_PLAIN_ORIGIN else None


@lru_cache(maxsize=4096)
def _plain_origin(scheme: str, authority: str) -> str:
    if not scheme:
        return ""
    scheme = scheme.lower()
    user, at, host = authority.rpartition("@")
    host = host.lower().removesuffix(_DEFAULT_PORTS.get(scheme, "")).rstrip(":.").replace(".:", ":")
    return f"{scheme}://{user}{at}{host}"


def _plain_query(query: str, path: str, extra_parameters: tuple[str, ...]) -> str:
    names, prefixes = _dispensable_names(extra_parameters)
    kept = []
    for parameter in dict.fromkeys(query.split("&")):
        name = parameter.partition("=")[0].lower().removeprefix("amp;")
        dispensable = name in names or name.startswith(prefixes) or _DISPENSABLE_VALUES.fullmatch(parameter)
        if parameter and not dispensable:
            kept.append(parameter)
    # A hashed `sid` is a session only where something else says which page is meant.
    if "sid=" in query and (_NUMBERED_FILE.search(path) or any(map(_OWN_ID.fullmatch, kept))):
        kept = [parameter for parameter in kept if not _HASHED_SID.fullmatch(parameter)]
    return "&".join(kept)


@lru_cache(maxsize=16)
def _dispensable_names(extra_parameters: tuple[str, ...]) -> tuple[frozenset[str], tuple[str, ...]]:
    patterns = [*_TRACKING.split(), *_SESSIONS.split(), *map(str.lower, extra_parameters)]
    return frozenset(patterns), tuple(pattern[:-1] for pattern in patterns if pattern.endswith("*"))
