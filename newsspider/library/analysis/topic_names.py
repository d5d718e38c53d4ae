"""Giving a stored topic another name, which all that refers to it follows."""

from sqlalchemy import Connection, select

from newsspider.errors import BadInput
from newsspider.library.alerts.schema import alert_channels
from newsspider.library.analysis.schema import named_queries, topics
from newsspider.library.analysis.topics import check_name, check_new_name, find_topic, meaning_of, move_topic
from newsspider.library.database import Database
from newsspider.topics.syntax import with_new_name
from newsspider.topics.terms import Alternatives


def rename_topic(database: Database, name: str, new_name: str) -> str:
    """With its tags, marks and alerts, and each @NAME in other topics. Gives the name as it is stored."""
    with database.writing() as connection:
        topic, new = find_topic(connection, name), check_name(new_name)
        if topic.from_crawl:
            raise BadInput("{name} is known only from a crawl; store it as a topic first", name=topic.name)
        if new == (old := topic.name):
            return new
        check_new_name(connection, new, besides=old)
        queries, meanings = named_queries(connection), _meanings(connection)
        for user, query in queries.items():
            rewritten = with_new_name(query, old, new, queries)
            connection.execute(topics.update().filter_by(name=user).values(query=rewritten))
        move_topic(connection, old, new)
        for user, meaning in _meanings(connection).items():
            if meaning != meanings[user := old if user == new else user]:
                raise BadInput("the topic {user} uses @{name}; change it first", user=user, name=new)
        for number, names in connection.execute(select(*alert_channels.c["number", "topics"])).all():
            followed = list(dict.fromkeys(new if one == old else one for one in names))
            connection.execute(alert_channels.update().filter_by(number=number).values(topics=followed))
    return new


def _meanings(connection: Connection) -> dict[str, Alternatives | None]:
    return {row.name: meaning_of(connection, row) for row in connection.execute(select(topics)).all()}
