"""How `watch` shares a host's requests. Each kind of work has a band of priorities, and a share of the turns.

A turn that its lane cannot use goes to the next, so the shares bind only while the host is short.
"""

from typing import NamedTuple

NEWS, SOURCE, UNREAD = 2000, 1000, 500
RECHECK = -(2**30)


class Lane(NamedTuple):
    lowest: int
    highest: int
    share: int
    # The one that has waited longest for its wait goes first, so that all waits stretch by one factor.
    stretches: bool = False


NEW_STORIES = Lane(1500, 2**31 - 1, share=12)
SOURCES = Lane(SOURCE, 1499, share=2, stretches=True)
LISTS = Lane(750, SOURCE - 1, share=3, stretches=True)
UNREAD_SECTIONS = Lane(1, 749, share=4)
BACK_CATALOGUE = Lane(RECHECK + 1, 0, share=3)
# They have the requests that nothing else wants, and one turn in so many cycles where there are none.
RECHECKS, CYCLES_A_RECHECK = Lane(RECHECK, RECHECK, share=0), 16

LANES = (NEW_STORIES, SOURCES, LISTS, UNREAD_SECTIONS, BACK_CATALOGUE)
# Each lane's turns are spread evenly over the cycle.
_CYCLE = [lane for _, lane in sorted(((n + 0.5) / one.share, one) for one in LANES for n in range(one.share))]
TURNS = [*_CYCLE * CYCLES_A_RECHECK, RECHECKS]


def is_unread_section(priority: int) -> bool:
    return UNREAD_SECTIONS.lowest <= priority <= UNREAD_SECTIONS.highest
