"""Tells a site that does not answer from a machine that can reach none."""

import math
from collections.abc import Sequence

from newsspider.frontier.outcomes import Outcome
from newsspider.text.reasons import Reason
from newsspider.urls import host_of, site_of

# With fewer sites than this, nothing tells the two apart.
FEWEST_SITES = 3
DOWN_AFTER_IN_LEAST, DOWN_AFTER_AT_LEAST = 3, 5
_NO_ANSWER = (Reason.NO_SUCH_HOST, Reason.CONNECTION_REFUSED, Reason.TIMED_OUT, Reason.DOWNLOAD_FAILED)


class Network:
    def __init__(self, least: float) -> None:
        self._least, self.answered_at = least, 0.0
        # When each host first gave no answer, and the sites that joined them since anything was answered.
        self._hosts: dict[str, float] = {}
        self._sites: dict[str, float] = {}
        self.down_since: float | None = None

    def telling(self, outcomes: Sequence[Outcome], now: float) -> list[Outcome]:
        """Those that say something of their site."""
        for outcome in outcomes:
            url = outcome.entry.url
            if outcome.reason in _NO_ANSWER and self._is_in_doubt(outcome):
                self._hosts.setdefault(host_of(url), now)
                self._sites.setdefault(site_of(url), now)
            elif outcome.status and not outcome.entry.archived:
                self._hosts = {} if self.down_since else self._hosts
                self._hosts.pop(host_of(url), None)
                self.answered_at, self._sites, self.down_since = now, {}, None
        since = min(self._sites.values()) if len(self._sites) >= FEWEST_SITES else now
        if now - since > max(DOWN_AFTER_IN_LEAST * self._least, DOWN_AFTER_AT_LEAST):
            self.down_since = since
        return [outcome for outcome in outcomes if not self._is_in_doubt(outcome)]

    def _is_in_doubt(self, outcome: Outcome) -> bool:
        """It got no answer, and neither has any other request since its host began to fail."""
        if outcome.reason not in (*_NO_ANSWER, Reason.HOST_SILENT):
            return False
        return self.answered_at < self._hosts.get(host_of(outcome.entry.url), math.inf) + self._least / 2
