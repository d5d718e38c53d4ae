"""A wall that asks for consent in a story's place, told from a story with such a banner over it."""

import re

from selectolax.lexbor import LexborNode

from newsspider.page.document import Document
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.likeness import letters

LONGEST_WALL = 4000
MAX_CONTROLS, MAX_CLIMB = 30, 6
# With this many letters beside its controls, a box has a text of its own.
OWN_TEXT = 12

_CONTROLS = (
    'button, input:is([type="submit"], [type="button"]), a:is([role="button"], [class*="btn"],'
    ' [class*="button"], [href*="consent"], [href*="accept"], [href*="agree"])'
)
_TYPED = 'textarea, input:not([type]), input[type="text"], input[type="search"], input[type="email"]'
# Programmers name these in English, whatever the page's language.
_ASSENT = lazy_regex(r"consent|accept(?!-charset)|agree|cookie|gdpr|同意|接受|允[许許]", re.I)
_QUOTED = lazy_regex(r"[“「«„\"] ?([^“”「」«»„\"\n]{2,30}?) ?[”」»“\"]")
_VISITOR = lazy_regex(r"cookie|[您你]|\byour?\b", re.I)


def asks_for_consent(document: Document, text: str) -> bool:
    """The text has buttons of its own to agree with, and speaks of them, of cookies or to the visitor."""
    if not 0 < len(text) <= LONGEST_WALL:
        return False
    lines = text.splitlines()
    is_request = 2 * sum(bool(_VISITOR.search(line)) for line in lines) >= len(lines)
    quoted = _QUOTED.findall(text)
    for control in _controls(document) if is_request or quoted else ():
        label, form = _label(control), _form_around(control)
        assents = _ASSENT.search(f"{label} {control.attributes} {form and form.attributes}")
        if assents and (is_request or label in quoted) and _belongs(control, text):
            return True
    return False


def ends_in_a_choice(document: Document, text: str) -> bool:
    """In a form with buttons and nothing to fill in."""
    controls = _controls(document) if 0 < len(text) <= LONGEST_WALL else []
    return any(_is_choice(_form_around(control)) and _belongs(control, text) for control in controls)


def _controls(document: Document) -> list[LexborNode]:
    return document.tree.css(_CONTROLS)[:MAX_CONTROLS]


def _belongs(control: LexborNode, text: str) -> bool:
    """The text is the one nearest to it. A banner, or the stand-in for a video, has a text of its own."""
    return letters(max(text.splitlines(), key=len))[:OWN_TEXT] in _nearest_text(control)


def _nearest_text(control: LexborNode) -> str:
    box = control.parent
    for _ in range(MAX_CLIMB):
        if box is None:
            break
        if len(text := letters(box.text()[: 10 * LONGEST_WALL])) > OWN_TEXT:
            labels = sum(len(letters(node.text())) for node in box.css("button, label, a"))
            if len(text) - labels > OWN_TEXT:
                return text
        box = box.parent
    return ""


def _label(control: LexborNode) -> str:
    return (control.text(strip=True) or control.attributes.get("value") or "")[:50]


def _form_around(control: LexborNode) -> LexborNode | None:
    node = control.parent
    while node is not None and node.tag != "form":
        node = node.parent
    return node


def _is_choice(form: LexborNode | None) -> bool:
    return form is not None and form.css_first(_TYPED) is None
