#!/usr/bin/env python3
"""Runs newsspider from a checkout, with nothing set up beforehand but Python 3.11 or newer.

python run.py                 the demo
python run.py SEED ...        crawl these sites; -a NAME=VALUE and Scrapy's options may follow
python run.py COMMAND ...     any other command, such as search, serve or export
python run.py test ...        the tests; what follows goes to pytest

The first call makes a virtual environment in .venv and installs the project into it.
"""

import hashlib
import itertools
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
SCRAPY_COMMANDS = {"list", "settings", "version"}


def set_up(extras: str) -> None:
    """Does nothing if the requirements are as they were last time."""
    declared = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "requirements.txt"))
    done = ENVIRONMENT / f"installed{extras}-{hashlib.sha1(declared + bytes(ROOT)).hexdigest()[:12]}"
    if done.exists():
        return
    print(f"Setting up {ENVIRONMENT}, once ...", file=sys.stderr, flush=True)
    venv.create(ENVIRONMENT, with_pip=True)
    install = [
        str(PYTHON),
        "-m",
        "pip",
        "install",
        "--quiet",
        "--prefer-binary",
        "--editable",
        f"{ROOT}{extras}",
    ]
    if subprocess.run(install, check=False).returncode:
        sys.exit("run.py: the installation failed; pip's reason is above")
    done.touch()


def newsspider_command(words: list[str]) -> list[str]:
    commands = SCRAPY_COMMANDS | {file.stem for file in (ROOT / "newsspider" / "commands").glob("*.py")}
    if not words or words[0] in commands:
        return words or ["demo"]
    seeds = list(itertools.takewhile(lambda word: not word.startswith("-"), words))
    return ["crawl", "news", *(["-a", f"seeds={' '.join(seeds)}"] if seeds else []), *words[len(seeds) :]]


def main(words: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("run.py: newsspider needs Python 3.11 or newer")
    if words in (["-h"], ["--help"]):
        print(__doc__)
        return
    if words[:1] == ["test"]:
        set_up("[test]")
        os.chdir(ROOT)
        command = [str(PYTHON), "-m", "pytest", "--numprocesses=auto", "--dist=worksteal", *words[1:]]
    else:
        set_up("[browser]")
        os.environ["NEWSSPIDER_COMMAND"] = f"{Path(sys.executable).name} {sys.argv[0]}"
        command = [str(PYTHON), "-m", "newsspider", *newsspider_command(words)]
    if os.name == "nt":  # There, exec would hand the prompt back at once.
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches the command too, which ends in order.
        sys.exit(subprocess.run(command, check=False).returncode)
    os.execv(PYTHON, command)


if __name__ == "__main__":
    main(sys.argv[1:])
