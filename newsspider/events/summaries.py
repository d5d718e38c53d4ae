"""A few sentences that tell an event, taken word for word from its reports."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from newsspider.text.characters import fold
from newsspider.text.differences import SENTENCE
from newsspider.text.words import Wordage, rarity, words_in
from newsspider.topics.query import Topic
from newsspider.topics.terms import Term

# Beyond these, only the sentences that name the topic are read.
_OPENING, _SENTENCES_READ = 3, 10
_TEXT_WEIGHED, _TEXT_READ = 400, 6000
_MOST_SENTENCES = 2
# Of the headline's words, beside the sentence that has the most.
_LEAST_TIE, _LEAD_TIE = 0.3, 0.6
# In columns, of which a Chinese character takes two.
_SHORTEST, _LONGEST, _ROOM = 30, 360, 400
_MOST_REPEATED = 0.5
_WITH_TOPIC = 1.3

_STOP = re.compile(r"[。！？]+[”’」]?|[.!?][\"”]?(?= [\"“A-Z]|$)")
_NARROW = re.compile("[\x00-\u2e7f]+")
_PAIRS = (("“", "”"), ("「", "」"), ("（", "）"), ("《", "》"))
_ABBREVIATION = re.compile(r"\b(?:[A-Z]|Mrs?|Ms|Dr|St|Prof|Gov|Sen|Rep|Gen|Jr|No)\.$|\b[A-Z]。$")
# An agency, a place and a day, and then perhaps the reporters.
_DATELINE = re.compile(
    r"(?:[^，。]{2,28}?(?:日[电電]|[讯訊])(?=[\s（(：:，])|[【\[][^】\]]{2,24}[】\]]|原[创創](?=\s)|本文[^\s，。]{2,20}(?=\s))"
    r"[\s：:，]*(?:[（(][^）)]{2,40}[）)]\s*)?"
)
_NOT_PROSE = re.compile(
    r"^.?(?:原标题|编者按|来源|图|摄影|责任编辑|资料图|点击)|[|丨▲△]|日电题|记者.{0,12}摄"
)
_QUOTATION = re.compile(r'“[^”]*”?|「[^」]*」?|《[^》]*》|"[^"]*"')
# The first and second persons, an exclamation or a question.
_SPEAKS = re.compile(
    r"(?<!迷)你|您|咱|(?<![一学儒])大家(?![庭族电])|我(?![国國省市县縣区區校院军軍方])|小[编編]|本文|[！!？?]|\b(?:[Yy]ou|[Yy]our|[Ww]e|[Oo]ur|us|I)\b"
)
# A web or mail address, a telephone number, or an account's name after a colon.
_CONTACT = re.compile(
    r"https?:|www\.|\w@\w+\.|(?<![\d.,])(?:\d{3,4}[- ]\d{3,4}[- ]?\d{4}|\d{10,11})(?![\d.]\d)"
    r"|[号信]: ?[a-z]\w{4}"
)
# It leans on the sentence before it.
_LEANS = re.compile(
    r"[\"']?(?:[他她它这那其该此而但也—]|双方|对此|并且|比如|不过|同时|另外|因此|所以|随后|再者|其次|于是|然而"
    r"|(?:he|she|it|they|this|but|and)\b)"
)


class Text(NamedTuple):
    title: str
    body: str


class _Sentence(NamedTuple):
    text: str
    place: int
    words: frozenset[str]
    has_topic: bool


def summary(
    reports: Sequence[Text],
    topic: Topic | None = None,
    neighbours: Sequence[Text] = (),
    *,
    is_about: bool = True,
) -> list[str]:
    """Sentences of the first report that has a fit one. Its `neighbours` show what its site always says.

    A fit sentence tells of what the headlines do, or of the topic. Unless the reports are about that, it
    names it.
    """
    terms = topic.wanted if topic else ()
    sentences = next(filter(None, (_fit_sentences(one, terms, neighbours, is_about) for one in reports)), [])
    weights: Counter[str] = Counter()
    for report in reports if sentences[1:] else ():
        words = Wordage(report.title, report.body[:_TEXT_WEIGHED]).weights
        weights.update({word: weight * rarity(word) for word, weight in words.items()})
    return _telling(sentences, weights)


def is_advert(story: Text) -> bool:
    """Most of it is a pitch, and either its headline is one too or it says where to answer."""
    sentences = [found[0] for found in islice(SENTENCE.finditer(story.body[:_TEXT_READ]), _SENTENCES_READ)]
    is_pitch = 2 * sum(map(_is_pitch, sentences)) > len(sentences) and any(map(_speaks, sentences))
    return is_pitch and (_speaks(story.title) or any(_CONTACT.search(fold(one)) for one in sentences))


def _fit_sentences(
    report: Text, terms: Sequence[Term], neighbours: Sequence[Text], is_about: bool
) -> list[_Sentence]:
    def own_words(text: str) -> set[str]:
        """An advert may name the topic too, so its words tie nothing together."""
        return {word for word in words_in(fold(text)) if not any(word in term.text for term in terms)}

    def is_standing(sentence: str) -> bool:
        return any(
            sentence in other.body and own_words(sentence).isdisjoint(own_words(other.title))
            for other in neighbours
        )

    title, headline = fold(report.title), own_words(report.title)
    needs_topic = bool(terms) and not any(term.occurs(title, "") for term in terms)
    read = list(dict.fromkeys(_sentences(report.body)))
    ties = [sum(word in folded for word in headline) for folded in map(fold, read)]
    fit, next_best = list[_Sentence](), list[_Sentence]()
    for place, (text, tie) in enumerate(zip(read, ties, strict=True)):
        has_topic = any(term.occurs("", fold(text)) for term in terms)
        if not (has_topic or (is_about and place < _SENTENCES_READ)) or _is_pitch(text) or is_standing(text):
            continue
        sentence = _Sentence(text, place, frozenset(words_in(fold(text))), has_topic)
        if tie >= max(_LEAST_TIE * max(ties), 1 if has_topic or place < _OPENING else 2):
            is_lead = not fit and place < _OPENING and tie >= _LEAD_TIE * max(ties)
            (fit if has_topic or is_lead or not needs_topic else next_best).append(sentence)
        elif has_topic or not (terms or place):
            rest = fold("".join(read[:place] + read[place + 1 :]))
            is_of_the_text = not rest or sum(word in rest for word in own_words(text)) > 1
            next_best += [sentence] * is_of_the_text
    return fit or sorted(next_best, key=lambda one: (not one.has_topic, one.place))[:1]


def _telling(left: list[_Sentence], weights: Counter[str]) -> list[str]:
    chosen: list[_Sentence] = []
    said: set[str] = set()

    def worth(sentence: _Sentence) -> float:
        news = math.fsum(weights[word] for word in sentence.words - said) / math.sqrt(len(sentence.words) + 5)
        return news / math.sqrt(1 + sentence.place) * (_WITH_TOPIC if sentence.has_topic else 1)

    def stands(sentence: _Sentence) -> bool:
        follows = sentence.place in (0, *(one.place + 1 for one in chosen))
        return follows or not _LEANS.match(fold(sentence.text))

    while len(chosen) < _MOST_SENTENCES and (free := list(filter(stands, left))):
        # News opens with what happened.
        chosen.append(best := free[0] if not chosen and free[0].place < _OPENING else max(free, key=worth))
        said |= best.words
        room = _ROOM - sum(_width(sentence.text) for sentence in chosen)
        left = [
            s for s in left if len(s.words & said) < _MOST_REPEATED * len(s.words) and _width(s.text) <= room
        ]
    return [sentence.text for sentence in sorted(chosen, key=lambda sentence: sentence.place)]


def _is_pitch(sentence: str) -> bool:
    """News tells of others. An advert speaks to you or of itself, calls out, or says where to answer."""
    return bool(_CONTACT.search(fold(sentence))) or _speaks(sentence)


def _speaks(sentence: str) -> bool:
    return bool(_SPEAKS.search(_QUOTATION.sub("", sentence)))


def _sentences(text: str) -> Iterator[str]:
    for line in text[:_TEXT_READ].splitlines():
        dateline = _DATELINE.match(line := line.strip())
        start = dateline.end() if dateline else 0
        for end in _ends(line, start):
            sentence, start = line[start:end].strip(), end
            if _SHORTEST <= _width(sentence) <= _LONGEST and not _NOT_PROSE.search(fold(sentence)):
                yield sentence


def _ends(line: str, start: int) -> Iterator[int]:
    for stop in _STOP.finditer(line, start):
        so_far = line[: stop.end()]
        in_quotation = any(so_far.count(opening) > so_far.count(closing) for opening, closing in _PAIRS)
        if not in_quotation and not _ABBREVIATION.search(so_far[-6:]):
            yield stop.end()


def _width(text: str) -> int:
    return len(text) + len(_NARROW.sub("", text))
