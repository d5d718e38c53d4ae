"""Makes the messages: of new stories, of their spread and of their changes."""

from collections.abc import Collection, Iterator

from sqlalchemy import Connection

from newsspider.alerts.paragraphs import Teller, defused, defused_url
from newsspider.alerts.schedule import Timing, is_quiet
from newsspider.library.alerts import channels, follow_ups, messages, outbox
from newsspider.library.alerts.channels import Channel
from newsspider.library.alerts.messages import Message, Paragraph
from newsspider.library.analysis.questions import release_overdue
from newsspider.library.database import Database, clock
from newsspider.text.display import shortened
from newsspider.text.translation import Translator
from newsspider.urls.aliases import Move

_KINDS = ("spread", "stories", "changes")
_MOST_SUMMED_UP_IN_FULL = 5


def compose_messages(database: Database, timing: Timing) -> None:
    """Puts what has waited long enough into messages."""
    release_overdue(database, timing.patience)
    with database.reading() as connection:
        if not any(_ripe(connection, timing)):
            return
    with database.writing() as connection:
        now = clock(connection)
        for channel, kinds in list(_ripe(connection, timing)):
            if is_quiet(channel, now):
                channels.update(connection, channel, holds=True)
                continue
            for message in _messages(connection, channel, kinds, now, timing):
                messages.add(connection, channel.number, message)
            if channel.holds:
                _sum_up(connection, channel, now)
        outbox.forget(connection, before=now - timing.memory)


def _ripe(connection: Connection, timing: Timing) -> Iterator[tuple[Channel, Collection[str]]]:
    """While a channel has messages in line, its news gathers, and needs fewer. A spread is not batched."""
    now, in_line = clock(connection), messages.waiting(connection)
    since = {(number, "stories"): at for number, (_, at) in outbox.waiting(connection).items()}
    since |= follow_ups.waiting(connection)
    for channel in channels.all_channels(connection):
        if channel.holds != is_quiet(channel, now):
            yield channel, _KINDS
        elif not channel.holds and (channel.number, False) not in in_line:
            ages = {
                kind: now - since[channel.number, kind] for kind in _KINDS if (channel.number, kind) in since
            }
            if kinds := [
                kind for kind in ages if kind == "spread" or not 0 <= ages[kind] < timing.batch_seconds
            ]:
                yield channel, kinds


def _messages(
    connection: Connection, channel: Channel, kinds: Collection[str], now: float, timing: Timing
) -> Iterator[Message]:
    teller = Teller(connection, words := Translator(channel.language), channel.topics)
    if "spread" in kinds and (events := follow_ups.take_spreads(connection, channel, now)):
        count = words.tn("{n} story is spreading", "{n} stories are spreading", len(events))
        yield Message("spread", _heading(channel, count), list(map(teller.spread, events)), now)
    if "stories" in kinds:
        news = outbox.take(connection, channel.number, now, timing.memory)
        while channel.holds and channel.number in outbox.waiting(connection):
            news += outbox.take(connection, channel.number, now, timing.memory)
        brief = channel.holds and len(news) > _MOST_SUMMED_UP_IN_FULL
        if entries := [teller.story(story, reprints, brief=brief) for story, *reprints in news]:
            count = words.tn("{n} new story", "{n} new stories", len(news))
            yield Message("stories", _heading(channel, count), entries, now)
    if "changes" in kinds and (changes := follow_ups.take_changes(connection, channel)):
        count = words.tn("{n} story was changed", "{n} stories were changed", len(changes))
        yield Message("changes", _heading(channel, count), list(map(teller.change, changes)), now)


def _heading(channel: Channel, count: str) -> str:
    return defused(" · ".join(filter(None, ("newsspider", shortened(", ".join(channel.topics), 60), count))))


def _sum_up(connection: Connection, channel: Channel, now: float) -> None:
    """One message for all that the quiet hours held."""
    channels.update(connection, channel, holds=False)
    if held := messages.take_untried(connection, channel.number):
        entries = []
        for message in held:
            title = Paragraph(text=message.heading.removeprefix("newsspider · "), stories=[])
            entries += [title, *message.entries]
        kind = held[0].kind if len({message.kind for message in held}) == 1 else "summary"
        heading = f"newsspider · {Translator(channel.language).t('During the quiet hours')}"
        messages.add(connection, channel.number, Message(kind, heading, entries, now))


def tell_of_a_move(connection: Connection, move: Move) -> None:
    for channel in channels.health_listeners(connection):
        words = Translator(channel.language)
        lines = (
            defused(words.t("• {site} has moved, and is now collected at", site=move.old)),
            defused_url(move.new),
        )
        heading, entry = (
            f"newsspider · {words.t('A site has moved')}",
            Paragraph(text="\n".join(lines), stories=[]),
        )
        messages.add(connection, channel.number, Message("move", heading, [entry], clock(connection)))
