"""From the outlines of a site's latest stories to its template."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice

from newsspider.page.template.marks import Kind, Template, at_edges, kind_of, lines_of

# How many different stories must have a part: at their start or end, in their middle, and beyond doubt.
FEW, SEVERAL, MANY = 4, 6, 8
# They must be this share of a host's, a section's or a source's stories. For `MANY`, half of it will do.
SHARE = 0.5
# A template's part keeps to its place and to its groups. A sentence that stories quote turns up anywhere.
MOSTLY = 0.7
MAX_MARKS = 1000


@dataclass(frozen=True, slots=True)
class _Story:
    groups: list[int]
    title: int
    # It has text that no other story has, so it is not a reprint.
    is_original: bool


def learn(outlines: Sequence[Sequence[int]], known: Template) -> Template:
    """What was known stays, unless as many stories as it was learned from now speak against it."""
    distinct = _without_reprints(outlines)
    counts = Counter(chain.from_iterable(map(set, distinct)))
    repeated = {mark for mark, count in counts.items() if count >= FEW and kind_of(mark) < Kind.GROUP}
    holders: dict[int, list[_Story]] = defaultdict(list)
    at_edge: dict[int, list[_Story]] = defaultdict(list)
    for marks in distinct:
        if shared := repeated.intersection(marks):
            story = _story(marks, counts)
            for mark in shared:
                holders[mark].append(story)
            for mark in {mark for _, mark in at_edges(lines_of(marks), repeated)}:
                at_edge[mark].append(story)
    anywhere = {mark for mark, stories in holders.items() if _is_template_anywhere(mark, stories, counts)}
    found = anywhere | {mark for mark in holders if _is_template(mark, holders[mark], at_edge[mark], counts)}
    kept = {mark: count for mark, count in known.counts.items() if counts[mark] < count and mark not in found}
    whole = {mark: counts[mark] for mark in sorted(found)} | kept
    anywhere |= {mark for mark in known.anywhere if counts[mark] < known.counts[mark]}
    latest = dict(islice(whole.items(), MAX_MARKS))
    return Template(latest, frozenset(anywhere & latest.keys()))


def _without_reprints(outlines: Sequence[Sequence[int]]) -> list[Sequence[int]]:
    """One of the stories that have the same lead, or the same title and paragraphs."""
    distinct = {}
    for marks in outlines:
        identity = [mark for mark in marks if kind_of(mark) > Kind.GROUP]
        has_lead = kind_of(identity[-1]) == Kind.LEAD
        distinct[tuple(identity[-1:] if has_lead else identity)] = marks
    return list(distinct.values())


def _story(marks: Sequence[int], counts: Counter[int]) -> _Story:
    by_kind = defaultdict(list)
    for mark in marks:
        by_kind[kind_of(mark)].append(mark)
    # A paragraph that very many have is a footer, however much of the text it is.
    paragraphs = [mark for mark in by_kind[Kind.PARAGRAPH] if counts[mark] < MANY]
    own = sum(counts[mark] == 1 for mark in paragraphs)
    is_original = 3 * own > len(paragraphs) or (own > 0 and bool(by_kind[Kind.LEAD]))
    return _Story(by_kind[Kind.GROUP], by_kind[Kind.TITLE][0], is_original)


def _is_template_anywhere(mark: int, stories: list[_Story], counts: Counter[int]) -> bool:
    is_text = kind_of(mark) in (Kind.LINE, Kind.ENDING)
    return is_text and _are_different(stories, SEVERAL) and _fill_their_groups(stories, counts, SHARE)


def _is_template(mark: int, stories: list[_Story], at_edge: list[_Story], counts: Counter[int]) -> bool:
    kind = kind_of(mark)
    if kind in (Kind.HEADLINE, Kind.UNLISTED_AFFIX):
        return _are_different(stories, FEW)
    if kind <= Kind.ENDING and len(at_edge) < MOSTLY * len(stories):
        return False
    if kind == Kind.AFFIX:
        return _are_different(stories, SEVERAL) and _fill_their_groups(stories, counts, MOSTLY)
    share = SHARE / 2 if len(stories) >= MANY else SHARE
    return _are_different(stories, FEW) and _fill_their_groups(stories, counts, share)


def _are_different(stories: list[_Story], enough: int) -> bool:
    """Where the template is most of the text, only their number tells stories from reprints."""
    return (
        sum(story.is_original for story in stories) >= enough
        or len({story.title for story in stories}) >= MANY
    )


def _fill_their_groups(stories: list[_Story], counts: Counter[int], share: float) -> bool:
    within = Counter(chain.from_iterable(story.groups for story in stories))
    filled = {group for group, count in within.items() if count >= max(FEW, share * counts[group])}
    return sum(not filled.isdisjoint(story.groups) for story in stories) >= MOSTLY * len(stories)
