"""Every English text that a user of the reader can be shown."""

import ast
import io
from functools import cache

from babel.messages.extract import extract

from newsspider.frontier.answers import Fate
from newsspider.text.reasons import Reason
from tests.support.processes import ROOT

PACKAGE = ROOT / "newsspider"
_KEYWORDS = {"t": None, "tn": (1, 2), "Phrase": None}
# The reader imports these, but nothing that it does can make them raise into a page.
_NEVER_SHOWN = (
    *(
        "alerts/schedule.py",
        "library/alerts/channels.py:_file_lock",
        "rules/",
        "urls/",
        "web/server.py",
        "web/options.py",
    ),
    *("config/arguments.py", "config/plan.py", "topics/files.py", "text/user_files.py:parse_toml"),
)


def find_messages():
    """The texts, each with a place where it stands; and the places of errors without a literal template."""
    found = dict.fromkeys([*(reason.words for reason in Reason), *map(str, Fate)], "an enumeration")
    for file in sorted(PACKAGE.glob("web/templates/*")):
        source = io.BytesIO(file.read_bytes())
        for line, text, *_ in extract(
            "jinja2.ext:babel_extract", source, _KEYWORDS, options={"silent": "no"}
        ):
            found.setdefault(text, f"{file.relative_to(ROOT)}:{line}")
    not_literal, behind_the_reader = [], _modules_behind_the_reader()
    for file in sorted(PACKAGE.rglob("*.py")):
        for within, name, call in _calls(file):
            place = f"{file.relative_to(ROOT)}:{call.lineno}"
            is_shown = not f"{file.relative_to(PACKAGE).as_posix()}:{within}".startswith(_NEVER_SHOWN)
            is_error = name in _error_classes() and file in behind_the_reader and is_shown
            texts = [text.value for text in call.args[:2] if isinstance(text, ast.Constant)]
            if isinstance(call.args[0], ast.Constant) and (is_error or name in _KEYWORDS):
                found.setdefault(tuple(texts) if name == "tn" else texts[0], place)
            elif is_error and not _is_template(call):
                not_literal.append(place)
    return found, not_literal


def _is_template(call):
    """A `Phrase`, here or in a table, or a stored error that is made again from its template and values."""
    is_phrase = isinstance(call.args[0], ast.Call) and _name(call.args[0].func) == "Phrase"
    return is_phrase or _name(call.args[0]) == "template" or any(word.arg is None for word in call.keywords)


def _calls(file):
    for statement in _tree(file).body:
        for node in ast.walk(statement):
            if isinstance(node, ast.Call) and node.args:
                yield getattr(statement, "name", ""), _name(node.func), node


def _name(node):
    return getattr(node, "id", None) or getattr(node, "attr", None)


@cache
def _error_classes():
    classes = [n for file in PACKAGE.rglob("*.py") for n in _tree(file).body if isinstance(n, ast.ClassDef)]
    errors = {"NewsError"}
    while more := {found.name for found in classes if errors & set(map(_name, found.bases))} - errors:
        errors |= more
    return errors


def _modules_behind_the_reader():
    reached, waiting = set(), list(PACKAGE.glob("web/**/*.py"))
    while waiting:
        file = waiting.pop()
        if file.is_file() and file not in reached:
            reached.add(file)
            for node in ast.walk(_tree(file)):
                if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("newsspider."):
                    path = ROOT.joinpath(*node.module.split("."))
                    waiting += [path.with_suffix(".py"), path / "__init__.py"]
                    waiting += [path / f"{alias.name}.py" for alias in node.names]
    return reached


@cache
def _tree(file):
    return ast.parse(file.read_bytes())
