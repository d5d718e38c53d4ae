"""`watch` on a portal of 5,000 stories a day, at one request a second on a simulated clock.

python benchmarks/watch_portal.py              2,000 sections, which want more requests than there are
python benchmarks/watch_portal.py --rechecks   50 sections, which leave room for rechecks: with and without
"""

import argparse
import sys
import tempfile

from harness import ROOT

from newsspider.library.storage import Storage

sys.path.append(str(ROOT))
from tests.support.portal import Portal, watch

STORIES_A_DAY = 5000


def report(sections: int, hours: float, recheck: bool) -> None:
    portal = Portal(sections, STORIES_A_DAY)
    with tempfile.TemporaryDirectory() as folder, Storage(folder, create=True) as storage:
        record = watch(storage, portal, hours, recheck=recheck)
    print(f"{sections} sections for {hours} hours, {'with' if recheck else 'without'} rechecks")
    print(f"  every section was read after {record.hours_until_all_were_read(portal.sections):.2f} h")
    print(f"  the back catalogue after {record.hours_until_all_were_read(portal.old):.2f} h")
    print(f"  median delay of a story on the home page: {record.median_delay(portal.on_the_home_page):.0f} s")
    print(f"  of any new story: {record.median_delay(portal.published):.0f} s")
    print("  requests:", ", ".join(f"{kind} {count:,}" for kind, count in record.requests().most_common()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rechecks", action="store_true")
    for case in [(50, 4, False), (50, 4, True)] if parser.parse_args().rechecks else [(2000, 5, True)]:
        report(*case)


if __name__ == "__main__":
    main()
