"""Tells each channel once of a source that turns unhealthy, once when it recovers, and of each gap.

A change waits a moment, so that sites that fail together are one message, and a recovery follows its stories.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import Connection

from newsspider.alerts.paragraphs import defused, defused_url
from newsspider.alerts.schedule import Timing, is_ahead, local_time
from newsspider.library.alerts import channels, messages
from newsspider.library.alerts.channels import Channel
from newsspider.library.alerts.messages import Message, Paragraph
from newsspider.library.database import Database, clock
from newsspider.library.sites.gaps import Gap, all_gaps
from newsspider.library.sites.health import Health, all_health
from newsspider.library.sites.names import SiteNames, site_names
from newsspider.library.sources.sources import all_sources
from newsspider.text.translation import Translator

# More than so many of a kind share one paragraph, which names up to so many.
_MOST_APART, _MOST_NAMED = 3, 60


class _News(NamedTuple):
    troubled: set[str]
    changed: list[Health]
    gaps: list[Gap]


def tell_health_changes(database: Database, timing: Timing) -> None:
    with database.reading() as connection:
        if not any(_news(connection, timing)):
            return
    with database.writing() as connection:
        for channel, news in list(_news(connection, timing)):
            told_at = max((gap.found_at for gap in news.gaps), default=channel.gaps_told_at)
            channels.update(connection, channel, troubled=sorted(news.troubled), gaps_told_at=told_at)
            if news.changed or news.gaps:
                message = _message(channel, _by_name(news, site_names(connection)), clock(connection))
                messages.add(connection, channel.number, message)


def _news(connection: Connection, timing: Timing) -> Iterator[tuple[Channel, _News]]:
    """A channel that cannot be reached gets nothing meanwhile, since that might be stale by then."""
    now = clock(connection)
    listening = [c for c in channels.health_listeners(connection) if not is_ahead(c.wait_until, now)]
    subjects = _subjects(connection) if listening else {}
    for channel in listening:
        told, ill = set(channel.troubled), {name for name, one in subjects.items() if not one.healthy}
        told |= {name for name in ill if subjects[name].site in told}
        # What a crawl found before the channel was added is no news. What is not followed has not recovered.
        troubled = {name for name in ill if name in told or subjects[name].checked_at >= channel.added_at}
        changed = [one for name, one in subjects.items() if (name in told) != (name in troubled)]
        found = all_gaps(connection, found_after=channel.gaps_told_at or channel.added_at)
        ages = [abs(now - at) for at in (*(one.since for one in changed), *(gap.found_at for gap in found))]
        if ages and min(ages) < timing.gathering and max(ages) < 5 * timing.gathering:
            continue
        gaps = [gap for gap in found if abs(now - gap.found_at) >= timing.gathering]
        if gaps or troubled != set(channel.troubled):
            yield channel, _News(troubled, changed, gaps)


def _subjects(connection: Connection) -> dict[str, Health]:
    """Each active source by its number, and each other site or board by its name."""
    followed = [source for source in all_sources(connection) if not source.is_board]
    by_site = {one.site: one for one in all_health(connection)}
    active = (source for source in followed if not source.paused and source.site in by_site)
    found = {}
    for source in active:  # One that is well while its site is not goes by its own address.
        own = (site := by_site[source.site]).of_source(source.url)
        found[str(source.number)] = replace(own, site=source.url) if own.healthy != site.healthy else own
    return found | {site: by_site[site] for site in sorted(by_site.keys() - {one.site for one in followed})}


def _by_name(news: _News, name: SiteNames) -> _News:
    changed = [replace(one, site=name(one.site)) for one in news.changed]
    return news._replace(changed=changed, gaps=[gap._replace(site=name(gap.site)) for gap in news.gaps])


def _message(channel: Channel, news: _News, now: float) -> Message:
    words = Translator(channel.language)
    well = sorted({one.site for one in news.changed if one.healthy})
    by_reason: dict[str, dict[object, Health]] = defaultdict(dict)
    for one in (one for one in news.changed if not one.healthy):
        by_reason[one.reason].setdefault((one.site, one.example), one)
    ill = sum(map(len, by_reason.values()))
    counts = [
        words.tn("{n} source in trouble", "{n} sources in trouble", ill) * bool(ill),
        words.tn("{n} source recovered", "{n} sources recovered", len(well)) * bool(well),
        words.tn("{n} gap", "{n} gaps", len(news.gaps)) * bool(news.gaps),
    ]
    texts = [text for alike in by_reason.values() for text in _of_troubles(list(alike.values()), words)]
    texts += [
        defused(words.t("• {site} is being collected again", site=name)) for name in _grouped(well, words)
    ]
    texts += _of_gaps(news.gaps, channel, words)
    heading = " · ".join(filter(None, ("newsspider", *counts)))
    return Message("health", heading, [Paragraph(text=text, stories=[]) for text in texts], now)


def _of_troubles(alike: Sequence[Health], words: Translator) -> Iterator[str]:
    for name, one in zip(_grouped([one.site for one in alike], words), alike, strict=False):
        cause = words.reason(one.reason) or one.state
        first = defused(words.t("• {site} is in trouble: {cause}", site=name, cause=cause))
        yield "\n".join(filter(None, (first, words.t(one.advice), one.example and defused_url(one.example))))


def _of_gaps(gaps: Sequence[Gap], channel: Channel, words: Translator) -> Iterator[str]:
    names = _grouped([gap.site for gap in gaps], words)
    for name, own in zip(names, [[gap] for gap in gaps] if len(names) == len(gaps) else [gaps], strict=True):
        times = min(gap.start for gap in own), max(gap.end for gap in own)
        start, end = (f"{local_time(at, channel.timezone):%Y-%m-%d %H:%M}" for at in times)
        end += f" ({channel.timezone})"
        text = words.t(
            "• {site} may be missing stories from {start} to {end}", site=name, start=start, end=end
        )
        why = words.t("They left its list before they were seen, and no other page shows them.")
        yield "\n".join((defused(text), why, defused_url(own[0].url)))


def _grouped(names: Sequence[str], words: Translator) -> Sequence[str]:
    """The names themselves, or one that stands for all."""
    if len(names) <= _MOST_APART:
        return names
    sites = sorted(set(names))
    named = ", ".join(sites[:_MOST_NAMED] + ["…"] * (len(sites) > _MOST_NAMED))
    return [named if len(sites) == 1 else words.t("Each of {n} sites ({sites})", n=len(sites), sites=named)]
