"""The kinds of value that a rule's keys take, as pydantic types. Users see each check's message."""

import re
from collections.abc import Callable
from datetime import timedelta, timezone, tzinfo
from typing import Annotated, Any, TypeVar
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, available_timezones

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator
from w3lib.encoding import resolve_encoding

from newsspider.rules.patterns import SitePattern, UrlPattern
from newsspider.rules.selectors import JsonSelector, Selector, parse_selector
from newsspider.text.durations import parse_duration
from newsspider.urls import address_of, resolve
from newsspider.urls.day_templates import check_dates, keeping_dates

# Lets a path be written the way that the crawl writes addresses.
ANY_ORIGIN = "http://any.invalid"
_OFFSET = re.compile(r"(?:UTC|GMT)? ?([+-])([01]?\d)(?::?([0-5]\d))?", re.IGNORECASE)
_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")


class Table(BaseModel):
    """A table in a rules file."""

    model_config = ConfigDict(extra="forbid", frozen=True)


def from_text(read: Callable[[str], Any]) -> PlainValidator:
    def check(value: Any) -> Any:
        if not isinstance(value, str):
            raise ValueError("must be text in quotes")
        if not value.strip():
            raise ValueError("is empty")
        return read(value.strip())

    return PlainValidator(check)


def _removal(text: str) -> Selector:
    selector = parse_selector(text)
    if isinstance(selector, JsonSelector):
        raise ValueError("only css:, xpath: and regex: can remove things")
    return selector


def _address(text: str) -> str:
    check_dates(text)
    is_absolute = text.lower().startswith(("http://", "https://"))
    url = keeping_dates(lambda href: address_of(href, href), text) if is_absolute else None
    if not url:
        raise ValueError(f"{text!r} is not an http or https address")
    return url


def address_or_path(text: str) -> str:
    check_dates(text)
    written = re.sub(r"\{[^{}]*\}", "1", text)
    if not text.lower().startswith(("/", "http://", "https://")) or not resolve(ANY_ORIGIN, written):
        raise ValueError(f"{text!r} must be an address that starts with /, http:// or https://")
    return text


def _encoding(text: str) -> str:
    try:
        codec = resolve_encoding(text) or text
        b"<".decode(codec, "replace")
    except (LookupError, ValueError):
        raise ValueError(f"{text!r} is not an encoding; try utf-8, gbk or big5") from None
    return codec


def _time_zone(text: str) -> tzinfo:
    if offset := _OFFSET.fullmatch(text):
        length = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-length if offset[1] == "-" else length)
    try:
        return ZoneInfo(text)
    except (LookupError, ValueError, OSError):
        for name in available_timezones():
            if name.lower() == text.lower():
                return ZoneInfo(name)
    raise ValueError(f"{text!r} is not a time zone; write it like Asia/Shanghai or +08:00")


def _proxy(text: str) -> str:
    url = text if "://" in text else f"http://{text}"
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and " " not in url:
            return url
    except ValueError:
        pass
    raise ValueError(
        "must be an address like http://proxy.example:8080"
    )  # It may hold a password: don't echo it.


def _header_name(text: str) -> str:
    if not _HEADER_NAME.fullmatch(text):
        raise ValueError("is not a header's name")
    return text


def _header_value(text: str) -> str:
    if not text.isprintable():
        raise ValueError("must be on one line, without control characters")
    return text


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value


def _seconds(value: Any) -> Any:
    has_unit = isinstance(value, str) and value[-1:].isalpha()
    return parse_duration(value).total_seconds() if has_unit else _number(value)


Item = TypeVar("Item")
OneOrMore = Annotated[
    list[Item], BeforeValidator(lambda value: value if isinstance(value, list) else [value])
]

Text = Annotated[str, from_text(str)]
AnySelector = Annotated[Selector, from_text(parse_selector)]
Removal = Annotated[Selector, from_text(_removal)]
Match = Annotated[SitePattern, from_text(SitePattern)]
UrlStart = Annotated[UrlPattern, from_text(UrlPattern)]
WholeUrl = Annotated[UrlPattern, from_text(lambda text: UrlPattern(text, whole=True))]
Address = Annotated[str, from_text(_address)]
Encoding = Annotated[str, from_text(_encoding)]
TimeZone = Annotated[tzinfo, from_text(_time_zone)]
Proxy = Annotated[str, from_text(_proxy)]
Headers = dict[Annotated[str, from_text(_header_name)], Annotated[str, from_text(_header_value)]]
Seconds = Annotated[float, Field(ge=0, le=86_400), BeforeValidator(_seconds)]
Integer = Annotated[int, BeforeValidator(_number)]
Count = Annotated[int, Field(ge=1), BeforeValidator(_number)]
