"""What one <img> tells: the address that it shows, and whether it is mere decoration."""

from collections.abc import Iterator
from itertools import islice
from urllib.parse import urljoin, urlsplit

from selectolax.lexbor import LexborNode

from newsspider.page.lazy_regex import lazy_regex
from newsspider.urls import resolve

MAX_ADDRESS = 2000
# Icons, spacers and rules declare a smaller long side, or a smaller short one.
MIN_LONG_SIDE = 100
MIN_SHORT_SIDE = 75
# Wider than this for its height, a picture is a banner.
MAX_ASPECT = 5

Attributes = dict[str, str | None]

_LAZY = """data-original data-src data-lazy-src data-actualsrc data-original-src data-lazyload data-lazy
    data-echo data-url data-img data-image data-hi-res-src data-full-src data-ks-lazyload lazy-src lazy_src
    lazysrc original real_src realsrc zoomfile file _src""".split()  # noqa: SIM905
# Most addresses are so plain that they need no parsing.
_PLAIN_URL = lazy_regex(r"(https?:)//[a-z0-9][a-z0-9.-]*+(?=/)")
_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_CANDIDATE = lazy_regex(r"[\s,]*+(\S++)(?:(?<=,)|\s*+([\d.]{1,8}(?=[wx]))?[^,]*+)")
_PLACEHOLDER = lazy_regex(
    r"(?:^|[_-])(?:(?:blank|spacer|loading|lazy[_-]?load|placeholder|transparent|1x1|nopic|default)"
    r"(?:[\w-]{0,12}\.(?:gif|png|svg)|\d?\.jpe?g)"
    # These words also start the names of real pictures, such as gray-whale.png.
    r"|(?:lazy|pixel|gr[ae]y|empty)(?:[\w-]{0,12}\.gif|\.png|\.jpe?g))$"
)
# Short words count only on their own, since hashes such as 07ad are full of them.
_DECORATION = lazy_regex(
    r"(?<![a-z0-9])(?:icons?|ico|avatars?|gravatar|qr|ewm|btn|button|emoji|emoticons?|smilies|sprites?|badge"
    r"|ads?|adimg|adv|advert\w*|banner|share|headshot)\d?(?![a-z0-9])"
    r"|logo(?![a-z]{2})|qr_?code|erweima|\b(?:weixin|wechat|weibo|wx)\d?\."
)
_DECORATION_FOLDER = lazy_regex(
    r"/(?:icons?|avatars?|emoji|emoticons?|smilies|ads|logos?|themes|skins?|templ[ae]te?s?|tplimg)/"
)
_DECORATION_ALT = lazy_regex(
    r"二[维維][码碼]|[扫掃][码碼]|[头頭]像|^[广廣]告$|(?:logo|avatar|icon|qr code)$|^advert"
)
_PIXELS = lazy_regex(r"\s*(\d{1,5})(?:\.\d+)?(?:px)?\s*")
_STYLED_SIDE = lazy_regex(r"(?<![\w-])(?:width|height)\s*:\s*(\d{1,5})(?:\.\d+)?px")


def address_of(node: LexborNode, base_url: str) -> str | None:
    """The absolute address of what an <img> shows once it has loaded."""
    attributes = node.attributes
    for key in _LAZY:
        # What a script puts in the place of `src` is the picture, whatever it is called.
        lazy = attributes.get(key)
        if _is_address(lazy) and lazy != attributes.get("src") and (url := absolute(lazy, base_url)):
            return url
    for candidate in _candidates(node, attributes):
        if (url := absolute(candidate, base_url)) and not _PLACEHOLDER.search(_file_name(url)):
            return url
    return None


def absolute(address: str | None, base_url: str) -> str | None:
    address = (address or "").strip()
    if (
        not address
        or len(address) > MAX_ADDRESS
        or address.startswith("#")
        or "{{" in address
        or "${" in address
    ):
        return None
    if address.startswith("/") and "/." not in address and (origin := _PLAIN_URL.match(base_url)):
        address = origin[1 if address.startswith("//") else 0] + address
    if _PLAIN_URL.match(address) and address.isascii() and address.isprintable():
        return address
    try:
        url = urljoin(base_url, address)
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return None
    return url if usable and url.isprintable() and resolve(url, "/") else None


def is_decoration(node: LexborNode, url: str) -> bool:
    """A logo, QR code, avatar, icon or advert, by its size, its names or where it links."""
    attributes = node.attributes
    # A placeholder's size of 0 or 1 says nothing of the picture that replaces it.
    is_lazy = not attributes.keys().isdisjoint(_LAZY)
    sides = [side for side in _sides(attributes) if side > 1 or not is_lazy]
    if sides and (max(sides) < MIN_LONG_SIDE or min(sides) < MIN_SHORT_SIDE):
        return True
    if len(sides) == 2 and sides[0] > MAX_ASPECT * sides[1]:
        return True
    name = _file_name(url)
    # A long file name is a description of the scene, where these words are innocent.
    names = f"{attributes.get('class') or ''} {attributes.get('id') or ''} {name if len(name) < 36 else ''}"
    alt = (attributes.get("alt") or "").lower()
    return bool(
        name.endswith((".svg", ".ico"))
        or _DECORATION.search(names[:300].lower())
        or _DECORATION_FOLDER.search(url.lower())
        or (len(alt) < 30 and _DECORATION_ALT.search(alt))
    )


def _candidates(node: LexborNode, attributes: Attributes) -> Iterator[str | None]:
    yield attributes.get("src")
    yield from (_largest(value) for key in _SETS if (value := attributes.get(key)))
    parent = node.parent
    if parent is not None and parent.tag == "picture":
        for source in islice(parent.iter(), 8):
            yield from (_largest(value) for key in _SETS if (value := source.attributes.get(key)))
    for key, value in attributes.items():
        if "src" in key and "set" not in key and _is_address(value):
            yield value
    yield attributes.get("data-src")  # Even a bare name, now that there is nothing else.


def _is_address(value: str | None) -> bool:
    return value is not None and ("/" in value or "." in value) and not value.startswith(("{", "["))


def _largest(srcset: str) -> str | None:
    candidates = _CANDIDATE.findall(srcset[: 10 * MAX_ADDRESS])
    best = max(candidates, key=lambda found: int(found[1].partition(".")[0] or 0), default=None)
    return best and best[0].rstrip(",")


def _sides(attributes: Attributes) -> list[int]:
    declared = [_PIXELS.fullmatch(attributes.get(key) or "") for key in ("width", "height")]
    sides = [int(match[1]) for match in declared if match]
    return sides + [int(side) for side in _STYLED_SIDE.findall(attributes.get("style") or "")]


def _file_name(url: str) -> str:
    return url.partition("?")[0].partition("#")[0].rpartition("/")[2].lower()
