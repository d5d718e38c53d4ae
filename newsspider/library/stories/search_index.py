"""The full-text index, written in the same transaction as each story.

SQLite keeps the tokens in FTS5. A PostgreSQL tsvector forgets positions past 16,383, and past 256 for one
token, so there it only says which pairs of tokens a story has, and phrases are checked against the tokens.
"""

import string
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from sqlalchemy import ColumnElement, Connection, Double, and_, cast, column, func, literal, or_, table
from sqlalchemy.types import UserDefinedType

from newsspider.text.search_tokens import EVERY_STORY, term_phrases
from newsspider.text.topics import Term, Topic

story_index = table("story_index", *map(column, ("rowid", "story_index", "story", "tokens", "pairs")))

# Stands for the pairs of a story so long that they might not fit a tsvector, which holds 1 MB.
_ANY_PAIR = "？"
_LONGEST_PAIRED = 120_000
_LONGEST_LEXEME = 100
_ADD_TO_POSTGRES = f"""
    INSERT INTO story_index
    SELECT story, tokens, array_to_tsvector(CASE WHEN length(tokens) > {_LONGEST_PAIRED}
        THEN ARRAY['{_ANY_PAIR}'] ELSE ARRAY(
        SELECT left(one || ' ' || other, {_LONGEST_LEXEME}) FROM unnest(list, list[2:]) AS pair (one, other)
        WHERE other IS NOT NULL
    ) END)
    FROM unnest(CAST(%b AS bigint[]), CAST(%b AS text[])) AS new (story, tokens),
        string_to_array(tokens, ' ') AS list
"""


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
            " (story bigint PRIMARY KEY, tokens text NOT NULL, pairs tsvector NOT NULL)"
        )
        connection.exec_driver_sql("CREATE INDEX story_index_by_pair ON story_index USING gin (pairs)")


def add(connection: Connection, tokens: Mapping[int, str]) -> None:
    """Index stories, given by their numbers."""
    if tokens and _is_sqlite(connection):
        statement = "INSERT INTO story_index (rowid, tokens) VALUES (?, ?)"
        connection.exec_driver_sql(statement, sorted(tokens.items()))
    elif tokens:
        connection.exec_driver_sql(_ADD_TO_POSTGRES, (list(tokens), list(tokens.values())))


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
    # The planner does not count values stored out of line, and so takes reading every story to be cheap.
    connection.exec_driver_sql(
        "SELECT set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)"
    )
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


def _fts5_alternative(terms: tuple[Term, ...]) -> str:
    wanted = _joined("AND", [_fts5_term(term) for term in terms if not term.negated] or [EVERY_STORY])
    unwanted = [_fts5_term(term) for term in terms if term.negated]
    return f"({wanted} NOT {_joined('OR', unwanted)})" if unwanted else wanted


def _fts5_term(term: Term, *, in_headline: bool = False) -> str:
    stretches = term_phrases(term, in_headline=in_headline)
    return _joined("AND", (_joined("OR", (_quoted(p, '"') for p in phrases)) for phrases in stretches))


class _TsQuery(UserDefinedType[str]):
    cache_ok = True

    def get_col_spec(self, **_: Any) -> str:
        return "tsquery"


def _postgres_matches(topic: Topic, headline_terms: tuple[Term, ...]) -> Matches:
    def satisfied(term: Term) -> ColumnElement[bool]:
        return ~_has_phrases(term) if term.negated else _has_term(term)

    condition = or_(*(and_(*map(satisfied, terms)) for terms in topic.alternatives))
    if headline_terms:
        condition &= or_(*(_has_term(term, in_headline=True) for term in headline_terms))
    return Matches(story_index.c.story, condition, -_density(topic.wanted))


def _has_term(term: Term, *, in_headline: bool = False) -> ColumnElement[bool]:
    """The index of pairs narrows the search, and the phrases decide it."""
    stretches = term_phrases(term, in_headline=in_headline)
    needed = _joined("&", (_joined("|", map(_needed_pairs, phrases)) for phrases in stretches))
    query = cast(literal(f"{needed} | '{_ANY_PAIR}'"), _TsQuery())
    likely = story_index.c.pairs.op("@@", is_comparison=True)(query)
    return likely & _has_phrases(term, in_headline=in_headline)


def _has_phrases(term: Term, *, in_headline: bool = False) -> ColumnElement[bool]:
    stretches = term_phrases(term, in_headline=in_headline)
    tokens = story_index.c.tokens
    return and_(*(or_(*(func.strpos(tokens, f" {p} ") > 0 for p in ps)) for ps in stretches))


def _density(terms: tuple[Term, ...]) -> ColumnElement[float]:
    """Grows with the room that the terms take up in a story, and shrinks slowly with its length."""
    rest: ColumnElement[str] = story_index.c.tokens
    for term in terms[:20]:  # Each nests the expression deeper.
        rest = func.replace(rest, f" {term_phrases(term)[0][0]} ", " ")
    size = func.octet_length(story_index.c.tokens)
    return cast(size - func.octet_length(rest), Double) / func.sqrt(size + 4000)


def _needed_pairs(phrase: str) -> str:
    def lexeme(pair: str) -> str:
        return _quoted(pair[:_LONGEST_LEXEME].replace("\\", "\\\\"), "'")

    pairs = list(map(" ".join, pairwise(phrase.split(" "))))
    return _joined("&", map(lexeme, pairs)) if pairs else lexeme(f"{phrase} ") + ":*"
