"""JSON as news sites serve it: bare, inside a callback, or assigned to a variable."""

import json
import re

# Comments, then `callback(` or `var name =`, with any guard such as `try{` or `cb && ` before it.
_PREAMBLE = re.compile(
    r"""(?:\s++|/\*[^*]*+\*++/|//[^\n]*+|\ufeff)*+
        (?:(?:[\w$.\s&|;='"()]|(?<=try)\{|\[["'][\w$]++["']\]){0,300}?[(=][\s(]*+)??(?=[\[{])""",
    re.VERBOSE,
)
# The closing quote is optional, so that a string which never ends is scanned once.
_SCRIPT_TOKEN = re.compile(
    r"""(?P<double>"(?:[^"\\]++|\\.)*+"?)|'(?P<single>(?:[^'\\]++|\\.)*+)'?
        |(?P<word>[\w$]++)(?P<colon>\s*+:)?|,(?=\s*+[\]}])|//[^\n]*+""",
    re.VERBOSE | re.DOTALL,
)
_STRING_PART = re.compile(r'\\x[0-9a-fA-F]{2}|\\.|"', re.DOTALL)
_DECODER = json.JSONDecoder(strict=False)


def load_json(text: str) -> object | None:
    """The object or array in JSON, JSONP or `var x = …`; None if there is none. Nothing is ever run."""
    preamble = _PREAMBLE.match(text)
    if not preamble:
        return None
    value = text[preamble.end() :]
    loaded = _decoded(value)
    return _decoded(_SCRIPT_TOKEN.sub(_as_json, value)) if loaded is None else loaded


def starts_like_json(text: str) -> bool:
    return _PREAMBLE.match(text) is not None


def _decoded(text: str) -> object | None:
    try:
        return _DECODER.raw_decode(text)[0]
    except (ValueError, RecursionError):
        return None


def _as_json(token: re.Match[str]) -> str:
    """Rewrites what JavaScript allows and JSON does not: bare keys, single quotes, last commas, comments."""
    if token["word"]:
        if token["colon"]:
            return f'"{token["word"]}":'
        return "null" if token["word"] == "undefined" else token["word"]
    content = token["double"][1:-1] if token["double"] else token["single"]
    return "" if content is None else f'"{_STRING_PART.sub(_as_json_escape, content)}"'


def _as_json_escape(part: re.Match[str]) -> str:
    if len(part[0]) == len(r"\x00"):
        return r"\u00" + part[0][2:]
    character = part[0][-1]
    return "\\" + character if character in '"\\/bfnrtu' else character
