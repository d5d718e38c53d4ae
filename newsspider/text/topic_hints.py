"""What a user may have meant by a topic that is valid as it stands."""

import re
from collections.abc import Iterator

from newsspider.text.terms import Term, outer_parts
from newsspider.text.topics import Topic, parse_topic
from newsspider.text.translation import Phrase
from newsspider.text.variants import regional_words
from newsspider.text.wording import Wording

_LOOKS_LIKE_OPERATOR = re.compile(
    r"(?:and|or|not|[和与及或且非+&|!]|不含|不包含|排除)$|[!+][^\W\d]|\(.*\)$"
    r"|.*\w(?:\||&&)\w|.*[\u3400-\u9fff][+&!]\w|.*\w[+&][\u3400-\u9fff]|.*\w\w或\w\w|.*\)[+&-]"
)
_TAKEN_AS_TEXT = Phrase(
    "“{word}” is sought just as it is written. A space is “and”, a comma is “or” and a minus is “not”."
)
_REGIONAL = Phrase("Other regions write “{word}” as {others}; add that after a comma to find it too.")


def hints(query: str) -> list[Wording]:
    topic = parse_topic(query)
    return [*operator_hints(topic), *_regional_hints(topic)]


def operator_hints(topic: Topic) -> Iterator[Wording]:
    for term in _terms(topic):
        is_quoted = re.search(f"[\"'“‘「『]{re.escape(term.label)}", topic.query)
        if _LOOKS_LIKE_OPERATOR.match(term.text) and not is_quoted:
            yield Wording(_TAKEN_AS_TEXT, {"word": term.label})


def _regional_hints(topic: Topic) -> Iterator[Wording]:
    written = {term.text for term in _terms(topic)}
    for term in topic.wanted:
        if others := [other for other in regional_words(term.text) if other not in written]:
            yield Wording(_REGIONAL, {"word": term.label, "others": ", ".join(others)})


def _terms(topic: Topic) -> list[Term]:
    return [part for part in outer_parts(topic.alternatives) if isinstance(part, Term)]
