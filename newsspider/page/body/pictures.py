"""Which of a page's images are the story's pictures, and their captions."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from urllib.parse import urljoin, urlsplit

from selectolax.lexbor import LexborNode

from newsspider.page.body import wording
from newsspider.page.body.boxes import Boxes
from newsspider.page.body.weights import HEADINGS, MAX_DISTANCE, Weights
from newsspider.page.document import ancestors
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.lines import Block, Image, Line, Lines, tidy
from newsspider.page.model import Picture
from newsspider.page.roles import BODY, CAPTION, DETAIL, FOREIGN, MARGIN, PLAIN, Role, role_of
from newsspider.urls import resolve, site_of

MAX_PICTURES = 500
MAX_CAPTION = 500

_PAGE_SUFFIX = lazy_regex(r"(?:[_-]\d{1,2})?\.\w{2,5}$")
_PICTURE_FILE = lazy_regex(r"\.(?:jpe?g|png|gif|webp|avif|bmp)\b", re.I)
_CAPTION_WORDS = lazy_regex(
    r"^[△▲↑]|[图圖][为為注说說片：:/]|[资資]料[图圖照]|(?:[摄攝]|供[图圖]|截[图圖])[)）】]?$"
)
# A file name, a single word, or a prompt.
_GENERIC_ALT = lazy_regex(
    r".{0,3}|[!-~]+|(?:image|photo|图片)\W?\d*|.*\.(?:jpe?g|png|gif|webp)|[点點][击擊].*", re.I
)
MAX_SRCSET = 20_000
# Icons, spacers and rules declare a smaller long side, or a smaller short one.
MIN_LONG_SIDE = 100
MIN_SHORT_SIDE = 75
# Wider than this for its height, a picture is a banner.
MAX_ASPECT = 5

Attributes = dict[str, str | None]

_LAZY = """data-original data-src data-lazy-src data-actualsrc data-original-src data-lazyload data-lazy
    data-echo data-url data-img data-image data-hi-res-src data-full-src data-ks-lazyload lazy-src lazy_src
    lazysrc original real_src realsrc zoomfile file _src""".split()  # noqa: SIM905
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


def story_pictures(
    boxes: Boxes, kept: list[int], base_url: str, is_repeated: Callable[[str], bool]
) -> list[Picture]:
    """Those among the text, and those between it and the headline. A repeated line does not end them."""
    lines, container, headline = boxes.lines, boxes.container, boxes.weights.headline
    top = container.start
    if headline is not None and 0 < kept[0] - headline <= MAX_DISTANCE:
        top = headline + 1
    bottom = kept[-1] + 1
    while bottom < container.end and (
        boxes.line_part(lines[bottom]) is CAPTION or is_repeated(lines[bottom].text)
    ):
        bottom += 1
    kept_set = set(kept)

    def belongs(image: Image) -> bool:
        if image.line < len(lines) and _is_labelled_qr_code(image, lines):
            return False
        part = boxes.part(image.block)
        if part is None:
            return _stands_by(boxes, image, kept)
        if part not in (PLAIN, CAPTION) and not _is_framed(boxes.weights, image.block, part):
            return False
        block = image.block
        if part is PLAIN and block.end - block.start == 1 and block.start not in kept_set:
            return False
        return not _leads_away(image.node, base_url, within_text=kept[0] < image.line <= kept[-1])

    def is_caption(line: Line) -> bool:
        return boxes.line_part(line) is CAPTION or _is_marked_caption(line)

    images = [image for image in lines.images if top <= image.line <= bottom and belongs(image)]
    return _pictures(lines, images, kept, base_url, is_caption)


def bare_pictures(weights: Weights, base_url: str) -> list[Picture]:
    """The pictures of a story that has no text."""
    return pictures_among(weights.lines, images_below_headline(weights, base_url), [], base_url)


def images_below_headline(weights: Weights, base_url: str) -> list[Image]:
    """Those that follow the headline and its details, with no other text between."""
    lines, headline = weights.lines, weights.headline
    if headline is None:
        return []
    # An author's name may stand between the headline and the date.
    near = range(headline + 1, min(headline + 4, len(lines)))
    bottom = next((index for index in near if wording.is_dateline(lines[index].text)), headline + 1)
    while bottom < len(lines) and _is_of_the_head(lines[bottom], lines[headline].text):
        bottom += 1
    return [
        image
        for image in lines.images
        if headline < image.line <= bottom
        and max(weights.roles_around(image.block), default=PLAIN) < FOREIGN
        and not _leads_away(image.node, base_url, within_text=False)
        and pictures_among(lines, [image], [], base_url)
    ]


def contained_pictures(lines: Lines, inside: set[int], base_url: str) -> list[Picture]:
    """The pictures of a story that has no text, in the element where its site puts the body."""
    images = [
        image
        for image in lines.images
        if image.node.mem_id in inside and not _leads_away(image.node, base_url, within_text=True)
    ]
    return pictures_among(lines, images, [], base_url)


def _is_of_the_head(line: Line, headline: str) -> bool:
    """A row of buttons is links that are too short for headlines."""
    are_buttons = line.link_length > 0 and len(line.text) < 6 * len(line.node.css("a")) > 12
    return line.text == headline or wording.is_detail(line.text) or wording.is_tool(line.text) or are_buttons


def pictures_among(lines: Lines, images: Iterable[Image], kept: list[int], base_url: str) -> list[Picture]:
    return _pictures(lines, images, kept, base_url, _is_marked_caption)


def _pictures(
    lines: Lines, images: Iterable[Image], kept: list[int], base_url: str, is_caption: Callable[[Line], bool]
) -> list[Picture]:
    found: dict[str, tuple[Image, LexborNode]] = {}
    shown = None
    for image in images:
        node: LexborNode | None = image.node
        if image.node.tag == "noscript":
            # It repeats the image before it, which may have had no address of its own.
            node = None if shown and shown.line == image.line else image.node.css_first("img")
        if node is not None and (url := address_of(node, base_url)) and not is_decoration(node, url):
            found.setdefault(url, (image, node))
            shown = image if node is image.node else None
        if len(found) == MAX_PICTURES:
            break
    last_above = {image.line: image for image, _ in found.values()}
    pictures = []
    for url, (image, node) in found.items():
        caption = _caption(lines, image, is_caption) if last_above[image.line] is image else ""
        pictures.append(Picture(url, (caption or _alt(node))[:MAX_CAPTION], bisect_left(kept, image.line)))
    return pictures


def _caption(lines: Lines, image: Image, is_caption: Callable[[Line], bool]) -> str:
    block = image.block
    figure = block if block.tag == "figure" or block.parent is None else block.parent
    if figure.tag == "figure" and figure.end - figure.start < 8:
        own = lines[figure.start : figure.end]
        return " ".join(line.text for line in [line for line in own if _is_marked_caption(line)] or own)
    if image.line == len(lines):
        return ""
    line = lines[image.line]
    return line.text if is_caption(line) or _reads_as_caption(line, block) else ""


def _is_marked_caption(line: Line) -> bool:
    block = line.block
    return any(role_of(each.node, each.tag) is CAPTION for each in (block, block.parent) if each)


def _reads_as_caption(line: Line, image_block: Block) -> bool:
    """Most Chinese sites set a caption as a short centred paragraph below the picture."""
    text = line.text
    if len(text) > 200 or line.link_length * 2 > len(text) or line.tag in HEADINGS:
        return False
    if wording.is_editor_line(text) or wording.is_tool(text):
        return False
    get = line.node.attributes.get
    if "center" in f"{line.tag} {get('align')} {get('style')} {get('class')}":
        return True
    if line.block is image_block and image_block.end - image_block.start == 1:
        return not wording.ends_sentence(text)
    return _CAPTION_WORDS.search(text) is not None


def _alt(node: LexborNode) -> str:
    alt = tidy((node.attributes.get("alt") or "")[:MAX_CAPTION])
    return "" if _GENERIC_ALT.fullmatch(alt) else alt


def _is_labelled_qr_code(image: Image, lines: Lines) -> bool:
    """Of the images above a line that asks to scan a code, only the last is the code."""
    if not wording.asks_to_scan(lines[image.line].text):
        return False
    return lines.images[bisect_right(lines.images, image.line, key=lambda each: each.line) - 1] is image


def _stands_by(boxes: Boxes, image: Image, kept: list[int]) -> bool:
    """Outside the container: a lead picture, or one next to a text of a single line."""
    weights, container, block = boxes.weights, boxes.container, image.block
    if weights.headline is not None and weights.headline < image.line <= kept[0]:
        roles = weights.roles_around(block)
        is_lead = roles.isdisjoint((FOREIGN, DETAIL)) and _link_around(image.node) is None
        return is_lead and not _shares_a_detail_line(weights, block)
    is_sibling = container.parent in (block, block.parent)
    is_plain = weights.role(container) is not BODY and weights.role(block) <= CAPTION
    return container.end - container.start == 1 and is_sibling and is_plain and not _link_around(image.node)


def _shares_a_detail_line(weights: Weights, block: Block) -> bool:
    """As an avatar does with the author's name."""
    holder = block if block.end > block.start else block.parent or block
    if holder.end - holder.start > 3 or weights.holds_headline(holder) or holder.tag == "figure":
        return False
    lines = weights.lines[holder.start : holder.end]
    return any(line.link_length or wording.is_detail(line.text) for line in lines if len(line.text) < 40)


def _is_framed(weights: Weights, block: Block, part: Role) -> bool:
    """In a gallery, or a <figure> in the story's header."""
    names = " ".join(each.node.attributes.get("class") or "" for each in (block, block.parent) if each)
    is_gallery = part is MARGIN and ("gallery" in names or "slide" in names)
    return is_gallery or (part is DETAIL and block.tag == "figure" and weights.role(block) <= CAPTION)


def _link_around(node: LexborNode) -> str | None:
    """Where a click on the image leads, unless that is to a larger copy."""
    hrefs = (above.attrs.get("href") for above in islice(ancestors(node), 5) if above.tag == "a")
    href = (next(hrefs, "") or "#").strip()
    return None if href.startswith(("#", "javascript")) or _PICTURE_FILE.search(href) else href


def _leads_away(node: LexborNode, base_url: str, *, within_text: bool) -> bool:
    """An advert links to another site, a teaser to another story. A gallery links to its own next page."""
    target = absolute(_link_around(node), base_url)
    if target is None:
        return False
    own = absolute(base_url, base_url)
    if own is None or site_of(target) != site_of(own):
        return True
    return not within_text and not urlsplit(target).path.startswith(_PAGE_SUFFIX.sub("", urlsplit(own).path))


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
    """As the page spells it, without escapes."""
    address = (address or "").strip()
    if not address or address[0] == "#" or "{{" in address or "${" in address or not address.isprintable():
        return None
    with suppress(ValueError):
        url = resolve(base_url, address)
        return urljoin(base_url, address) if url and "%" in url else url
    return None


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
    candidates = _CANDIDATE.findall(srcset[:MAX_SRCSET])
    best = max(candidates, key=lambda found: int(found[1].partition(".")[0] or 0), default=None)
    return best and best[0].rstrip(",")


def _sides(attributes: Attributes) -> list[int]:
    declared = [_PIXELS.fullmatch(attributes.get(key) or "") for key in ("width", "height")]
    sides = [int(match[1]) for match in declared if match]
    return sides + [int(side) for side in _STYLED_SIDE.findall(attributes.get("style") or "")]


def _file_name(url: str) -> str:
    return url.partition("?")[0].partition("#")[0].rpartition("/")[2].lower()
