"""Whether a body ended early in a way that HTTP itself does not show.

A server that states no length ends a body by hanging up, and so does one that fails. A compressed stream
may lack its end within a stated length. Careless servers do both with whole pages, so the document decides.
"""

import re

from newsspider.listings.jsonp import load_json, starts_like_json
from newsspider.listings.markup import root_of
from newsspider.text.compression import CODINGS, codings_in, decompress
from newsspider.text.reasons import Reason

MAX_UNPACKED = 64 * 2**20
_TAIL = 1000
# Text longer than this is prose, which does not stop without a full stop.
_LONGEST_LABEL = 120

_XML_ROOTS = ("rss", "feed", "rdf", "urlset", "sitemapindex", "opml")
_NOT_MARKUP = re.compile(r"<!--.*?(?:-->|(\Z))|<(script|style|textarea)\b.*?(?:</\2\s*+>|(\Z))", re.DOTALL)
_TAG = re.compile(r"<(/?)([a-z][a-z0-9]*+)[^<>]*+>")
_UNFINISHED_TAG = re.compile(r"<(?:[a-z/!?][^<>]*+)?\Z")
# Elements that authors close, and that hold a story or a list.
_CONTAINERS = ("div", "article", "section", "main", "table", "ul", "ol", "title", "h1")
_FOOTER = re.compile(r"""</footer>|(?:class|id)=["']?(?:site-?)?foot|copyright|rights reserved|icp\W""")
_SENTENCE_END = tuple(
    mark.encode(codec).decode("latin-1") for mark in ".!?)。！？”）" for codec in ("utf-8", "gbk")
)


def is_cut(body: bytes, content_encoding: str = "", has_length: bool = True) -> bool:
    """A chunked body has a length."""
    ends_early = False
    for coding in filter(CODINGS.__contains__, codings_in(content_encoding)):
        body, fault = decompress(body, coding, MAX_UNPACKED)
        if fault in (Reason.TOO_LARGE, Reason.UNREADABLE):  # Which is told elsewhere.
            return False
        ends_early, has_length = ends_early or bool(fault), True
    if has_length and not ends_early:
        return False
    is_whole = _is_whole(body)
    return not is_whole if ends_early else is_whole is False


def _is_whole(body: bytes) -> bool | None:
    """None if its end tells nothing, as with plain text, a picture or HTML that closes nothing."""
    if body.startswith(b"%PDF"):
        return b"%%EOF" in body[-_TAIL:]
    if b"\0" in body[:_TAIL]:
        return None
    # Markup is ASCII in every charset that is left.
    text = body.removeprefix(b"\xef\xbb\xbf").strip().decode("latin-1")
    if not text:
        return False
    if text.startswith("<"):
        root = root_of(text)
        if root and root.name in _XML_ROOTS:
            closed = f"</{root.prefix}{root.name}".lower() in text.lower()
            return closed or ("<" not in text[root.start + 1 :] and text.endswith("/>"))
        return _is_whole_html(body.strip().lower().decode("latin-1"))
    if starts_like_json(text):
        if load_json(text) is not None:
            return True
        return False if sum(map(text.count, "{[")) > sum(map(text.count, "}]")) else None
    return None


def _is_whole_html(html: str) -> bool | None:
    if html.endswith("</html>"):
        return True
    ends_in_code = any(found[1] == "" or found[3] == "" for found in _NOT_MARKUP.finditer(html))
    html = _NOT_MARKUP.sub("<br>", html)
    tags = _TAG.findall(html)

    def unclosed(name: str) -> int:
        return tags.count(("", name)) - tags.count(("/", name))

    # A story may hold a whole document that was pasted into it, so one </body> is not enough.
    if any(("/", name) in tags and unclosed(name) <= 0 for name in ("html", "body")):
        return True
    if ends_in_code or _UNFINISHED_TAG.search(html):
        return False
    if _FOOTER.search(html[-_TAIL:]):  # Whatever is missing after this is no part of the story.
        return None
    if any(unclosed(name) > 0 for name in _CONTAINERS) or (("", "head") in tags and html.endswith("</head>")):
        return False
    last_words = html.rpartition(">")[2]
    if last_words and ("/", "p") in tags and unclosed("p") > 0:
        return False
    return False if len(last_words) > _LONGEST_LABEL and not last_words.endswith(_SENTENCE_END) else None
