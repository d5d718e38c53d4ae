"""The demo of `watch`: the site publishes while it is watched, and alerts show in the terminal."""

import os
import secrets
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from newsspider.alerts.setup import add_channel
from newsspider.demo.site import Demo, serve_demo
from newsspider.errors import NewsError
from newsspider.library.alerts import channels
from newsspider.library.analysis.topics import set_topic
from newsspider.library.database import SQLITE_FILE
from newsspider.library.sources import sources
from newsspider.library.storage import Storage
from newsspider.rules import read_rules
from newsspider.text.terminal import printable

_HELD_BACK = 14
_SECONDS_BETWEEN_STORIES = 8
_IN_SECONDS = ("-s", "NEWS_WATCH_MIN=1", "-s", "NEWS_WATCH_MAX=10", "-s", "NEWS_ALERT_SECONDS=1")


def show_live(watch: Sequence[str], library: str | None) -> None:
    """`watch` is the command. A library that has the stories already would show nothing new."""
    # No key is left in the user's home folder. A library that exists may hold secrets, and keeps its own.
    if not (library and Path(library, SQLITE_FILE).expanduser().exists()):
        os.environ["NEWS_SECRET_KEY"] = secrets.token_urlsafe()
    with (
        tempfile.TemporaryDirectory(prefix="newsspider-demo-", ignore_cleanup_errors=True) as temporary,
        serve_demo(_HELD_BACK, _show_alert) as site,
    ):
        _set_up(library := library or temporary, site)
        print(f"Watching a fictional site at {site.seeds[0]}")
        print(f"It publishes a story every {_SECONDS_BETWEEN_STORIES} seconds", flush=True)
        with subprocess.Popen([*watch, "--library", library, *_IN_SECONDS]) as process:
            try:
                _publish_while(process, site)
            finally:
                with suppress(subprocess.TimeoutExpired):  # Ctrl-C in a terminal reaches it too.
                    process.wait(1)
                process.terminate()
                with Storage(library) as storage, storage.database.writing() as connection:
                    channels.remove(connection, "demo")  # Its webhook ends here.
        if process.returncode:
            raise NewsError("the demo's watch failed")


def _set_up(library: str, site: Demo) -> None:
    with Storage(library, create=True) as storage:
        for name, query in site.topics.items():
            set_topic(storage.database, name, query)
        add_channel(storage.database, "demo", "webhook", site.webhook)
        with storage.database.writing() as connection:
            sources.add(
                connection, site.seeds, datetime.now().astimezone(), rules=read_rules(site.rules_file)
            )


def _publish_while(process: subprocess.Popen[bytes], site: Demo) -> None:
    while process.poll() is None:
        try:
            process.wait(_SECONDS_BETWEEN_STORIES)
        except subprocess.TimeoutExpired:
            if not (article := site.publish()):
                print("\nThat was the site's last story; Ctrl-C stops", flush=True)
                process.wait()
            else:
                print(f"\n{datetime.now():%X} The site publishes {article.title}", flush=True)


def _show_alert(text: str) -> None:
    lines = "\n".join(f"    {printable(line)}" for line in text.split("\n") if line)
    print(f"{datetime.now():%X} The webhook gets\n{lines}", flush=True)
