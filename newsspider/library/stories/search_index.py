"""The full-text index, written in the same transaction as each story.

SQLite keeps the tokens in FTS5. PostgreSQL's own index costs five times as much to write as all the rest of a
story, and forgets the positions in long ones. So there a search reads a small signature of each story, and
looks for its phrases in the tokens of those that remain.
"""

import string
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from sqlalchemy import (
    ColumnElement,
    Connection,
    Double,
    and_,
    case,
    cast,
    column,
    func,
    literal_column,
    or_,
    table,
)

from newsspider.search.tokens import EVERY_STORY, term_phrases
from newsspider.topics.query import Topic
from newsspider.topics.terms import Alternatives, Part, Term

story_index = table("story_index", *map(column, ("rowid", "story_index", "story", "tokens")))

_ADD_TO_POSTGRES = """
    INSERT INTO story_index (story, signature, tokens)
    SELECT * FROM unnest(CAST(%b AS bigint[]), CAST(%b AS bytea[]), CAST(%b AS text[]))
"""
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


def matches(connection: Connection, topic: Topic, *, in_headline: bool = False) -> Matches:
    """The stories that fit a topic; with `in_headline`, only those with a wanted term in the headline."""
    headline_terms = topic.wanted if in_headline else ()
    if _is_sqlite(connection):
        return _fts5_matches(topic, headline_terms)
    # Compiling a long topic's condition takes longer than running it.
    connection.exec_driver_sql("SELECT set_config('jit', 'off', true)")
    return _postgres_matches(topic, headline_terms)


def _is_sqlite(connection: Connection) -> bool:
    return connection.dialect.name == "sqlite"


def _quoted(text: str, quote: str) -> str:
    return quote + text.replace(quote, quote * 2) + quote


def _joined(operator: str, parts: Iterable[str]) -> str:
    return f"({f' {operator} '.join(parts)})"


def _fts5_matches(topic: Topic, headline_terms: tuple[Term, ...]) -> Matches:
    query = _joined("OR", map(_fts5_alternative, topic.alternatives))
    if headline_terms:
        query += " AND " + _joined("OR", (_fts5_term(term, in_headline=True) for term in headline_terms))
    whole = story_index.c.story_index
    return Matches(story_index.c.rowid, whole.op("MATCH", is_comparison=True)(query), func.bm25(whole))


def _fts5_alternative(parts: tuple[Part, ...]) -> str:
    wanted = _joined("AND", [_fts5_part(part) for part in parts if not part.negated] or [EVERY_STORY])
    unwanted = [_fts5_part(part) for part in parts if part.negated]
    return f"({wanted} NOT {_joined('OR', unwanted)})" if unwanted else wanted


def _fts5_part(part: Part) -> str:
    if isinstance(part, Term):
        return _fts5_term(part)
    return _joined("OR", map(_fts5_alternative, part.alternatives))


def _fts5_term(term: Term, *, in_headline: bool = False) -> str:
    stretches = term_phrases(term, in_headline=in_headline)
    return _joined("AND", (_joined("OR", (_quoted(p, '"') for p in phrases)) for phrases in stretches))


def _postgres_matches(topic: Topic, headline_terms: tuple[Term, ...]) -> Matches:
    condition = _has_any(topic.alternatives)
    if headline_terms:
        condition &= or_(*(_has_term(term, in_headline=True) for term in headline_terms))
    return Matches(story_index.c.story, condition, -_density(topic.wanted))


def _has_any(alternatives: Alternatives) -> ColumnElement[bool]:
    def satisfied(part: Part) -> ColumnElement[bool]:
        found = _has_term(part) if isinstance(part, Term) else _has_any(part.alternatives)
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
