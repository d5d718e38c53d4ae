"""Tells each channel once of a site that turns unhealthy, and once when it recovers."""

from collections.abc import Iterator

from sqlalchemy import Connection

from newsspider.alerts.defusing import defused, defused_url
from newsspider.library.alerts import channels, messages
from newsspider.library.alerts.channels import Channel
from newsspider.library.alerts.messages import Entry, Message
from newsspider.library.database import Database, clock
from newsspider.library.sites.health import Health, all_health
from newsspider.text.translation import Translator


def tell_health_changes(database: Database) -> None:
    with database.reading() as connection:
        if not any(_changes(connection)):
            return
    with database.writing() as connection:
        for channel, changed in list(_changes(connection)):
            troubled = set(channel.troubled) ^ {health.site for health in changed}
            channels.update(connection, channel, troubled=sorted(troubled))
            messages.add(connection, channel.number, _message(channel, changed, clock(connection)))


def _changes(connection: Connection) -> Iterator[tuple[Channel, list[Health]]]:
    # Of the channels that share an address, the first tells it. A digest has its own part on health.
    listening = {c.url: c for c in reversed(channels.all_channels(connection)) if not c.daily}
    sites = all_health(connection) if listening else []
    for channel in listening.values():
        troubled = set(channel.troubled)
        changed = [
            health
            for health in sites
            # What a crawl found before the channel was added is no news.
            if health.healthy == (health.site in troubled) and health.checked_at >= channel.added_at
        ]
        if changed:
            yield channel, changed


def _message(channel: Channel, changed: list[Health], now: float) -> Message:
    words = Translator(channel.language)
    well = sum(health.healthy for health in changed)
    counts = [
        words.tn("{n} source in trouble", "{n} sources in trouble", len(changed) - well)
        * (well < len(changed)),
        words.tn("{n} source recovered", "{n} sources recovered", well) * (well > 0),
    ]
    heading = " · ".join(filter(None, ("newsspider", *counts)))
    return Message("health", heading, [Entry(text=_text(h, words), stories=[]) for h in changed], now)


def _text(health: Health, words: Translator) -> str:
    if health.healthy:
        return defused(words.t("• {site} is being collected again", site=health.site))
    cause = words.reason(health.reason) or health.state
    lines = [
        defused(words.t("• {site} is in trouble: {cause}", site=health.site, cause=cause)),
        words.t(health.advice),
        health.example and defused_url(health.example),
    ]
    return "\n".join(filter(None, lines))
