"""How an export was made, for the methods section of a paper."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from time import time
from typing import Any

from sqlalchemy import Connection, select

import newsspider
from newsspider.exports.output import replacing
from newsspider.exports.records import Record, Records
from newsspider.library import migrations
from newsspider.library.analysis import topics, trends
from newsspider.library.analysis.analyser import waiting_stories
from newsspider.library.analysis.answers import pending_counts
from newsspider.library.database import Database
from newsspider.library.schema import runs
from newsspider.library.sites import coverage, gaps, health, rules
from newsspider.library.sources.sources import all_sources
from newsspider.library.stories import lookups, query
from newsspider.library.stories.query import Selection
from newsspider.library.stories.story_reader import utc_text
from newsspider.text.reasons import words_of
from newsspider.urls import without_login

# What decides which stories a crawl keeps.
_CRAWL_ARGUMENTS = (
    "seeds",
    "scope",
    "depth",
    "judge",
    "words",
    "topic",
    "match",
    "since",
    "until",
    "undated",
    "limit",
)
_FOLDERS = re.compile(r"^(?!\w+://).*[/\\](?=[^/\\]+\.(?:txt|csv|toml|opml|xlsx|topics)$)")


@dataclass
class Contents:
    """What went into the file. A crawl may have added stories since, so the library is not asked."""

    kind: str = ""
    rows: int = 0
    originals: int = 0
    days: Counter[str | None] = field(default_factory=Counter)
    topics: Counter[str] = field(default_factory=Counter)
    sites: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def of(self, records: Records) -> Records:
        self.kind, day_of = records.name, records.dates.get("published_date") or records.dates["date"]
        return replace(records, rows=(self._counted(row, day_of(row)) for row in records.rows))

    def _counted(self, row: Record, its_day: date | None) -> Record:
        day = its_day.isoformat() if its_day else None
        self.rows += 1
        self.days[day] += 1
        self.sites[row["portal" if self.kind == "boards" else "site"]][day[:7] if day else "undated"] += 1
        if self.kind == "stories":
            self.originals += row["original"]
            self.topics.update(tag["name"] for tag in row["topics"])
        elif self.kind == "daily" and row["topic"]:
            self.topics[row["topic"]] += 1
        return row


def write_manifest(database: Database, selection: Selection, file: Path, tally: Contents) -> Path:
    with database.reading() as connection:
        manifest = _manifest(connection, selection, file, tally)
    path = file.with_name(f"{file.name}.manifest.json")
    with replacing(path) as written:
        written.write(
            json.dumps(manifest, ensure_ascii=False, indent=2, default=str).encode(errors="replace") + b"\n"
        )
    return path


def _manifest(connection: Connection, selection: Selection, file: Path, tally: Contents) -> dict[str, Any]:
    days, period = [day for day in tally.days if day], selection.period
    with file.open("rb") as content:
        checksum = hashlib.file_digest(content, "sha256").hexdigest()
    sites = _sites(connection, selection, tally)
    counts: dict[str, Any] = {"kind": tally.kind, "rows": tally.rows, "undated": tally.days[None]}
    if tally.kind == "stories":
        of_any_topic = query.count(connection, selection.of_topic(None))
        counts |= {"originals": tally.originals, "stories_of_any_topic": of_any_topic}
    return {
        "program": {
            "name": "newsspider",
            "version": newsspider.__version__,
            "library_format": migrations.current_format(),
        },
        "made_at": utc_text(time()),
        "files": [{"name": file.name, "bytes": file.stat().st_size, "sha256": checksum}],
        "selection": {
            "topic": selection.tag,
            "any_of": [topic.topic_name for topic in selection.any_of],
            "query": selection.query and selection.query.query,
            **{name: getattr(selection, name) for name in ("site", "source", "originals_only", "starred")},
            "section": next(iter(selection.sections), None),
        },
        "period": {
            "since": period.exact_since or period.since,
            "until": period.exact_until or period.until,
            "first_day": min(days, default=None),
            "last_day": max(days, default=None),
        },
        "counts": counts | {"not_yet_analysed": waiting_stories(connection)},
        "topics": list(_topics(connection, selection, tally)),
        "sources": [
            {
                "url": source.url,
                "since": source.since,
                "added_at": utc_text(source.added_at),
                "paused": source.paused,
            }
            for source in all_sources(connection)
        ],
        "crawls": _crawls(connection),
        "rules": [rule.record() for rule in rules.stored(connection) if any(map(rule.concerns, sites))],
        "narrowed_by": list(map(_shareable, trends.narrowing_topics(connection, selection))),
        "coverage": [_coverage(connection, site, tally) for site in sites],
    }


def _topics(connection: Connection, selection: Selection, tally: Contents) -> Iterator[dict[str, Any]]:
    for topic in topics.all_topics(connection):
        if topic.name in tally.topics or topic.name in selection.tags:
            entry: dict[str, Any] = {"name": topic.name, "query": topic.query, "match": topic.match}
            if topic.question:
                entry |= {
                    "question": topic.question,
                    "pending": pending_counts(connection).get(topic.name, 0),
                }
            yield entry | {"rows": tally.topics[topic.name], "marks": topics.marked(connection, topic.name)}


def _crawls(connection: Connection) -> list[dict[str, Any]]:
    """Runs with the same arguments are one entry."""
    found: dict[str, dict[str, Any]] = {}
    for run in connection.execute(select(runs).order_by(runs.c.id)):
        given = {
            name: _shareable(run.arguments[name])
            for name in _CRAWL_ARGUMENTS
            if run.arguments.get(name) is not None
        }
        entry = {"command": run.command, "arguments": given, "first_run": utc_text(run.started_at), "runs": 0}
        entry = found.setdefault(json.dumps([run.command, given]), entry)
        entry |= {
            "runs": entry["runs"] + 1,
            "last_run": utc_text(run.started_at),
            "last_outcome": run.outcome,
        }
    return list(found.values())


def _shareable(value: Any) -> Any:
    """Without logins and the user's folders."""
    if isinstance(value, list):
        return list(map(_shareable, value))
    return _FOLDERS.sub("", without_login(value)) if isinstance(value, str) else value


def _sites(connection: Connection, selection: Selection, tally: Contents) -> list[str]:
    """Those that gave nothing to the export belong to its coverage too."""
    if tally.kind == "boards":
        return sorted(tally.sites)
    followed = (source.site for source in all_sources(connection) if not source.is_board)
    return (
        [selection.site] if selection.site else sorted({*tally.sites, *lookups.sites(connection), *followed})
    )


def _coverage(connection: Connection, site: str, tally: Contents) -> dict[str, Any]:
    standing, missing = health.health_of(connection, site), coverage.missing(connection, site)
    return {
        "site": site,
        "rows_by_month": dict(sorted(tally.sites[site].items())),
        "stored_by_month": {
            month or "undated": count for month, count in coverage.by_month(connection, site)
        },
        "state": standing and standing.state,
        "listed_but_missing": {words_of(reason): count for reason, count, _ in missing.by_reason},
        "gaps": [gap.record() for gap in gaps.all_gaps(connection, site)],
        "lists_ended_by": Counter(words_of(end.reason) for end in coverage.list_ends(connection, site, None)),
    }
