"""What `newsspider --help` prints."""

from collections.abc import Iterator
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType

import scrapy.commands

from newsspider import __version__, commands
from newsspider.text.terminal import typed_program

TASKS = {
    "Collect": ("demo", "watch", "sources", "crawl"),
    "Read": ("serve", "search", "mcp"),
    "Follow a subject": ("topics", "events", "trends", "alerts"),
    "Hand in": ("digest", "export"),
    "Check and mend": ("status", "explain", "rules", "reparse"),
    "Keep the library": ("backup", "delete"),
}


def overview() -> Iterator[str]:
    ours, program = _names_in(commands), typed_program()
    yield f"newsspider {__version__}\n\nUsage: {program} COMMAND [options]"
    for task, names in TASKS.items():
        yield f"\n{task}"
        for name in filter(ours.__contains__, names):
            yield f"  {name:9} {import_module(f'{commands.__name__}.{name}').Command.summary}"
    yield f"\nScrapy's own\n  {', '.join(sorted(_names_in(scrapy.commands) - ours))}"
    yield f"\n`{program} COMMAND --help` lists a command's options."


def _names_in(package: ModuleType) -> set[str]:
    return {module.name for module in iter_modules(package.__path__) if not module.name.startswith("_")}
