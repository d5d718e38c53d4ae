"""The reader's Flask app: its pages, its error pages and its own files."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files

from flask import Flask, Response, abort, render_template, request
from jinja2 import FunctionLoader, StrictUndefined
from werkzeug.exceptions import HTTPException

from newsspider.errors import BadInput, LibraryError
from newsspider.library.storage import Storage
from newsspider.web import access, boards, context, formatting, language, pictures, results, runs, story
from newsspider.web.server import Reader

_STATIC_TYPES = {"style.css": "text/css", "live.js": "text/javascript", "icon.svg": "image/svg+xml"}


def create_app(open_storage: Callable[[], Storage | None], reader: Reader) -> Flask:
    """`open_storage` is asked at each request, and gives None while there is no library yet."""
    # Flask's own loaders read folders, which a zipped egg does not have.
    app = Flask(__name__, static_folder=None, template_folder=None)
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True, "undefined": StrictUndefined}
    app.jinja_env.loader = FunctionLoader(lambda name: _package_file("templates", name).decode())
    app.jinja_env.filters.update(formatting.FILTERS)
    app.jinja_env.globals.update(link=context.link)
    language.provide(app)
    access.protect(app, reader.password)
    context.provide(app, open_storage)
    for module in (results, story, pictures, boards, runs):
        app.register_blueprint(module.pages)
    app.add_url_rule("/static/<name>", "static", _static)
    app.register_error_handler(context.EmptyLibrary, lambda _: render_template("empty.html"))
    app.register_error_handler(BadInput, lambda error: _error_page(400, str(error)))
    app.register_error_handler(LibraryError, lambda error: _error_page(503, str(error)))
    app.register_error_handler(404, _not_found)
    return app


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


def _not_found(_: HTTPException) -> tuple[str, int]:
    return _error_page(404, "")


def _error_page(status: int, cause: str) -> tuple[str, int]:
    return render_template("error.html", status=status, cause=cause), status
