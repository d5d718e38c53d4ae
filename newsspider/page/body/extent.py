"""How far a story reaches: on a page that holds it twice or holds further stories, and in a live report."""

from collections import defaultdict

from newsspider.page.body.wording import ends_sentence, is_dateline
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.lines import Block, Line, Lines
from newsspider.page.roles import MARGIN, role_of

# How many lines below a headline its date may stand, and its first sentence.
DATE_DISTANCE = 3
TEXT_DISTANCE = 12
# The fuller of two copies has so many times the text, in so many lines.
FULLER, MAX_COMPARED = 1.5, 200
_TOP_HEADINGS = frozenset({"h1", "h2", "h3"})
MIN_POSTS = 3
# How many lines below the headline the first post may stand.
MAX_FIRST_POST = 60

_CLOCK = lazy_regex(r"\d[:.：]\d\d(?!\d)|ago\b|[钟时時鐘]前")
_SAYS_LIVE = lazy_regex(
    r"(?i)直播|[实實][录錄时時]|[滚滾][动動]|速報|(?<![a-z])(?:live|ticker|direct[eo]?|timeline)"
)


def story_extent(lines: Lines, headline: int | None) -> range:
    first = None if headline is None else _first_sentence(lines, headline)
    if headline is None or first is None:
        return range(len(lines))
    title, opening = lines[headline].text, lines[first].text
    start = 0
    for index, line in enumerate(lines):
        if line.text == title and not headline <= index <= first:
            other = _first_sentence(lines, index)
            if other is not None and other != first and lines[other].text == opening:
                if _is_fuller(lines, index, headline):
                    return range(index, len(lines)) if index > headline else range(index, headline)
                if index > headline:
                    return range(start, index)
                start = headline
        elif index > first and line.tag in _TOP_HEADINGS and _heads_a_story(lines, index, headline, first):
            return range(start, index)
    return range(start, len(lines))


def _is_fuller(lines: Lines, copy: int, headline: int) -> bool:
    """Whether the copy of the headline has most of the same sentences below it, and far more besides."""
    own, other = _sentences(lines, headline, copy), _sentences(lines, copy, headline)
    size = sum(map(len, own))
    return sum(map(len, other)) > FULLER * size and 2 * sum(map(len, own & other)) >= size


def _sentences(lines: Lines, heading: int, other: int) -> set[str]:
    """Those below one of two headings, and above the other."""
    below = lines[heading + 1 : min(other if other > heading else len(lines), heading + MAX_COMPARED)]
    return {line.text for line in below if not line.link_length and ends_sentence(line.text)}


def _first_sentence(lines: Lines, headline: int) -> int | None:
    for index in range(headline + 1, min(headline + 1 + TEXT_DISTANCE, len(lines))):
        line = lines[index]
        if len(line.text) > 2 * line.link_length + 15 and ends_sentence(line.text):
            return index
    return None


def _heads_a_story(lines: Lines, index: int, headline: int, first: int) -> bool:
    """Outside the element of the first paragraph, a heading and a dateline that are set like the story's."""
    paragraph = lines[first].block
    text = paragraph.parent if paragraph.end - paragraph.start == 1 and paragraph.parent else paragraph
    if text.start > headline and index < text.end:
        return False
    dateline = _dateline(lines, index) if _first_sentence(lines, index) else None
    own = dateline and _dateline(lines, headline)
    if dateline is None or own is None:
        return False
    return _style(own) == _style(dateline) or _style(lines[index]) == _style(lines[headline])


def _dateline(lines: Lines, headline: int) -> Line | None:
    below = lines[headline + 1 : headline + 1 + DATE_DISTANCE]
    return next((line for line in below if len(line.text) < 80 and is_dateline(line.text)), None)


def _style(line: Line) -> tuple[str, str | None]:
    return line.tag, line.node.attributes.get("class")


def live_posts(lines: Lines, headline: int | None) -> set[Block]:
    """Like siblings that each start with a time, where the headline or their element's name says "live"."""
    if headline is None:
        return set()
    groups: dict[tuple[Block, str], set[Block]] = defaultdict(set)
    for index in range(headline + 1, min(headline + MAX_FIRST_POST, len(lines))):
        if len(lines[index].text) < 40 and _CLOCK.search(lines[index].text):
            post = lines[index].block
            while post.parent and not _is_post(lines, post):
                if post.parent.start < index - 2:
                    break
                post = post.parent
            if post.parent and post.start > headline and _is_post(lines, post):
                groups[post.parent, post.tag].add(post)
    for (feed, tag), posts in groups.items():
        if len(posts) >= MIN_POSTS and _is_live(lines, headline, min(posts, key=lambda post: post.start)):
            siblings = (block for block in lines.blocks if block.parent is feed and block.tag == tag)
            return {block for block in siblings if _is_post(lines, block)}
    return set()


def _is_post(lines: Lines, block: Block) -> bool:
    """A teaser has its linked headline above its words, and a comment its linked author."""
    for line in lines[block.start : min(block.end, block.start + 5)]:
        if line.link_length > len(line.text) / 2 and not _CLOCK.search(line.text):
            return False
        if ends_sentence(line.text):
            return True
    return False


def _is_live(lines: Lines, headline: int, post: Block) -> bool:
    """A ticker beside another story is named live too, so a name counts only for posts with headings."""
    names, block = [lines[headline].text], post
    while block.parent and block.start > headline:
        if role_of(block.node, block.tag) >= MARGIN:
            return False
        names += [f"{block.node.attributes.get(key)}" for key in ("class", "id", "itemtype")]
        block = block.parent
    is_headed = post.tag == "article" or post.node.css_first("h2, h3, h4") is not None
    return _SAYS_LIVE.search(" ".join(names) if is_headed else names[0]) is not None
