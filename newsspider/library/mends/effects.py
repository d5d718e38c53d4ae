"""What a change of a site's mends does to one stored story."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from newsspider.layouts.model import Layout
from newsspider.library.stories.originals import Original
from newsspider.page.document import Document
from newsspider.page.model import Page
from newsspider.rules import Rules
from newsspider.rules.written import Written


@dataclass(frozen=True, slots=True)
class Change:
    now: Rules
    # Each that a story may have been read with.
    earlier: list[Rules]

    @classmethod
    def to(cls, written: Sequence[Written], site: str, earlier: Sequence[Sequence[Written]]) -> Self:
        rest = [rule for rule in written if not (rule.is_mend and rule.concerns(site))]
        return cls(Rules.of(written), [Rules.of([*mends, *rest]) for mends in earlier])

    def concerns(self, original: Original) -> bool:
        """Any other story is not read again, since today's layouts might read it otherwise."""
        parser = original.parser(self.now)
        return any(self._applies_to(parser.open(capture).own) for capture in original.captures.values())

    def _applies_to(self, page: Document) -> bool:
        now, *earlier = (_in_effect(rules.mends_for(page.url), page) for rules in (self.now, *self.earlier))
        return any(one != now for one in earlier)

    def read(self, original: Original) -> tuple[Page, bool] | None:
        """With whether its stored date stands where the page gives none. None if it has to be left alone."""
        if (page := original.read(self.now)) is None:
            return None
        page.title = page.title or page.window_title
        is_as_read = original.is_as_read(page)
        if is_as_read and (page.published or not original.story.published):
            return page, True
        before = list(filter(None, map(original.read, self.earlier)))
        dates = {one.published.isoformat() for one in before if one.published}
        is_as_read = is_as_read or any(map(original.is_as_read, before))
        return (page, original.story.published not in dates) if is_as_read else None


def _in_effect(mends: Sequence[Layout], page: Document) -> list[tuple[str, str, bool]]:
    """The choices that find something on it."""
    from newsspider.layouts.omissions import parts_at  # Slow to load.

    return [
        (field, position, field in mend.whole)
        for mend in mends
        if mend.fits(page)
        for field, position in mend.choices
        if (parts_at(position, page) if field == "remove" else page.tree.css(position))
    ]
