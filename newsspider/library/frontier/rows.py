"""An entry's values as the frontier's two JSON columns. Defaults are left out."""

from typing import Any, TypeVar

from newsspider.frontier.entries import Doubt, Entry, Guess, History, Lead, Paging

T = TypeVar("T", Lead, Doubt, Paging, Guess, History)


def trail_of(entry: Entry) -> dict[str, Any] | None:
    """How it was found."""
    trail = {name: value for name, value in (("home", entry.home), ("via", entry.via)) if value}
    for part in (entry.lead, entry.doubt, entry.paging, entry.guess):
        trail |= stored(part)
    return trail or None


def from_trail(trail: dict[str, Any] | None) -> dict[str, Any]:
    """Fields of an `Entry`."""
    if not trail:
        return {}
    parts = {kind.__name__.lower(): loaded(kind, trail) for kind in (Lead, Doubt, Paging, Guess)}  # type: ignore[type-var]
    return parts | {"home": trail.get("home", ""), "via": tuple(trail.get("via", ()))}


def stored(part: Any) -> dict[str, Any]:
    defaults = part._field_defaults
    return {name: value for name, value in zip(part._fields, part, strict=True) if value != defaults[name]}


def loaded(kind: type[T], values: dict[str, Any] | None) -> T:
    return kind(**{name: values[name] for name in kind._fields if name in values}) if values else kind()
