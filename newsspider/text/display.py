"""Values as they are shown to people, alike in the terminal, the reader, the digest and alerts."""

from datetime import datetime, tzinfo


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def counted(number: int, one: str, many: str = "") -> str:
    """In English; a `Translator` has `tn`."""
    return f"{number} {one if number == 1 else many or one + 's'}"


def wall_clock(published: str | None) -> str:
    """A story's day or minute as its page gave it; empty if it gave none."""
    return (published or "")[:16].replace("T", " ")


def minute(instant: float | None, zone: tzinfo) -> str:
    """Empty for none."""
    return f"{datetime.fromtimestamp(instant, zone):%Y-%m-%d %H:%M}" if instant else ""


def file_size(size: int) -> str:
    if size >= 1e6:
        return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.1f} MB"
    return f"{max(1, round(size / 1e3))} KB"
