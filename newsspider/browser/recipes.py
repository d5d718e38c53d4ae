"""How to get a list without a browser: the page's own requests for it, with their page number or cursor."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from urllib.parse import unquote

from newsspider.browser.rows import scalars
from newsspider.rules.list_requests import CURSOR, ListRequest, cursor_in

NOW, NOW_IN_MS = "{now}", "{now_ms}"
# In a query, a form, a JSON body or a path.
_PARAMETER = re.compile(
    r"""(?<=[?&\n])(?P<name>[^=&\n{"]++)=(?P<value>[^&\n]*+)
        |"(?P<key>[^"\\]++)"\s*+:\s*+(?:"(?P<string>[^"\\]*+)"|(?P<bare>[\w.+-]++))
        |(?<=[/_-])(?:p|page)?(?P<number>\d++)(?=[/.?\n])""",
    re.VERBOSE,
)
_PAGE_NAME = re.compile(r"(?!.*size|per_?page).*page.*|p|pn|pg|current", re.IGNORECASE)
_OFFSET_NAME = re.compile(r".*offset|start.*|skip|from|begin", re.IGNORECASE)
_CURSOR_NAME = re.compile(
    r"cursor|after|before|last|next|token|(?:max|min|since)_?(?:id|time)", re.IGNORECASE
)
# A random number, or the name of a JSONP callback. Any value does as well as another.
_NOISE = re.compile(r"0\.\d{6,}")
_NOISE_NAME = re.compile(r".*callback|cb|jsonp.*|_|r|rnd|rand(?:om)?|nocache", re.IGNORECASE)
_ASKS_FOR_A_PART = re.compile(r"page|offset|cursor|start|limit|size|\bpn?=|[/_-]1\b", re.IGNORECASE)
_OFFERS_MORE = re.compile(r'"(?:has_?more|more|next|cursor|total|page)\w*"\s*:', re.IGNORECASE)
_CLOCK_SLACK = 600
_CONTEXT = 24
_MAX_MENTIONS = 200


class Call(NamedTuple):
    """A request that the page made, and the JSON that answered it."""

    url: str
    post: str | None
    headers: tuple[tuple[str, str], ...]
    text: str
    data: object
    at: float
    # Whether it came of scrolling or pressing.
    is_prompted: bool


class Recipe(NamedTuple):
    """Libraries store it as a list, so the order of its fields stays."""

    first: ListRequest
    # The second page is `then.after(the first's answer)`. None if no second page was seen.
    then: ListRequest | None = None
    # A selector for the first cursor, where the plain page holds the first rows and that cursor.
    cursor_in_page: str = ""
    # Whether the plain page holds the first rows.
    continues_page: bool = False

    def start(self, html: str, now: float) -> ListRequest | None:
        """None if the page no longer has its cursor."""
        cursor = cursor_in(html, self.cursor_in_page) if self.cursor_in_page else self.first.cursor
        return None if cursor is None else replace(_timed(self.first, now), cursor=cursor)

    def second(self, text: str, now: float) -> ListRequest | None:
        return self.then and _timed(self.then, now).after(text)

    def may_gain_pages(self, text: str) -> bool:
        """No second page was seen, but the request or its answer speaks of pages."""
        asked = f"{self.first.url} {self.first.body}"
        return self.then is None and bool(_ASKS_FOR_A_PART.search(asked) or _OFFERS_MORE.search(text))


class _Slot(NamedTuple):
    value: str
    start: int
    end: int


class _Paging(NamedTuple):
    """What changes from one page of a list to the next."""

    page: str = ""
    step: int = 1
    cursor: str = ""
    next_cursor: str = ""


def endpoint_of(call: Call) -> str:
    return re.sub(r"\d+", "#", call.url.partition("?")[0])


def recipes_for(calls: Sequence[Call], links: str, html: str) -> list[Recipe] | None:
    """`calls` are one endpoint's, in order, and `links` selects their rows. None unless all can be had."""
    chains: list[tuple[list[Call], _Paging | None]] = []
    distinct: dict[object, Call] = {}
    for call in calls:
        distinct.setdefault(_identity(call), call)
    for call in distinct.values():
        for index, (chain, known) in reversed(list(enumerate(chains))):
            if paging := _paging(chain[-1], call):
                chains[index] = [*chain, call], paging if len(chain) < 3 else known
                break
        else:
            chains.append(([call], None))
    recipes = [_recipe(chain, paging, links, html) for chain, paging in chains]
    return None if None in recipes else list(filter(None, recipes))


def _recipe(chain: list[Call], paging: _Paging | None, links: str, html: str) -> Recipe | None:
    first = chain[0]
    if _names_today(first):
        return None
    if paging is None and first.is_prompted:
        name = next(
            (n for n, s in _slots(first).items() if _PAGE_NAME.fullmatch(n) and _is_number(s.value)), None
        )
        if name is None:
            return None
        paging = _Paging(name)
    if paging is None:
        return Recipe(_request(first, links))
    if not first.is_prompted:
        second = _request(chain[1], links, paging)
        return Recipe(_request(first, links), replace(second, page=second.page - second.step, cursor=""))
    start = _request(first, links, paging)
    if not start.cursor:
        then = _request(chain[-1], links, paging)
        return Recipe(_request(first, links), replace(then, page=start.page, cursor=""), continues_page=True)
    selector = _cursor_selector(html, start.cursor)
    return Recipe(start, replace(start, cursor=""), selector, continues_page=True) if selector else None


def _paging(earlier: Call, later: Call) -> _Paging | None:
    """None unless `later` asks for the page after `earlier`, in a way that can be carried on."""
    before, paging = _slots(earlier), _Paging()
    offered = {value: path for path, value in sorted(scalars(earlier.data), key=_cursor_likeness)}
    for name, slot in _slots(later).items():
        old, value = before[name].value if name in before else None, unquote(slot.value)
        if old == slot.value:
            continue
        step = int(value) - int(old) if _is_number(value) and old and _is_number(old) else None
        is_counter = _is_number(value) and (_PAGE_NAME.fullmatch(name) or _OFFSET_NAME.fullmatch(name))
        if is_counter and not paging.page and (step is None or step > 0):
            paging = paging._replace(
                page=name, step=step or (1 if _PAGE_NAME.fullmatch(name) else int(value))
            )
        elif value in offered and not paging.cursor and (later.is_prompted or _CURSOR_NAME.search(name)):
            paging = paging._replace(cursor=name, next_cursor=f"json:{offered[value]}")
        elif _is_noise(name, value, later.at):
            continue
        elif step == 1 and later.is_prompted and not paging.page:
            paging = paging._replace(page=name)
        else:
            return None
    return paging if paging.page or paging.cursor else None


def _cursor_likeness(scalar: tuple[str, str]) -> tuple[bool, bool]:
    return bool(_CURSOR_NAME.search(scalar[0])), "[-1]" in scalar[0]


def _request(call: Call, links: str, paging: _Paging | None = None) -> ListRequest:
    paging = paging or _Paging()
    text, slots = _text(call), _slots(call)
    page, cursor = slots.get(paging.page), slots.get(paging.cursor)
    for slot in reversed(slots.values()):
        if slot is page:
            mark = f"{{page:0{len(slot.value)}}}" if re.match(r"0\d", slot.value) else "{page}"
        else:
            mark = CURSOR if slot is cursor else _clock(slot.value, call.at) or slot.value
        text = text[: slot.start] + mark + text[slot.end :]
    address, _, post = text.partition("\n")
    return ListRequest(
        address,
        None if call.post is None else post,
        call.headers,
        links,
        page=int(page.value) if page and _is_number(page.value) else 1,
        step=paging.step,
        cursor=unquote(cursor.value) if cursor and cursor.value != "null" else "",
        next_cursor=paging.next_cursor,
    )


def _text(call: Call) -> str:
    return f"{call.url}\n{call.post or ''}"


def _slots(call: Call) -> dict[str, _Slot]:
    slots: dict[str, _Slot] = {}
    for found in _PARAMETER.finditer(_text(call), call.url.index("/", len("https://"))):
        group = found.lastgroup or ""
        name = found["name"] or found["key"] or "/"
        slots[name if name not in slots else f"{name} {len(slots)}"] = _Slot(found[group], *found.span(group))
    return slots


def _identity(call: Call) -> tuple[tuple[str, str], ...]:
    """A page asks for its first rows again when it comes back from a story."""
    return tuple(
        (name, slot.value) for name, slot in _slots(call).items() if not _is_noise(name, slot.value, call.at)
    )


def _is_number(value: str) -> bool:
    return bool(re.fullmatch(r"[0-9]{1,6}", value))


def _is_noise(name: str, value: str, now: float) -> bool:
    return bool(_clock(value, now) or _NOISE.fullmatch(value) or _NOISE_NAME.fullmatch(name))


def _clock(value: str, now: float) -> str | None:
    """The placeholder, if the value is the time of asking."""
    if not re.fullmatch(r"[0-9]{10}|[0-9]{13}", value) or abs(int(value[:10]) - now) > _CLOCK_SLACK:
        return None
    return NOW if len(value) == 10 else NOW_IN_MS


def _timed(request: ListRequest, now: float) -> ListRequest:
    def filled(text: str) -> str:
        return text.replace(NOW, str(int(now))).replace(NOW_IN_MS, str(int(now * 1000)))

    return replace(request, address=filled(request.address), post=request.post and filled(request.post))


def _names_today(call: Call) -> bool:
    """Repeated tomorrow, it would give today's list without a sign of failure."""
    moment = datetime.fromtimestamp(call.at, UTC)
    days = (moment + timedelta(days=offset) for offset in (-1, 0, 1))
    return any(re.search(day.strftime(r"%Y\D?%m\D?%d"), unquote(_text(call))) for day in days)


def _cursor_selector(html: str, cursor: str) -> str:
    """Finds the cursor by what stands before it. Empty if the page does not hold it."""
    value = r"(-?[0-9]+)" if cursor.isdecimal() else r"""([^"'<>&\s,;)]+)"""
    contexts = sorted(_contexts(html, cursor), key=lambda context: not _CURSOR_NAME.search(context))
    selectors = (f"regex:{re.escape(context)}{value}" for context in contexts)
    return next((selector for selector in selectors if cursor_in(html, selector) == cursor), "")


def _contexts(html: str, cursor: str) -> Iterator[str]:
    mentions = list(re.finditer(rf"(?<![\w-]){re.escape(cursor)}(?![\w-])", html))
    for found in reversed(mentions[-_MAX_MENTIONS:]):
        before = html[max(0, found.start() - _CONTEXT) : found.start()]
        if context := re.search(r"""[A-Za-z][A-Za-z_-]*["']?\s*[=:(/]\s*["']?$""", before):
            yield context[0]
