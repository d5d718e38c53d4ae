"""The summary that many sites set between the headline and the element that holds the text."""

from newsspider.page.body import wording
from newsspider.page.body.weights import Weights
from newsspider.page.lines import Block
from newsspider.page.roles import BODY, CAPTION, FOREIGN, LEAD, PLAIN, Role

# How far above the text a summary or a lead picture may stand, in lines.
MAX_DISTANCE = 30
MIN_LENGTH = 60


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
        if len(text) < MIN_LENGTH or line.link_length * 2 > len(text) or text[:50] in opening:
            continue
        roles = roles_below_headline(weights, line.block)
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


def roles_below_headline(weights: Weights, block: Block | None) -> set[Role]:
    roles = set()
    while block and not weights.holds_headline(block):
        roles.add(weights.role(block))
        block = block.parent
    return roles
