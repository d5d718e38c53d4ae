"""A message, in parts that a service takes."""

from bisect import bisect_right
from collections.abc import Iterator

from newsspider.alerts.service import Service
from newsspider.library.alerts.messages import Entry, Message

_LONGEST_PART_NUMBER = " (999/999)\n\n"
# Under a limit such as a text message's, a long heading must still leave some room.
_LEAST_ROOM = 40


def split(message: Message, service: Service, *, halve: bool = False) -> list[Message]:
    """The message itself if it fits. `halve` is for one that the service found too long all the same."""
    length = sum(map(service.length_of_entry, message.entries))
    room = service.most_length - service.length(f"{message.heading}\n\n")
    if halve:
        room = min(room, length * 2 // 3)
    elif length > room:
        room -= service.length(_LONGEST_PART_NUMBER)
    room = max(room, _LEAST_ROOM)

    parts: list[list[Entry]] = []
    used = room
    for whole in message.entries:
        for entry in [whole] if halve else _cut(whole, service, room):
            if (used := used + service.length_of_entry(entry)) > room:
                parts.append([])
                used = service.length_of_entry(entry)
            parts[-1].append(entry)
    if len(parts) <= 1:
        return [message]
    return [
        Message(message.kind, f"{message.heading} ({number}/{len(parts)})", entries, message.created_at)
        for number, entries in enumerate(parts, 1)
    ]


def _cut(entry: Entry, service: Service, room: int) -> Iterator[Entry]:
    """At the end of a line where possible, so that addresses stay whole."""
    text, stories = entry["text"], entry["stories"]
    while text:
        ends = range(1, min(len(text), room) + 1)
        end = max(bisect_right(ends, room, key=lambda end: service.length(f"{text[:end]}\n\n")), 1)
        if end < len(text) and (line_end := text.rfind("\n", 0, end + 1)) > 0:
            end = line_end
        yield Entry(text=text[:end], stories=stories)
        text, stories = text[end:].lstrip("\n"), []
