"""The alerts' share of each migration."""

from statistics import mode

from sqlalchemy import Connection, column, inspect, select

from newsspider.library import time_zone
from newsspider.library.alerts.channels import robot_at, sealed
from newsspider.library.alerts.schema import alert_channels


def from_format_2(connection: Connection) -> None:
    if "topic" not in (found["name"] for found in inspect(connection).get_columns(alert_channels.name)):
        return  # Format 1 had no alerts.
    for row in connection.execute(select(alert_channels, column("topic"))).all():
        values = {
            **sealed(connection, row.url, row.secret),
            "kind": robot_at(row.url) or row.kind,
            "topics": [row.topic] if row.topic else [],
            "tell": [] if row.daily else ["stories"],
        }
        connection.execute(alert_channels.update().filter_by(number=row.number).values(values))
    connection.exec_driver_sql("ALTER TABLE alert_channels DROP COLUMN topic")
    _share_a_zone(connection)


def _share_a_zone(connection: Connection) -> None:
    """The library takes the zone of most of its alerts, which then follow it. No digest changes its hour."""
    zones = [name for name in connection.scalars(select(alert_channels.c.timezone)) if name]
    if zones:
        time_zone.start(connection, usual := mode(zones))
        connection.execute(alert_channels.update().filter_by(timezone=usual).values(timezone=None))
