"""Score `newsspider.extract` on a folder of labelled pages, alone or beside trafilatura."""

import argparse
import json
import logging
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from corpus import PARTS, Sample, load
from measures import FIGURES, Fields, Marks, figures, mark

from newsspider import extract

FLOORS = Path(__file__).with_name("floors.json")


def with_newsspider(sample: Sample) -> Fields:
    page = extract(sample.content, sample.url)
    return {
        "text": page.text,
        "title": page.title,
        "published": page.published and page.published.isoformat(),
        "source": page.source,
        "authors": page.authors,
        "images": [picture.url for picture in page.images],
        "is_news": page.is_news,
    }


def with_trafilatura(sample: Sample) -> Fields:
    """It is handed correctly decoded text."""
    from trafilatura import bare_extraction

    html = sample.content.decode(sample.label.get("encoding", "utf-8"), "replace")
    found = bare_extraction(html, url=sample.url, with_metadata=True, include_comments=False)
    text, title, day, authors = (getattr(found, name, None) for name in ("text", "title", "date", "author"))
    return {"text": text, "title": title, "published": day, "authors": (authors or "").split("; ")}


SYSTEMS = {"newsspider": with_newsspider, "trafilatura": with_trafilatura}


@dataclass
class Result:
    """One system on one set."""

    marks: dict[str, Marks] = field(default_factory=dict)
    seconds: float = 0

    @property
    def figures(self) -> Marks:
        return figures(list(self.marks.values()))


Results = dict[tuple[str, str], Result]


def evaluate(samples: list[Sample], systems: list[str]) -> Results:
    """The systems take turns on each page, so that a busy machine slows them alike."""
    for system in systems:
        for sample in samples[::25]:  # Imports and caches are no part of a page's cost.
            SYSTEMS[system](sample)
    results: Results = defaultdict(Result)
    for sample in samples:
        for system in systems:
            result = results[system, sample.set]
            start = time.process_time()
            found = SYSTEMS[system](sample)
            result.seconds += time.process_time() - start
            result.marks[sample.label["id"]] = mark(sample.label, found)
    return dict(sorted(results.items()))


def report(results: Results, worst: int) -> None:
    print(f"{'':24}" + "".join(f"{column:>8}" for column in ("pages", *FIGURES, "ms", "ratio")))
    for (system, name), result in results.items():
        reached = result.figures
        cells = [str(len(result.marks))]
        cells += [f"{reached[figure]:.3f}" if figure in reached else "-" for figure in FIGURES]
        cells.append(f"{1000 * result.seconds / len(result.marks):.1f}")
        peer = results.get(("trafilatura", name))
        cells.append(f"{result.seconds / peer.seconds:.3f}" if peer else "-")
        print(f"{system:13}{name:11}" + "".join(f"{cell:>8}" for cell in cells))
        for page, faults in weakest(result)[:worst]:
            print(f"    {page}: " + ", ".join(f"{key} {value:.2f}" for key, value in faults.items()))


def weakest(result: Result) -> list[tuple[str, Marks]]:
    faults = {
        page: {key: value for key, value in marks.items() if value < 0.99}
        for page, marks in result.marks.items()
    }
    ranked = sorted(faults.items(), key=lambda entry: sum(value - 1 for value in entry[1].values()))
    return [entry for entry in ranked if entry[1]]


def shortfalls(results: Results, sets: list[str]) -> Iterator[str]:
    for name, floors in json.loads(FLOORS.read_text("utf-8")).items():
        if not sets or name in sets:
            reached = results.get(("newsspider", name), Result()).figures
            for figure, floor in floors.items():
                if reached.get(figure, 0) < floor:
                    yield f"{name} {figure} is {reached.get(figure, 0):.3f}, under its floor of {floor}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of sets, each with a labels.jsonl")
    parser.add_argument("--part", choices=PARTS, default="all", help="a third of the sites is held out")
    parser.add_argument("--sets", default="", help="names separated by commas; the default is all")
    parser.add_argument("--systems", default="newsspider", help=",".join(SYSTEMS))
    parser.add_argument("--worst", type=int, default=0, metavar="N", help="list each set's N weakest pages")
    parser.add_argument("--floors", action="store_true", help=f"exit 1 if a figure is under {FLOORS.name}")
    options = parser.parse_args()
    systems, sets = options.systems.split(","), [name for name in options.sets.split(",") if name]
    if unknown := set(systems) - set(SYSTEMS):
        parser.error(f"unknown system: {', '.join(sorted(unknown))}")
    if options.floors and options.part != "all":
        parser.error("the floors are those of --part all")
    samples = list(load(options.corpus, sets, options.part))
    if not samples:
        parser.error(f"no labelled pages in {options.corpus}")
    logging.disable()
    results = evaluate(samples, systems)
    report(results, options.worst)
    missed = list(shortfalls(results, sets)) if options.floors else []
    for line in missed:
        print(line, file=sys.stderr)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
