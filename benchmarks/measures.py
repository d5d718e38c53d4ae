"""How what an extractor found is marked against a label. docs/figures.md explains the measures."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from datetime import datetime, timedelta
from statistics import fmean
from typing import Any
from urllib.parse import urljoin, urlsplit

FIGURES = ("body", "clean", "title", "day", "minute", "source", "authors", "images", "kept", "refused")

_CJK = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
_TOKEN = re.compile(rf"[{_CJK}]|[^\W{_CJK}]+")

Fields = dict[str, Any]
Marks = dict[str, float]


def mark(label: Fields, found: Fields) -> Marks:
    """From 0 to 1, for each field that the page is labelled with and the extractor offers."""
    marks: Marks = {}
    if label.get("body"):
        marks |= _overlap("body", _runs(label["body"]), _runs(found["text"]))
    for field in ("title", "source"):
        if label.get(field) and field in found:
            marks[field] = _plain(label[field]) == _plain(found[field])
    if label.get("body"):
        marks["clean"] = marks.get("title", True) and _has_same_lines(label["body"], found["text"] or "")
    if label.get("published"):
        marks |= _time_marks(label["published"], found["published"] or "")
    if label.get("authors"):
        marks |= _overlap("authors", _names(label["authors"]), _names(found["authors"]))
    if "images" in label and "images" in found:
        marks |= _overlap("images", *(_file_names(side["images"], label["url"]) for side in (label, found)))
    if label.get("kind", "unclear") != "unclear" and "is_news" in found:
        is_story = label["kind"] == "article"
        marks["kept" if is_story else "refused"] = found["is_news"] == is_story
    return marks


def figures(pages: list[Marks]) -> Marks:
    """Means over pages; precision and recall are averaged first and then give an F1."""

    def mean(key: str) -> float | None:
        values = [marks[key] for marks in pages if key in marks]
        return fmean(values) if values else None

    result = {}
    for name in FIGURES:
        if (recall := mean(f"{name} recall")) is not None:
            precision = mean(f"{name} precision") or 0
            result[name] = 2 * precision * recall / (precision + recall) if recall else 0
        elif (share := mean(name)) is not None:
            result[name] = share
    return result


def _tokens(text: str | None) -> list[str]:
    return _TOKEN.findall(unicodedata.normalize("NFKC", text or "").casefold())


def _plain(text: str | None) -> str:
    return "".join(_tokens(text))


def _has_same_lines(wanted: str, found: str) -> bool:
    """No line of either is missing from the other, wherever each breaks its lines, and none is doubled."""
    whole, got = _plain(wanted), _plain(found)
    lines = {_plain(line) for text in (wanted, found) for line in text.splitlines()} - {""}
    return all(whole.count(line) == got.count(line) for line in lines)


def _runs(text: str | None) -> Counter[Any]:
    tokens = _tokens(text)
    if 0 < len(tokens) < 4:
        return Counter([tuple(tokens)])
    return Counter(zip(tokens, tokens[1:], tokens[2:], tokens[3:], strict=False))


def _names(names: Iterable[str]) -> Counter[str]:
    return Counter(plain for name in names if (plain := _plain(name)))


def _file_names(urls: Iterable[str] | None, base: str) -> Counter[str]:
    return Counter({urlsplit(urljoin(base, url.strip())).path.rpartition("/")[2] for url in urls or ()})


def _overlap(name: str, wanted: Counter[Any], found: Counter[Any]) -> Marks:
    shared = (wanted & found).total()
    sides = {"precision": found, "recall": wanted}
    return {f"{name} {measure}": shared / side.total() for measure, side in sides.items() if side}


def _time_marks(wanted: str, found: str) -> Marks:
    moment = datetime.fromisoformat(wanted)
    # An instant with an offset falls on another day in some zones.
    shifts = (-12, 0, 14) if moment.tzinfo else (0,)
    marks: Marks = {
        "day": any(found[:10] == f"{moment + timedelta(hours=shift):%Y-%m-%d}" for shift in shifts)
    }
    if re.fullmatch(r"[\d-]{10}.\d\d:\d\d", wanted):
        marks["minute"] = found[:16] == wanted
    return marks
