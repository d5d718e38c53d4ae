"""Mail, and the other services that Apprise knows."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from newsspider.alerts.service import Failure, Refused, Service, without_secrets
from newsspider.errors import BadInput
from newsspider.library.alerts.channels import Channel
from newsspider.library.alerts.messages import Message

# Apprise may escape the text for a service's markup, which makes it longer.
_USABLE_SHARE = 0.8
# Apprise takes their refusals for success.
_OUR_OWN = {"wecombot": "wecom", "dingtalk": "dingtalk", "feishu": "feishu"}

_this_thread = threading.local()


class ThroughApprise(Service):
    def __init__(self, channel: Channel) -> None:
        super().__init__(channel)
        self._plugin = _plugin_for(channel.url)
        if self._plugin is None:
            raise Failure("Apprise cannot use this address; a mail's is like mailtos://user:password@host")
        self.most_length = int(self._plugin.body_maxlen * _USABLE_SHARE)

    @classmethod
    def check(cls, url: str) -> None:
        if kind := _OUR_OWN.get(url.partition("://")[0].lower()):
            raise BadInput("for this robot choose the kind {kind}, with its https address", kind=kind)
        if _plugin_for(url) is None:
            raise BadInput("Apprise cannot use this address; a mail's is like mailtos://user:password@host")

    def length(self, text: str) -> int:
        return len(text)

    def send(self, message: Message) -> None:
        with _log_held_back() as causes:
            try:
                # The plugin's own method, since Apprise's would log from threads of its own.
                if self._plugin.notify(body=message.body, title=message.heading, body_format="text"):
                    return
            except Exception as error:  # A hundred plugins, each with its own.
                causes.append(f"{type(error).__name__}: {error}")
        # Apprise does not say whether the message or the service is to blame.
        raise Refused("sending failed: {cause}", cause=without_secrets("; ".join(causes), self.channel))


def _plugin_for(url: str) -> Any:
    with _log_held_back():
        from apprise import Apprise

        try:
            plugin = Apprise.instantiate(url)
        except Exception:  # A plugin's parser failed, with the address in its error.
            return None
        return plugin if plugin is not None and plugin.enabled else None


@contextmanager
def _log_held_back() -> Iterator[list[str]]:
    """Apprise and the libraries under it log addresses. What says why sending failed is kept for us."""
    logging.getLogger("apprise").setLevel(logging.DEBUG)
    logging.getLogger("apprise").addFilter(_passes)
    for handler in logging.getLogger().handlers:
        handler.addFilter(_passes)
    _this_thread.causes = causes = list[str]()
    try:
        yield causes
    finally:
        del _this_thread.causes


def _passes(record: logging.LogRecord) -> bool:
    causes = getattr(_this_thread, "causes", None)
    if causes is None:
        return True
    if record.levelno >= logging.WARNING or "Exception" in str(record.msg):
        causes.append(record.getMessage())
    return False
