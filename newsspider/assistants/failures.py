"""Why a model gave no answer, and whether the story or the service is to rest."""

from enum import Enum

from newsspider.text.reasons import Reason


class Blame(Enum):
    """The most seconds for which the story rests, and after how many failures in a row all asking pauses."""

    SERVICE = 0, 1
    SILENCE = 3600, 1
    EITHER = 3600, 3
    STORY = 30 * 86_400, 10

    def __init__(self, longest_rest: int, failures_borne: int) -> None:
        self.longest_rest, self.failures_borne = longest_rest, failures_borne


class Unanswered(Exception):
    """It never has the service's own words, which may repeat the key in any form."""

    def __init__(self, reason: str, blame: Blame, status: int = 0) -> None:
        self.reason, self.blame = reason, blame
        self.may_be_the_options = status in (400, 422, 500, 501)


def refusal(status: int) -> Unanswered:
    if status in (402, 429):
        return Unanswered(Reason.MODEL_QUOTA.of(status), Blame.SERVICE)
    if status in (401, 403):  # Some services forbid a story so.
        return Unanswered(Reason.MODEL_KEY.of(status), Blame.SERVICE if status == 401 else Blame.EITHER)
    if status < 400 or status in (404, 405):
        return Unanswered(Reason.MODEL_ADDRESS.of(status), Blame.SERVICE)
    blame = Blame.STORY if status < 500 else Blame.SERVICE if status in (502, 503) else Blame.EITHER
    return Unanswered(Reason.MODEL_ERROR.of(status), blame, status)
