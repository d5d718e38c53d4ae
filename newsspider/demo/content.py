"""The demo site's stories, dated over the two weeks before now."""

import tomllib
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from importlib.resources import files
from typing import Any


@dataclass(frozen=True)
class Article:
    number: int
    section: str
    title: str
    source: str
    published: datetime
    text: str
    clicks: int
    encoding: str

    @property
    def pages(self) -> list[list[str]]:
        return [page.strip().split("\n") for page in self.text.split("---")]

    def path(self, page: int = 1) -> str:
        ending = f"_{page}" if page > 1 else ""
        return f"/{self.section}/{self.published:%Y/%m%d}/{self.number}{ending}.html"


@dataclass(frozen=True)
class Catalogue:
    sections: dict[str, str]
    topics: dict[str, str]
    articles: list[Article]  # newest first


def load_content(now: datetime) -> Catalogue:
    data = tomllib.loads(files("newsspider.demo").joinpath("stories.toml").read_text(encoding="utf-8"))
    articles: list[Article] = []
    for index, entry in enumerate(data["story"]):
        original = _article(entry, 80_010 + 10 * index, now)
        reprints = enumerate(entry.get("reprints", ()), 1)
        articles += [original, *(_reprint(original, reprint, nth, now) for nth, reprint in reprints)]
    articles.sort(key=lambda article: article.published, reverse=True)
    return Catalogue(data["sections"], data["topics"], articles)


def _article(entry: dict[str, Any], number: int, now: datetime) -> Article:
    day = now.date() - timedelta(days=entry["days_ago"])
    return Article(
        number=number,
        published=datetime.combine(day, time.fromisoformat(entry["time"]), now.tzinfo),
        encoding=entry.get("encoding", "utf-8"),
        **{name: entry[name] for name in ("section", "title", "source", "text", "clicks")},
    )


def _reprint(original: Article, entry: dict[str, Any], nth: int, now: datetime) -> Article:
    return replace(
        original,
        number=original.number + nth,
        published=min(now, original.published + timedelta(hours=entry["hours_later"])),
        text=f"据{original.source}报道，{original.text}",
        clicks=0,
        **{name: entry[name] for name in ("section", "title", "source")},
    )
