"""One name for an outlet, however its credit is spelled."""

import re
from functools import lru_cache

from newsspider.text.characters import fold

# A place, an address or an account's id after the name.
_ASIDE = re.compile(r"(?<=.)\s?[(\[【][^()\[\]【】]*(?:[)\]】]|$)")
_MARKS = " \"'《》〈〉<>[]【】()@#*:;,.。、|/-"
# 人民网-人民日报 is the paper's story; 青川日报-政情 is one of the paper's columns.
_JOINT = re.compile(r"(?<=[\u3400-\u9fff]{2})\s?[-—–_|>]+\s?(?=[\u3400-\u9fff《]{2})")
_PUBLICATION = re.compile(r".{2,}(?:[报刊]|杂志|海外版)$")
# The ways in which an outlet publishes, which are no part of its name.
_CHANNEL = re.compile(
    r"(?:(?<=[^\x00-\x7f])\s?app| app|(?<=[报刊])网|(?<=财经)网|网站|微信|微博|账号|官[网微]"
    r"|官方|公众号|公号|公众平台|(?:手机)?客户端|新媒体|电子[版报]|数字报|网络版|综合|[专特]稿|原创)$"
)
_SHORTEST_NAME = 2
_SPACE_BY_IDEOGRAPH = re.compile(r" (?=[\u3400-\u9fff])|(?<=[\u3400-\u9fff]) ")


@lru_cache(maxsize=4096)
def outlet_of(source: str) -> str:
    """Folded like all compared text. Libraries store it, so a change here needs a migration."""
    whole = _SPACE_BY_IDEOGRAPH.sub("", " ".join(fold(source[:200]).split()))
    parts = [part.strip(_MARKS) for part in _JOINT.split(_ASIDE.sub("", whole))]
    name = next(filter(_PUBLICATION.fullmatch, parts), parts[0])
    while (channel := _CHANNEL.search(name)) and len(name[: channel.start()].strip(_MARKS)) >= _SHORTEST_NAME:
        name = name[: channel.start()].strip(_MARKS)
    return name.removeprefix("www.") or whole
