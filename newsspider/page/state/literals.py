"""The values that a script spells out, read without running it. Whatever is not a literal is passed over."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from html import unescape
from typing import Any
from urllib.parse import unquote

from newsspider.page.lazy_regex import lazy_regex

MAX_TOKENS = 60_000
MAX_DEPTH = 60
# Strings that are copied from a variable, or added to, could otherwise grow without bounds.
MAX_COPIED = 300
MAX_BUILT = 200_000

_TOKEN = lazy_regex(
    r"(?:\s++|//[^\n]*+|/\*.*?(?:\*/|\Z)|<!--|-->)*+"
    r"""(?:(?P<string>"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?|`(?:[^`\\]++|\\.)*+`?)"""
    r"|(?P<number>\d[\w.]*+)|(?P<name>[\w$]++)|(?P<mark>[=!<>]=++|=>|\|\||\+=|.)|\Z)",
    re.S,
)
_PATTERN_REST = lazy_regex(r"(?:[^/\\\n\[]|\\.|\[(?:[^\]\\\n]|\\.){0,200}+\]){1,300}+/")
_ARROW_REST = lazy_regex(r"([\w$, ]*+)\)\s*+=>")
_ESCAPE = lazy_regex(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.S)
_ESCAPED = {"n": "\n", "r": "", "t": " ", "\n": ""}
_JSON_START = lazy_regex(r'\s*+(?:\{\s*+"|\[\s*+[{"\[])')
# React's streamed data has one numbered JSON value on each row.
_ROW_NUMBER = lazy_regex(r"(?:^|\n)[0-9a-f]{1,4}:(?=[\[{])")
_CLOSERS = frozenset(")]}")
_ENDS = _CLOSERS | {",", ";", ""}
_DECODER = json.JSONDecoder(strict=False)


@dataclass(slots=True)
class Parameter:
    """A state function's parameter, whose value is known once the call has been read."""

    value: Any = None


@dataclass(frozen=True, slots=True)
class _Function:
    parameters: list[Parameter]


class _TooMuch(Exception):
    pass


def read_script(script: str) -> list[Any]:
    """Its variables as one dict, and then each object or list that has no name."""
    if (data := decoded(script)) is not script:
        return [data]
    reader = _Reader(script)
    with suppress(_TooMuch):
        reader.statements()
    return [reader.variables, *reader.unnamed]


def decoded(text: str) -> Any:
    """The data in a string that is itself JSON, perhaps escaped; else the same string."""
    inner = text
    if text.startswith(("%7B", "%5B", "%3C")):
        inner = unquote(text)
    elif text.startswith(("&quot;", "{&quot;", "[{&quot;")):
        inner = unescape(text)
        if inner.startswith('"'):
            return string_of(inner.strip('"'))
    with suppress(ValueError, RecursionError):
        if _JSON_START.match(inner):
            return _DECODER.decode(inner.rstrip("; \n"))
        if _ROW_NUMBER.match(inner):
            return [_DECODER.raw_decode(row)[0] for row in _ROW_NUMBER.split(inner)[1:]]
    return inner


class _Reader:
    """Recursive descent that accepts anything. `kind` and `text` are the token not yet taken."""

    def __init__(self, code: str) -> None:
        self.variables: dict[str, Any] = {}
        self.unnamed: list[Any] = []
        self._code = code
        self._parameters: dict[str, Parameter] = {}
        self._tokens = self._depth = self._end = 0
        self._json_failures = 0
        self.kind = self.text = ""
        self._take()

    def statements(self, closer: str = "") -> None:
        while self.text not in (closer, ""):
            if self.text in _ENDS:
                self._take()
            elif isinstance(value := self._expression(), dict | list) and value:
                self.unnamed.append(value)
        self._take()

    def _take(self) -> str:
        self._tokens += 1
        if self._tokens > MAX_TOKENS:
            raise _TooMuch
        taken, token = self.text, _TOKEN.match(self._code, self._end)
        assert token is not None
        self.kind = token.lastgroup or ""
        self.text, self._end = token[self.kind] if self.kind else "", token.end()
        return taken

    def _expression(self) -> Any:
        """The literal in such as `a || 'b'`, `c ? find('d') : 'e'` and `'7' * 1`."""
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise _TooMuch
        values: list[list[Any]] = []
        joiner = ""
        while self.text not in _ENDS:
            value, name = self._operand()
            if self.text in ("=", "+="):
                self._assign(name, adds=self._take() == "+=")
                break
            if joiner == "+" and values and isinstance(value, str) and isinstance(values[-1][-1], str):
                values[-1].append(value)
            elif value:
                values = [[value]] if joiner == ":" else [*values[:1], [value]]
            if self.kind != "mark" or self.text in _ENDS or self.text == "{":
                break
            if (joiner := self._take()) == "?":
                values.clear()
        self._depth -= 1
        return next(("".join(parts) if len(parts) > 1 else parts[0] for parts in values), None)

    def _assign(self, name: str, adds: bool) -> None:
        value, known = self._expression(), self.variables.get(name)
        if adds and isinstance(value, str) and isinstance(known, str) and len(known) < MAX_BUILT:
            self.variables[name] = known + value
        elif value and not known:
            self.variables[name] = value
        elif value and value != known:
            self.unnamed.append({name: value})

    def _operand(self) -> tuple[Any, str]:
        """A value, and the last name on the way to it."""
        name = self.text if self.kind == "name" else ""
        value = self._primary()
        while self.text in (".", "(", "["):
            mark = self._take()
            if mark == ".":
                name = self._take() if self.kind == "name" else name
                value = None if isinstance(value, Parameter) else value
            elif mark == "[":
                name = next((key for key in self._items("]") if isinstance(key, str)), name)
            else:
                value = self._called(value, self._items(")"))
        return value, name

    def _called(self, callee: Any, arguments: list[Any]) -> Any:
        """A method keeps its string, and a function of one string is taken to decode it."""
        if isinstance(callee, _Function):
            for parameter, argument in zip(callee.parameters, arguments, strict=False):
                parameter.value = decoded(argument) if isinstance(argument, str) else argument
            return None
        self.unnamed += [each for each in arguments if each and isinstance(each, dict | list)]
        is_decoder = len(arguments) == 1 and isinstance(arguments[0], str)
        return callee if isinstance(callee, str) else arguments[0] if is_decoder else None

    def _primary(self) -> Any:
        kind, text = self.kind, self.text
        if text in ("{", "[") and (data := self._json()) is not None:
            return data
        if text == "(" and (arrow := _ARROW_REST.match(self._code, self._end)):
            self._end = arrow.end()
            self._take()
            return self._function(arrow[1].replace(",", " ").split(), self._expression)
        if text == "/" and (pattern := _PATTERN_REST.match(self._code, self._end)):
            self._end = pattern.end()
        self._take()
        if kind == "string":
            return string_of(text[1:-1])
        if kind == "number":
            return int(text) if text.isdecimal() and len(text) < 20 else None
        if kind == "name":
            return self._named(text)
        if text == "{":
            return self._object()
        if text == "[":
            return self._items("]")
        return next(reversed(self._items(")")), None) if text == "(" else None

    def _json(self) -> Any:
        """Most large values are JSON, which has a much quicker reader."""
        start = self._end - 1
        if self._json_failures < MAX_DEPTH and _JSON_START.match(self._code, start):
            try:
                data, self._end = _DECODER.raw_decode(self._code, start)
            except (ValueError, RecursionError):
                self._json_failures += 1
            else:
                self._take()
                return data
        return None

    def _items(self, closer: str) -> list[Any]:
        items = []
        while self.text and self.text not in _CLOSERS:
            items.append(None if self.text in _ENDS else self._expression())
            while self.text not in _ENDS:
                items[-1] = self._expression() or items[-1]
            if self.text in (",", ";"):
                self._take()
        if self.text == closer:
            self._take()
        return items

    def _object(self) -> dict[str, Any]:
        """Or a block of statements, which starts alike."""
        fields = {}
        while self.text not in ("}", ""):
            if self.text in _ENDS:
                self._take()
            elif self.kind != "mark" and self._code[self._end : self._end + 9].lstrip().startswith(":"):
                key = self._take().strip("\"'")
                self._take()
                fields[key] = self._expression()
            elif isinstance(value := self._expression(), dict | list) and value:
                self.unnamed.append(value)
        self._take()
        return fields

    def _named(self, name: str) -> Any:
        if name == "function":
            return self._function(self._parameter_names(), lambda: self.statements("}"))
        if name == "return":
            return self._expression()
        known = self.variables.get(name)
        return self._parameters.get(
            name, known if isinstance(known, str) and len(known) < MAX_COPIED else None
        )

    def _parameter_names(self) -> list[str]:
        names: list[str] = []
        while self.text not in ("{", ""):
            if self.text == "(":
                names.clear()
            elif self.kind == "name":
                names.append(self.text)
            self._take()
        self._take()
        return names

    def _function(self, names: list[str], read_body: Callable[[], Any]) -> _Function:
        outer, own = self._parameters, [Parameter() for _ in names]
        self._parameters = dict(zip(names, own, strict=True))
        if isinstance(result := read_body(), dict | list) and result:
            self.unnamed.append(result)
        self._parameters = outer
        return _Function(own)


def string_of(literal: str) -> str:
    if "\\" not in literal:
        return literal
    # The round trip joins surrogate pairs.
    return _ESCAPE.sub(_character, literal).encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def _character(escape: re.Match[str]) -> str:
    code = escape[1] or escape[2]
    return chr(int(code, 16)) if code else _ESCAPED.get(escape[3], escape[3])
