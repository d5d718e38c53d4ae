"""How well reprints are grouped, on real bodies edited as reprints are, and what a look-up costs."""

import argparse
import random
import re
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import accumulate, combinations, islice
from pathlib import Path
from typing import NamedTuple

from corpus import PARTS, load
from opencc import OpenCC
from sqlalchemy import Connection, create_engine, select

from newsspider.library.schema import metadata, stories, story_texts
from newsspider.library.stories import groups
from newsspider.text.characters import fold
from newsspider.text.reprints import sketch

LEAST_RECALL, LEAST_PRECISION, MOST_GROWTH = 0.95, 0.99, 1.5
REPRINTS_A_STORY = 3
SHORTEST_BODY = 150
LIBRARY_SIZES = (2_000, 20_000)

SENTENCE = re.compile(r".+?(?:[。！？]|[.!?] |$)")
TO_TAIWANESE = OpenCC("s2twp")
FULL_WIDTH = {code: code + 0xFEE0 for code in b"0123456789%"}
NOTICE = "免责声明：本文仅代表作者个人观点，与本站立场无关。如有侵权请联系删除。\n（责任编辑：王五）"
BULLETIN = (
    "{}月{}日，沪深两市{move}。截至收盘，上证指数报{}.{}点，成交额{}亿元；深证成指报{}.{}点，成交额{}亿元。\n"
    "盘面上，权重板块表现分化，题材股轮动加快，两市共有{}只个股上涨。"
    "分析人士认为，短期市场仍将维持震荡格局，投资者宜控制仓位，关注业绩确定性较高的行业龙头。"
)


class Copy(NamedTuple):
    # Copies of one family belong in one group.
    family: str
    kind: str
    text: str
    # Empty for a site of its own.
    site: str = ""


class Editor:
    """Changes texts as outlets do. What it adds comes from bodies that are not themselves in the test."""

    def __init__(self, spare_bodies: list[str], seed: int) -> None:
        self.random = random.Random(seed)
        self.spare: dict[bool, list[str]] = defaultdict(list)
        for body in spare_bodies:
            self.spare[is_chinese(body)] += [s for s in sentences(body) if 15 < len(s) < 200]

    def prose(self, like: str, length: float) -> str:
        text = ""
        while len(text) < length:
            text += self.random.choice(self.spare[is_chinese(like)])
        return text

    def reprint(self, text: str) -> tuple[str, str]:
        edits: list[Callable[[str], str]] = [self.lead, self.footer, self.cut, self.shorten, self.retouch]
        edits += [self.traditional] * is_chinese(text)
        chosen = sorted(self.random.sample(edits, self.random.randint(1, 3)), key=edits.index)
        for edit in chosen:
            text = edit(text)
        return "+".join(edit.__name__ for edit in chosen), text

    def lead(self, text: str) -> str:
        return f"{self.prose(text, min(len(text) / 10, 150))}\n{text}"

    def footer(self, text: str) -> str:
        return f"{text}\n{self.prose(text, min(len(text) / 5, 300))}\n{NOTICE * is_chinese(text)}"

    def cut(self, text: str) -> str:
        """Any one paragraph, the first included, that is under a third of the text."""
        lines = text.split("\n")
        minor = [index for index, line in enumerate(lines) if len(line) < len(text) / 3]
        if minor:
            del lines[self.random.choice(minor)]
        return "\n".join(lines)

    def shorten(self, text: str) -> str:
        parts = sentences(text)
        return "\n".join(parts[: max(3, round(len(parts) * self.random.uniform(0.7, 0.9)))])

    def retouch(self, text: str) -> str:
        """Full-width digits, other paragraph breaks, and a slip in every 200 characters."""
        characters = list(text.replace("\n", " ").translate(FULL_WIDTH))
        for index in self.random.sample(range(len(characters)), len(characters) // 200):
            if characters[index].isalpha():
                characters[index] = "的" if is_chinese(text) else "e"
        return "".join(characters)

    def traditional(self, text: str) -> str:
        return TO_TAIWANESE.convert(text)

    def other_report(self, text: str) -> str:
        """Quotes up to half of the text, and retells the rest with the same words in another order."""
        parts = sentences(text)
        allowance = len(text) * self.random.uniform(0.2, 0.5)
        start = self.random.randint(1, len(parts) // 2)
        end = start + sum(length <= allowance for length in accumulate(map(len, parts[start:])))
        return "\n".join(part if start <= i < end else self._retold(part) for i, part in enumerate(parts))

    def other_day(self, text: str) -> str:
        """The text as a template, filled with other figures."""
        return re.sub(r"\d+", lambda found: str(int(found[0][:9]) + self.random.randint(1, 9)), text)

    def bulletin(self) -> str:
        ranges = [(1, 12), (1, 28), *[(2800, 3600), (10, 99), (2000, 6000)] * 2, (500, 4000)]
        move = self.random.choice(["高开高走", "低开低走", "窄幅震荡"])
        return BULLETIN.format(*(self.random.randint(*limits) for limits in ranges), move=move)

    def _retold(self, sentence: str) -> str:
        words = re.findall(r"[\u4e00-\u9fff]{1,3}|[^\s\u4e00-\u9fff]+ ?", sentence)
        return "".join(self.random.sample(words, len(words)))


def is_chinese(text: str) -> bool:
    return len(text.encode()) > 2 * len(text)


def sentences(text: str) -> list[str]:
    return [sentence for line in text.split("\n") for sentence in SENTENCE.findall(line)]


def distinct(bodies: Iterable[str]) -> Iterator[str]:
    """The corpus has real reprints of its own, unlabelled. Leave out a body that repeats much of another."""
    seen: set[str] = set()
    for body in sorted(bodies, key=len, reverse=True):
        letters = re.sub(r"\W", "", fold(body))
        pieces = {letters[start : start + 20] for start in range(len(letters) - 19)}
        if len(body) >= SHORTEST_BODY and len(pieces & seen) < len(pieces) / 4:
            seen |= pieces
            yield body


def make_copies(bodies: list[str], editor: Editor) -> Iterator[Copy]:
    for number, body in enumerate(bodies):
        yield Copy(f"story {number}", "original", body)
        for _ in range(REPRINTS_A_STORY):
            yield Copy(f"story {number}", *editor.reprint(body))
        if len(sentences(body)) >= 5:
            yield Copy(f"report {number}", "other report", editor.other_report(body))
        if len(re.findall(r"\d+", body)) >= 8:
            yield Copy(f"day {number}", "other figures", editor.other_day(body))
    for number in range(200):
        bulletin = editor.bulletin()
        yield Copy(f"bulletin {number}", "bulletin", bulletin)
        if number % 4 == 0:
            yield Copy(f"bulletin {number}", *editor.reprint(bulletin))
    yield from briefs_with_footers(editor)


def briefs_with_footers(editor: Editor) -> Iterator[Copy]:
    """Stories of one sentence above a longer footer, which has no legal wording to give it away."""
    unused = [s for s in dict.fromkeys(editor.spare[True]) if s.endswith("。") and "声明" not in s]
    editor.random.shuffle(unused)
    for site in range(10):
        footer = ""
        while len(footer) < 200 + 30 * site:
            footer += unused.pop()
        for number in range(15):
            yield Copy(f"brief {site} {number}", "shared footer", f"{unused.pop()}\n{footer}", f"site {site}")


@contextmanager
def empty_library() -> Iterator[Connection]:
    with tempfile.TemporaryDirectory() as folder:
        engine = create_engine(f"sqlite:///{folder}/library.sqlite")
        metadata.create_all(engine)
        with engine.begin() as connection:
            yield connection
        engine.dispose()


def store(connection: Connection, number: int, text: str, site: str = "") -> float:
    """Returns the CPU time of the grouping alone."""
    row = dict.fromkeys(("id", "group_id", "url", "title", "text_path"), str(number))
    row |= dict.fromkeys(("number", "moment", "twin_key", "score", "fetched_at"), number)
    row["site"] = site or str(number)
    row |= {"authors": [], "page_urls": [], "extra": {}, "original": True, "complete": True}
    connection.execute(stories.insert(), row)
    connection.execute(story_texts.insert(), {"story": number, "text": text})
    keys = sketch(text)
    start = time.process_time()
    groups.index(connection, {number: keys})
    groups.join(connection, {number: keys})
    return time.process_time() - start


def grouped_pairs(copies: list[Copy], order: list[int]) -> set[tuple[int, int]]:
    with empty_library() as connection:
        for number, index in enumerate(order):
            store(connection, number, copies[index].text, copies[index].site)
        names = connection.scalars(select(stories.c.group_id).order_by(stories.c.number))
        return pairs(zip(order, names, strict=True))


def pairs(labels: Iterable[tuple[int, str]]) -> set[tuple[int, int]]:
    members = defaultdict(list)
    for index, label in sorted(labels):
        members[label].append(index)
    return {pair for indexes in members.values() for pair in combinations(indexes, 2)}


def measure_quality(copies: list[Copy], chance: random.Random) -> bool:
    wanted = pairs(enumerate(copy.family for copy in copies))
    found, again = (grouped_pairs(copies, chance.sample(range(len(copies)), len(copies))) for _ in range(2))
    recall, precision = len(found & wanted) / len(wanted), len(found & wanted) / len(found)
    print(f"{len(copies)} texts, {len(wanted)} pairs: recall {recall:.3f}, precision {precision:.3f}")
    print(f"pairs that differ in another order of arrival: {len(found ^ again)}")
    for heading, mistakes in (("missed", wanted - found), ("wrongly joined", found - wanted)):
        kinds = Counter(copies[later].kind for _, later in mistakes)
        print(f"{heading}: {len(mistakes)}", dict(kinds.most_common(4)))
    return recall >= LEAST_RECALL and precision >= LEAST_PRECISION


def library_filling(editor: Editor) -> Iterator[str]:
    """Of ten stories, one comes from the same template and three have the same footer."""
    footer, alphabet = editor.prose(BULLETIN, 150), re.findall(r"\w", editor.prose(BULLETIN, 5000))
    while True:
        yield editor.bulletin()
        for number in range(9):
            clauses = ("".join(editor.random.choices(alphabet, k=12)) for _ in range(40))
            yield "，".join(clauses) + "。\n" + footer * (number < 3)


def measure_cost(bodies: list[str], editor: Editor) -> bool:
    start = time.process_time()
    key_count = sum(len(sketch(body)) for body in bodies)
    milliseconds = 1000 * (time.process_time() - start) / len(bodies)
    print(f"sketch: {milliseconds:.2f} ms and {key_count / len(bodies):.1f} keys a real body")
    texts = enumerate(library_filling(editor))
    with empty_library() as small_library, empty_library() as large_library:
        libraries = small_library, large_library
        for library, size in zip(libraries, LIBRARY_SIZES, strict=True):
            for number, text in islice(texts, size):
                store(library, number, text)
        # In turns, so that the machine's other load weighs on both alike.
        seconds = [[store(library, *story) for library in libraries] for story in islice(texts, 1000)]
    small, large = map(sum, zip(*seconds, strict=True))
    print(f"look-up: {small:.2f} ms at {LIBRARY_SIZES[0]} stories, {large:.2f} ms at {LIBRARY_SIZES[1]}")
    return large <= MOST_GROWTH * small


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--part", choices=PARTS, default="all")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-cost", action="store_true", help="measure only recall and precision")
    options = parser.parse_args()
    bodies = list(
        distinct(sample.label.get("body") or "" for sample in load(options.corpus, part=options.part))
    )
    editor = Editor(bodies[::3], options.seed)
    del bodies[::3]
    print(f"{len(bodies)} bodies, {sum(map(is_chinese, bodies))} of them Chinese")
    good = measure_quality(list(make_copies(bodies, editor)), editor.random)
    flat = options.no_cost or measure_cost(bodies, editor)
    return 0 if good and flat else 1


if __name__ == "__main__":
    sys.exit(main())
