"""Whether a site is well, from the answers of its seeds, its lists and its stories, and from its yield.

Trouble lasts until the same kind of page answers well again, whatever other runs do in between.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, date, datetime
from enum import StrEnum
from typing import Any, NamedTuple, NotRequired, TypedDict

from newsspider.config.plan import Source
from newsspider.frontier.answers import UNREACHED, Fate
from newsspider.frontier.entries import Entry, Kind
from newsspider.frontier.outcomes import Outcome
from newsspider.frontier.schedule import DAY
from newsspider.frontier.yields import Yields
from newsspider.text.reasons import Reason, code_of, parameters_of, reason_of
from newsspider.text.translation import Phrase
from newsspider.urls import day_range_in, looks_like_story


class State(StrEnum):
    NEW = "new"
    OK = "ok"
    QUIET = "quiet"
    BLOCKED = "blocked"
    CAPTCHA = "captcha"
    SHELL = "shell"
    MAINTENANCE = "maintenance"
    UNREACHABLE = "unreachable"
    BROKEN = "broken"
    FORBIDDEN = "forbidden"
    NO_STORIES = "no_stories"
    NO_ROWS = "no_rows"
    SILENT = "silent"
    BEHIND = "behind"


HEALTHY = (State.NEW, State.OK, State.QUIET)
ADVICE = {
    State.BLOCKED: Phrase(
        "Ask it less often (`delay` in a site rule), add your contact address to USER_AGENT, or ask the site"
        " for access."
    ),
    State.CAPTCHA: Phrase("Ask it less often (`delay` in a site rule), or follow its feed instead."),
    State.SHELL: Phrase(
        "Its pages need a browser: install Chromium, Chrome or Edge and the `browser` extra, and leave"
        " `render` on. Or write a site rule."
    ),
    State.MAINTENANCE: Phrase("Wait. What it still lists is fetched when it is back."),
    State.UNREACHABLE: Phrase(
        "Check the address and your network. What it still lists is fetched when it is back."
    ),
    State.BROKEN: Phrase("Open the example in a browser: the site may have moved or been rebuilt."),
    State.FORBIDDEN: Phrase("Its robots.txt forbids this. Ask the site for access, or follow its feed."),
    State.NO_STORIES: Phrase("Give the address of its news section or its feed, or write a site rule."),
    State.NO_ROWS: Phrase("The page may have changed: check the board's selectors."),
    State.SILENT: Phrase(
        "Open the example in a browser: its news may have moved, or need a sign-in or a site rule. Links that"
        " gave no story are asked again when it recovers."
    ),
    State.BEHIND: Phrase(
        "Follow fewer of its sections, or shorten its `delay` in a site rule if the site agrees."
    ),
}

BLOCKING_STATUSES = (401, 403, 405, 406, 412, 418, 429, 451)
# A seed's trouble is forgotten if no crawl has asked for that seed in this time.
FORGET_SEED_AFTER = 14 * DAY
# Stories in a row that make a site unhealthy. Every site has a few dead links.
_STORIES_TO_CONVINCE = {State.CAPTCHA: 1, State.MAINTENANCE: 1, State.BROKEN: 3, State.FORBIDDEN: 3}
_STORIES_TO_CONVINCE_OTHERWISE = 2
DEAD_LINKS_A_STORY = 4

# Of a new link that looks like a story. One that is out of its source's dates most likely has a wrong date.
NO_STORY = (Reason.NOT_A_STORY, Reason.EMPTY)
GAVE_NO_STORY = (*NO_STORY, Reason.TOO_OLD, Reason.UNDATED)
# These say nothing about the site.
_NEUTRAL = (Reason.BY_RULE, Reason.PRIVATE, Reason.PAST_SINCE, Reason.IGNORED)


# Those that failed, and pages that ail: why, when, and under `watch` for which source.
Seeds = dict[str, tuple[str, float, *tuple[str, ...]]]


class Trouble(NamedTuple):
    state: State
    reason: str
    example: str | None
    # The URLs of the sources that it concerns, unless it is the whole site's.
    sources: Sequence[str] = ()


class Answers(TypedDict):
    """Of one kind of page, in one period: a run, or a stretch of `watch`."""

    period: str
    good: int
    bad: int
    carried: int  # bad answers of earlier periods, with no good one since
    reason: str
    example: str | None
    sources: NotRequired[list[str]]  # of the bad ones


class Evidence(TypedDict, total=False):
    seeds: Seeds
    lists: Answers
    stories: Answers
    has_stories: bool
    explored: str  # its seed, once a crawl has been through it
    yields: dict[str, dict[str, Any]]  # of `Yields`
    backlog: tuple[int, str]  # how many new stories wait, and one of them


def state_for(reason: str) -> State:
    code = code_of(reason)
    if code in (Reason.BOARD_FAILED, Reason.STORY_PAGE_FAILED, Reason.SCRIPT_REQUEST, Reason.AT_HOST):
        return state_for(str(parameters_of(reason)[-1]))
    if code != Reason.HTTP:
        return State(known.state if (known := reason_of(reason)) else State.UNREACHABLE)
    status = int(str(parameters_of(reason)[0]))
    return (
        State.BLOCKED if status in BLOCKING_STATUSES else State.UNREACHABLE if status >= 500 else State.BROKEN
    )


class Period(NamedTuple):
    """The stretch whose answers are weighed together. A site with no new story since `start` is quiet."""

    name: str
    start: float
    seeds: Collection[str] = ()
    forgiven: int = 0  # a page's first bad answers
    # Only `watch` has these.
    sources: Mapping[int, Source] = {}
    spell: float = 0
    is_held_up: bool = False  # stories wait for something of our own

    def source_of(self, entry: Entry) -> list[str]:
        return [own.url] if (own := self.sources.get(entry.source or 0)) else []


def weigh(evidence: Evidence, outcomes: Iterable[Outcome], period: Period, now: float) -> Evidence:
    evidence = evidence.copy()
    seeds = evidence["seeds"] = {
        url: last for url, last in evidence.get("seeds", {}).items() if now - last[1] < FORGET_SEED_AFTER
    }
    for outcome in outcomes:
        entry = outcome.entry
        if outcome.is_story or outcome.fruitful or outcome.shows_stories:
            evidence["has_stories"] = True
        if entry.archived or outcome.reason == Reason.NO_SUCH_PAGE:
            continue
        if entry.kind == Kind.SEED or outcome.ailment:
            _weigh_seed(seeds, outcome, period, now)
            continue
        is_bad = _is_bad(outcome)
        if not (is_bad or outcome.redirect):
            seeds.pop(entry.url, None)
        if (is_bad or outcome.redirect) and not _is_news_of_trouble(outcome, period.forgiven):
            continue
        if entry.history.headlines or (not is_bad and outcome.headlines):
            evidence["lists"] = _add(evidence.get("lists"), outcome, is_bad, period)
        elif outcome.is_story or (is_bad and entry.kind == Kind.PAGE and _was_promised(outcome, evidence)):
            evidence["stories"] = _add(evidence.get("stories"), outcome, is_bad, period)
    return evidence


def _weigh_seed(seeds: Seeds, outcome: Outcome, period: Period, now: float) -> None:
    entry = outcome.entry
    url = entry.via[0] if entry.kind == Kind.SEED and entry.via else entry.url
    if outcome.ailment:
        seeds[url] = outcome.ailment, now, *period.source_of(entry)
    elif outcome.fate in UNREACHED:
        if entry.failures >= period.forgiven or not outcome.was_asked:
            seeds[url] = outcome.reason, now, *period.source_of(entry)
    elif not outcome.redirect:
        seeds.pop(url, None)
        for other, (reason, *_) in list(seeds.items()):
            if other not in period.seeds and state_for(reason) == State.BROKEN:
                del seeds[other]  # It was mistyped or has moved, and this one has taken its place.


def _is_bad(outcome: Outcome) -> bool:
    """A link to a story that still redirects when it is asked again has led to none."""
    entry = outcome.entry
    return outcome.fate in UNREACHED or bool(outcome.redirect and entry.failures and entry.lead.promising)


def _is_news_of_trouble(outcome: Outcome, forgiven: int) -> bool:
    """A link counts once, however long it stays dead. `watch` waits for the second answer."""
    entry = outcome.entry
    is_neutral = outcome.reason in _NEUTRAL or (
        outcome.reason == Reason.OUT_OF_SCOPE and not looks_like_story(entry.url)
    )
    is_first = entry.failures == (1 if outcome.redirect else forgiven) and not entry.history.was_bad
    return _is_bad(outcome) and is_first and not is_neutral


def expect(yields: Yields, outcomes: Iterable[Outcome], period: Period, now: float) -> float | None:
    """Changes `yields`. If a run of links without a story has ended, gives the time of the one before."""
    ended = None
    for outcome in outcomes:
        entry, source = outcome.entry, "".join(period.source_of(outcome.entry))
        is_new_link = entry.kind == Kind.PAGE and entry.lead.news and entry.lead.promising
        is_look, found_on = entry.is_list and not is_new_link, _list_of(entry)
        if outcome.fate == Fate.SAVED and (entry.lead.news or entry.was_list or _is_of_today(entry, now)):
            ended = yields.story(entry.url if is_look else found_on, source, now) or ended
        gave_none = outcome.reason in GAVE_NO_STORY or outcome.fate == Fate.DEAD
        if is_new_link and entry.first_visit and gave_none:
            yields.miss(found_on, Reason.BARREN.of(outcome.reason), entry.url, now)
        if not is_look or entry.kind == Kind.MORE:
            continue
        if outcome.redirect or _is_bound_to_end(entry):
            yields.of.pop(entry.url, None)
        elif outcome.news and entry.kind == Kind.SEED:
            yields.follow(entry.url, source, now)
        if outcome.fate in UNREACHED:
            yields.failure(entry.url, outcome.reason, outcome.after.failures, now)
        elif not period.is_held_up:
            yields.look(entry.url, now, outcome.due.at or now, has_news=bool(outcome.news))
    return ended


def _list_of(entry: Entry) -> str:
    """Empty if a redirect, a further page or a story's sidebar led to it."""
    referer = entry.referer or ""
    return "" if entry.via or entry.from_pager or looks_like_story(referer) else referer


def _is_bound_to_end(entry: Entry) -> bool:
    """A day's list, a month's, or one part of a sitemap. Its site answers for it."""
    return bool(entry.guess.dated or entry.doubt.nested or entry.kind == Kind.FEED or day_range_in(entry.url))


def _is_of_today(entry: Entry, now: float) -> bool:
    """A newspaper's stories stand on lists that are new themselves."""
    first, last = day_range_in(entry.url) or (date.min, date.max)
    return first == last and abs((datetime.fromtimestamp(now, UTC).date() - first).days) <= 1


def without(evidence: Evidence, sources: Collection[str]) -> Evidence:
    """They are no longer followed, so their troubles are over, and the site's yield is another."""
    left = evidence.copy()
    seeds = left.get("seeds", {}).items()
    left["seeds"] = {url: why for url, why in seeds if not {url, *why[2:]} & {*sources}}
    left["yields"] = {
        url: one for url, one in left.get("yields", {}).items() if url and one["source"] not in sources
    }
    if "lists" in left and {*left["lists"].get("sources", ())} & {*sources}:
        del left["lists"]
    if "stories" in left and {*left["stories"].get("sources", ())} & {*sources}:
        del left["stories"]
    if left.get("explored") in sources:
        del left["explored"]
    return left


def troubles_in(evidence: Evidence) -> Iterator[Trouble]:
    """The plainest come first."""
    for url, (reason, _, *source) in evidence.get("seeds", {}).items():
        yield Trouble(state_for(reason), reason, url, source)
    for answers, is_list in ((evidence.get("stories"), False), (evidence.get("lists"), True)):
        if answers:
            state = state_for(answers["reason"])
            least = 1 if is_list else _STORIES_TO_CONVINCE.get(state, _STORIES_TO_CONVINCE_OTHERWISE)
            bad = answers["bad"] + (0 if answers["good"] else answers["carried"])
            outweighs = bad > answers["good"] * (
                DEAD_LINKS_A_STORY if state == State.BROKEN and not is_list else 1
            )
            if outweighs and (bad >= least or not evidence.get("has_stories")):
                yield Trouble(state, answers["reason"], answers["example"], answers.get("sources", ()))
    if backlog := evidence.get("backlog"):
        yield Trouble(State.BEHIND, Reason.BACKLOG.of(backlog[0]), backlog[1])
    for reason, example, sources in Yields.from_json(0, evidence.get("yields")).causes():
        yield Trouble(state_for(reason), reason, example, sources)
    if "explored" in evidence and not evidence.get("has_stories"):
        yield Trouble(State.NO_STORIES, Reason.NO_STORIES, evidence["explored"])


def _was_promised(outcome: Outcome, evidence: Evidence) -> bool:
    """Until a site has given a story, a block or a captcha behind any link of its seed counts."""
    entry = outcome.entry
    is_plain = state_for(outcome.reason) in (State.BROKEN, State.FORBIDDEN, State.SHELL)
    return bool(entry.lead.promising or entry.story_id) or (
        not is_plain and entry.depth == 1 and not evidence.get("has_stories")
    )


def _add(answers: Answers | None, outcome: Outcome, is_bad: bool, period: Period) -> Answers:
    answers = answers or Answers(period=period.name, good=0, bad=0, carried=0, reason="", example=None)
    answers = answers.copy()
    if answers["period"] != period.name:
        unanswered = answers["bad"] + (0 if answers["good"] else answers["carried"])
        carried = unanswered if unanswered > answers["good"] else 0
        answers.update({"period": period.name, "good": 0, "bad": 0, "carried": carried})
        answers["sources"] = answers.get("sources", []) if carried else []
    answers["bad" if is_bad else "good"] += 1
    if is_bad:
        answers["sources"] = sorted({*answers.get("sources", ()), *period.source_of(outcome.entry)})
    if is_bad and (outcome.was_asked or not answers["reason"]):
        answers["reason"], answers["example"] = outcome.reason, outcome.entry.url
    return answers
