"""The few lines that end a run."""

from collections.abc import Iterator

from newsspider.crawl.run import Run
from newsspider.frontier.answers import Fate
from newsspider.library.frontier.leases import MOST_COUNTED
from newsspider.text.display import counted
from newsspider.text.reasons import Reason, words_of

ENDINGS = {"finished": "Finished", "limit": "Stopped at the limit"}
STOPPED = "Stopped; the same command goes on from here"
SPARE = "Earlier runs of this crawl are still at work. They will look at the seeds again, so this one ends"
LEADS_NOWHERE = (
    "the seeds are no stories and link to no page in scope; try a wider scope, or a feed as the seed"
)
GROUPS = (
    ("Not saved", Fate.REJECTED),
    ("Skipped", Fate.SKIPPED),
    ("Dead links", Fate.DEAD),
    ("Failed, for the next run to retry", Fate.FAILED),
    ("Pictures not saved", Fate.PICTURE_FAILED),
    ("Rules that found nothing", Fate.RULE),
)
MOST_REASONS, MOST_SITES = 6, 20


class Summary:
    def __init__(self, run: Run, seconds: float) -> None:
        self._plan, self._store, self._counts, self._ending = run.plan, run.store, run.counts, run.ending
        self._failed_seeds, self._seconds = run.leases.failed_seeds, seconds

    def lines(self) -> Iterator[str]:
        counts, ending, storage = self._counts, self._ending, self._store.storage
        if self._store.is_spare:
            yield SPARE
            return
        pages = counted(counts["pages"], "page")
        yield f"{ENDINGS.get(ending.outcome, STOPPED)}: {pages} in {self._seconds:.1f} s"
        if boards := counts.reasons(Fate.BOARD):
            yield "Boards: " + ", ".join(f"{name} ({counted(rows, 'row')})" for name, rows in boards)
        collects_stories = getattr(self._plan.arguments, "stories", True)
        if collects_stories:
            yield from self._stories()
        for heading, outcome in GROUPS:
            if reasons := counts.reasons(outcome):
                yield f"{heading}: {_reasons(reasons)}"
        if ending.too_deep:
            yield f"Beyond `depth`: {ending.too_deep}{' or more' * (ending.too_deep == MOST_COUNTED)} links"
        yield from self._trouble()
        yield f"Files: {storage.files.location}/stories" if collects_stories else f"Library: {storage.folder}"

    def _trouble(self) -> Iterator[str]:
        ailing = self._ending.ailing
        if self._store.schedule.ends:  # Under `watch`, they may have failed long ago.
            for url, reason in list(self._failed_seeds.items())[:MOST_SITES]:
                yield f"Seed not fetched: {url}: {words_of(reason)}"
        for site in sorted(self._ending.given_up_sites):
            yield f"Given up: {site} holds no news in a fair sample of pages"
        for one in ailing[:MOST_SITES]:
            yield f"In trouble: {one.site}: {words_of(one.reason)}, as at {one.example}"
        if ailing:
            more = f"{len(ailing) - MOST_SITES} more are in trouble. " * (len(ailing) > MOST_SITES)
            yield f"{more}`status` says since when, and what to try"

    def _stories(self) -> Iterator[str]:
        counts = self._counts
        changes = {
            "updated": Fate.UPDATED,
            "corrected": "corrected",
            "deleted": "deleted",
            "text files rebuilt": "text_files_rebuilt",
        }
        more = "".join(f", {counts[name]} {words}" for words, name in changes.items() if counts[name])
        yield f"Stories: {counts[Fate.SAVED]} new, {self._store.stored_before} already stored{more}"
        if counts["incomplete"]:
            yield f"Incomplete, for a later run to complete: {counts['incomplete']}"
        yield f"Pictures: {counts[Fate.PICTURE]} saved"
        if counts["attachments_saved"]:
            yield f"Attachments: {counts['attachments_saved']} saved"
        if counts["attachments_left"]:
            yield f"Attachments: {counts['attachments_left']} found; attachments=yes saves them"
        if reasons := counts.reasons("attachments_failed"):
            yield f"Attachments not saved: {_reasons(reasons)}"
        if not counts[Fate.SAVED]:
            yield f"No new story: {self._why_none()}"

    def _why_none(self) -> str:
        counts, crawl = self._counts, self._store.crawl
        reasons = counts.reasons(Fate.REJECTED) + counts.reasons(Fate.SKIPPED, Fate.DEAD, Fate.FAILED)
        telling = next((words for words, _ in reasons if words != Reason.NOT_A_STORY.words), None)
        is_return = crawl is not None and (crawl.round > 1 or crawl.resumed) and self._store.stored_before
        if self._ending.outcome != "finished":
            return "the run ended before it came to one"
        if (is_return and not self._ending.ailing) or counts[Fate.KNOWN] or counts[Fate.UPDATED]:
            return "the pages read hold none that is wanted and not yet stored"
        if telling:
            return f"the likeliest cause is: {telling}"
        if self._ending.too_deep:
            return "none of the pages read is a story, and there are more beyond `depth`"
        if crawl and counts["pages"] <= len(self._plan.seeds):
            return LEADS_NOWHERE
        return "none of the pages read is a story; `scrapy explain URL` gives the reasons"


def _reasons(reasons: list[tuple[str, int]]) -> str:
    shown = [f"{count} {reason}" for reason, count in reasons[:MOST_REASONS]]
    rest = sum(count for _, count in reasons[MOST_REASONS:])
    return "; ".join([*shown, f"{rest} for other reasons"] if rest else shown)
