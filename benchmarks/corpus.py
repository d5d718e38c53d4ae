"""Labelled pages: a folder of sets, each with `labels.jsonl` and one `<id>.html.gz` a page."""

import gzip
import json
import zlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

PARTS = ("all", "tuning", "held-out")


@dataclass(frozen=True)
class Sample:
    set: str
    label: dict[str, Any]
    content: bytes

    @property
    def url(self) -> str:
        return self.label["url"]

    @property
    def site(self) -> str:
        return (urlsplit(self.url).hostname or "").removeprefix("www.")

    @property
    def part(self) -> str:
        """A third of the sites is held out, to show whether a change generalises."""
        return "tuning" if zlib.crc32(self.site.encode()) % 3 else "held-out"


def load(folder: Path, sets: Collection[str] = (), part: str = "all") -> Iterator[Sample]:
    for labels in sorted(folder.glob("*/labels.jsonl")):
        if sets and labels.parent.name not in sets:
            continue
        for label in map(json.loads, labels.read_text("utf-8").splitlines()):
            content = gzip.decompress(labels.with_name(f"{label['id']}.html.gz").read_bytes())
            sample = Sample(labels.parent.name, label, content)
            if part in ("all", sample.part):
                yield sample
