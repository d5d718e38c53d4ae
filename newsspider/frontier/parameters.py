"""Which of a list's links may have a parameter that changes nothing, and whether their pages agree."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from newsspider.browser.needs import Need
from newsspider.notices.judgement import ALIKE, likeness
from newsspider.page.links.model import Link, is_headline
from newsspider.parsing.parser import Parsed
from newsspider.urls.aliases import parameter_keys, parameters_of, without

# Two addresses are one list if they differ by hardly more than two looks at one of them do.
NOISE_MARGIN = 1.25


class Suspect(NamedTuple):
    link: Link
    earlier: str
    names: frozenset[str]

    @property
    def keys(self) -> frozenset[str]:
        return frozenset(key for name, key in parameter_keys(self.link.url).items() if name in self.names)


def suspects_among(links: Sequence[Link], earlier: Iterable[Link]) -> Iterator[Suspect]:
    """Links that have taken the place of one with the same headline and other values. A parameter that
    still tells one of the earlier links apart is no suspect."""
    shown, gone, kept = {link.url for link in links}, defaultdict(list), set()
    for link in earlier:
        if link.url in shown:
            kept.add(link.url)
        else:
            gone[_place_of(link)].append(link.url)
    for link in (link for link in links if link.url not in kept):
        own = parameters_of(link.url).items()
        pairs = (
            Suspect(link, url, frozenset(dict(own - parameters_of(url).items())))
            for url in gone[_place_of(link)]
        )
        if (best := min(pairs, key=lambda one: len(one.names), default=None)) and best.names:
            bare = without(link.url, best.names)
            if all(without(url, best.names) != bare for url in kept):
                yield best


def is_as_linked(link: Link, result: Parsed) -> bool:
    """A notice or a "not found" page is the same for any value, and so is a page that is filled later."""
    is_unfilled = result.need in (Need.SHELL, Need.BODY) or result.first_requests
    if is_unfilled or result.signs.obstacle or not (result.page or result.listing):
        return False
    if result.page and is_headline(link.text):
        return likeness(link.text, result.page) >= ALIKE
    return bool(result.is_story or result.all_links)


def distance(one: Parsed, other: Parsed, names: frozenset[str]) -> int:
    return len(_content(one, names) ^ _content(other, names))


def is_noise(looks: Sequence[Parsed], other: Parsed, names: frozenset[str]) -> bool:
    """`looks` are at one address. However much of it rotates, what all of them show must be on the other."""
    first, *later = looks
    steady = _content(first, names).intersection(*(_content(look, names) for look in later))
    most = NOISE_MARGIN * max(distance(first, look, names) for look in later)
    return steady <= _content(other, names) and distance(first, other, names) <= most


def _content(result: Parsed, names: frozenset[str]) -> set[object]:
    page = result.page
    if page and result.is_story:
        pictures = (without(picture.url, names) for picture in page.images)
        return {(page.title, line) for line in ("", *page.text.splitlines(), *pictures)}
    links = ((without(link.url, names), link.text) for link in result.all_links)
    frames = result.links.frames if result.links else ()
    return {page and page.window_title, *links, *frames, *(item.url for item in result.items)}


def _place_of(link: Link) -> tuple[object, ...]:
    return (
        link.url.partition("?")[0],
        frozenset(parameters_of(link.url)),
        is_headline(link.text) and link.text,
    )
