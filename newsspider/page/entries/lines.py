"""What a single line of an entry says."""

from newsspider.page.body import wording
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.lines import Block, Line

_CITATION = lazy_regex(
    r" ?\[(?:\d{1,3}(?:[-,–]\d{1,3})*|[注註] ?\d{1,2}|编辑|編輯|edit|来源请求|citation needed)\] ?"
)
_SOURCE_NOTE = lazy_regex(
    r"(?:^|[(（])[\w ]{0,16}(?:来源|来自|资料|参考)\w{0,2}[:：]? ?"
    r"(?:\[[\d,–-]+\] ?[、。]? ?)+(?:[)）]|$)"
)
_PICTURE_COUNT = lazy_regex(r"[(（]\d+张[)）]$")
_DATELINE = lazy_regex(r"(?:[来來]源|[发發][布佈表]\w{0,2}|更新\w{0,2})\s?[:：]|\d \d\d:\d\d")


def without_marks(text: str) -> str:
    return _PICTURE_COUNT.sub(
        "", _CITATION.sub("", _SOURCE_NOTE.sub("", text) if "[" in text else text)
    ).strip()


def is_dateline(line: Line) -> bool:
    return _DATELINE.search(line.text) is not None and wording.is_detail(line.text)


def style_of(block: Block) -> tuple[str, str]:
    return block.tag, (block.node.attributes.get("class") or "").partition(" ")[0]
