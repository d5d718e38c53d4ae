"""Seeds and sources as they are given to a command: addresses, files of them, and outlets' names."""

from collections.abc import Sequence
from pathlib import Path

from newsspider.config import catalogue
from newsspider.config.addresses import is_file, names_a_file, seed_of, words_in
from newsspider.config.source_lists import Listed, SourceList, by_name, list_in_file
from newsspider.errors import BadInput
from newsspider.text.user_files import read_file

_SHIPPED = ("新华网", "人民网", "中国新闻网", "央视网", "光明网", "新浪", "网易", "凤凰网", "澎湃新闻")


def read_seeds(value: str | Sequence[str]) -> list[str]:
    """The normalised addresses, in order and without repeats. Each item may be a URL or a file of them."""
    found = read_sources([value] if isinstance(value, str) else value, takes_names=False)
    if found.problems:
        raise found.problems[0]
    if not found.listed:
        raise BadInput("seeds is empty: give URLs, or a file of them")
    return found.urls


def read_sources(arguments: Sequence[str], takes_names: bool = True) -> SourceList:
    """A file's bad rows are told beside its good ones. A bad argument is raised, since it is soon retyped."""
    found = SourceList()
    for argument in map(str.strip, arguments):
        is_one = is_file(argument) or (
            takes_names and (catalogue.called(argument) or catalogue.kind_called(argument))
        )
        for word in [argument] if is_one else words_in(argument):
            if is_file(word) or names_a_file(word):
                found += list_in_file(read_file(Path(word)), word, takes_names)
            else:
                found += SourceList(by_name(word) if takes_names else [_seed(word)])
    return found


def shipped_seeds() -> list[str]:
    """Where a crawl starts when it is given none."""
    return [outlet.url for outlet in map(catalogue.called, _SHIPPED) if outlet]


def _seed(word: str) -> Listed:
    try:
        return Listed(seed_of(word))
    except BadInput as error:
        raise BadInput("{name}: {cause}", name="seeds", cause=error) from None
