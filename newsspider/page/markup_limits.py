"""Keeps the HTML5 tree builder linear.

For each tag the builder may scan every open element, copy every unclosed formatting element and compare
every pair of attributes. Ordinary pages are shown to be harmless by a few quick scans. The others are
rewritten: all their text stays, but the tags beyond the limits below go.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator

MAX_DEPTH = 400
MAX_ATTRIBUTES = 100
# Distinct tag and attribute names in a page.
MAX_NAMES = 5000
# A page ends after this many elements.
MAX_ELEMENTS = 250_000
# Bytes that the builder may spend on copies of unclosed formatting elements.
MAX_COPIED = 50_000_000
# Up to so many start tags and bytes, even the worst nesting takes only a moment.
HARMLESS_TAGS = 10_000
HARMLESS_BYTES = 3_000_000

_NODE_BYTES = 200
_STRETCH = 4096
_TOO_FEW_TO_REPEAT = 1600


def _tags(names: str) -> frozenset[bytes]:
    return frozenset(names.encode().split())


_VOID = _tags(
    "area base basefont bgsound br col embed frame hr image img input keygen link meta param source track wbr"
)
_RAW_TEXT = _tags("iframe noembed noframes script style textarea title xmp")
_FORMATTING = _tags("a b big code em font i nobr s small strike strong tt u")
_FOREIGN = _tags("math svg")
_ROOTS = _tags("body head html")
_TABLE_PARTS = _tags("caption colgroup table tbody td tfoot th thead tr")
# An end tag does not reach past these.
_BARRIERS = _tags("applet caption foreignobject marquee object select table td template th")
_BLOCKS = (
    _TABLE_PARTS
    | _BARRIERS
    | _tags("""address article aside blockquote button center dd details dir div dl dt fieldset figcaption
        figure footer form h1 h2 h3 h4 h5 h6 header hgroup li listing main menu nav noscript ol p pre section
        summary ul""")
)
_STOPS = dict.fromkeys(_TABLE_PARTS, _tags("table"))
# A start tag, and the open elements that it ends.
_ENDS = {name: frozenset([name]) for name in _tags("a li p option")} | {b"tr": _tags("td th tr")}
_ENDS |= {name: pair for pair in (_tags("dd dt"), _tags("td th")) for name in pair}

_VALUE = rb"""(?:\s*+=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))?+"""
_ATTRIBUTE = re.compile(rb"[\s/]*+([^\s/>][^\s/>=]*+)" + _VALUE)
_TOKEN = re.compile(
    rb"<!--(?:-?>|.*?(?:--!?>|\Z))|<(?:[!?]|/(?![a-zA-Z]))[^>]*+>?"
    rb"|<(/?)([a-zA-Z][^\s/>]*+)((?:[\s/]*+[^\s/>][^\s/>=]*+" + _VALUE + rb")*+)[\s/]*+>?",
    re.S,
)
_RAW_TEXT_END = {name: re.compile(rb"</" + name + rb"[\s/>]|\Z", re.I) for name in _RAW_TEXT}
_MODEST_TAG = rb"[^\s/>]++(?:[\s/]*+[^\s/>][^\s/>=]*+%b){0,%d}+[\s/]*+>" % (_VALUE, MAX_ATTRIBUTES)
_ONE_MODEST_TAG = re.compile(_MODEST_TAG)
# Most tags have a few attributes in double quotes, which are quicker to pass.
_USUAL_TAG = rb"""(?:[^>"'=]{1,30}+="[^"]*+"){0,6}+[^>"'=]{0,20}+>"""
_ONLY_MODEST_TAGS = re.compile(
    rb"(?:[^<]*+<(?:/|script\b[^<>]{0,2000}+>(?:[^<]*+<(?!/[sS][cC]))*+|(?=[a-zA-Z])(?:%b|%b)"
    rb"|!--(?:-?>|(?:[^-]*+-(?!-!?>))*+)|(?![a-zA-Z])))*+[^<]*+" % (_USUAL_TAG, _MODEST_TAG)
)
# Start tags that the builder may copy or merge again and again, since no end tag follows soon.
_REPEATABLE = re.compile(
    rb"<(?=[bcefhinstuBCEFHINSTU])"
    rb"(?i:([bius]|em|font|strong|big|small|code|nobr|strike|tt|body|html)\s[^<>]*+>"
    rb"(?!(?:[^<]*+<(?!/?\1\b|!)){0,8}+[^<]*+</\1>))"
)


def tamed(html: bytes) -> bytes:
    """UTF-8 markup that parses in time and memory linear in its size."""
    return html if _is_harmless(html) else _Rewriter().rewrite(html)


def _is_harmless(html: bytes) -> bool:
    tags = html.count(b"<")
    is_many = tags > HARMLESS_TAGS and max(ends := html.count(b"</"), tags - ends) > HARMLESS_TAGS
    if is_many or len(html) > HARMLESS_BYTES or _has_huge_formatting(html, tags):
        return False
    are_modest = all(_ONLY_MODEST_TAGS.fullmatch(html, *span) for span in _spans_for_long_tags(html))
    if not are_modest and not _ONLY_MODEST_TAGS.fullmatch(html):
        return False
    if tags < _TOO_FEW_TO_REPEAT:
        return True
    repeatable = [match[0] for match in _REPEATABLE.finditer(html)]
    roots = sum(tag[1:5].lower() in _ROOTS for tag in repeatable)
    return roots < 10 and tags * sum(_NODE_BYTES + len(tag) for tag in repeatable) < MAX_COPIED


def _spans_for_long_tags(html: bytes) -> Iterator[tuple[int, int]]:
    """The long parts without a `>` that surely ends any tag, as it does unless an `="` or `='` is open."""
    start = done = 0
    is_open = {b'"': False, b"'": False}
    for place in range(0, len(html), _STRETCH):
        end = html.rfind(b">", place, place + _STRETCH) + 1
        for quote in is_open if end else ():
            if (last := html.rfind(quote, done, end)) > 0:
                is_open[quote] = html[last - 1] in b"= \t\r\n\f"
        done = end or done
        if end and not any(is_open.values()):
            # A long style sheet or JSON has no tag, and finding that out is quick.
            if end - start > 2 * _STRETCH and html.find(b"<", start, end - 2 * _STRETCH) >= 0:
                script = html.rfind(b"<script", max(start - _STRETCH, 0), start)
                yield script if script >= 0 else start, end
            start = end
    yield start, len(html)


def _has_huge_formatting(html: bytes, tags: int) -> bool:
    """Looks only where no tag has started for a long stretch, which costs next to nothing."""
    start = -1
    for place in range(0, len(html), _STRETCH):
        last = html.rfind(b"<", place, place + _STRETCH)
        if last < 0 <= start and html[start + 1 : start + 2].isalpha():
            tag = _ONE_MODEST_TAG.match(html, start + 1)
            if tag and tags * len(tag[0]) > MAX_COPIED and tag[0].split(None, 1)[0].lower() in _FORMATTING:
                return True
        start = last
    return False


class _Rewriter:
    def __init__(self) -> None:
        # A cautious model of the builder's stack: where in doubt, an element stays open.
        self._open: list[bytes] = []
        self._dropped: Counter[bytes] = Counter()
        self._roots: set[bytes] = set()
        self._names = set(_VOID | _RAW_TEXT | _FORMATTING | _BLOCKS | _tags("class content href id name src"))
        self._elements = 0
        # The size of each unclosed formatting element, their sum, and what copying them may have cost.
        self._unclosed: dict[bytes, list[int]] = defaultdict(list)
        self._carried = self._copied = 0

    def rewrite(self, html: bytes) -> bytes:
        output = bytearray()
        done = position = 0
        while match := _TOKEN.search(html, position):
            if self._elements >= MAX_ELEMENTS:
                return bytes(output + html[done : match.start()])
            position = match.end()
            tag, name = match[0], (match[2] or b"").lower()
            if not name:
                self._elements += 1
                continue
            new = self._end_tag(tag, name) if match[1] else self._start_tag(tag, name, match[3])
            if new is not tag:
                output += html[done : match.start()]
                done = position
                if new != b"<br>" or not output.endswith(new):
                    output += new
                    self._elements += new == b"<br>"
            if name in _RAW_TEXT and new and not match[1] and not self._is_foreign():
                end = _RAW_TEXT_END[name].search(html, position)
                position = end.start() if end else len(html)
        return bytes(output + html[done:]) if done else html

    def _is_foreign(self) -> bool:
        return not _FOREIGN.isdisjoint(self._open)

    def _close(self, names: frozenset[bytes], stops: Container[bytes]) -> bool:
        """The innermost open element of these names, unless one of `stops` is open inside it."""
        for place in () if names.isdisjoint(self._open) else reversed(range(len(self._open))):
            if self._open[place] in names:
                del self._open[place:]
                return True
            if self._open[place] in stops:
                break
        return False

    def _start_tag(self, tag: bytes, name: bytes, attributes: bytes) -> bytes:
        if name in _ROOTS:
            is_first = name not in self._roots
            self._roots.add(name)
            return self._with_modest_attributes(tag, name, attributes) if is_first else b""
        if name in _ENDS and not self._is_foreign() and self._close(_ENDS[name], _BLOCKS) and name == b"tr":
            self._close(_ENDS[name], _BLOCKS)
        is_empty = name in _VOID and (name in (b"br", b"img") or not self._is_foreign())
        if tag.endswith(b"/>") and name not in _BLOCKS and name not in _FORMATTING:
            is_empty = is_empty or name in _FOREIGN or (name != b"span" and self._is_foreign())
        # Links and scripts keep their meaning at any depth.
        has_room = len(self._open) < MAX_DEPTH + (8 if name == b"a" or name in _RAW_TEXT else 0)
        if not self._is_known(name) or not (is_empty or has_room):
            self._dropped[name] += 1
            return b"<br>" if name in _BLOCKS else b""
        if not is_empty:
            self._open.append(name)
        self._elements += 1
        tag = self._with_modest_attributes(tag, name, attributes)
        closers = self._count_copies()
        if name in _FORMATTING:
            self._unclosed[name].append(_NODE_BYTES + len(tag))
            self._carried += _NODE_BYTES + len(tag)
        return closers + tag if closers else tag

    def _end_tag(self, tag: bytes, name: bytes) -> bytes:
        if self._dropped.get(name):
            self._dropped[name] -= 1
            return b"<br>" if name in _BLOCKS else b""
        if not self._is_known(name):
            return b""
        stops = _BARRIERS if name in _BLOCKS and name not in (b"li", b"noscript") else _BLOCKS
        if not self._close(frozenset([name]), self._names if name == b"form" else _STOPS.get(name, stops)):
            # A stray </p> or </br> makes an element.
            self._elements += 1
        elif name in _BLOCKS and self._dropped:
            self._dropped.clear()
        if sizes := self._unclosed.get(name):
            self._carried -= sizes.pop()
        return tag if len(tag) < 100 else b"</" + name + b">"

    def _is_known(self, name: bytes) -> bool:
        if len(self._names) < MAX_NAMES:
            self._names.add(name)
        return name in self._names

    def _with_modest_attributes(self, tag: bytes, name: bytes, attributes: bytes) -> bytes:
        if not attributes:
            return tag
        if len(attributes) < 2 * MAX_ATTRIBUTES and self._names.issuperset(_ATTRIBUTE.findall(attributes)):
            return tag
        kept = []
        for count, match in enumerate(_ATTRIBUTE.finditer(attributes), 1):
            if count > MAX_ATTRIBUTES:
                break
            if self._is_known(match[1]):
                kept.append(b" " + match[0])
        return tag if len(kept) == count else b"<" + name + b"".join(kept) + b">"

    def _count_copies(self) -> bytes:
        """End tags for the unclosed formatting elements, once copying them has cost too much."""
        self._copied += self._carried
        if self._copied < MAX_COPIED or self._carried < 5 * _NODE_BYTES:
            return b""
        closers = b"".join(b"</%s>" % name * len(sizes) for name, sizes in self._unclosed.items())
        for name, sizes in self._unclosed.items():
            for _ in sizes:
                self._close(frozenset([name]), _BLOCKS)
        self._unclosed.clear()
        self._carried = 0
        return closers
