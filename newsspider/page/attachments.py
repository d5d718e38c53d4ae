"""The PDF and Office files that belong to a story, and notices that are nothing but such files."""

from bisect import bisect_right
from collections.abc import Iterator
from html import unescape
from itertools import islice, takewhile
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from selectolax.lexbor import LexborNode

from newsspider.page.body import Body
from newsspider.page.body.wording import is_tool
from newsspider.page.dates import mentions
from newsspider.page.document import ancestors
from newsspider.page.findings import Findings
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.lines import tidy
from newsspider.page.links.scripted import unescaped
from newsspider.page.model import Attachment, Page
from newsspider.page.roles import FOREIGN, MARGIN, role_of
from newsspider.page.verdict.evidence import LABEL_SIZE, headline_size
from newsspider.urls import resolve

MAX_ATTACHMENTS = 100
MAX_NAME = 200
LONG_PAGE = 40_000
# In a script, how far from a file's ending its link may start and end.
LINK_REACH = 3000
# How many lines may stand between a file and the headline, the text or the file before it.
REACH = 8
# A notice has its day of writing and its day of publication. More dates make a list of downloads.
MOST_NOTICE_DATES = 2
NOTICE_SCORE = 0.8
# With this much prose, a text is no footer.
AMPLE = 300
SHORTEST_HEADLINE = 8

_EXTENSION = r"\.(?i:pdf|docx?|xlsx?|pptx?|wps|ofd|rtf|od[tsp])"
_MENTIONED = lazy_regex(_EXTENSION + r"\b(?!\.)")
_FILE_NAME = lazy_regex(_EXTENSION + r"(?![\w./-])")
_IS_FILE = lazy_regex(_EXTENSION + "$")
_IS_PAGE = lazy_regex(r"(?i)(?:\.s?html?|/)$")
_ANNOUNCED = lazy_regex(r"(?i)附件|附表|下载|下載|全文|原文|attach|annex|download")
_ADDRESS_ATTRIBUTES = ("href", "pdfsrc", "data-src", "src", "data")
_HOLDERS = "a[href], iframe, embed, object, [pdfsrc], script"
_WRITTEN_LINK = lazy_regex(
    r"""(?i)<a\s[^<>]{0,500}?href=["']?([^"'<>\s]{1,2000})[^<>]{0,500}>(?:<[^/<>][^<>]{0,500}>)*([^<]{0,300})"""
)
_SHOWN_BY_SCRIPT = lazy_regex(r"""(?i)pdf[\w.]{0,30}\(\s*["']([^"'\s]{1,2000}\.pdf)["']""")


class _Placed(NamedTuple):
    attachment: Attachment
    node: LexborNode
    line: int


def add_attachments(page: Page, findings: Findings) -> None:
    """A dated headline with only files below it becomes a story, whose text is their names."""
    may_be_notice = _has_notice_head(findings)
    if not (page.is_news or may_be_notice) or not _MENTIONED.search(_markup_in_reach(findings)):
        return
    placed, body = _place(findings, list(_candidates(findings))), findings.body
    own = _own(findings, placed, None)[:MAX_ATTACHMENTS] if may_be_notice else []
    if own and _is_notice(findings, own):
        if _has_no_text(findings, own):
            page.text, page.images = "\n".join(one.name for one in _distinct(own)), []
            body = Body(start=0)
        if not page.is_news:
            page.is_news, page.score = True, NOTICE_SCORE
            page.reasons = ["it is a dated notice whose content is an attached file"]
    if page.is_news:
        own = _own(findings, placed, body.end)
        if body.start is None:  # The text came from a script, and so may its links.
            own += [one for one in placed if one.node.tag == "script" and one.attachment.name in page.text]
        page.attachments = _distinct(own)


def _markup_in_reach(findings: Findings) -> str:
    """Searching all of a long page takes a tenth of the time of reading it."""
    lines, start, end = findings.lines, findings.body.start, findings.body.end
    if start is None or end is None or len(findings.document.html) < LONG_PAGE:
        return findings.document.html
    block, first = lines[start].block, min(start, findings.headline.line or start)
    if findings.language != "zh":
        nodes = [line.node for line in lines[first : end + REACH + 1] if line.link_length]
        nodes += [
            each.node for each in lines.players if first <= each.line <= end and each.node.tag != "script"
        ]
        return "".join(node.html or "" for node in {node.mem_id: node for node in nodes}.values())
    while block.parent and (block.start > first or block.end < min(end + REACH + 1, len(lines))):
        block = block.parent
    return findings.document.html if block.node.tag == "body" else block.node.html or ""


def _distinct(placed: list[_Placed]) -> list[Attachment]:
    names: dict[str, str] = {}
    for one in placed:
        names[one.attachment.url] = names.get(one.attachment.url) or one.attachment.name
    return [Attachment(url, name or _name_in(url)) for url, name in names.items()][:MAX_ATTACHMENTS]


def _candidates(findings: Findings) -> Iterator[tuple[Attachment, LexborNode]]:
    document = findings.document
    for node in document.tree.css(_HOLDERS):
        for href, label in _links_in(node):
            is_likely = _MENTIONED.search(href) or _FILE_NAME.search(label)
            url = resolve(document.base_url, href, document.encoding) if is_likely else None
            if url and (url := _file_at(url, label)):
                yield Attachment(url, tidy(label)[:MAX_NAME]), node


def _links_in(node: LexborNode) -> list[tuple[str, str]]:
    if node.tag == "script":
        code = unescaped("\n".join(_around_mentions(node.text())))
        written = [(unescape(href), unescape(label)) for href, label in _WRITTEN_LINK.findall(code)]
        return written + [(href, "") for href in _SHOWN_BY_SCRIPT.findall(code)]
    attributes = node.attributes
    href = next(filter(None, map(attributes.get, _ADDRESS_ATTRIBUTES)), "")
    label = node.text().strip() if node.tag == "a" else ""
    return [(href, label or attributes.get("title") or "")] if href else []


def _around_mentions(code: str) -> Iterator[str]:
    """A script may be the size of a book, and mention one file."""
    done = 0
    for mention in islice(_MENTIONED.finditer(code), 2 * MAX_ATTACHMENTS):
        if mention.end() + LINK_REACH // 2 > done:
            done = mention.end() + LINK_REACH
            yield code[max(mention.start() - LINK_REACH, 0) : done]


def _file_at(url: str, label: str) -> str | None:
    parts = urlsplit(url)
    if _IS_FILE.search(parts.path):
        return url.partition("#")[0]
    named = [value for _, value in parse_qsl(parts.query) if _IS_FILE.search(value)]
    if _IS_PAGE.search(parts.path):  # A viewer, such as pdf.js.
        return resolve(url, named[0]) if named else None
    # A download script, which either its query or the link's text shows to give a file.
    return url.partition("#")[0] if named or _FILE_NAME.search(label) else None


def _name_in(url: str) -> str:
    return tidy(unquote(urlsplit(url).path).rpartition("/")[2])[:MAX_NAME]


def _place(findings: Findings, found: list[tuple[Attachment, LexborNode]]) -> list[_Placed]:
    """Each with the line that it is in, or follows."""
    root = findings.document.tree.root
    if not found or root is None:
        return []
    order = {node.mem_id: number for number, node in enumerate(root.traverse(include_text=True))}
    starts = [order.get(line.opening.mem_id, 0) for line in findings.lines]
    ends = (order.get([*node.traverse(include_text=True)][-1].mem_id, 0) for _, node in found)
    return [_Placed(*one, bisect_right(starts, end) - 1) for one, end in zip(found, ends, strict=True)]


def _own(findings: Findings, placed: list[_Placed], text_end: int | None) -> list[_Placed]:
    """Those in the text, and those that follow the text or the headline closely."""
    lines, headline = findings.lines, findings.headline.line
    start = headline if headline is not None else findings.body.start
    if start is None or not placed:
        return []
    around_story = {node.mem_id for node in ancestors(lines[start].node)}
    if findings.body.node and text_end:
        around_story.update(node.mem_id for node in ancestors(findings.body.node))
    own: list[_Placed] = []
    last = max(start, (text_end or 0) - 1)
    for one in placed:
        if not start <= one.line <= last + REACH or _is_in_furniture(one.node, around_story):
            continue
        between = " ".join(line.text[:40] for line in lines[last : one.line + 1])
        is_announced = _ANNOUNCED.search(between) or _FILE_NAME.search(one.attachment.name)
        if one.line <= last + 1 or is_announced or not (text_end or own):
            own.append(one)
            last = max(last, one.line)
    return own


def _is_in_furniture(holder: LexborNode, around_story: set[int]) -> bool:
    """A box of "related files" is the story's own."""
    return any(
        role_of(node, node.tag or "") in (MARGIN, FOREIGN) and "附件" not in node.text()[:200].strip()[:10]
        for node in takewhile(lambda node: node.mem_id not in around_story, ancestors(holder.parent))
    )


def _has_notice_head(findings: Findings) -> bool:
    """Many Chinese offices give the day only in the address or below the files."""
    published = findings.published
    is_dated = published.value is not None and (published.shown or findings.language == "zh")
    return is_dated and findings.headline.line is not None and headline_size(findings) > LABEL_SIZE


def _has_no_text(findings: Findings, own: list[_Placed]) -> bool:
    """Whether the text, if any, is only furniture, outside the box of the headline and the files."""
    body = findings.body
    if body.start is None or body.weight >= AMPLE:
        return not body.paragraphs
    above_files = {node.mem_id for node in ancestors(own[0].node)}
    around = findings.lines[findings.headline.line or 0].block.lineage()
    box = next(block for block in around if not block.parent or block.node.mem_id in above_files)
    is_beside_files = body.node is not None and body.node.mem_id in above_files
    return not (is_beside_files or box.start <= body.start < box.end)


def _is_notice(findings: Findings, own: list[_Placed]) -> bool:
    """As opposed to a list of downloads, or of stories some of which are files."""
    headline, names = findings.headline.line or 0, {one.attachment.name for one in own}
    dates = other_links = 0
    for line in findings.lines[headline + 1 : own[-1].line + 2]:
        rest = next((line.text.replace(name, "") for name in names if name and name in line.text), line.text)
        dates += any(mentions(rest[:100], None))
        other_links += rest == line.text and line.link_length > SHORTEST_HEADLINE and not is_tool(rest)
    return dates <= MOST_NOTICE_DATES and other_links <= 1 and not findings.lines[headline].link_length
