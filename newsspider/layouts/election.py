"""From the ballots of a site's latest pages to its layouts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

from newsspider.layouts.model import FEW, SETTLED, Ballot, Heading, Kind, Layout, Part, name_for
from newsspider.page.body.wording import ends_sentence
from newsspider.page.lazy_regex import lazy_regex

MOST_VOTES = 2 * SETTLED
MOST_LAYOUTS, MOST_PARTS, MOST_WORDINGS = 30, 60, 8
MAJORITY, MOSTLY, NEARLY_ALL = 0.6, 0.8, 0.95
# The share of a layout's stories that must have a part. What is set like the paragraphs needs most.
SHARES = {Kind.OPENING: 0.7, Kind.CLOSING: 0.5, Kind.ENDING: 0.7, Kind.APART: 0, Kind.PICTURE: 0.25}
# Headlines that share this much of their character pairs are editions of one story.
ALIKE = 0.5
HEADLINES_COMPARED = 24

_NOT_LETTERS = lazy_regex(r"[\W\d_]+")

Holders = list[tuple[Ballot, Part]]


def learn(ballots: Sequence[Ballot], known: Sequence[Layout]) -> list[Layout]:
    """A known layout stays as it is, unless as many pages as it was learned from now say otherwise."""
    voters = [ballot for ballot in ballots if ballot.is_story and ballot.headings]
    earlier = {layout.name: layout for layout in known}
    boxes = _constant_bodies(voters)
    elected = {}
    for layout in _elect(voters, boxes):
        before = earlier.get(layout.name)
        elected[layout.name] = before if before and before.votes > layout.votes else layout
    outvoted = {one.layout for one in voters if layout_of(one, list(elected.values()))}
    layouts = [*elected.values(), *(one for one in known if one.name not in elected.keys() | outvoted)]
    masks = [Layout(name_for("", box), remove=(box,)) for box in boxes]
    return [*layouts, *(mask for mask in masks if mask not in layouts)][:MOST_LAYOUTS]


def layout_of(ballot: Ballot, layouts: Sequence[Layout]) -> Layout | None:
    """The one that its page was read with, or else one that it has not failed and partly agrees with."""
    own = (layout for layout in layouts if layout.name == ballot.layout)
    likely = (one for one in layouts if one.text and _may_fit(ballot, one.name, one.title, one.text))
    return next(own, None) or next(likely, None)


def is_stale(ballot: Ballot, layouts: Sequence[Layout]) -> bool:
    """Whether its page may read otherwise with these layouts than it did."""
    layout = layout_of(ballot, layouts)
    parts = (part for part in ballot.parts if layout and (part.is_kept or part.was_known))
    return is_misplaced(ballot, layouts) or any(part.is_known_to(layout) != part.was_known for part in parts)


def is_misplaced(ballot: Ballot, layouts: Sequence[Layout]) -> bool:
    """Whether these layouts may take its page for a story after all, or its fields from other places."""
    if any(not layout.text and ballot.used.get("text") in layout.remove for layout in layouts):
        return True
    if (layout := layout_of(ballot, layouts)) is None:
        return False
    if not ballot.is_story:
        return layout.name != ballot.layout
    return not layout.positions.items() <= ballot.used.items()


def _may_fit(ballot: Ballot, name: str, title: str, text: str) -> bool:
    """A page that has its text there may only have proposed the wrong headline, unless a layout agrees."""
    is_confirmed = bool(ballot.layout) and _proposes(ballot, ballot.used["title"])
    agrees = _proposes(ballot, title) or (text in ballot.bodies and not is_confirmed)
    return agrees and name not in ballot.missed


def _proposes(ballot: Ballot, title: str) -> bool:
    return any(heading.position == title for heading in ballot.headings)


def _constant_bodies(voters: list[Ballot]) -> list[str]:
    """A box whose text is the same under unrelated headlines is no body, however wordy it is."""
    places, copies = Counter(one.bodies[0] for one in voters if one.bodies), defaultdict(list)
    for ballot in voters:
        if ballot.bodies and ballot.bodies[0]:
            copies[ballot.bodies[0], ballot.digest].append(ballot)
    constant = (
        box
        for (box, _), same in copies.items()
        if len(same) >= MOSTLY * places[box] and _differ_in_headline(same)
    )
    return sorted(set(constant))


def _elect(voters: list[Ballot], boxes: list[str]) -> Iterator[Layout]:
    """The commonest first. Those who dissent from a layout cannot found another until it has failed them."""
    known: set[str] = set()
    while candidates := _headlines(voters):
        for title in candidates:
            group = [one for one in voters if _proposes(one, title)]
            text = _body([one.bodies for one in group if one.bodies and one.bodies[0] not in boxes])
            name = name_for(title, text)
            members = [one for one in group if text and name not in one.missed]
            if len(members) >= FEW:
                break
        else:
            return
        credits = Counter(credit for one in members for credit in one.credits.items())
        placed: dict[str, Any] = {
            field: position for (field, position), votes in credits.items() if 2 * votes > len(members)
        }
        remove, repeated = _furniture(members, known)
        known.update(repeated)
        yield Layout(
            name, title, text, **placed, remove=remove, repeated=repeated, votes=min(len(members), MOST_VOTES)
        )
        voters = [one for one in voters if not _may_fit(one, name, title, text)]


def _headlines(voters: list[Ballot]) -> list[str]:
    found = defaultdict(list)
    for ballot in voters:
        for heading in ballot.headings:
            found[heading.position].append(heading)
    fit = [position for position, all_ in found.items() if len(all_) >= FEW and _are_headlines(all_)]
    # Where the links know better than the reader, they have a candidate of their own.
    return sorted(fit, key=lambda at: (-sum(1 + bool(one.is_linked) for one in found[at]), at))


def _are_headlines(headings: list[Heading]) -> bool:
    """A column's name is always the same, a date differs only in its figures, and links repeat neither."""
    linked = [one.is_linked for one in headings if one.is_linked is not None]
    if 2 * sum(linked) > len(linked) >= FEW / 2:
        return True
    if 2 * sum(one.is_declared for one in headings) > len(headings):
        return 2 * len({one.text for one in headings}) > len(headings)
    return len(linked) < FEW and 2 * len({_words(one.text) for one in headings}) > len(headings)


def _body(proposals: list[list[str]]) -> str:
    """The tightest element that holds the whole text of most pages. None wins where most have it in data."""
    depths = defaultdict(list)
    for around in proposals:
        for depth, position in enumerate(around):
            depths[position].append(depth)
    most = max(map(len, depths.values()), default=0)
    fit = [position for position in depths if len(depths[position]) >= max(FEW, MAJORITY * most)]
    return min(fit, key=lambda position: (fmean(depths[position]), position), default="")


def _furniture(members: list[Ballot], known: set[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Only what a reading has kept, or would have. `known` is what the site's other layouts repeat."""
    found: dict[tuple[str, str], Holders] = defaultdict(list)
    for ballot in members:
        for which, part in {(part.kind, part.position or part.key): part for part in ballot.parts}.items():
            found[which].append((ballot, part))
    groups = Counter(ballot.group for ballot in members)
    remove, repeated = set[str](), set[str]()
    for (kind, name), holders in found.items():
        if not any(part.is_kept or part.was_known for _, part in holders):
            continue
        if kind == Kind.BOX:
            if len(holders) >= FEW and _is_furniture(holders, len(members)):
                remove.add(name)
                sentences = Counter(part.key for _, part in holders if ends_sentence(part.key))
                repeated.update(key for key, count in sentences.most_common(MOST_WORDINGS) if count > 1)
        elif name in known or (len(holders) >= FEW and _is_repeated(Kind(kind), holders, groups)):
            repeated.add(name)
    return tuple(sorted(remove)[:MOST_PARTS]), tuple(sorted(repeated)[:MOST_PARTS])


def _is_furniture(holders: Holders, members: int) -> bool:
    """It says the same again and again, or it closes every story with words that are not the story's."""
    texts = Counter(part.key for _, part in holders if part.key)
    again = [(ballot, part) for ballot, part in holders if texts[part.key] > 1]
    if len(again) >= MOSTLY * len(holders) and len(texts) <= len(holders) / 2:
        return _are_unrelated([ballot for ballot, _ in again]) or _is_foreign_to_all(holders, members)
    return sum(part.is_foreign for _, part in holders) >= max(MOSTLY * members, SETTLED / 2)


def _is_repeated(kind: Kind, holders: Holders, groups: Counter[str]) -> bool:
    within = Counter(ballot.group for ballot, _ in holders)
    closes_a_section = kind == Kind.CLOSING and any(
        count >= max(FEW, NEARLY_ALL * groups[group]) for group, count in within.items()
    )
    if len(holders) < SHARES[kind] * groups.total() and not closes_a_section:
        return False
    return _are_unrelated([ballot for ballot, _ in holders]) or _is_foreign_to_all(holders, groups.total())


def _is_foreign_to_all(holders: Holders, members: int) -> bool:
    """Stories that only look alike still have a footer: it closes them all, on a subject of its own."""
    headlines = {_words(ballot.headings[-1].text) for ballot, part in holders if part.is_foreign}
    return len(holders) >= NEARLY_ALL * members and len(headlines) >= max(MOSTLY * members, SETTLED / 2)


def _are_unrelated(ballots: list[Ballot]) -> bool:
    """Reprints are one story, whatever their headlines: none has a paragraph of its own."""
    tails = Counter(tail for ballot in ballots for tail in set(ballot.tails))
    return _differ_in_headline(
        [one for one in ballots if min(map(tails.__getitem__, one.tails), default=1) == 1]
    )


def _differ_in_headline(ballots: list[Ballot]) -> bool:
    """Editions of one bulletin are one story, however many there are."""
    compared = ballots[:: max(len(ballots) // HEADLINES_COMPARED, 1)]
    stories: list[set[str]] = []
    for words in (_words(ballot.headings[-1].text) for ballot in compared):
        pairs = {words[start : start + 2] for start in range(len(words) - 1)}
        if all(2 * len(pairs & other) < ALIKE * (len(pairs) + len(other)) for other in stories):
            stories.append(pairs)
    return len(stories) >= max(FEW, len(compared) / 3)


def _words(text: str) -> str:
    return _NOT_LETTERS.sub("", text).casefold()
