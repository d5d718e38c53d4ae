"""Pages that only send the reader on: by meta refresh, or by a script."""

import re

from newsspider.page.document import Document
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.links.scripted import NAVIGATION, unescaped

_REFRESH = lazy_regex(r"""\s*+([\d.]*+)\s*+[;,\s]?\s*+(?:url\s*+=\s*+)?["']?([^"']*+)""", re.IGNORECASE)
# A longer wait is a page that reloads itself or times out, not one that forwards.
_MAX_WAIT_SECONDS = 30
_MAX_STUB_HTML = 8000
_MAX_STUB_TEXT = 120
_FUNCTION = lazy_regex(r"function\s+(\w+)")
_FOR_SOME_READERS = lazy_regex(r"userAgent|isMobile|\btop\s*(?:\.location\s*)?!=|!==?\s*(?:window\.)?top\b")


def forwarding_href(document: Document) -> str | None:
    metas = (
        one for one in document.tree.tags("meta") if "refresh" in (one.attrs.get("http-equiv") or "").lower()
    )
    # Within <noscript> it leads to a plea for JavaScript.
    values = (one.attrs.get("content") or "" for one in metas if one.parent and one.parent.tag != "noscript")
    return next(filter(None, map(refresh_target, values)), None) or _script_redirect(document)


def refresh_target(value: str) -> str | None:
    """Of a meta refresh or a Refresh header."""
    found = _REFRESH.match(value)
    is_soon = found and int(found[1].partition(".")[0][:9] or 0) <= _MAX_WAIT_SECONDS
    return (found[2] or None) if found and is_soon else None


def _script_redirect(document: Document) -> str | None:
    body = document.tree.body
    if len(document.html) > _MAX_STUB_HTML or body is None or "location" not in document.html:
        return None
    shown = (node for node in body.traverse() if node.tag not in ("script", "style"))
    if sum(len(node.text(deep=False, strip=True)) for node in shown) > _MAX_STUB_TEXT:
        return None
    scripts = [script.text() for script in document.tree.tags("script")] + [body.attrs.get("onload") or ""]
    code = "\n".join(scripts)
    for script in scripts:
        if any(len(re.findall(rf"\b{name}\b", code)) == 1 for name in _FUNCTION.findall(script)[:1]):
            continue  # It waits for a click.
        targets = [found[1] for found in NAVIGATION.finditer(script) if found[0].startswith("location")]
        # Of a choice between a mobile and a desktop site, the desktop one comes last.
        if len(targets) > bool(_FOR_SOME_READERS.search(script)):
            return unescaped(targets[-1])
    return None
