"""What can become of a page or a picture. The values are stored in libraries."""

from enum import StrEnum


class Outcome(StrEnum):
    SAVED = "saved"  # a new story
    KNOWN = "known"  # a story that was already stored
    UPDATED = "updated"
    REJECTED = "rejected"  # read, but no story, or not one that was asked for
    PASSED = "passed"  # led elsewhere: a redirect, a feed, a story's further page, an unchanged list
    SKIPPED = "skipped"  # left alone on purpose
    DEAD = "dead"  # not there, by the site's word
    FAILED = "failed"  # not had this time
    PICTURE = "picture"
    PICTURE_FAILED = "picture failed"
    BOARD = "board"  # a snapshot's row
    RULE = "rule"  # a selector found nothing
