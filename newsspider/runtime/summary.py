"""The few lines that end a run."""

from collections.abc import Iterator
from time import monotonic

from newsspider.frontier.outcomes import Outcome
from newsspider.library.frontier.leases import MOST_COUNTED
from newsspider.parsing.judging import NOT_A_STORY
from newsspider.runtime.job import Job

ENDINGS = {"finished": "Finished", "limit": "Stopped at the limit"}
STOPPED = "Stopped; the same command goes on from here"
GROUPS = (
    ("Not saved", (Outcome.REJECTED,)),
    ("Skipped", (Outcome.SKIPPED,)),
    ("Dead links", (Outcome.DEAD,)),
    ("Failed, for the next run to retry", (Outcome.FAILED,)),
    ("Pictures not saved", (Outcome.PICTURE_FAILED,)),
    ("Rules that found nothing", (Outcome.RULE,)),
)
MOST_REASONS = 6


def summarise(job: Job) -> list[str]:
    tally = job.tally
    seconds = monotonic() - tally.started
    lines = [
        f"{ENDINGS.get(job.stop_reason or '', STOPPED)}: {_count(tally.pages, 'page')} in {seconds:.1f} s"
    ]
    if boards := tally.reasons_for(Outcome.BOARD):
        lines.append("Boards: " + ", ".join(f"{name} ({_count(rows, 'row')})" for name, rows in boards))
    collects_stories = getattr(job.plan.arguments, "stories", True)
    if collects_stories:
        lines += _stories(job)
    for heading, outcomes in GROUPS:
        if reasons := tally.reasons_for(*outcomes):
            lines.append(f"{heading}: {_reasons(reasons)}")
    if tally.too_deep:
        lines.append(f"Beyond `depth`: {tally.too_deep}{' or more' * (tally.too_deep == MOST_COUNTED)} links")
    lines += [f"Seed not fetched: {visit.lead.url}: {visit.reason}" for visit in tally.failed_seeds[:10]]
    lines += [
        f"Given up: {site} holds no news in a fair sample of pages" for site in sorted(tally.given_up_sites)
    ]
    lines.append(
        f"Files: {job.storage.files.location}/stories"
        if collects_stories
        else f"Library: {job.storage.folder}"
    )
    return lines


def _stories(job: Job) -> Iterator[str]:
    counts = job.tally.outcomes
    stored = job.ledger.exchange.stored_before
    changes = {
        "updated": counts[Outcome.UPDATED],
        "deleted": job.tally.deleted,
        "text files rebuilt": job.tally.rebuilt,
    }
    more = "".join(f", {count} {name}" for name, count in changes.items() if count)
    yield f"Stories: {counts[Outcome.SAVED]} new, {stored} already stored{more}"
    yield f"Pictures: {counts[Outcome.PICTURE]} saved"
    if not counts[Outcome.SAVED]:
        yield f"No new story: {_why_none(job)}"


def _why_none(job: Job) -> str:
    tally, crawl = job.tally, job.ledger.exchange.crawl
    reasons = tally.reasons_for(Outcome.REJECTED) + tally.reasons_for(
        Outcome.SKIPPED, Outcome.DEAD, Outcome.FAILED
    )
    telling = next((reason for reason, _ in reasons if reason != NOT_A_STORY), None)
    is_return = crawl is not None and (crawl.round > 1 or crawl.resumed) and job.ledger.exchange.stored_before
    if job.stop_reason != "finished":
        return "the run ended before it came to one"
    if is_return or tally.outcomes[Outcome.KNOWN] or tally.outcomes[Outcome.UPDATED]:
        return "the pages read hold none that is wanted and not yet stored"
    if telling:
        return f"the likeliest cause is: {telling}"
    if tally.too_deep:
        return "none of the pages read is a story, and there are more beyond `depth`"
    if crawl and tally.pages <= len(job.plan.seeds):
        return (
            "the seeds are no stories and link to no page in scope; try a wider scope, or a feed as the seed"
        )
    return "none of the pages read is a story; `scrapy explain URL` gives the reasons"


def _reasons(reasons: list[tuple[str, int]]) -> str:
    shown = [f"{count} {reason}" for reason, count in reasons[:MOST_REASONS]]
    rest = sum(count for _, count in reasons[MOST_REASONS:])
    return "; ".join([*shown, f"{rest} for other reasons"] if rest else shown)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
