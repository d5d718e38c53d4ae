"""What a message says of a story, of an event that spreads, and of a change. A page's text stays text."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any
from urllib.parse import quote

from sqlalchemy import Connection

from newsspider.library.alerts.follow_ups import Change
from newsspider.library.alerts.messages import Paragraph
from newsspider.library.analysis.answers import pending_topics
from newsspider.library.analysis.events import Event
from newsspider.library.analysis.schema import named_queries
from newsspider.library.analysis.tagger import parse_stored
from newsspider.library.sites.names import SiteNames, site_names
from newsspider.library.stories.story_reader import load_stories
from newsspider.library.time_zone import chosen_zone
from newsspider.parsing.story import Story, searched_text
from newsspider.search.snippets import quotation
from newsspider.text.differences import lost_and_gained
from newsspider.text.display import shortened, wall_clock
from newsspider.text.terminal import printable
from newsspider.text.translation import Translator
from newsspider.urls import without_login

# Their full-width twins read the same and mean nothing: @all, <at user_id="all">, [text](url), [name]: url.
_MARKUP = re.compile(r"[@<>]|(?<=\])[(:]")
_FULL_WIDTH_OFFSET = 0xFEE0
_URL = re.compile(r"https?://[!-~]+")
_AFTER_HOST = re.compile(r"(\w+://[^/?#]*)?(.*)", re.DOTALL)
_PLAIN_IN_URLS = "%/:?#&=+,;~!$'*()"

_LONGEST_HEADLINE, _LONGEST_FACTS, _LONGEST_SENTENCE = 120, 80, 200
_FEW, _SITES_NAMED, _MOST_RECORDS = 3, 8, 50


def defused(text: str) -> str:
    """One line."""
    return _MARKUP.sub(lambda found: chr(ord(found[0]) + _FULL_WIDTH_OFFSET), printable(text))


def defused_url(url: str) -> str:
    """It still leads to the same page."""
    origin, rest = _AFTER_HOST.findall(without_login(printable(url)))[0]
    return origin + quote(rest, _PLAIN_IN_URLS)


def defused_line(line: str) -> str:
    """A line of our own, which may be an address."""
    indent, content = line[: len(line) - len(line.lstrip(" "))], line.strip()
    return indent + (defused_url(content) if _URL.fullmatch(content) else defused(content))


def record_of(story: Story, reprints: Sequence[Story] = ()) -> dict[str, Any]:
    brief = [{"id": r.id, "url": r.url, "site": r.site, "title": r.title} for r in reprints]
    return vars(story) | {"reprints": brief}


@dataclass(frozen=True)
class Teller:
    connection: Connection
    words: Translator
    topics: Sequence[str]  # whose words are quoted; with none, those of any that a story has

    @cached_property
    def _name(self) -> SiteNames:
        return site_names(self.connection)

    @cached_property
    def _time(self) -> Callable[[str | None], str]:
        return partial(wall_clock, chosen=chosen_zone(self.connection))

    def story(self, story: Story, reprints: Sequence[Story] = (), *, brief: bool = False) -> Paragraph:
        names = (topic["name"] for topic in story.topics)
        facts = _facts(self._time(story.published), story.source or self._name(story.site), *names)
        quoted = self._quotation([story, *reprints])
        lines = [] if brief else [facts, quoted and f"“{quoted}”"]
        unjudged = self._unjudged([story, *reprints])
        lines += self._judgement([] if brief else [story, *reprints], unjudged)
        if reprints and not brief:
            sites = _listed((self._name(reprint.site) for reprint in reprints), _FEW)
            lines.append(
                self.words.tn("{n} reprint: {sites}", "{n} reprints: {sites}", len(reprints), sites=sites)
            )
        return _paragraph(
            story.title,
            lines,
            story.url,
            [record_of(story, reprints) | {"quote": quoted, "unjudged": unjudged}],
        )

    def spread(self, event: Event) -> Paragraph:
        words, first = self.words, event.first
        stories = load_stories(self.connection, [report.number for report in event.reports[:_MOST_RECORDS]])
        credits = Counter(report.credit for report in event.reports if report.credit).most_common()
        others = {
            report.title: self._name(report.site)
            for report in reversed(event.reports)
            if report.title != first.title
        }
        quoted, named = self._quotation(stories), _listed(map(self._name, event.sites), _SITES_NAMED)
        lines = [
            words.tn("{n} site: {names}", "{n} sites: {names}", len(event.sites), names=named),
            words.t(
                "First: {site}, {time}",
                site=self._name(first.site),
                time=self._time(first.published) or words.t("undated"),
            ),
            credits
            and words.t("Credited: {names}", names=_listed((f"{name} ×{n}" for name, n in credits), _FEW)),
            quoted and f"“{quoted}”",
            *self._judgement(stories, self._unjudged(stories)),
            others and words.t("Other headlines:"),
            *self._few(
                [
                    f"{shortened(title, _LONGEST_HEADLINE)} ({site})"
                    for title, site in reversed(others.items())
                ],
                "·",
            ),
        ]
        return _paragraph(first.title, lines, first.url, list(map(record_of, stories)))

    def change(self, change: Change) -> Paragraph:
        (story, earlier), words = change, self.words
        lines = [
            _facts(
                words.t("Edited") if earlier else words.t("Taken down"),
                self._name(story.site),
                self._time(story.published),
            )
        ]
        if earlier:
            if earlier.title != story.title:
                lines.append(
                    words.t("The headline was: {title}", title=shortened(earlier.title, _LONGEST_HEADLINE))
                )
            for sign, sentences in zip("−+", lost_and_gained(earlier.text, story.text), strict=True):
                lines += self._few([shortened(sentence, _LONGEST_SENTENCE) for sentence in sentences], sign)
        before = earlier and {"title": earlier.title, "text": earlier.text}
        return _paragraph(story.title, lines, story.url, [record_of(story) | {"before": before}])

    def _few(self, lines: list[str], sign: str) -> list[str]:
        rest = [self.words.t("and {n} more", n=len(lines) - _FEW)] * (len(lines) > _FEW)
        return [f"{sign} {line}" for line in lines[:_FEW] + rest]

    def _unjudged(self, stories: Sequence[Story]) -> list[str]:
        """The topics for which these have only a model's answer to wait for."""
        given = {tag["name"] for story in stories for tag in story.topics}
        pending = pending_topics(self.connection, [story.id for story in stories])
        return [name for name in pending if name in (self.topics or pending) and name not in given]

    def _judgement(self, stories: Sequence[Story], unjudged: Sequence[str]) -> list[str]:
        tags = (tag for story in reversed(stories) for tag in story.topics if tag.get("reason"))
        reasons = {
            tag["name"]: tag["reason"] for tag in tags if tag["name"] in self.topics or not self.topics
        }
        return [
            *(
                self.words.t("The model says yes: {reason}", reason=one)
                for one in dict.fromkeys(reasons.values())
            ),
            *(self.words.t("Unjudged: the model has not answered for {name}", name=one) for one in unjudged),
        ]

    def _quotation(self, stories: Sequence[Story]) -> str | None:
        """From the first of them that has one of the topics."""
        queries = named_queries(self.connection)
        for story in stories:
            for name in (topic["name"] for topic in story.topics):
                if name in queries and name in (self.topics or queries):
                    topic = parse_stored(self.connection, queries[name], name)
                    return quotation(topic, story.title, searched_text(story)) or None
        return None


def _paragraph(title: str, lines: Iterable[Any], url: str, records: list[dict[str, Any]]) -> Paragraph:
    lines = (f"• {shortened(title, _LONGEST_HEADLINE)}", *filter(None, lines))
    return Paragraph(text="\n".join([*map(defused, lines), defused_url(url)]), stories=records)


def _facts(*facts: str) -> str:
    return shortened(" · ".join(filter(None, facts)), _LONGEST_FACTS)


def _listed(names: Iterable[str], most: int) -> str:
    names = list(dict.fromkeys(names))
    return ", ".join(names[:most] + ["…"] * (len(names) > most))
