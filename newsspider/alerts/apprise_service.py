"""Mail, and the other services that Apprise knows."""

import logging
import re
import threading
from base64 import b64decode
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unicodedata import normalize
from urllib.parse import quote, urlencode

from newsspider.alerts.service import Failure, PartlyRefused, Refused, Service, without_secrets
from newsspider.errors import BadInput
from newsspider.library.alerts.channels import Channel
from newsspider.library.alerts.messages import Message
from newsspider.text.ids import id_of

# Apprise may escape the text for a service's markup, which makes it longer.
_USABLE_SHARE = 0.8
# Apprise takes their refusals for success.
_OUR_OWN = {"wecombot": "wecom", "dingtalk": "dingtalk", "feishu": "feishu"}

_WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"

_this_thread = threading.local()


class ThroughApprise(Service):
    def __init__(self, channel: Channel) -> None:
        super().__init__(channel)
        self._plugin = _plugin_for(channel.url)
        if self._plugin is None:
            raise Failure("Apprise cannot use this address; a mail's is like mailtos://user:password@host")
        self.most_length = int(self._plugin.body_maxlen * _USABLE_SHARE)
        self.takes_files = self._plugin.attachment_support

    @classmethod
    def check(cls, url: str) -> None:
        if kind := _OUR_OWN.get(url.partition("://")[0].lower()):
            raise BadInput("for this robot choose the kind {kind}, with its https address", kind=kind)
        if _plugin_for(url) is None:
            raise BadInput("Apprise cannot use this address; a mail's is like mailtos://user:password@host")

    def length(self, text: str) -> int:
        return len(text)

    def send(self, message: Message) -> None:
        """To one recipient at a time, since Apprise does not say which of them failed."""
        plugin, targets = self._plugin, getattr(self._plugin, "targets", None)
        if not (isinstance(targets, list) and targets and (len(targets) > 1 or message.reached)):
            return self._notify(message)
        reached, failure = list(message.reached), None
        for number, target in enumerate(targets, 1):
            if (name := id_of(repr(target))) not in reached:
                plugin.targets = [target]
                try:
                    self._notify(message)
                    reached.append(name)
                except Refused as error:
                    failure = PartlyRefused("recipient {n}: {cause}", n=number, cause=error.values["cause"])
        plugin.targets = targets
        if failure:
            failure.reached = reached
            raise failure
        return None

    def _notify(self, message: Message) -> None:
        from apprise.attachment.memory import AttachMemory

        files = [entry["file"] for entry in message.entries if self.takes_files and "file" in entry]
        attached = [AttachMemory(b64decode(file["content"]), file["name"], _WORD) for file in files] or None
        texts = (entry["text"] for entry in message.entries if not (files and "file" in entry))
        with _log_held_back() as causes:
            try:
                # The plugin's own method, since Apprise's would log from threads of its own.
                if self._plugin.notify(
                    "\n\n".join(texts), message.heading, attach=attached, body_format="text"
                ):
                    return
            except Exception as error:  # A hundred plugins, each with its own.
                causes.append(f"{type(error).__name__}: {error}")
        # Apprise does not say whether the message or the service is to blame.
        raise Refused("sending failed: {cause}", cause=without_secrets("; ".join(causes), self.channel))


def mail_address(
    server: str, port: str, account: str, password: str, to: str, sender: str = "", security: str = ""
) -> str:
    """Apprise's URL for a server of one's own. Without `security`, that goes by the port."""
    server, port, to = (normalize("NFKC", typed).strip() for typed in (server, port or "465", to))
    recipients, sender = re.split(r"[\s,;、]+", to.strip(",;、")), sender or account
    if not re.fullmatch(r"[\w.-]+", server, re.ASCII):
        raise BadInput("the mail server is a name like smtp.example.com")
    if not (re.fullmatch("[0-9]{1,5}", port) and 0 < int(port) < 2**16):
        raise BadInput("the port is a number like 465 or 587")
    if wrong := [one for one in (sender, *recipients) if not re.fullmatch(r"[^\s@]+@[^\s@]+\.[^\s@]+", one)]:
        raise BadInput(
            "the sender and each recipient must be a mail address, and “{text}” is not", text=wrong[0][:60]
        )
    mode = security or ("ssl" if port in ("465", "994") else "starttls")
    login = f"{quote(account, '')}:{quote(password, '')}@" if password else ""
    options = urlencode(
        {"smtp": server, "mode": mode, "from": sender, "to": ",".join(recipients)}, quote_via=quote
    )
    return f"mailto{'s' * (mode != 'insecure')}://{login}{server}:{port}?{options}"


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
