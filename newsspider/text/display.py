"""Values as they are shown to people, alike in the terminal, the reader, the digest and alerts."""

from datetime import datetime, tzinfo


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def counted(number: int, one: str, many: str = "") -> str:
    """In English; a `Translator` has `tn`."""
    return f"{number} {one if number == 1 else many or one + 's'}"


def in_zone(published: str, chosen: tzinfo | None) -> str:
    """A story's time in its library's chosen zone. Without that, or without an offset, it is its page's."""
    moment = datetime.fromisoformat(published)
    return moment.astimezone(chosen).isoformat() if chosen and moment.tzinfo else published


def story_day(published: str | None, chosen: tzinfo | None) -> str | None:
    return in_zone(published, chosen)[:10] if published else None


def wall_clock(published: str | None, chosen: tzinfo | None, usual: tzinfo | None = None) -> str:
    """A story's day or minute; empty for none. It names an offset that is not that of the `usual` zone."""
    if not published:
        return ""
    moment = datetime.fromisoformat(shown := in_zone(published, chosen))
    is_elsewhere = usual and moment.tzinfo and moment.utcoffset() != moment.astimezone(usual).utcoffset()
    return shown[:16].replace("T", " ") + f" {moment:%Z}" * bool(is_elsewhere)


def minute(instant: float | None, zone: tzinfo) -> str:
    """Empty for none."""
    return f"{datetime.fromtimestamp(instant, zone):%Y-%m-%d %H:%M}" if instant else ""


def file_size(size: int) -> str:
    if size >= 1e6:
        return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.1f} MB"
    return f"{max(1, round(size / 1e3))} KB"
