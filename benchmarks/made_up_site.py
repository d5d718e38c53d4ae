"""A news site of any size, made up from each page's number: sections, paged lists and stories."""

import random
import re
from dataclasses import dataclass

TOPIC = "芯片"
ROWS_A_PAGE = 25
# None of these can spell the topic.
CHARACTERS = [chr(code) for code in range(0x4E00, 0x4E00 + 2500)]
STORY = re.compile(r"/(?:s\d+|news)/2026/(\d+)\.html")
LIST = re.compile(r"/s(\d+)/(?:index_(\d+)\.html)?")


@dataclass
class MadeUpSite:
    """Story n is in section n % sections. Each links to five related ones."""

    stories: int
    sections: int = 20
    on_topic: frozenset[int] = frozenset()
    # The stories on topic whose headline shows it.
    in_headline: frozenset[int] = frozenset()
    # How often a related link of a story on topic leads to another on topic.
    kinship: float = 0.0
    section_in_url: bool = True

    def __post_init__(self) -> None:
        self._on_topic = sorted(self.on_topic)
        self._menu = "".join(f'<a href="/s{number}/">栏目{number}</a>' for number in range(self.sections))

    def page(self, path: str, host: str) -> bytes | None:
        if found := STORY.fullmatch(path):
            title, body = self._story(int(found[1]) - 100_000, host)
        elif found := LIST.fullmatch(path):
            title, body = f"栏目{found[1]}", self._list(int(found[1]), int(found[2] or 0))
        elif path == "/":
            title, body = "首页", self._links(range(min(20, self.stories)))
        else:
            return None
        return f'<meta charset="utf-8"><title>{title}_示例网</title><nav>{self._menu}</nav>{body}'.encode()

    def _headline(self, number: int) -> str:
        words = "".join(random.Random(number).choices(CHARACTERS, k=16))
        return words + TOPIC * (number in self.in_headline)

    def _links(self, numbers: range | list[int]) -> str:
        def folder(number: int) -> str:
            return f"s{number % self.sections}" if self.section_in_url else "news"

        rows = (
            f'<li><a href="/{folder(n)}/2026/{100_000 + n}.html">{self._headline(n)}</a></li>'
            for n in numbers
        )
        return f"<ul>{''.join(rows)}</ul>"

    def _list(self, section: int, page: int) -> str:
        numbers = range(section, self.stories, self.sections)
        has_more = (page + 1) * ROWS_A_PAGE < len(numbers)
        pager = f'<div class="page"><a href="index_{page + 1}.html">下一页</a></div>' * has_more
        return self._links(numbers[page * ROWS_A_PAGE : (page + 1) * ROWS_A_PAGE]) + pager

    def _story(self, number: int, host: str) -> tuple[str, str]:
        chance, is_on_topic = random.Random(f"{host} {number}"), number in self.on_topic
        clauses = ["".join(chance.choices(CHARACTERS, k=18)) for _ in range(32)]
        clauses[9] += TOPIC * is_on_topic
        text = "".join(f"<p>记者获悉，{'，'.join(clauses[at : at + 4])}。</p>" for at in range(0, 32, 4))
        related = [
            chance.choice(self._on_topic)
            if is_on_topic and chance.random() < self.kinship
            else chance.randrange(self.stories)
            for _ in range(5)
        ]
        title = self._headline(number)
        article = (
            f'<h1>{title}</h1><div>2026-03-05 09:30 来源：示例日报</div><div class="content">{text}</div>'
        )
        return title, f'<div class="article">{article}</div><div class="related">{self._links(related)}</div>'
