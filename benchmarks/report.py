"""The whole `digest` command for a week of the library of busy_desk.py.

    python benchmarks/report.py [--stories 100000] [--keep DIR]

Times are the CPU time of a new process. It fails if one is over ten seconds.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from busy_desk import busy_desk
from search import Language

MOST_SECONDS = 10


def measure(folder: Path, count: int, output: Path) -> bool:
    language = Language()
    busy_desk(folder, count, language).close()
    words = [next(word for word in language.words[rank:] if len(word) == 2) for rank in (40_000, 1500, 250)]
    cases = {
        "three stored topics": ["--since=7d", *(f"--topic=t{number}" for number in range(3))],
        "three queries": ["--since=7d", *(f"--topic={word}" for word in words)],
        "every topic, by the hour": ["--since=168h"],
    }
    slowest = 0.0
    for name, options in cases.items():
        command = ["-m", "newsspider", "digest", "--library", folder, "-O", output, *options]
        before = _children_seconds()
        subprocess.run([sys.executable, *command], check=True, capture_output=True)
        slowest = max(slowest, seconds := _children_seconds() - before)
        print(f"{seconds:5.1f} s  {name}", flush=True)
    return slowest <= MOST_SECONDS


def _children_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--stories", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="make the library here, or use it again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch) / "library"
        sys.exit(not measure(folder, options.stories, Path(scratch) / "week.docx"))


if __name__ == "__main__":
    main()
