"""What a run has done so far."""

from collections import Counter
from dataclasses import dataclass, field
from time import monotonic

from newsspider.frontier.entries import Kind, Visit
from newsspider.frontier.outcomes import Outcome

UNREACHED = (Outcome.DEAD, Outcome.FAILED, Outcome.SKIPPED)


@dataclass(slots=True)
class Tally:
    started: float = field(default_factory=monotonic)
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    reasons: Counter[tuple[Outcome, str]] = field(default_factory=Counter)
    pages: int = 0
    expected: int | None = None
    # Pages that answered with something to read, or said that nothing had changed.
    reached: int = 0
    failed_seeds: list[Visit] = field(default_factory=list)
    given_up_sites: set[str] = field(default_factory=set)
    too_deep: int = 0
    deleted: int = 0
    rebuilt: int = 0
    latest_title: str = ""

    def add(self, outcome: Outcome, reason: str, count: int) -> None:
        self.outcomes[outcome] += count
        if reason:
            self.reasons[outcome, reason] += count

    def add_visit(self, visit: Visit) -> None:
        self.pages += 1 + len(visit.parts)
        if visit.outcome not in UNREACHED:
            self.reached += visit.verdict is not None or visit.status == 304
        elif visit.lead.kind == Kind.SEED:
            self.failed_seeds.append(visit)

    def reasons_for(self, *outcomes: Outcome) -> list[tuple[str, int]]:
        """The commonest first."""
        return [(reason, n) for (outcome, reason), n in self.reasons.most_common() if outcome in outcomes]
