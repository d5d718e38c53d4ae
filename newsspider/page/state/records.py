"""A page's data as flat records, and which of them are about its own story."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any
from urllib.parse import quote

from newsspider.page.document import Document
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.likeness import agree, letters
from newsspider.page.state.literals import Parameter, decoded, read_script

MAX_SCRIPT = 3_000_000
MAX_RECORDS = 20_000
MAX_SCRIPTS_READ = 12
# A longer script with a function in every so many characters is a library, unless it names the story.
SHORT_SCRIPT = 4000
CHARACTERS_A_FUNCTION = 1000

_FOREIGN_KEY = lazy_regex(
    r"comment|repl[yi]|relat|recom|footer|i18n|translation|privacy|consent|agreement|^hot|^rank|^next|^prev"
    r"|^ads?(?![a-z])|advert",
    re.I,
)
_TITLE_KEY = lazy_regex(r"(?:news|article|doc|post|msg)?_?(?:title|headline)", re.I)
_WORDS = lazy_regex(r"[^\W_]+")
_MAX_TITLE = 300


@dataclass(frozen=True, slots=True)
class Record:
    """An object, or the variables of a script."""

    fields: dict[str, Any]
    # The key that holds it.
    key: str
    origin: str
    # It, or a record around it, has the headline among its values.
    is_own: bool
    # It is one of a list, and nothing shows it to be the story.
    is_listed: bool

    def texts(self) -> Iterator[tuple[str, str]]:
        return ((key, value) for key, value in self.fields.items() if isinstance(value, str) and value)


class State:
    """Reading scripts is slow, so each question names a sign of the scripts that are worth it."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._values: dict[int, list[Any]] = {}
        self._records: dict[tuple[int, str], list[Record]] = {}
        self._naming: dict[str, list[int]] = {}

    def records(self, headline: str, sign: re.Pattern[str] | None = None) -> list[Record]:
        """From the scripts that name the headline or show the sign. Other stories' records are left out."""
        chosen = self._scripts_naming(headline)
        if sign:
            others = (index for index in self._data_scripts if index not in chosen)
            chosen = chosen + [index for index in others if sign.search(self._scripts[index][0])]
        found = [record for index in chosen[:MAX_SCRIPTS_READ] for record in self._read(index, headline)]
        return [*found, self._form_fields] if sign else found

    @cached_property
    def _scripts(self) -> list[tuple[str, str]]:
        scripts = []
        for node in self._document.tree.css("script:not([src]), textarea"):
            text, kind = node.text().strip(), node.attributes.get("type") or "javascript"
            if node.tag == "textarea":
                scripts += [(text, "<textarea>")] * text.startswith("{")
            elif len(text) <= MAX_SCRIPT and kind.endswith(("javascript", "/json", "module")):
                scripts.append((text, "__NEXT_DATA__" if node.id == "__NEXT_DATA__" else "script data"))
        return scripts

    @cached_property
    def _data_scripts(self) -> list[int]:
        return [
            index
            for index, (text, _) in enumerate(self._scripts)
            if text.count("function") * CHARACTERS_A_FUNCTION < max(len(text), SHORT_SCRIPT)
        ]

    @cached_property
    def _form_fields(self) -> Record:
        """Some pages keep their values in hidden controls."""
        fields = {}
        for node in self._document.tree.css('textarea, input[type="hidden"]'):
            get = node.attributes.get
            fields[get("id") or get("name") or get("class") or ""] = get("value") or node.text().strip()
        return Record(fields, "", "hidden field", is_own=False, is_listed=False)

    def _scripts_naming(self, headline: str) -> list[int]:
        if headline not in self._naming:
            word = max(_WORDS.findall(headline), key=len, default="")
            probe = headline[:16] if word.isascii() else word[:6]
            escaped = json.dumps(probe)[1:-1]
            spellings = {probe, escaped, escaped.upper().replace("\\U", "\\u"), quote(probe)}
            spellings.add(escaped.replace("\\", "\\\\"))
            self._naming[headline] = [
                index
                for index, (text, _) in enumerate(self._scripts if len(probe) > 1 else ())
                if any(spelling in text for spelling in spellings)
            ]
        return self._naming[headline]

    def _read(self, index: int, headline: str) -> list[Record]:
        text, origin = self._scripts[index]
        if index not in self._values:
            self._values[index] = read_script(text)
        if (index, headline) not in self._records:
            self._records[index, headline] = list(_flattened(self._values[index], origin, letters(headline)))
        return self._records[index, headline]


def title_of(fields: dict[str, Any]) -> str:
    for key, value in fields.items():
        if _TITLE_KEY.fullmatch(key):
            title = value.get("rendered") if isinstance(value, dict) else value
            if isinstance(title, str) and title:
                return title
    return ""


def _flattened(values: list[Any], origin: str, headline: str) -> Iterator[Record]:
    stack = [(value, "", False, False) for value in reversed(values)]
    for _ in range(MAX_RECORDS):
        if not stack:
            return
        value, key, is_own, is_listed = stack.pop()
        if isinstance(value, list):
            value[:] = map(_plain, value)
            inner = [item for item in value if isinstance(item, dict | list)]
            # Items that each have the headline are a gallery's pictures, and none of them is the story.
            is_own |= len(inner) > 1 and all(has_headline(item, headline) for item in inner[:2])
            stack += [(item, key, is_own, is_listed or len(inner) > 1) for item in reversed(inner)]
        elif isinstance(value, dict):
            fields = {name: _plain(item) for name, item in value.items() if item and not _is_foreign(name)}
            if has_headline(fields, headline):
                is_own, is_listed = True, is_listed and is_own
            elif headline and key and title_of(fields):
                # Another story, or the frame of the site around this one.
                is_own, is_listed = False, True
            yield Record(fields, key, origin, is_own, is_listed)
            inner_fields = [pair for pair in fields.items() if isinstance(pair[1], dict | list)]
            stack += [(item, name, is_own, is_listed) for name, item in reversed(inner_fields)]


@lru_cache(maxsize=4096)
def _is_foreign(key: str) -> bool:
    return _FOREIGN_KEY.search(key) is not None


def _plain(value: Any) -> Any:
    if isinstance(value, Parameter):
        return value.value
    return decoded(value) if isinstance(value, str) and len(value) > 9 else value


def has_headline(fields: object, headline: str) -> bool:
    """`headline` is its letters."""
    if not (headline and isinstance(fields, dict)):
        return False
    sizes = range(len(headline) // 2, min(_MAX_TITLE, 2 * len(headline) + 20))
    for value in fields.values():
        text = value.get("rendered") if type(value) is dict else value
        if type(text) is str and len(text) in sizes and agree(letters(text), headline):
            return True
    return False
