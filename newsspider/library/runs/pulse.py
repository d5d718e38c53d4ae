"""When `watch` was really collecting. A death, a sleep or a wait for storage leaves a gap by itself."""

from sqlalchemy import Connection, select

from newsspider.library.runs.schema import watch_spans

LONGEST_PULSE = 10
# Pulses that are further apart than this have an outage between them.
LONGEST_GAP = 3 * LONGEST_PULSE

_span = watch_spans.c


def record(connection: Connection, run_id: int, least: float, now: float) -> None:
    """Call it at least every `LONGEST_PULSE` seconds."""
    its_spans = select(watch_spans).filter_by(run_id=run_id).order_by(_span.number.desc())
    last = connection.execute(its_spans.limit(1)).first()
    if last and 0 <= now - last.alive_at <= min(LONGEST_GAP, max(3 * least, 3)):
        connection.execute(watch_spans.update().filter_by(number=last.number).values(alive_at=now))
    else:
        connection.execute(
            watch_spans.insert().values(run_id=run_id, started_at=now, alive_at=now, least=least)
        )


def outages(connection: Connection, since: float, now: float) -> list[tuple[float, float]]:
    """From and to, in order: when no `watch` was collecting. Nothing before the first one began counts."""
    spans = select(_span.started_at, _span.alive_at).where(_span.started_at <= now)
    earlier = connection.execute(spans.where(_span.alive_at < since).limit(1)).first()
    found, reached = [], since if earlier else None
    for start, end in connection.execute(spans.where(_span.alive_at >= since).order_by(_span.started_at)):
        if reached is not None and start > reached:
            found.append((reached, start))
        reached = max(reached or end, end)
    return [*found, (reached, now)] if reached is not None and now - reached > LONGEST_GAP else found
