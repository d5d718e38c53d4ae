"""`scrapy topics set|list|show|rename|remove|ask|mark|why|judge`"""

from __future__ import annotations

import argparse
import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from newsspider.cli import LibraryCommand
from newsspider.commands._actions import note, print_json_lines, print_rows, print_table, read_action
from newsspider.commands._analysis import catch_up, note_hints
from newsspider.commands._questions import ask_now
from newsspider.config.model_service import MOST_SENT, ModelService, named_service, require
from newsspider.errors import BadInput, NewsError
from newsspider.text.display import counted
from newsspider.text.terminal import printable, typed_program

if TYPE_CHECKING:
    from newsspider.library.database import Database

_OPTIONS = {
    "set": ["match", "ask"],
    "list": ["json"],
    "show": [],
    "rename": [],
    "remove": [],
    "ask": ["limit", "json"],
    "mark": [],
    "why": [],
    "judge": [],
}
_WORDS = {
    "set": "NAME QUERY",
    "list": "",
    "show": "NAME",
    "rename": "NAME NEW_NAME",
    "remove": "NAME",
    "ask": "NAME",
    "mark": "NAME STORY_ID yes|no|undo",
    "why": "NAME STORY_ID",
    "judge": "",
}
_ANSWERS = {"yes": True, "no": False, "undo": None}
_STORIES_ASKED = 10


class Command(LibraryCommand):
    summary = "Keep the topics that tag a library's stories, and teach them"
    usage = " | ".join(f"{action} {words}".strip() for action, words in _WORDS.items())

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--match",
            choices=("mention", "about"),
            help="set: tag stories that have the query's words (the default), or that are about its subject",
        )
        parser.add_argument(
            "--ask",
            metavar="QUESTION",
            help="set: keep only the stories for which the model at NEWS_MODEL_URL answers yes",
        )
        parser.add_argument(
            "--limit", type=int, metavar="N", help=f"ask: N stories (default: {_STORIES_ASKED})"
        )
        parser.add_argument("--json", action="store_true", help="list, ask: print one a line, as JSON")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        action, words = read_action(args, opts, _OPTIONS)
        if action == "set" and len(words) > 1:
            return self._set(words[0], " ".join(words[1:]), opts)
        if len(words) != len(_WORDS[action].split()):
            raise BadInput(f"write it like: {typed_program()} topics {action} {_WORDS[action]}".strip())
        if action == "judge":
            return self._judge(opts)
        with self.open_storage(opts) as storage:
            act = {
                "list": _list,
                "show": _show,
                "rename": _rename,
                "remove": _remove,
                "ask": _ask,
                "mark": _mark,
                "why": _why,
            }[action]
            return act(storage.database, words, opts)

    def _set(self, name: str, query: str, opts: argparse.Namespace) -> None:
        from newsspider.library.analysis import topics

        match = opts.match or "mention"
        name = topics.check_topic(name, query, match, None).name  # Before a library is made.
        question, service = topics.check_question(opts.ask or ""), None
        if opts.ask is not None:
            if not question:
                raise BadInput("--ask needs a question; leave it out for a topic without one")
            require("openai")
            service = named_service(self.settings)
        with self.open_storage(opts, create=True) as storage:
            if question:
                _say_what_is_sent(storage.database, name, query, match, question, service)
            else:
                with storage.database.reading() as connection:
                    if any(old.name == name and old.question for old in topics.all_topics(connection)):
                        note("Without --ask it loses its question. The answers are kept")
            topics.set_topic(storage.database, name, query, match, question)
            note_hints(query)
            if service:
                ask_now(storage.database, service, self.settings)
            else:
                catch_up(storage.database)
            with storage.database.reading() as connection:
                count = topics.topic_counts(connection).get(name, 0)
        print(f"{name}: {counted(count, 'story', 'stories')}")

    def _judge(self, opts: argparse.Namespace) -> None:
        from newsspider.library.analysis.answers import standing

        require("openai")
        if not (service := named_service(self.settings)):
            raise BadInput("no service is named; set NEWS_MODEL_URL and NEWS_MODEL")
        with self.open_storage(opts) as storage:
            ask_now(storage.database, service, self.settings)
            with storage.database.reading() as connection:
                found = standing(connection)
        print(f"Pending: {counted(sum(found.counts.values()), 'story', 'stories')}")
        self.exitcode = 0 if found.healthy else 1


def _say_what_is_sent(
    database: Database, name: str, query: str, match: str, question: str, service: ModelService | None
) -> None:
    """Before the topic is stored, since a running `watch` then begins at once."""
    from newsspider.library.analysis.advice import preview

    found = preview(database, name, query, match, 0, question)
    among = f" of the newest {found.among:,}" if found.among else ""
    words = f"This question would send {counted(found.unasked, 'stored story', 'stored stories')}{among}"
    if not service:
        print(f"{words}, but no service is named: nothing is sent until NEWS_MODEL_URL is set", flush=True)
        return
    print(
        f"{words}, and new ones that fit, to {printable(service.model)} at {service.host}: headline, site and"
        f" up to {MOST_SENT:,} characters of text, in at most {service.daily_requests:,} requests a day",
        flush=True,
    )
    if found.unasked and sys.stdin.isatty() and sys.stdout.isatty():
        print("Go on? [y/N] ", end="", flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes", "是"):
            raise NewsError("nothing was changed or sent")


def _list(database: Database, words: list[str], opts: argparse.Namespace) -> None:
    from newsspider.library.analysis import answers, topics

    catch_up(database)
    with database.reading() as connection:
        counts, pending = topics.topic_counts(connection), answers.pending_counts(connection)
        found: list[dict[str, Any]] = [
            asdict(topic)
            | {"stories": counts.get(topic.name, 0), "marks": len(topics.marked(connection, topic.name))}
            | ({"pending": pending.get(topic.name, 0)} if topic.question else {})
            for topic in topics.all_topics(connection)
        ]
    records = (
        {key: value for key, value in topic.items() if key != "retagging" and value != ""} for topic in found
    )
    rows = (
        (
            t["name"],
            t["match"] + " (a crawl's)" * t["from_crawl"],
            t["stories"],
            t["marks"],
            t["query"] + f"  (asks: {t['question']})" * bool(t["question"]),
        )
        for t in found
    )
    advice = f"No topics yet; add one with: {typed_program()} topics set NAME QUERY"
    print_rows(opts, records, ("Topic", "Match", "Stories", "Marks", "Query"), rows, advice)


def _show(database: Database, words: list[str], opts: argparse.Namespace) -> None:
    from newsspider.library.analysis import topics
    from newsspider.library.analysis.schema import named_queries
    from newsspider.topics.syntax import RISK, risk_query

    name = words[0].lstrip("@＠")
    with database.reading() as connection:
        is_shipped = name == RISK and RISK not in named_queries(connection)
        print(printable(risk_query() if is_shipped else topics.find_topic(connection, name).query))


def _rename(database: Database, words: list[str], opts: argparse.Namespace) -> None:
    from newsspider.library.analysis.topic_names import rename_topic

    print(printable(f"Renamed {words[0]} to {rename_topic(database, *words)}, with its marks and alerts"))


def _remove(database: Database, words: list[str], opts: argparse.Namespace) -> None:
    from newsspider.library.analysis import topics

    topics.remove_topic(database, words[0])
    print(f"Removed {printable(words[0])}, with its tags and marks")


def _ask(database: Database, words: list[str], opts: argparse.Namespace) -> None:
    from newsspider.library.analysis.advice import ask

    if opts.limit is not None and opts.limit < 1:
        raise BadInput("--limit must be 1 or more")
    catch_up(database)
    stories = ask(database, words[0], opts.limit or _STORIES_ASKED)
    if opts.json:
        print_json_lines(map(vars, stories))
    elif stories:
        rows = (
            (s.id, "yes" if any(tag["name"] == words[0] for tag in s.topics) else "no", s.title, s.url)
            for s in stories
        )
        print_table(("Story", "Fits now", "Headline", "Address"), rows)
        note(f"Answer with: {typed_program()} topics mark {words[0]} STORY_ID yes|no")
    else:
        note("There is no story left to ask about")


def _mark(database: Database, words: list[str], opts: argparse.Namespace) -> None:
    from newsspider.library.analysis import topics

    name, story_id, answer = words
    if answer.lower() not in _ANSWERS:
        raise BadInput(f"the answer must be yes, no or undo, not {answer!r}")
    topics.mark(database, name, story_id, fits := _ANSWERS[answer.lower()])
    print("Took the mark back" if fits is None else f"Marked {answer.lower()}")


def _why(database: Database, words: list[str], opts: argparse.Namespace) -> None:
    from newsspider.library.analysis import advice, topics
    from newsspider.library.stories.story_reader import load_story

    catch_up(database)
    with database.reading() as connection:
        name = topics.find_topic(connection, words[0]).name
        if not (story := load_story(connection, words[1])):
            raise BadInput("no story has the id {id}", id=words[1])
        print(printable(str(advice.why(connection, name, story))))
