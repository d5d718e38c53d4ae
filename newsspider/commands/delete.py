"""`scrapy delete FILTERS [--yes]`"""

import argparse
import re

from newsspider.cli import LibraryCommand
from newsspider.commands._actions import note
from newsspider.commands._analysis import catch_up, note_hints_for
from newsspider.commands._filters import add_filter_options, read_filters
from newsspider.errors import BadInput
from newsspider.text.display import counted


class Command(LibraryCommand):
    summary = "Delete stories for good, with their files and archived pages"
    details = "The filters are those of export. Without --yes it only counts. They are not collected again."
    usage = "FILTERS [--yes] [options]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add_filter_options(parser)
        parser.add_argument("--yes", action="store_true", help="really delete them")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from newsspider.library.deletion import eraser
        from newsspider.library.sites.names import site_names
        from newsspider.library.stories.query import choose

        if args:
            raise BadInput(f"unexpected argument {args[0]}; write it like: scrapy delete --site example.com")
        filters = read_filters(opts)
        typed = [*filters.items(), *(("topic", topic) for topic in opts.topic or ())]
        if blank := [name for name, value in typed if isinstance(value, str) and not value.strip()]:
            raise BadInput(f"--{blank[0]} is empty")  # A script's unset variable must not widen the choice.
        with self.open_storage(opts) as storage:
            selection = choose(storage.database, **filters)
            if selection.site:
                with storage.database.reading() as connection:
                    name = site_names(connection)(selection.site)
                _refuse_a_part(opts.site.strip(), selection.site, name)
            if selection.tags:
                catch_up(storage.database)
            if opts.yes:
                print(f"{counted(eraser.delete(storage, selection), 'story', 'stories')} deleted")
                return
            with storage.database.reading() as connection:
                count = counted(eraser.count(connection, selection), "story", "stories")
                print(f"{count} would be deleted. `export` shows them, and --yes deletes them.")
                if eraser.is_unfinished(connection):
                    note("An earlier deletion was cut short; --yes finishes it too")
        note_hints_for(selection)


def _refuse_a_part(typed: str, site: str, name: str) -> None:
    """Other commands take a host, a story's address or an outlet's other name for its whole site."""
    if typed != name and not re.fullmatch(
        rf"(https?://)?(www\.)?\[?{re.escape(site)}\]?(:\d+)?/?", typed, re.IGNORECASE
    ):
        raise BadInput(
            f"--site chooses all of {site}, not only {typed}; if you mean that, give --site {site}"
        )
