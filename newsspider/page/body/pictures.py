"""Which of a page's images are the story's pictures, and their captions."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from urllib.parse import urlsplit

from selectolax.lexbor import LexborNode

from newsspider.page.body import wording
from newsspider.page.body.boxes import Boxes
from newsspider.page.body.img_tags import absolute, address_of, is_decoration
from newsspider.page.body.weights import HEADINGS, MAX_DISTANCE, Weights
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.lines import Block, Image, Line, Lines, tidy
from newsspider.page.model import Picture
from newsspider.page.roles import BODY, CAPTION, DETAIL, FOREIGN, MARGIN, PLAIN, Role, role_of

MAX_PICTURES = 500
MAX_CAPTION = 500

_REGISTRY_LABELS = frozenset({"ac", "co", "com", "edu", "gov", "net", "org"})
_PAGE_SUFFIX = lazy_regex(r"(?:[_-]\d{1,2})?\.\w{2,5}$")
_PICTURE_FILE = lazy_regex(r"\.(?:jpe?g|png|gif|webp|avif|bmp)\b", re.I)
_CAPTION_WORDS = lazy_regex(
    r"^[△▲↑]|[图圖][为為注说說片：:/]|[资資]料[图圖照]|(?:[摄攝]|供[图圖]|截[图圖])[)）】]?$"
)
# A file name, a single word, or a prompt.
_GENERIC_ALT = lazy_regex(
    r".{0,3}|[!-~]+|(?:image|photo|图片)\W?\d*|.*\.(?:jpe?g|png|gif|webp)|[点點][击擊].*", re.I
)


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
    while bottom < len(lines) and _is_of_the_head(lines[bottom].text, lines[headline].text):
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


def _is_of_the_head(text: str, headline: str) -> bool:
    return text == headline or wording.is_detail(text) or wording.is_tool(text) or wording.is_toolbar(text)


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
    attributes = line.node.attributes
    if (
        "center"
        in f"{line.tag} {attributes.get('align')} {attributes.get('style')} {attributes.get('class')}"
    ):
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
    return (
        container.end - container.start == 1 and is_sibling and is_plain and _link_around(image.node) is None
    )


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
    above = node.parent
    for _ in range(4):
        if above is None:
            break
        if above.tag == "a":
            href = (above.attributes.get("href") or "").strip()
            return (
                None
                if not href or href.startswith(("#", "javascript")) or _PICTURE_FILE.search(href)
                else href
            )
        above = above.parent
    return None


def _leads_away(node: LexborNode, base_url: str, *, within_text: bool) -> bool:
    """An advert links to another site, a teaser to another story. A gallery links to its own next page."""
    target = absolute(_link_around(node), base_url)
    if target is None:
        return False
    own = absolute(base_url, base_url)
    if own is None or _site(target) != _site(own):
        return True
    return not within_text and not urlsplit(target).path.startswith(_PAGE_SUFFIX.sub("", urlsplit(own).path))


def _site(url: str) -> str:
    labels = (urlsplit(url).hostname or "").split(".")
    return next((label for label in reversed(labels[:-1]) if label not in _REGISTRY_LABELS), "")
