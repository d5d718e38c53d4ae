"""Chinese or English: as the user chose, or else as the browser prefers."""

from datetime import timedelta
from urllib.parse import urlencode

from flask import Flask, Response, g, request

from newsspider.text.translation import LANGUAGES, Translator

_COOKIE = "newsspider-language"
_REMEMBERED = timedelta(days=400)


def provide(app: Flask) -> None:
    app.jinja_env.globals.update(t=t, tn=tn, language=chosen, other_languages=_others)
    app.after_request(_remember)


def chosen() -> str:
    if "language" not in g:
        preferred = (tag[:2].lower() for tag, quality in request.accept_languages if quality)
        wanted = (request.args.get("lang"), request.cookies.get(_COOKIE), *preferred)
        g.language = next((language for language in wanted if language in LANGUAGES), "en")
    return g.language


def translator() -> Translator:
    return Translator(chosen())


def t(text: str, /, **values: object) -> str:
    return translator().t(text, **values)


def tn(one: str, many: str, n: int, /, **values: object) -> str:
    return translator().tn(one, many, n, **values)


def _others() -> list[tuple[str, str, str]]:
    """Each has its code, its own name, and the address of this page in it."""
    kept = [(name, value) for name, value in request.args.items(multi=True) if name != "lang"]
    return [
        (code, name, "?" + urlencode([*kept, ("lang", code)]))
        for code, name in LANGUAGES.items()
        if code != chosen()
    ]


def _remember(response: Response) -> Response:
    if request.args.get("lang") in LANGUAGES:
        response.set_cookie(_COOKIE, chosen(), _REMEMBERED, httponly=True, samesite="Lax")
    response.vary.update(("Accept-Language", "Cookie"))
    return response
