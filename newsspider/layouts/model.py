"""A layout, and the ballots that it is learned from. Libraries store both."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from newsspider.text.ids import id_of

if TYPE_CHECKING:
    from newsspider.page.document import Document

# In a site's memory.
SUBJECT = "layouts"
FIELDS = ("title", "text", "published", "source", "section")
# So many pages make a layout, and so many unrelated stories make a repetition.
FEW = 4
# With fewer votes, a layout's pages are also read without it, so that they can still outvote it.
SETTLED = 12


@dataclass(frozen=True, slots=True)
class Layout:
    """Each field is a CSS selector, or empty. As a table, it is a `[[site]]` rule."""

    name: str
    title: str = ""
    text: str = ""
    published: str = ""
    source: str = ""
    section: str = ""
    # Furniture inside the body. Without `text`, a box that passes for the body.
    remove: tuple[str, ...] = ()
    # Lines, closing sentences and pictures that unrelated stories share.
    repeated: tuple[str, ...] = ()
    votes: int = SETTLED
    is_written: bool = False  # by a user
    # With these it is a mend: on a page that has them all, each field that it finds is read from just there.
    where: tuple[str, ...] = ()
    # Of a mend: the fields that keep all of their element, and the id of the story that it was made on.
    whole: tuple[str, ...] = ()
    example: str = ""

    @property
    def positions(self) -> dict[str, str]:
        return {name: getattr(self, name) for name in FIELDS if getattr(self, name)}

    @property
    def choices(self) -> list[tuple[str, str]]:
        """Each field with its position, and each position in `remove`."""
        return [*self.positions.items(), *(("remove", position) for position in self.remove)]

    def fits(self, page: "Document") -> bool:
        """Of a mend."""
        return all(page.tree.css_first(position) is not None for position in self.where)

    def with_choice(self, field: str, position: str, is_whole: bool = False) -> Self:
        chosen: dict[str, Any] = {field: (*self.remove, position) if field == "remove" else position}
        return replace(self, **chosen, whole=self.whole + (field,) * is_whole)

    def without_choice(self, field: str, position: str) -> Self:
        left: dict[str, Any] = {
            field: tuple(one for one in self.remove if one != position) if field == "remove" else ""
        }
        return replace(self, **left, whole=tuple(one for one in self.whole if one != field))

    def as_rule(self, site: str) -> dict[str, Any]:
        table = {
            "match": f"[{site}]" if ":" in site else site,
            "layout": self.name,
            "votes": not self.where and self.votes,
            "where": [f"css:{position}" for position in self.where],
            **{name: f"css:{position}" for name, position in self.positions.items()},
            "remove": [f"css:{position}" for position in self.remove],
            "repeated": list(self.repeated),
            "whole": list(self.whole),
            "example": self.example,
        }
        return {key: value for key, value in table.items() if value}

    @classmethod
    def from_rule(cls, table: dict[str, Any], is_written: bool = False) -> Self:
        return cls(
            table["layout"],
            **{name: table.get(name, "")[len("css:") :] for name in FIELDS},
            remove=tuple(selector[len("css:") :] for selector in table.get("remove", ())),
            repeated=tuple(table.get("repeated", ())),
            votes=table.get("votes", SETTLED),
            is_written=is_written,
            where=tuple(selector[len("css:") :] for selector in table.get("where", ())),
            whole=tuple(table.get("whole", ())),
            example=table.get("example", ""),
        )


@dataclass(frozen=True)
class Layouts:
    """A site's, the commonest first."""

    all: tuple[Layout, ...] = ()

    @cached_property
    def edition(self) -> str:
        """It changes when a page may read otherwise."""
        return id_of(repr(sorted(repr(replace(one, votes=0)) for one in self.all)))[:8]

    @classmethod
    def from_json(cls, tables: list[dict[str, Any]] | None) -> Self:
        return cls(tuple(map(Layout.from_rule, tables or ())))


def name_for(title: str, text: str) -> str:
    return id_of(f"{title}\n{text}")[:6]


class Kind(StrEnum):
    """How a part of the body stands, which says how much repetition it takes to remove it."""

    OPENING = "opening"
    CLOSING = "closing"
    ENDING = "ending"  # the last line's last sentences
    APART = "apart"  # a line or an ending that is set unlike the paragraphs
    BOX = "box"  # a named element
    PICTURE = "picture"


class Part(NamedTuple):
    """A part of the body that may be the site's and not the story's."""

    kind: str
    # Its text in short, or a picture's address.
    key: str
    # Of a box.
    position: str = ""
    is_kept: bool = True
    # It closes the body, and has no words in common with the rest.
    is_foreign: bool = False
    # The layout that the page was read with knew it.
    was_known: bool = False

    def is_known_to(self, layout: Layout | None) -> bool:
        if layout is None:
            return False
        return self.position in layout.remove if self.kind == Kind.BOX else self.key in layout.repeated


class Heading(NamedTuple):
    """A line that may be the headline."""

    position: str
    text: str
    # None where the link's text is not known.
    is_linked: bool | None
    is_declared: bool


class Ballot(NamedTuple):
    """What one page proposes, and how it was read."""

    is_story: bool
    headings: list[Heading]
    # The elements around its text, the tightest first, and a digest of that text. Data has the position ''.
    bodies: list[str]
    digest: int
    # Where its date, source and section stand.
    credits: dict[str, str]
    parts: list[Part]
    # Its host and top folder.
    group: str
    # The layout that it was read with, where each field was then taken from, and the layouts that failed.
    layout: str
    used: dict[str, str]
    missed: list[str]
    # A checksum of how each of its first paragraphs ends.
    tails: list[int]
    # Of its site's layouts at the time.
    edition: str = ""

    @classmethod
    def from_json(cls, values: list[Any]) -> "Ballot":
        ballot = cls(*values)
        headings, parts = [Heading(*one) for one in ballot.headings], [Part(*one) for one in ballot.parts]
        return ballot._replace(headings=headings, parts=parts)
