"""A wall that asks for consent in a story's place, told from a story with such a banner over it."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from newsspider.page.document import Document, ancestors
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
_VISITOR = lazy_regex(r"[您你]|[Cc]ookie|[Yy](?<!\w.)our?\b")


def asks_for_consent(document: Document, text: str) -> bool:
    """The text has buttons of its own to agree with, and speaks of them, of cookies or to the visitor."""
    if not 0 < len(text) <= LONGEST_WALL:
        return False
    lines = text.splitlines()
    is_request = _VISITOR.search(text) and 2 * sum(bool(_VISITOR.search(one)) for one in lines) >= len(lines)
    quoted = list(filter(_ASSENT.search, _QUOTED.findall(text)))
    for control in document.tree.css(_CONTROLS)[:MAX_CONTROLS] if is_request or quoted else ():
        label, form = control.text(strip=True)[:50] or control.attrs.get("value"), _form_around(control)
        assents = _ASSENT.search(f"{label} {control.attributes} {form and form.attributes}")
        if assents and (is_request or label in quoted) and _belongs(control, text):
            return True
    return False


def ends_in_a_choice(document: Document, text: str) -> bool:
    """In a form with buttons and nothing to fill in."""
    controls = document.tree.css(_CONTROLS)[:MAX_CONTROLS] if 0 < len(text) <= LONGEST_WALL else []
    forms = ((control, _form_around(control)) for control in controls)
    return any(form and not form.css_first(_TYPED) and _belongs(control, text) for control, form in forms)


def _belongs(control: LexborNode, text: str) -> bool:
    """The text is the one nearest to it. A banner, or the stand-in for a video, has a text of its own."""
    for box in islice(ancestors(control.parent), MAX_CLIMB):
        near = letters(box.text()[: 10 * LONGEST_WALL])
        if len(near) - sum(len(letters(node.text())) for node in box.css("button, label, a")) > OWN_TEXT:
            return letters(max(text.splitlines(), key=len))[:OWN_TEXT] in near
    return False


def _form_around(control: LexborNode) -> LexborNode | None:
    return next((node for node in ancestors(control) if node.tag == "form"), None)
