"""The posts of a live report. They look like comments or teasers, but together they are the story."""

from collections import defaultdict

from newsspider.page.body.wording import ends_sentence
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.lines import Block, Lines
from newsspider.page.roles import MARGIN, role_of

MIN_POSTS = 3
# How many lines below the headline the first post may stand.
MAX_DISTANCE = 60

_CLOCK = lazy_regex(r"\d[:.：]\d\d(?!\d)|ago\b|[钟时時鐘]前")
_SAYS_LIVE = lazy_regex(
    r"(?i)直播|[实實][录錄时時]|[滚滾][动動]|速報|(?<![a-z])(?:live|ticker|direct[eo]?|timeline)"
)


def live_posts(lines: Lines, headline: int | None) -> set[Block]:
    """Like siblings that each start with a time, where the headline or their element's name says "live"."""
    if headline is None:
        return set()
    groups: dict[tuple[Block, str], set[Block]] = defaultdict(set)
    for index in range(headline + 1, min(headline + MAX_DISTANCE, len(lines))):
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
