"""A `[[site]]` with the key `layout`: one that `rules show` printed, or a mend made in the reader."""

from typing import Annotated, Literal

from pydantic import Field
from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from newsspider.layouts.model import SETTLED
from newsspider.rules import values
from newsspider.rules.patterns import SitePattern
from newsspider.rules.values import OneOrMore


def _position(text: str) -> str:
    kind, _, position = text.partition(":")
    if kind != "css":
        raise ValueError("a layout takes only css: selectors; without the key layout, a rule takes any")
    try:
        LexborHTMLParser("").css(position)
    except SelectolaxError:
        raise ValueError(f"{position!r} is not a CSS selector of elements") from None
    return text


Position = Annotated[str, values.from_text(_position)]


class LayoutRule(values.Table):
    match: Annotated[OneOrMore[values.Match], Field(min_length=1)]
    layout: values.Text
    votes: values.Count = SETTLED
    title: Position = ""
    text: Position = ""
    published: Position = ""
    source: Position = ""
    section: Position = ""
    remove: OneOrMore[Position] = []
    repeated: OneOrMore[values.Text] = []
    where: OneOrMore[Position] = []
    whole: OneOrMore[Literal["title", "text"]] = []
    example: values.Text = ""

    def patterns(self) -> list[SitePattern]:
        return self.match
