"""The full-text index, written in the same transaction as each story.

SQLite keeps the tokens in FTS5. PostgreSQL's own index costs five times as much to write as all the rest of a
story, and forgets the positions in long ones. So there a search reads a small signature of each story, and
looks for its phrases in the tokens of those that remain.

Where the index cannot be sure of a NEAR, it gives the stories that may fit, and those are read.
"""

import string
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import chain, product
from typing import NamedTuple

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    Double,
    and_,
    bindparam,
    case,
    cast,
    column,
    false,
    func,
    literal_column,
    or_,
    select,
    table,
)

from newsspider.library.schema import stories
from newsspider.library.stories.story_reader import searched_texts
from newsspider.search.tokens import EVERY_STORY, term_phrases
from newsspider.text.characters import fold
from newsspider.topics.query import Topic
from newsspider.topics.terms import Alternatives, Group, Near, Part, Term, outer_parts

story_index = table("story_index", *map(column, ("rowid", "story_index", "story", "tokens")))

_ADD_TO_POSTGRES = """
    INSERT INTO story_index (story, signature, tokens)
    SELECT * FROM unnest(CAST(%b AS bigint[]), CAST(%b AS bytea[]), CAST(%b AS text[]))
"""
# FTS5 seeks each pair of phrases afresh, so for more it is quicker to read the stories.
_MOST_PAIRS = 12
_NO_STORY = f"({EVERY_STORY} NOT {EVERY_STORY})"
_HAS_LZ4 = "SELECT 1 FROM pg_settings WHERE name = 'default_toast_compression' AND 'lz4' = ANY(enumvals)"


@dataclass(frozen=True)
class Matches:
    """Parts of a statement on `story_index`."""

    number: ColumnElement[int]
    condition: ColumnElement[bool]
    rank: ColumnElement[float]  # the best is the lowest


def create(connection: Connection) -> None:
    """Make the index in a new library."""
    if _is_sqlite(connection):
        tokenizer = _quoted("ascii tokenchars " + _quoted(string.punctuation, "'"), '"')
        connection.exec_driver_sql(
            f"CREATE VIRTUAL TABLE story_index USING fts5(tokens, content='', tokenize={tokenizer})"
        )
    else:
        connection.exec_driver_sql(
            "CREATE TABLE story_index"
            " (story bigint PRIMARY KEY, signature bytea NOT NULL, tokens text NOT NULL)"
        )
        connection.exec_driver_sql("ALTER TABLE story_index ALTER signature SET STORAGE PLAIN")
        if connection.exec_driver_sql(_HAS_LZ4).first():  # Several times as fast as the default.
            connection.exec_driver_sql("ALTER TABLE story_index ALTER tokens SET COMPRESSION lz4")
            connection.exec_driver_sql("ALTER TABLE story_texts ALTER text SET COMPRESSION lz4")


def add(connection: Connection, tokens: Mapping[int, str]) -> None:
    """Index stories, given by their numbers."""
    if tokens and _is_sqlite(connection):
        statement = "INSERT INTO story_index (rowid, tokens) VALUES (?, ?)"
        connection.exec_driver_sql(statement, sorted(tokens.items()))
    elif tokens:
        from newsspider.search.signatures import signature

        texts = list(tokens.values())
        connection.exec_driver_sql(_ADD_TO_POSTGRES, (list(tokens), list(map(signature, texts)), texts))


def start_afresh(connection: Connection) -> None:
    connection.exec_driver_sql("DROP TABLE story_index")
    create(connection)


def remove(connection: Connection, number: int, tokens: str) -> None:
    """Forget a story, given the tokens that it was indexed with."""
    if _is_sqlite(connection):
        connection.exec_driver_sql(
            "INSERT INTO story_index (story_index, rowid, tokens) VALUES ('delete', ?, ?)",
            (number, tokens),
        )
    else:
        connection.execute(story_index.delete().where(story_index.c.story == number))


def forget_removed(connection: Connection) -> None:
    """FTS5 keeps a removed story's tokens, and a second copy that cancels them, until it merges the two."""
    if _is_sqlite(connection):
        connection.exec_driver_sql("INSERT INTO story_index (story_index) VALUES ('optimize')")


def matches(connection: Connection, topic: Topic, *, in_headline: bool = False) -> Matches:
    """The stories that fit a topic; with `in_headline`, only those with a wanted term in the headline."""
    headline_terms = topic.wanted if in_headline else ()
    if not _has_near(topic.alternatives):
        return _by_index(connection, topic.alternatives, headline_terms)
    asked = connection.get_transaction(), topic.alternatives
    if connection.info.get("asked") != asked:  # A page of results asks several times.
        connection.info["read"] = _read_doubtful(connection, topic.alternatives)
        connection.info["asked"] = connection.get_transaction(), topic.alternatives
    read = connection.info["read"]
    numbers = bindparam(
        None, read.fit if read.is_all else read.unfit, BigInteger, expanding=True, literal_execute=True
    )
    found = _by_index(
        connection, _slimmed(topic.alternatives) if read.is_all else topic.alternatives, headline_terms
    )
    number = found.number + 0  # Or SQLite would search afresh for each.
    checked = number.in_(numbers) if read.is_all else number.not_in(numbers) & (number <= read.last)
    return replace(found, condition=checked & found.condition)


def _by_index(
    connection: Connection, alternatives: Alternatives, headline_terms: tuple[Term, ...]
) -> Matches:
    if _is_sqlite(connection):
        return _fts5_matches(_fts5_any(alternatives, may=True), headline_terms)
    # Compiling a long topic's condition takes longer than running it.
    connection.exec_driver_sql("SELECT set_config('jit', 'off', true)")
    return _postgres_matches(alternatives, headline_terms)


def _has_near(alternatives: Alternatives) -> bool:
    parts = (part for parts in alternatives for part in parts if not isinstance(part, Term))
    return any(isinstance(part, Near) or _has_near(part.alternatives) for part in parts)


def _slimmed(alternatives: Alternatives) -> Alternatives:
    """Enough to rank stories that are known to fit: of each NEAR, the side with fewer terms."""

    def slim(part: Part) -> Part:
        if isinstance(part, Near):
            return slim(min(part.sides, key=lambda side: len(list(outer_parts(((side,),))))))
        return Group(_slimmed(part.alternatives)) if isinstance(part, Group) and not part.negated else part

    return tuple(tuple(map(slim, parts)) for parts in alternatives)


class _Read(NamedTuple):
    fit: list[int]
    unfit: list[int]
    is_all: bool  # No other story fits.
    last: int  # of the library at the time


def _read_doubtful(connection: Connection, alternatives: Alternatives) -> _Read:
    last = connection.scalar(select(func.max(stories.c.number))) or 0
    may, must = (_fts5_any(alternatives, may) for may in (True, False))
    if is_all := must == _NO_STORY or not _is_sqlite(connection):
        doubtful = _by_index(connection, alternatives, ())
    elif may == must:
        return _Read([], [], False, last)
    else:
        doubtful = _fts5_matches(f"{may} NOT {must}", ())
    read, whole = _Read([], [], is_all, last), Group(alternatives)
    numbers = connection.scalars(select(doubtful.number).where(doubtful.condition))
    for row, text in searched_texts(connection, numbers, stories.c["number", "title"]):
        (read.fit if whole.occurs(fold(row.title), fold(text), loosely=True) else read.unfit).append(
            row.number
        )
    return read


def _is_sqlite(connection: Connection) -> bool:
    return connection.dialect.name == "sqlite"


def _quoted(text: str, quote: str) -> str:
    return quote + text.replace(quote, quote * 2) + quote


def _joined(operator: str, parts: Iterable[str]) -> str:
    return f"({f' {operator} '.join(parts)})"


def _fts5_matches(query: str, headline_terms: tuple[Term, ...]) -> Matches:
    if headline_terms:
        query += " AND " + _joined("OR", (_fts5_term(term, in_headline=True) for term in headline_terms))
    whole = story_index.c.story_index
    return Matches(story_index.c.rowid, whole.op("MATCH", is_comparison=True)(query), func.bm25(whole))


def _fts5_any(alternatives: Alternatives, may: bool) -> str:
    """The stories that may fit, or else those that must. They differ only by a NEAR."""
    found = [query for parts in alternatives if (query := _fts5_all(parts, may)) != _NO_STORY]
    return _joined("OR", found) if found else _NO_STORY


def _fts5_all(parts: tuple[Part, ...], may: bool) -> str:
    wanted = [_fts5_part(part, may) for part in parts if not part.negated] or [EVERY_STORY]
    if _NO_STORY in wanted:
        return _NO_STORY
    unwanted = [_fts5_part(part, not may) for part in parts if part.negated]
    return f"({_joined('AND', wanted)} NOT {_joined('OR', unwanted)})" if unwanted else _joined("AND", wanted)


def _fts5_part(part: Part, may: bool) -> str:
    if isinstance(part, Term):
        return _fts5_term(part)
    if isinstance(part, Group):
        return _fts5_any(part.alternatives, may)
    left, right = map(_phrases, part.sides)
    if (
        not 0 < len(left) * len(right) <= _MOST_PAIRS
        or len({term.title_only for term, _ in left + right}) > 1
    ):
        return _fts5_all(part.sides, may) if may else _NO_STORY
    pairs = (
        f"NEAR({phrase} {its_phrase}, {part.most_tokens(one, other) if may else part.distance})"
        for (one, phrase), (other, its_phrase) in product(left, right)
    )
    return _joined("OR", pairs)


def _phrases(side: Part) -> list[tuple[Term, str]]:
    """Nothing, unless it is a plain choice of phrases."""
    if isinstance(side, Term):
        phrases, *more = term_phrases(side)
        return [] if more or side.negated else [(side, _quoted(phrase, '"')) for phrase in phrases]
    choices = [_phrases(parts[0]) if len(parts) == 1 else [] for parts in side.alternatives]
    return list(chain(*choices)) if all(choices) and not side.negated else []


def _fts5_term(term: Term, *, in_headline: bool = False) -> str:
    stretches = term_phrases(term, in_headline=in_headline)
    return _joined("AND", (_joined("OR", (_quoted(p, '"') for p in phrases)) for phrases in stretches))


def _postgres_matches(alternatives: Alternatives, headline_terms: tuple[Term, ...]) -> Matches:
    condition = _has_any(alternatives, may=True)
    if headline_terms:
        condition &= or_(*(_has_term(term, in_headline=True) for term in headline_terms))
    wanted = (part for part in outer_parts(alternatives) if isinstance(part, Term) and not part.negated)
    return Matches(story_index.c.story, condition, -_density(tuple(dict.fromkeys(wanted))))


def _has_any(alternatives: Alternatives, may: bool) -> ColumnElement[bool]:
    def satisfied(part: Part) -> ColumnElement[bool]:
        if isinstance(part, Near) and not may:
            return false()
        found = (
            _has_term(part) if isinstance(part, Term) else _has_any(part.alternatives, may != part.negated)
        )
        return ~found if part.negated else found

    return or_(*(and_(*map(satisfied, parts)) for parts in alternatives))


def _has_term(term: Term, *, in_headline: bool = False) -> ColumnElement[bool]:
    stretches = term_phrases(term, in_headline=in_headline)
    return and_(*(or_(*map(_has_phrase, phrases)) for phrases in stretches))


def _has_phrase(phrase: str) -> ColumnElement[bool]:
    from newsspider.search.signatures import probes

    bits = (f"get_bit(signature, mod({probe}, 8 * length(signature))) = 1" for probe in probes(phrase))
    found = func.least(func.strpos(story_index.c.tokens, f" {phrase} "), 1)
    # Only CASE fixes the order of the tests, and only an equation tells the planner that few will pass.
    return case((literal_column(" AND ".join(bits)), found), else_=0) == 1


def _density(terms: tuple[Term, ...]) -> ColumnElement[float]:
    """Grows with the room that the terms take up in a story, and shrinks slowly with its length."""
    rest: ColumnElement[str] = story_index.c.tokens
    for term in terms[:20]:  # Each nests the expression deeper.
        rest = func.replace(rest, f" {term_phrases(term)[0][0]} ", " ")
    size = func.octet_length(story_index.c.tokens)
    return cast(size - func.octet_length(rest), Double) / func.sqrt(size + 4000)
