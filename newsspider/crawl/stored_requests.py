"""A request as JSON for the frontier, and back. Nothing is pickled, so a library holds no code."""

import base64
from datetime import date, datetime
from typing import Any

from itemadapter import ItemAdapter
from scrapy import Request, Spider
from scrapy.utils.misc import load_object
from scrapy.utils.python import global_object_name
from scrapy.utils.request import request_from_dict

# What the project and the downloader leave in a request's meta. It would mislead a request that copies it.
OWN_META = frozenset(("entry", "depth", "is_start_request"))
SPENT_META = frozenset(
    (
        *("lease", "page", "may_be_feed", "archived", "capture", "fetched_at", "sitemaps", "note", "turn"),
        *("handle_httpstatus_all", "from_rule", "own_slot", "download_slot", "download_latency"),
        *("download_timeout", "download_maxsize", "retry_times", "redirect_times", "redirect_ttl"),
        *(
            "redirect_urls",
            "redirect_reasons",
            "_auth_proxy",
            "_scheme_proxy",
            "dont_retry",
            "shown_at",
            "tls",
        ),
    )
)
_DEFAULTS = {"method": "GET", "encoding": "utf-8"}
_KIND = "$"


def stored_form(request: Request, spider: Spider) -> dict[str, Any] | None:
    """None for a plain GET. Raises `ValueError` for what JSON cannot hold, such as a lambda."""
    has_extras = (
        request.callback or request.errback or request.headers or request.cb_kwargs or request.cookies
    )
    is_plain = type(request) is Request and request.method == "GET" and not (request.body or request.flags)
    if is_plain and not (has_extras or request.dont_filter) and request.meta.keys() <= OWN_META:
        return None
    found = request.to_dict(spider=spider)
    found["meta"] = {name: value for name, value in request.meta.items() if name not in OWN_META}
    found["headers"] = {
        name.decode("latin-1"): [value.decode("latin-1") for value in values]
        for name, values in request.headers.items()
    }
    del found["url"], found["priority"]
    return {name: _packed(value) for name, value in found.items() if value and value != _DEFAULTS.get(name)}


def restored(url: str, priority: int, stored: dict[str, Any] | None, spider: Spider) -> Request:
    """Raises `ValueError` if the spider no longer has its callback."""
    if not stored:
        return Request(url, priority=priority)
    try:
        given = {name: _unpacked(value) for name, value in stored.items()}
        if "_class" in given and not issubclass(load_object(given["_class"]), Request):
            raise ValueError(f"{given['_class']} is no request")
        headers = {
            name.encode("latin-1"): [value.encode("latin-1") for value in values]
            for name, values in given.get("headers", {}).items()
        }
        return request_from_dict(
            given | {"url": url, "priority": priority, "headers": headers}, spider=spider
        )
    except (ImportError, NameError, TypeError, KeyError) as error:
        raise ValueError(str(error)) from error


def _packed(value: Any) -> Any:
    kind = type(value)
    if value is None or kind in (bool, int) or (kind is float and value - value == 0):
        return value
    if isinstance(value, str):
        is_safe = value.isprintable() or (
            "\0" not in value and value.encode(errors="ignore").decode() == value
        )
        return value if is_safe else {_KIND: "text", "of": _packed(value.encode(errors="surrogatepass"))}
    if kind is list:
        return list(map(_packed, value))
    if kind is dict and all(type(name) is str and name != _KIND for name in value):
        return {name: _packed(inner) for name, inner in value.items()}
    if kind in (dict, tuple, set, frozenset):
        return {_KIND: kind.__name__, "of": _packed(list(value.items() if kind is dict else value))}
    if kind is bytes:
        return {_KIND: "bytes", "of": base64.b64encode(value).decode()}
    if kind in (datetime, date):
        return {_KIND: kind.__name__, "of": value.isoformat()}
    if ItemAdapter.is_item(value) and not isinstance(value, dict) and "<locals>" not in kind.__qualname__:
        return {_KIND: "item", "of": [global_object_name(kind), _packed(dict(ItemAdapter(value)))]}
    raise ValueError(f"it holds a {kind.__name__}")


def _unpacked(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_unpacked, value))
    if not isinstance(value, dict):
        return value
    if _KIND not in value:
        return {name: _unpacked(inner) for name, inner in value.items()}
    return _MAKERS[value[_KIND]](_unpacked(value["of"]))


def _item(parts: list[Any]) -> Any:
    kind = load_object(parts[0])
    if not ItemAdapter.is_item_class(kind):
        raise ValueError(f"{parts[0]} is no item")
    return kind(**parts[1])


_MAKERS: dict[str, Any] = {
    **{kind.__name__: kind for kind in (dict, tuple, set, frozenset)},
    "bytes": base64.b64decode,
    "text": lambda encoded: encoded.decode(errors="surrogatepass"),
    "datetime": datetime.fromisoformat,
    "date": date.fromisoformat,
    "item": _item,
}
