"""Changes: each is a POST that only the reader's own pages can send, answered by a redirect and a note."""

import re
import secrets

from flask import Flask, abort, flash, redirect, request
from flask_wtf import CSRFProtect
from flask_wtf.csrf import CSRFError
from werkzeug import Response

from newsspider.library.stories.query import storable
from newsspider.text.ids import id_of
from newsspider.web.context import reader
from newsspider.web.options import Reader

_OWN_PATH = re.compile(r"/(?![/\\])[^\x00-\x20\x7f]*")
_LONGEST_NOTE = 400  # It travels in a cookie.


def protect(app: Flask, options: Reader) -> None:
    app.config.update(
        SECRET_KEY=secrets.token_bytes(32),
        # Cookies know no ports, and two readers may share a machine.
        SESSION_COOKIE_NAME=f"newsspider-{id_of(f'{options.folder} {options.port}')}",
        SESSION_COOKIE_SAMESITE="Lax",
        WTF_CSRF_TIME_LIMIT=None,  # A page may stay open all day.
        WTF_CSRF_SSL_STRICT=False,  # That check needs the Referer, which these pages never send.
    )
    app.before_request(_check_right_to_change)
    CSRFProtect(app)


def field(name: str) -> str:
    return storable(request.form.get(name, "")).strip()


def done(
    note: str, otherwise: str, undo: tuple[str, dict[str, str]] | None = None, *, failed: bool = False
) -> Response:
    """Back to the page that sent the form. `undo` is the address and fields of the opposite change."""
    if note:
        flash({"text": note[:_LONGEST_NOTE], "undo": undo, "failed": failed})  # type: ignore[arg-type]
    back = field("back")
    return redirect(back if _OWN_PATH.fullmatch(back) else otherwise, 303)


def _check_right_to_change() -> None:
    if request.method != "POST" or not request.endpoint:
        return
    if not reader().edit:
        abort(403)
    if request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
        raise CSRFError
