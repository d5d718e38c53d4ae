"""The reader's Flask app: its pages, its error pages and its own files."""

from collections.abc import Callable, Iterable
from functools import cache
from importlib.resources import files
from urllib.parse import unquote, urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask, Response, abort, get_flashed_messages, render_template, request
from flask_wtf.csrf import CSRFError
from jinja2 import FunctionLoader, StrictUndefined
from werkzeug.exceptions import HTTPException
from werkzeug.urls import iri_to_uri
from werkzeug.utils import find_modules, import_string

from newsspider.errors import BadInput, NewsError
from newsspider.library.storage import Storage
from newsspider.text.translation import Phrase
from newsspider.web import access, context, filters, forms, freshness, language
from newsspider.web.options import Reader
from newsspider.web.pages import start

_STATIC_TYPES = {
    **dict.fromkeys(("style.css", "archived.css"), "text/css"),
    **dict.fromkeys(("reader.js", "mend.js"), "text/javascript"),
    "icon.svg": "image/svg+xml",
}
_HEADINGS = {
    400: Phrase("This request cannot be read"),
    403: Phrase("This reader is read-only"),
    404: Phrase("There is no such page"),
    405: Phrase("There is no such page"),
    413: Phrase("That is too much to send at once"),
    503: Phrase("The library cannot be used just now"),
}


def create_app(open_storage: Callable[[], Storage | None], options: Reader | None = None) -> Flask:
    """`open_storage` is asked at each request, and gives None while there is no library yet."""
    options = options or Reader()
    # Flask's own loaders read folders, which a zipped egg does not have.
    app = Flask(__name__, static_folder=None, template_folder=None)
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True, "undefined": StrictUndefined}
    app.jinja_env.loader = FunctionLoader(lambda name: _package_file("templates", name).decode())
    app.jinja_env.filters.update(filters.FILTERS)
    app.jinja_env.globals.update(notes=_notes, watch_troubles=freshness.watch_troubles)
    context.provide(app, open_storage, options)
    language.provide(app)
    access.protect(app, options.password)
    forms.protect(app, options)
    for module in find_modules("newsspider.web.pages"):
        app.register_blueprint(import_string(f"{module}:pages"))
    app.add_url_rule("/static/<name>", "static", _static)
    app.register_error_handler(context.EmptyLibrary, lambda _: start.show())
    app.register_error_handler(NewsError, _failure)
    app.register_error_handler(CSRFError, _refused_form)
    app.register_error_handler(HTTPException, _http_error)
    if options.public_url:
        app.wsgi_app = _served_at(options.public_url, app.wsgi_app)  # type: ignore[method-assign, assignment]
    return app


def _served_at(public_url: str, app: WSGIApplication) -> WSGIApplication:
    """Whatever a proxy's headers say, and whether or not it takes the path's prefix off."""
    public = urlsplit(iri_to_uri(public_url))
    prefix = unquote(public.path.rstrip("/"), "latin-1")
    place = {"wsgi.url_scheme": public.scheme, "HTTP_HOST": public.netloc, "SCRIPT_NAME": prefix}

    def serve(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        path = environ["PATH_INFO"]
        path = path.removeprefix(prefix) if f"{path}/".startswith(f"{prefix}/") else path
        return app(environ | place | {"PATH_INFO": path or "/"}, start)

    return serve


@cache
def _package_file(folder: str, name: str) -> bytes:
    return (files("newsspider.web") / folder / name).read_bytes()


def _static(name: str) -> Response:
    if name not in _STATIC_TYPES:
        abort(404)
    response = Response(_package_file("static", name), mimetype=_STATIC_TYPES[name])
    response.add_etag()
    response.make_conditional(request)
    return response


def _notes() -> list[object]:
    """A page that is only refreshing itself must not use up the note of a change."""
    return [] if "X-Refresh" in request.headers else list(get_flashed_messages())


def _failure(error: NewsError) -> tuple[str, int]:
    status = 400 if isinstance(error, BadInput) else 503
    return _error_page(status, _HEADINGS[status], language.translator().error(error))


def _refused_form(_: CSRFError) -> tuple[str, int]:
    cause = language.t(
        "The form is from another site, or older than the last restart. Go back and reload it."
    )
    return _error_page(400, Phrase("Nothing was changed"), cause)


def _http_error(error: HTTPException) -> tuple[str, int]:
    status = error.code or 500
    return _error_page(
        status, _HEADINGS.get(status, Phrase("Something went wrong; the reader's log has the cause"))
    )


def _error_page(status: int, heading: Phrase, cause: str = "") -> tuple[str, int]:
    return render_template("error.html", status=status, heading=heading, cause=cause), status
