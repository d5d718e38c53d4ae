"""`scrapy explain`: what became of a URL, and how a page is read."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from newsspider.cli import LibraryCommand
from newsspider.errors import BadInput, NewsError, NoLibrary
from newsspider.text.terminal import printable

if TYPE_CHECKING:
    from newsspider.config.plan import Plan
    from newsspider.page.model import Referral
    from newsspider.parsing.capture import Capture
    from newsspider.parsing.parser import Parsed


class Command(LibraryCommand):
    summary = "Tell what became of a URL, or show how a saved page is read"
    usage = "URL|FILE [options]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--rules", metavar="FILE", help="try these rules on the page, without storing them"
        )
        parser.add_argument("--fields", action="store_true", help="show an archived page's fields")
        parser.add_argument("--url", help="where the saved page came from")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from datetime import datetime

        from newsspider.config.arguments import StoryArguments
        from newsspider.config.plan import make_plan
        from newsspider.library.sites import rules
        from newsspider.rules import Rules

        if len(args) != 1:
            raise BadInput("give one URL, or one saved page")
        arguments = StoryArguments.parse({"rules": opts.rules}, self.settings)
        plan = make_plan(arguments, self.settings, datetime.now().astimezone())
        self._given = plan.rules
        with suppress(NoLibrary), self.reading(opts) as connection:
            plan.take_rules(Rules.of(rules.together_with(connection, plan.given_rules)))  # None is stored.
        is_file = "://" not in args[0] and Path(args[0]).is_file()
        for name, value in self._file(args[0], opts, plan) if is_file else self._url(args[0], opts, plan):
            print(f"{printable(name) + ':' if name else '':15}{printable(value)}")

    def _url(self, text: str, opts: argparse.Namespace, plan: Plan) -> Iterator[tuple[str, str]]:
        from newsspider.frontier.keys import url_key
        from newsspider.library.files import archive
        from newsspider.library.frontier.history import history_of, lead_to
        from newsspider.parsing.capture import Place
        from newsspider.reports.explanation import tell_history, tell_layout
        from newsspider.urls import address_of

        url = address_of("", text, extra_parameters=plan.tracking_parameters)
        if url is None:
            raise BadInput(f"{text!r} is neither a file nor an http or https URL")
        with self.open_storage(opts) as storage:
            with storage.database.reading() as connection:
                history = history_of(connection, url_key(url))
                referral = lead_to(connection, url_key(url)).referral
            yield from tell_history(url, history, storage)
            wants_fields, page = opts.rules or opts.fields, history.page
            capture = None
            if page and page.archive_path:
                capture = archive.read_at(storage, Place(page.archive_path, page.archive_offset))
            if wants_fields and not capture:
                raise NewsError(f"{url} is not in the archive; save the page and give the file")
            if capture and wants_fields:
                yield "", ""
                yield from self._fields(capture, opts, plan, referral)
            elif capture and history.story:
                yield from tell_layout(self._read(capture, opts, plan, referral))

    def _file(self, name: str, opts: argparse.Namespace, plan: Plan) -> Iterator[tuple[str, str]]:
        from newsspider.page.model import Referral
        from newsspider.reparse.saved_pages import NO_SITE, saved_page

        try:
            capture = saved_page(Path(name), opts.url)
        except (OSError, EOFError) as error:
            raise BadInput(f"cannot read {name}: {error}") from None
        if not capture.url and len(self._given.sites) == 1:
            capture.url = f"http://{self._given.sites[0].match[0].host}/"
        if not capture.url and self._given.sites and not plan.rules.site_for(NO_SITE):
            raise BadInput(
                f"{name} does not say where it came from; give --url, so that its rule can be found"
            )
        capture.url = capture.url or NO_SITE
        yield "URL", capture.url
        yield from self._fields(capture, opts, plan, Referral())

    def _fields(
        self, capture: Capture, opts: argparse.Namespace, plan: Plan, referral: Referral
    ) -> Iterator[tuple[str, str]]:
        from newsspider.parsing.parser import Parser
        from newsspider.reports.explanation import tell_reading

        if plan.rules.sites:
            rule = plan.rules.site_for(capture.url)
            yield "rule", rule.name if rule else "none matches this URL"
        reading, judge = self._read(capture, opts, plan, referral), Parser.of(plan).judge
        yield from tell_reading(
            reading, judge.objection(reading.page, reading.ruled) if reading.page else None
        )

    def _read(self, capture: Capture, opts: argparse.Namespace, plan: Plan, referral: Referral) -> Parsed:
        """As a crawl of this library would, with what it has learned of the site."""
        from newsspider.layouts.model import SUBJECT, Layouts
        from newsspider.library.sites.knowledge import recall
        from newsspider.parsing.parser import Context, Parser
        from newsspider.urls import site_of

        tables = None
        with suppress(NoLibrary), self.reading(opts) as connection:
            tables = recall(connection, site_of(capture.url), SUBJECT)
        return Parser.of(plan).read(capture, context=Context(referral, Layouts.from_json(tables)))
