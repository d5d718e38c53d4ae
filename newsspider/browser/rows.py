"""The rows of a list in the JSON that a page asked for, and how a row gives its story's page."""

import html
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import quote

from newsspider.page.dates import stamped_day
from newsspider.page.links import Link
from newsspider.page.links.scripted import meaning_of
from newsspider.urls import address_of

# A row's plain values, each under the JMESPath that leads to it.
Row = dict[str, str]

MAX_ROWS, MAX_FIELDS, MAX_DEPTH = 1000, 100, 8
_MAX_VALUE = 500
_SHORTEST_TITLE, _LONGEST_TITLE = 4, 200
# Rows that are looked for in the page, and the start of a title that must be there.
_SAMPLE, _TITLE_START = 20, 8
_AGREEMENT = 0.8
_TAG = re.compile(r"<[^<>]*>")
_NO_TITLE = re.compile(r"https?://.*|/\S*|[\d\W年月日T]*|[\w.-]+\.\w+|[0-9a-f-]+")
_ID_KEY = re.compile(r'(?:id|slug|code|key|url|link|path)"$', re.IGNORECASE)
_ORIGIN = re.compile(r"https?://[^/]+")
_API = re.compile(r"/api/|//api\.|\.json\b|\.js\b|callback=")
_YEAR = re.compile(r"(?<!\d)20[0-3]\d(?:[01]\d(?:[0-3]\d)?)?(?!\d)")


class Column(NamedTuple):
    path: str


# A story's address: fixed text, and a row's fields.
Template = tuple[str | Column, ...]


@dataclass(frozen=True, slots=True)
class JsonList:
    """One list in one answer."""

    path: str
    rows: list[Row]
    title: str
    published: str | None

    def title_of(self, row: Row) -> str:
        return squeezed(_TAG.sub("", html.unescape(row.get(self.title, ""))))

    def selector(self, template: Template) -> str:
        """For a `ListRequest`, or a rule's `links`."""
        pieces = [
            f"to_string({part.path})" if isinstance(part, Column) else _literal(part) for part in template
        ]
        needed = [self.title, *(part.path for part in template if isinstance(part, Column))]
        day = f", published: {self.published}" if self.published else ""
        fields = f"url: join('', [{', '.join(pieces)}]), title: {self.title}{day}"
        return f"json:{self.path} | [?{' && '.join(needed)}].{{{fields}}}"


def squeezed(text: str) -> str:
    """Markup and line breaks change a text's spaces, so titles are compared without any."""
    return "".join(text.split())


def tables_in(data: object, shown: str) -> list[JsonList]:
    """The lists whose rows have a title that is in `shown`, the page's text without spaces."""
    found: dict[str, list[Row]] = defaultdict(list)
    for path, record in _records(data, "", 0):
        if len(found[path]) < MAX_ROWS:
            found[path].append(dict(_values(record)))
    titled = ((path, rows, _title_field(rows[:_SAMPLE], shown)) for path, rows in found.items())
    return [JsonList(path, rows, title, _day_field(rows[0])) for path, rows, title in titled if title]


def linked_rows(table: JsonList, links: Iterable[Link]) -> list[tuple[Row, str]]:
    """The rows that the page shows as links, each with its address."""
    texts = sorted(((squeezed(link.text), link.url) for link in links), key=lambda pair: len(pair[0]))
    samples = []
    for row in table.rows[:_SAMPLE]:
        title = table.title_of(row)
        if title and (url := next((url for text, url in texts if _shows(text, title)), None)):
            samples.append((row, url))
    return samples


def rows_to_try(table: JsonList) -> list[Row]:
    """The first, the one least like it, and the last: enough to tell what varies in their addresses."""
    first, *others = table.rows[:_SAMPLE]
    unlike = max(others, key=lambda row: len(row.items() - first.items()), default=first)
    return list({id(row): row for row in (first, unlike, *others[-1:])}.values())


def template_for(
    samples: Sequence[tuple[Row, str]], page_url: str, tracking: tuple[str, ...] = ()
) -> Template | None:
    """The one that gives the samples their addresses."""
    votes = Counter(template for row, url in samples for template in _templates(row, url, page_url, tracking))
    for template, _ in votes.most_common():
        right = sum(
            address_of(page_url, _filled(template, row), "utf-8", tracking) == url for row, url in samples
        )
        # A date among the fixed parts is that of the samples, and not of the rows to come.
        is_dated = any(_YEAR.search(_ORIGIN.sub("", part)) for part in template if isinstance(part, str))
        if right >= _AGREEMENT * len(samples) and not is_dated:
            return template
    return None


def stated_template(table: JsonList, page_url: str) -> Template | None:
    """For rows that lead nowhere in the page, but name an address."""
    for path, value in table.rows[0].items():
        is_page = meaning_of(_key(path)) == "address" and not _API.search(value)
        if is_page and (template := _whole_address(path, value, page_url)):
            return template
    return None


def scalars(value: object, path: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    """What an answer offers as a cursor: its plain values, and those at the end of each list."""
    if isinstance(value, dict) and depth < MAX_DEPTH:
        for key, inner in value.items():
            yield from scalars(inner, _step(path, key), depth + 1)
    elif isinstance(value, list) and value and depth < MAX_DEPTH:
        yield from scalars(value[-1], f"{path}[-1]", depth + 1)
    elif _is_plain(value):
        yield path, str(value)


def _records(value: object, path: str, depth: int) -> Iterator[tuple[str, dict[str, object]]]:
    if isinstance(value, dict) and depth < MAX_DEPTH:
        if path.endswith("[]"):
            yield path, value
        for key, inner in value.items():
            yield from _records(inner, _step(path, key), depth + 1)
    elif isinstance(value, list) and depth < MAX_DEPTH:
        for inner in value[:MAX_ROWS]:
            yield from _records(inner, f"{path}[]", depth + 1)


def _values(record: dict[str, object], path: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    for key, value in list(record.items())[:MAX_FIELDS]:
        if isinstance(value, dict) and depth < 2:
            yield from _values(value, _step(path, key), depth + 1)
        elif _is_plain(value) and len(str(value)) <= _MAX_VALUE:
            yield _step(path, key), str(value)


def _is_plain(value: object) -> bool:
    return isinstance(value, str | int | float) and not isinstance(value, bool) and value != ""


def _step(path: str, key: str) -> str:
    return f"{path}.{json.dumps(key)}" if path else json.dumps(key)


def _key(path: str) -> str:
    return path.rpartition('."')[2].strip('"')[:40]


def _literal(text: str) -> str:
    return "`" + json.dumps(text).replace("`", r"\`") + "`"


def _title_field(rows: list[Row], shown: str) -> str | None:
    """Its name may be anything, so the page decides: a title differs from row to row, and is shown."""
    candidates = []
    for rank, path in enumerate(dict.fromkeys(path for row in rows for path in row)):
        values = {squeezed(_TAG.sub("", html.unescape(row[path]))) for row in rows if path in row}
        titles = [
            v for v in values if _SHORTEST_TITLE <= len(v) <= _LONGEST_TITLE and not _NO_TITLE.fullmatch(v)
        ]
        if len(titles) * 2 > len(rows) and any(title[:_TITLE_START] in shown for title in titles):
            is_named = meaning_of(_key(path)) == "title" and _key(path) != "name"
            is_label = max(map(len, titles)) < _TITLE_START
            if is_named or not is_label:
                candidates.append((not is_named, path.count('"."'), rank, path))
    return min(candidates)[-1] if candidates else None


def _day_field(row: Row) -> str | None:
    dated = [
        path
        for path, value in row.items()
        if re.search(r'(?i)date|time|day|at"$|ts"$', path) and stamped_day(value)
    ]
    return min(dated, key=lambda path: meaning_of(_key(path)) != "published", default=None)


def _shows(text: str, title: str) -> bool:
    cut = text.rstrip(".…")
    return title in text or (cut != text and len(cut) >= _TITLE_START and title.startswith(cut))


def _templates(row: Row, url: str, page_url: str, tracking: tuple[str, ...]) -> Iterator[Template]:
    for path, value in row.items():
        if (whole := _whole_address(path, value, page_url)) and address_of(
            page_url, value, "utf-8", tracking
        ) == url:
            yield whole
    # A short number may be a rank or a kind that equals the id by chance; the other samples tell.
    fields = sorted(row, key=lambda path: (-len(row[path]), not _ID_KEY.search(path)))
    telling = [path for path in fields if len(row[path]) > 2 or _ID_KEY.search(path)]
    present = [path for path in fields if _with_fields(url, row, [path])]
    for chosen in (telling, *([path] for path in present), fields):
        if template := _with_fields(url, row, chosen):
            yield template


def _whole_address(path: str, value: str, page_url: str) -> Template | None:
    if _ORIGIN.match(value):
        return (Column(path),)
    origin = _ORIGIN.match(page_url)
    if origin and value.startswith("/"):
        return (page_url.partition("//")[0] if value.startswith("//") else origin[0], Column(path))
    return None


def _with_fields(url: str, row: Row, paths: list[str]) -> Template | None:
    origin = _ORIGIN.match(url)
    if not origin:
        return None
    parts: list[str | Column] = [url[origin.end() :]]
    for path in paths:
        value = re.escape(quote(row[path], safe="/?=&%"))
        before, after = (
            r"\d" if character.isdigit() else "[A-Za-z]" for character in (row[path][0], row[path][-1])
        )
        for index, part in enumerate(parts):
            if isinstance(part, str) and (found := re.search(f"(?<!{before}){value}(?!{after})", part)):
                parts[index : index + 1] = part[: found.start()], Column(path), part[found.end() :]
                break
    return (f"{origin[0]}{parts[0]}", *filter(None, parts[1:])) if len(parts) > 1 else None


def _filled(template: Template, row: Row) -> str:
    return "".join(row.get(part.path, "") if isinstance(part, Column) else part for part in template)
