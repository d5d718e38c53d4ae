"""The addresses of a story's videos: files, streams and embedded players."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from newsspider.page.body.pictures import absolute
from newsspider.page.body.weights import Weights
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.lines import Image
from newsspider.page.metadata import Metadata, as_list, types_of
from newsspider.page.roles import FOREIGN
from newsspider.page.state import State

MAX_VIDEOS = 50
MAX_PLAYER_SCRIPT = 4000

_FILE = lazy_regex(r"\.(?:mp4|m3u8|flv|webm|mov|m4v|mpd|ogv|wmv)(?![\w.])", re.I)
_PLAYER = lazy_regex(
    r"//(?:player|v|video)\.[^/]+/.*(?:\d{5}|vid=)|/(?:embed|videos?)/[\w-]*\d|youtube[\w.-]*/embed/"
    r"|player[^?]*\?.*(?:id|src|url|file)=",
    re.I,
)
_NOT_A_VIDEO = lazy_regex(
    r"audio|podcast|spotify|soundcloud|\.(?:mp3|js|css|jpe?g|png|gif|webp)\b|/ads?/", re.I
)
_QUOTED = lazy_regex(r"""["']((?:https?:)?\\?/[^"'\s<>]{4,600})["']""")
_METAS = ("og:video:secure_url", "og:video:url", "og:video", "twitter:player:stream")


def shown_videos(weights: Weights, start: int, end: int, base_url: str) -> list[str]:
    """Those of the players among `lines[start:end]`."""
    among = (each for each in weights.lines.players if start <= each.line <= end)
    return videos_of([each for each in among if FOREIGN not in weights.roles_around(each.block)], base_url)


def videos_of(players: list[Image], base_url: str) -> list[str]:
    return _resolved((_address(player.node) for player in players), base_url)


def declared_videos(metadata: Metadata, base_url: str) -> list[str]:
    entities = [each for each in metadata.entities if "videoobject" in types_of(each)]
    entities += [each for each in as_list(metadata.article.get("video")) if isinstance(each, dict)]
    addresses = [entity.get("contentUrl") or entity.get("embedUrl") for entity in entities]
    addresses += [metadata.metas.get(name) for name in _METAS]
    return _resolved((each for each in addresses if isinstance(each, str)), base_url)[:1]


def video_in_data(state: State, headline: str, base_url: str) -> list[str]:
    """One address, since the others are mostly the same video at other sizes."""
    found = [
        (not record.is_own, not _FILE.search(value), value)
        for record in state.records(headline, _FILE)
        if record.is_own or not record.is_listed
        for _, value in record.texts()
        if len(value) < 1000
        and value.startswith(("http", "/"))
        and not value.partition("?")[0].endswith("html")
        if _FILE.search(value) or (record.is_own and _is_player(value))
    ]
    return _resolved((each[-1] for each in sorted(found, key=lambda each: each[:2])), base_url)[:1]


def _address(node: LexborNode) -> str:
    if node.tag == "script":
        code = node.text()[:MAX_PLAYER_SCRIPT]
        quoted = _QUOTED.findall(code) if _FILE.search(code) else ()
        return next(filter(_FILE.search, quoted), "").replace("\\/", "/")
    sources = [node, *node.css("source")[:5]] if node.tag == "video" else [node]
    for source in sources:
        for key in ("src", "data-src", "data-url", "flashvars"):
            value = source.attributes.get(key) or ""
            if key == "flashvars":
                value = next((part for part in re.split("[=&]", value) if _FILE.search(part)), "")
            if value and (node.tag == "video" or _FILE.search(value) or _is_player(value)):
                return value
    return ""


def _is_player(address: str) -> bool:
    return bool(_PLAYER.search(address[:500])) and not _NOT_A_VIDEO.search(address[:500])


def _resolved(addresses: Iterator[str], base_url: str) -> list[str]:
    urls = (absolute(address, base_url) for address in addresses)
    return [url for url in dict.fromkeys(urls) if url and url != base_url][:MAX_VIDEOS]
