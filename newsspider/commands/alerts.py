"""`scrapy alerts add|list|test|remove|history`"""

from __future__ import annotations

import argparse
import sys
from datetime import UTC, datetime, tzinfo
from getpass import getpass
from itertools import starmap
from typing import TYPE_CHECKING

from newsspider.cli import LibraryCommand
from newsspider.commands._actions import print_rows, read_action
from newsspider.errors import BadInput
from newsspider.text.display import minute
from newsspider.text.durations import duration_text
from newsspider.text.terminal import typed_program

if TYPE_CHECKING:
    from newsspider.library.alerts.channels import Channel
    from newsspider.library.alerts.messages import Record, Standing

_CHOICES = ("secret", "topic", "tell", "sites", "within", "quiet", "daily", "weekly", "timezone", "language")
_ACTIONS = {
    "add": ["kind", "url", *_CHOICES],
    "list": ["json"],
    "test": [],
    "remove": [],
    "history": ["json"],
}


class Command(LibraryCommand):
    summary = "Choose where watch sends new stories, their spread and changes, and digests"
    usage = "add NAME [--url URL] | list | test NAME | remove NAME | history [NAME] [options]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("--url", help="its address, which is never shown again; - reads it from standard input")
        add("--kind", help="webhook, wecom, dingtalk, feishu or apprise (default: by the address)")
        add("--secret", help="the key that signs messages; - reads it from standard input")
        add(
            "--topic",
            action="append",
            metavar="NAME",
            help="a stored topic; repeat it for more (default: all)",
        )
        add(
            "--tell",
            action="append",
            metavar="WHAT",
            help="of stories,spread,changes,health (default: stories)",
        )
        add("--sites", metavar="N", help="so many sites make a spread (default: 3)")
        add("--within", metavar="TIME", help="if they publish within this time, such as 30m (default: 1h)")
        add("--quiet", metavar="HH:MM-HH:MM", help="hold messages in these hours, and then send one summary")
        add("--daily", metavar="HH:MM", help="send the digest once a day, and only what --tell names besides")
        add("--weekly", metavar="'DAY HH:MM'", help="the same for the last seven days, such as 'Mon 08:00'")
        add("--timezone", metavar="ZONE", help="of --quiet, --daily and --weekly (default: the library's)")
        add("--language", metavar="zh|en", help="of the messages (default: zh)")
        add("--json", action="store_true", help="list, history: print one object a line")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        action, names = read_action(args, opts, _ACTIONS)
        # A stray word is not repeated, since it may be an address.
        if len(names) > (action != "list"):
            raise BadInput("too many words; an address goes after --url, and a name with spaces in quotes")
        if not names and action not in ("list", "history"):
            raise BadInput(f"say which alert to {action}, by its name")
        if any("://" in name for name in names):
            raise BadInput("give the alert's name, not its address")
        getattr(self, f"_{action}")(opts, *names)

    def _add(self, opts: argparse.Namespace, name: str) -> None:
        from newsspider.alerts.setup import add_channel, change_channel, check_channel

        for hidden in ("url", "secret"):
            if getattr(opts, hidden) == "-":
                setattr(opts, hidden, _ask(hidden))
        choices = {choice: getattr(opts, choice) for choice in _CHOICES}
        if opts.url is None:
            with self.open_storage(opts) as storage:
                change_channel(storage.database, name, opts.kind, **choices)
            is_new = False
        else:
            check_channel(name, opts.kind, opts.url, **choices)  # Before a library is made.
            with self.open_storage(opts, create=True) as storage:
                is_new = add_channel(storage.database, name, opts.kind, opts.url, **choices)
        print(f"{'Added' if is_new else 'Changed'} the alert {name}; `alerts test` tries it")

    def _test(self, opts: argparse.Namespace, name: str) -> None:
        from newsspider.alerts.setup import send_test

        with self.open_storage(opts) as storage:
            send_test(storage.database, name)
        print(f"Sent a test message to {name}")

    def _remove(self, opts: argparse.Namespace, name: str) -> None:
        from newsspider.library.alerts import channels

        with self.writing(opts) as connection:
            channels.remove(connection, name)
        print(f"Removed the alert {name}")

    def _list(self, opts: argparse.Namespace) -> None:
        from newsspider.library.alerts import channels, messages
        from newsspider.library.time_zone import zone_of

        with self.reading(opts) as connection:
            standings, zone = messages.standings(connection), zone_of(connection)
            found = [(c, standings[c.name]) for c in channels.all_channels(connection) if c.name in standings]
        headings = ("Name", "Kind", "Topic", "Sends", f"Last sent ({zone})", "Waiting", "Trouble")
        advice = f"No alerts yet; add one with: {typed_program()} alerts add NAME --url URL"
        rows = (_channel_row(*one, zone) for one in found)
        print_rows(opts, starmap(_channel_record, found), headings, rows, advice)

    def _history(self, opts: argparse.Namespace, name: str | None = None) -> None:
        from newsspider.library.alerts import channels, messages
        from newsspider.library.time_zone import zone_of

        with self.reading(opts) as connection:
            zone = zone_of(connection)
            records = messages.history(connection, name and channels.find(connection, name).name)
        headings = (f"Made ({zone})", "Alert", "Message", "State")
        print_rows(
            opts, map(_message_record, records), headings, (_message_row(one, zone) for one in records)
        )


def _ask(what: str) -> str:
    """Keeps it out of the shell's history and of `ps`."""
    return getpass(f"The {what}: ") if sys.stdin.isatty() else sys.stdin.readline()


def _channel_record(channel: Channel, standing: Standing) -> dict[str, object]:
    shown = ("name", "kind", "topics", *_CHOICES[2:])
    return {name: getattr(channel, name) for name in shown} | {
        "topic": ", ".join(channel.topics) or None,
        "waiting": standing.waiting,
        "last_sent_at": _utc(standing.last_sent_at),
        "failing_since": _utc(standing.failing_since),
        "error": standing.error and str(standing.error),
    }


def _channel_row(channel: Channel, standing: Standing, zone: tzinfo) -> tuple[object, ...]:
    spread = f"spread ({channel.sites} sites in {duration_text(channel.within)})"
    sends = [spread if kind == "spread" else kind for kind in channel.tell]
    hours = {"digest at": channel.daily, "digest on": channel.weekly, "quiet": channel.quiet}
    sends += [f"{what} {time} {channel.timezone}" for what, time in hours.items() if time]
    chosen = (channel.name, channel.kind, ", ".join(channel.topics) or "(all)", ", ".join(sends))
    return *chosen, minute(standing.last_sent_at, zone) or "never", standing.waiting, standing.error or ""


def _message_record(record: Record) -> dict[str, object]:
    shown = {
        name: getattr(record, name) for name in ("id", "kind", "heading", "count", "waiting", "attempts")
    }
    times = {"created_at": _utc(record.created_at), "sent_at": _utc(record.sent_at)}
    return {"alert": record.channel} | shown | times | {"error": record.error and str(record.error)}


def _message_row(record: Record, zone: tzinfo) -> tuple[object, ...]:
    state = "sent" if record.sent_at else "waiting" if record.waiting else "failed"
    state += f": {record.error}" if record.error else ""
    return minute(record.created_at, zone), record.channel, record.heading, state


def _utc(instant: float | None) -> str | None:
    return datetime.fromtimestamp(instant, UTC).isoformat(timespec="seconds") if instant else None
