"""`watch` on a portal of 2,000 sections and 5,000 stories a day, at one request a second.

python benchmarks/watch_portal.py [--hours 6] [--sections 2000]
"""

import argparse
import sys
import tempfile

from harness import ROOT

from newsspider.library.storage import Storage

sys.path.append(str(ROOT))
from tests.support.portal import Portal, watch

STORIES_A_DAY = 5000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=6)
    parser.add_argument("--sections", type=int, default=2000)
    given = parser.parse_args()
    portal = Portal(given.sections, STORIES_A_DAY)
    with tempfile.TemporaryDirectory() as folder, Storage(folder, create=True) as storage:
        record = watch(storage, portal, given.hours)
    print(f"every section was read after {record.hours_until_all_were_read(portal.sections):.2f} h")
    print(f"the back catalogue after {record.hours_until_all_were_read(portal.old):.2f} h")
    print(f"median delay of a story on the home page: {record.median_delay(portal.on_the_home_page):.0f} s")
    print(f"of any new story: {record.median_delay(portal.published):.0f} s")
    print("requests:", ", ".join(f"{kind} {count:,}" for kind, count in record.requests().most_common()))


if __name__ == "__main__":
    main()
