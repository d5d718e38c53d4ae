"""Tells each channel once that the disk is filling up."""

from newsspider.alerts.paragraphs import defused
from newsspider.library.alerts import channels, messages
from newsspider.library.alerts.messages import Message, Paragraph
from newsspider.library.database import Database, clock, insert_missing
from newsspider.library.runs import pulse
from newsspider.library.schema import properties
from newsspider.text.translation import Translator


def tell_of_disk(database: Database) -> None:
    with database.reading() as connection:
        if not (trouble := pulse.disk_trouble(connection)):
            return
    with database.writing() as connection:
        for channel in channels.health_listeners(connection):
            told = {"name": f"disk told to {channel.number}", "value": str(trouble.since)}
            connection.execute(
                properties.delete().where(
                    properties.c.name == told["name"], properties.c.value != told["value"]
                )
            )
            if insert_missing(connection, properties, [told], "name"):
                words = Translator(channel.language)
                text = defused(f"• {words.error(trouble.error)}") + f"\n{words.t(trouble.advice)}"
                heading, entries = (
                    f"newsspider · {words.t(trouble.part.words)}",
                    [Paragraph(text=text, stories=[])],
                )
                messages.add(
                    connection, channel.number, Message("health", heading, entries, clock(connection))
                )
