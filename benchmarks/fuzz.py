"""Fuzz one of the project's parsers with atheris (`pip install atheris`), and list each distinct fault."""

import argparse
import os
import shutil
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

import atheris

with atheris.instrument_imports(include=["newsspider"], enable_loader_override=False):
    from fuzz_targets import TARGETS

    from newsspider.errors import BadInput

MAX_INPUT_BYTES = 4096
SLOW_SECONDS = 2


class Run:
    """It goes on after a fault, so that one run finds several."""

    def __init__(self, check: Callable[[bytes], None], seconds: float, folder: Path) -> None:
        self._check = check
        self._folder = folder
        self._end = time.monotonic() + seconds
        self._executions = 0
        self._faults: set[tuple[str, int | None]] = set()

    def __call__(self, data: bytes) -> None:
        if time.monotonic() > self._end:
            self._finish()
        self._executions += 1
        try:
            self._try(data)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            place = [frame for frame in frames if "site-packages" not in frame.filename][-1]
            if (place.filename, place.lineno) not in self._faults:
                self._faults.add((place.filename, place.lineno))
                print(f"FAULT {place.filename}:{place.lineno} {error!r:.300}\n  {data!r}", flush=True)

    def _try(self, data: bytes) -> None:
        start = time.process_time()
        try:
            self._check(data)
        except BadInput as error:
            assert str(error).isprintable(), f"not one clean line: {error}"
        assert time.process_time() - start < SLOW_SECONDS, "slow"

    def _finish(self) -> NoReturn:
        print(f"{self._executions} executions, {len(self._faults)} faults", flush=True)
        shutil.rmtree(self._folder)
        # libFuzzer never returns, and would take an exception for a crash.
        os._exit(bool(self._faults))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--seconds", type=float, default=150)
    options = parser.parse_args()
    check, examples = TARGETS[options.target]
    folder = Path(tempfile.mkdtemp(prefix="fuzz-"))
    os.chdir(folder)
    Path("inputs").mkdir()
    for number, example in enumerate(examples):
        Path("inputs", str(number)).write_text(example, "utf-8")
    flags = [f"-max_len={MAX_INPUT_BYTES}", "-timeout=30", "-verbosity=0"]
    atheris.Setup([sys.argv[0], "inputs", *flags], Run(check, options.seconds, folder))
    atheris.Fuzz()


if __name__ == "__main__":
    main()
