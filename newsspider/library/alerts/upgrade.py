"""The alerts' share of each migration."""

from sqlalchemy import Connection, select

from newsspider.library.alerts.channels import sealed
from newsspider.library.alerts.schema import alert_channels


def from_format_2(connection: Connection) -> None:
    for number, url, secret in connection.execute(select(*alert_channels.c["number", "url", "secret"])).all():
        values = sealed(connection, url, secret)
        connection.execute(alert_channels.update().filter_by(number=number).values(values))
