"""A run's arguments, with their files read and their defaults filled in."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Any, NamedTuple

from newsspider.config.arguments import BoardsArguments, NewsArguments, StoryArguments, WatchArguments
from newsspider.config.periods import Period, parse_period
from newsspider.config.seeds import read_seeds, shipped_seeds
from newsspider.errors import BadInput
from newsspider.rules import Rules, read_rules
from newsspider.rules.written import Written, digest_of
from newsspider.text.durations import parse_duration
from newsspider.text.ids import id_of
from newsspider.topics.files import load_topics
from newsspider.topics.query import Topic
from newsspider.urls import host_of, site_of
from newsspider.urls.aliases import Moves

DEFAULT_DEPTH = 3
SHIPPED_SEEDS_LIMIT = 200
_NO_BOARDS = "rules must name a TOML file with a [[board]] in it, unless the library has one"


class Source(NamedTuple):
    """One of the seeds that `watch` follows."""

    url: str
    period: Period
    added_at: float


@dataclass(slots=True)
class Plan:
    arguments: StoryArguments
    topics: list[Topic]
    period: Period
    # Until `take_rules`, only those that were given.
    rules: Rules
    given_rules: list[Written]
    limit: int | None
    tracking_parameters: tuple[str, ...]
    archive: bool = False
    seeds: list[str] = field(default_factory=list)
    scope: str = "site"
    order: str = "breadth"
    depth: int = 0
    refresh: timedelta | None = None
    # The library's, once that is open.
    zone: tzinfo = UTC
    chosen_zone: tzinfo | None = None
    # `until` is relative, so a story that is too new now may be wanted later.
    until_moves: bool = False
    # Pages come from an archive, and what they say now replaces what is stored.
    rereads: bool = False
    # Only `watch` has these. It changes its sources, seeds and rules as it runs.
    pace: tuple[float, float, bool] | None = None  # the least and the most seconds, and `recheck`
    sources: dict[int, Source] = field(default_factory=dict)
    moves: Moves = field(default_factory=Moves)
    # Those that the user named, which may be private addresses.
    seed_hosts: set[str] = field(default_factory=set)

    @property
    def follows_links(self) -> bool:
        return isinstance(self.arguments, (NewsArguments, WatchArguments))

    @property
    def needs_stored_boards(self) -> bool:
        return isinstance(self.arguments, BoardsArguments) and not self.given_rules

    def take_rules(self, rules: Rules) -> None:
        """The library's, with the given ones among them. `crawl boards` takes only the boards it is given."""
        if isinstance(self.arguments, BoardsArguments):
            given = {rule.board for rule in self.given_rules}
            boards = [board for board in rules.boards if not given or board.label in given]
            if not boards:
                raise BadInput(_NO_BOARDS)
            rules = Rules(rules.sites, boards, rules.layouts, rules.written)
            self.seeds = [url for board in boards for url in board.urls]
            self.seed_hosts.update(map(host_of, self.seeds))
        self.rules = rules

    def take_topics(self, named: Mapping[str, str]) -> None:
        """Until then, an @NAME in them stands for nothing."""
        self.topics = load_topics(self.arguments.topic or "", named) if self.topics else []

    def take_time(self, now: datetime, chosen_zone: tzinfo | None = None) -> None:
        """The library's, by which `today` and `7d` are read."""
        self.chosen_zone = chosen_zone
        self.zone, self.period = (
            now.tzinfo or UTC,
            parse_period(self.arguments.since, self.arguments.until, now),
        )

    def today(self) -> date:
        return datetime.now(self.zone).date()

    def period_for(self, source: int | None) -> Period:
        return self.sources[source].period if source in self.sources else self.period

    def site_for(self, url: str, source: int | None, is_fed: bool) -> str:
        """Whose health a page speaks of: a feed answers for its entries, a site for its old addresses."""
        if source in self.sources and (is_fed or self.moves.concern(url)):
            return site_of(self.sources[source].url)
        return self.moves.site_of(url)

    @property
    def digest(self) -> str:
        """Alike for runs that follow the same links and want the same stories.

        Libraries store it, so it rests on no name in the code. A new argument joins only where it is given.
        """
        given = self.arguments
        if self.pace:
            return given.identity
        wanted = [given.judge, given.words, given.since, given.until, given.undated, given.images]
        topics = [(topic.name, topic.identity) for topic in self.topics]
        route = [sorted(self.seeds), self.scope, self.order, self.depth, self.tracking_parameters]
        wanted += [given.match] * (given.match != "mention") + ["attachments"] * given.attachments
        # A rule for another site must not make this crawl start afresh.
        sites = set() if self.scope == "web" else set(map(site_of, self.seeds))
        rules = (rule for rule in self.rules.written if not sites or any(map(rule.concerns, sites)))
        return id_of(json.dumps([given.identity, wanted, topics, route, digest_of(rules)]))


def make_plan(arguments: StoryArguments, settings: Mapping[Any, Any], now: datetime) -> Plan:
    tracking = settings.get("NEWS_TRACKING_PARAMETERS") or ()
    given_rules = read_rules(arguments.rules)
    plan = Plan(
        arguments=arguments,
        topics=load_topics(arguments.topic, named=None) if arguments.topic else [],
        period=parse_period(arguments.since, arguments.until, now),
        rules=Rules.of(given_rules),
        given_rules=given_rules,
        limit=arguments.limit,
        tracking_parameters=tuple(
            tracking.replace(",", " ").split() if isinstance(tracking, str) else tracking
        ),
    )
    if arguments.match == "about" and not all(topic.wanted for topic in plan.topics):
        raise BadInput("a topic needs a word without a minus for stories to be about it")
    plan.until_moves = plan.period.until != parse_period(None, arguments.until, now + timedelta(days=2)).until
    plan.rereads = type(arguments) is StoryArguments
    if isinstance(arguments, NewsArguments):
        _plan_route(plan, arguments, settings)
    elif isinstance(arguments, BoardsArguments):
        if given_rules and not plan.rules.boards:
            raise BadInput(_NO_BOARDS)
        plan.archive, plan.scope = arguments.archive, "web"
    elif isinstance(arguments, WatchArguments):
        plan.archive, plan.depth, plan.order = arguments.archive, _depth_setting(settings), "newest"
        least = number_setting(settings, "NEWS_WATCH_MIN", least=0.1)
        plan.pace = least, number_setting(settings, "NEWS_WATCH_MAX", least), arguments.recheck
    plan.seed_hosts.update(map(host_of, plan.seeds))
    return plan


def number_setting(settings: Mapping[Any, Any], name: str, least: float) -> float:
    with suppress(TypeError, ValueError):
        if least <= (number := float(settings[name])) < math.inf:
            return number
    raise BadInput(f"{name} must be a number, {least:g} or more, not {settings[name]!r}")


def _plan_route(plan: Plan, arguments: NewsArguments, settings: Mapping[Any, Any]) -> None:
    plan.scope, plan.order, plan.archive = arguments.scope, arguments.order, arguments.archive
    plan.depth = arguments.depth if arguments.depth is not None else _depth_setting(settings)
    if arguments.seeds is None:
        plan.seeds, plan.limit = shipped_seeds(), plan.limit or SHIPPED_SEEDS_LIMIT
    elif arguments.seeds:
        plan.seeds = read_seeds(arguments.seeds)
    try:
        plan.refresh = parse_duration(arguments.refresh) if arguments.refresh else None
    except BadInput as error:
        raise BadInput(f"refresh: {error}") from None


def _depth_setting(settings: Mapping[Any, Any]) -> int:
    value = str(settings.get("DEPTH_LIMIT", DEFAULT_DEPTH))
    if not value.isdecimal():
        raise BadInput(f"DEPTH_LIMIT must be a whole number, not {value!r}")
    return int(value)
