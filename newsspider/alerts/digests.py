"""The daily and the weekly digest, as a message that suits its service."""

import logging
import math
from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlencode

from newsspider.alerts.delivery import SERVICES
from newsspider.alerts.paragraphs import defused, defused_line, defused_url, record_of
from newsspider.alerts.schedule import DAILY, WEEKLY, Round, local_time
from newsspider.alerts.service import Failure, Service, split
from newsspider.errors import BadInput
from newsspider.library.alerts import channels, messages
from newsspider.library.alerts.channels import Channel
from newsspider.library.alerts.messages import File, Message, Paragraph
from newsspider.library.analysis.topics import find_topic
from newsspider.library.database import Database, clock
from newsspider.library.stories.story_reader import load_story
from newsspider.reports.blocks import Block, Paper
from newsspider.reports.digest import EVENTS_OF_ALL, Digest, make_digest
from newsspider.reports.digest_formats import Layout, render_digest
from newsspider.reports.documents import as_text
from newsspider.reports.volumes import Figure
from newsspider.text.display import shortened

logger = logging.getLogger(__name__)

_HOUR = 3600
_MOST_PARTS = 2
_LONGEST_TITLE = 80


def queue_digests(database: Database, public_url: str = "") -> None:
    """Call it when analysis has caught up."""
    with database.reading() as connection:
        now, every = clock(connection), channels.all_channels(connection)
    for channel, round_ in ((channel, round_) for channel in every for round_ in (DAILY, WEEKLY)):
        if not (day := round_.day_due(channel, now)):
            continue
        try:
            message = _message(database, channel, digest_for(database, channel, round_, now), now, public_url)
        except BadInput as error:  # Its topic was removed; `status` says so too.
            logger.warning("Alert %s: no digest: %s", channel.name, error)
            message = None
        with database.writing() as connection:
            # Another machine may have made it meanwhile.
            if (latest := channels.current(connection, channel)) and round_.day_due(latest, now):
                channels.update(connection, latest, **{round_.made_for: str(day), round_.made_at: now})
                if message:
                    messages.add(connection, latest.number, message)


def digest_for(database: Database, channel: Channel, round_: Round, now: float) -> Digest:
    """It goes back to the last one, so that days on which `watch` was down are covered."""
    with database.reading() as connection:
        for name in channel.topics:
            find_topic(connection, name)  # Or its name would be taken for a query.
    hours = math.ceil(round((now - (getattr(channel, round_.made_at) or now)) / _HOUR, 1))
    return make_digest(
        database,
        topic=channel.topics,
        since=f"{min(max(hours, 24 * round_.days), 24 * round_.most_days)}h",
        language=channel.language,
        now=local_time(now, channel.timezone),
    )


def paragraphs_of(blocks: Sequence[Block]) -> list[Paragraph]:
    texts = as_text(Paper("", "", blocks)).decode().strip().split("\n\n")
    return [Paragraph(text="\n".join(map(defused_line, text.split("\n"))), stories=[]) for text in texts]


def _message(database: Database, channel: Channel, digest: Digest, now: float, public_url: str) -> Message:
    """The fullest form that the service takes in one or two parts."""
    with database.reading() as connection:
        leads = (load_story(connection, story_id) for story_id in digest.story_ids)
        records = [record_of(story) for story in leads if story]
    layout, service = Layout(digest), None
    heading = defused(f"newsspider · {shortened(layout.title, _LONGEST_TITLE)}")
    with suppress(Failure):  # Its address is locked or wrong, which sending will tell.
        service = SERVICES[channel.kind](channel)
    for first, *others in _forms(layout, service, public_url):
        message = Message("digest", heading, [{**first, "stories": records}, *others], now)
        if not service or len(split(message, service)) <= _MOST_PARTS:
            break
    return message


def _forms(layout: Layout, service: Service | None, public_url: str) -> Iterator[list[Paragraph]]:
    """The fullest first. All others end with the way to the rest; so does a report, for its charts."""
    digest, whole = layout.digest, paragraphs_of(layout.in_full()[1:])
    has_file = service and service.takes_files and not (service.sends_files_alone and public_url)
    if not (digest.volumes and (has_file or public_url)):
        yield whole
    filters = Figure(digest.stories.count, replace(digest.stories.of, period=digest.period)).filters
    asked = urlencode({name: filters[name] for name in ("topic", "since", "until")}, doseq=True)
    if public_url:
        address = defused_url(f"{public_url.rstrip('/')}/digest?{asked}")
        way = f"{layout.words.t('The whole digest is in the reader:')}\n{address}"
    else:  # A link to this machine's reader would open on no phone.
        way = layout.words.t("Whoever runs newsspider can download the whole digest.")
    rest = Paragraph(text=way, stories=[])
    if has_file:
        content = b64encode(render_digest(digest, "docx")).decode()
        rest["file"] = File(name=f"{digest.file_stem}.docx", content=content)
    yield [*whole, rest]
    yield from ([*paragraphs_of(layout.in_brief(events)), rest] for events in range(EVENTS_OF_ALL, -1, -1))
    yield [rest]
