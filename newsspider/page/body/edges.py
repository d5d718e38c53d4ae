"""What stands outside the text's element: a summary above it, or the site's footer in its place."""

from newsspider.page.body import wording
from newsspider.page.body.embedded import ENOUGH_ECHO
from newsspider.page.body.pictures import images_below_headline
from newsspider.page.body.weights import MAX_DISTANCE, Weights
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.likeness import echo
from newsspider.page.lines import Block
from newsspider.page.roles import BODY, CAPTION, FOREIGN, LEAD, PLAIN

MIN_LEAD = 60
# A footer's weight, its lines, and how many lines may stand below it.
MAX_WEIGHT, MAX_LINES, MAX_BELOW = 600, 8, 8

_POSTAL = lazy_regex(r"[邮郵](?:政?[编編]|[递遞][区區])|[传傳]真")


def lead_lines(weights: Weights, kept: list[int], descriptions: list[str]) -> list[int]:
    """Chinese sites' summaries (摘要) are left out: they are cut from the text."""
    lines, headline = weights.lines, weights.headline
    if headline is None or not 1 < kept[0] - headline <= MAX_DISTANCE:
        return []
    opening = " ".join(lines[index].text for index in kept[:6])
    if wording.is_east_asian(opening):
        return []
    for index in range(headline + 1, kept[0]):
        line = lines[index]
        text = line.text
        if len(text) < MIN_LEAD or line.link_length * 2 > len(text) or text[:50] in opening:
            continue
        roles = weights.roles_around(line.block)
        if FOREIGN in roles or CAPTION in roles or wording.is_detail(text):
            continue
        if LEAD not in roles and _is_below_a_picture(weights, index):
            continue
        if LEAD in roles or any(text[:50] in description for description in descriptions):
            return [index]
        if index == headline + 1 and roles <= {PLAIN, BODY}:
            return [index]
    return []


def _is_below_a_picture(weights: Weights, index: int) -> bool:
    block = weights.lines[index].block
    frames = [each for each in (block, block.parent) if each and not weights.holds_headline(each)]
    return any(
        image.line == index and (image.block in frames or image.block.parent in frames)
        for image in weights.lines.images
    )


def below_the_dateline(weights: Weights, end: int) -> Block | None:
    """The element of a text without prose, such as an address: paragraphs that stop short of line `end`."""
    lines, headline = weights.lines, weights.headline
    near = () if headline is None else range(headline + 1, min(headline + 3, end - 1))
    first = next((lines[index + 1] for index in near if wording.is_dateline(lines[index].text)), None)
    block = first.block.parent if first and first.tag == "p" else None
    is_own = block and block.end <= end and max(weights.roles_around(block), default=FOREIGN) <= BODY
    return block if is_own else None


def is_footer(weights: Weights, kept: list[int], base_url: str) -> bool:
    """A little text at the page's end, in an element of its own and about something else."""
    lines, headline = weights.lines, weights.headline
    if headline is None or kept[0] < headline or len(kept) > MAX_LINES or len(lines) - kept[-1] > MAX_BELOW:
        return False
    texts, block = [lines[index].text for index in kept], lines[kept[0]].block
    roles = weights.roles_around(block)
    is_story = BODY in roles or echo(lines[headline].text, " ".join(texts)) >= ENOUGH_ECHO
    if is_story or weights.weight(kept[0], kept[-1] + 1) > MAX_WEIGHT:
        return False
    outer = next(one for one in block.lineage() if not one.parent or weights.holds_headline(one.parent))
    if outer.parent is None or outer.parent.tag == "article":
        return False
    is_marked = FOREIGN in roles or any(
        wording.is_disclaimer(line.text) or _POSTAL.search(line.text)
        for line in lines[outer.start : outer.end]
    )
    images = images_below_headline(weights, base_url)
    if not images:
        is_right_below = FOREIGN not in roles and kept[0] - headline < 4
        return is_marked and not is_right_below and not any(map(wording.ends_sentence, texts))
    holder = images[0].block
    return outer not in holder.lineage() and (is_marked or BODY in weights.roles_around(holder))
