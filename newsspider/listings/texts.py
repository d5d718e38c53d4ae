"""The text that a feed carries of a story. It is stored where no page of the story can be had."""

import html
import json
import re
from typing import NamedTuple

from newsspider.page.dates import in_china, parse_date
from newsspider.page.document import parse
from newsspider.page.model import Page

LONGEST_MARKUP = 500_000
LONGEST_MADE_UP_TITLE = 60
SENTENCES_BEYOND_A_SUMMARY = 3

_BREAK = re.compile(r"(?:</p>|<br[^<>]*+>|</div>|\n)\s*+", re.IGNORECASE)
_TAG = re.compile(r"</?[A-Za-z][^<>]*+>")
_SENTENCE_END = re.compile(r"[。！？]|[.!?](?:\s|$)")
_CUT = re.compile(
    r"(?:…|\.\.\.|(?:阅读|查看)全文|详[细情]|read more|continue reading)\W{0,4}$", re.IGNORECASE
)


class FeedText(NamedTuple):
    title: str
    markup: str
    stamp: str = ""
    author: str = ""
    guid: str = ""
    # The feed calls it a description or a summary, which may still be all of it.
    may_be_a_summary: bool = False

    @property
    def is_whole(self) -> bool:
        lines = [
            line for one in _BREAK.split(self.markup) if (line := html.unescape(_TAG.sub("", one)).strip())
        ]
        if (
            not lines
            or len(self.markup) > LONGEST_MARKUP
            or any(_CUT.search(line[-40:]) for line in lines[-2:])
        ):
            return False
        return (
            not self.may_be_a_summary
            or len(_SENTENCE_END.findall("\n".join(lines))) >= SENTENCES_BEYOND_A_SUMMARY
        )

    def as_json(self) -> str:
        return json.dumps(self._asdict(), ensure_ascii=False)

    def page(self, url: str) -> Page:
        # Only the workers need these, and they are slow to load.
        from newsspider.page.body import read_fragment
        from newsspider.page.fields.byline import split_authors
        from newsspider.page.fields.language import find_language
        from newsspider.page.metadata import read_metadata

        body = read_fragment(
            self.markup if _TAG.search(self.markup) else self.markup.replace("\n", "<br>"), url
        )
        text, blank = "\n".join(body.paragraphs), parse("", url)
        title = " ".join(self.title.split()) or text.partition("\n")[0][:LONGEST_MADE_UP_TITLE]
        language, published = find_language(blank, read_metadata(blank), text), parse_date(self.stamp, None)
        return Page(
            url,
            title,
            text,
            in_china(published) if published and language == "zh" else published,
            authors=split_authors(self.author),
            language=language,
            images=body.pictures,
            is_news=True,
            score=1.0,
            reasons=["the text of a feed's entry"],
            window_title=title,
        )
