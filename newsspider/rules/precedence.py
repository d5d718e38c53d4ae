"""Which of a library's rules give way to new ones, and which a user means to remove."""

from collections.abc import Callable, Sequence

from newsspider.rules.files import checked
from newsspider.rules.patterns import SitePattern
from newsspider.rules.written import Written
from newsspider.urls.sites import site_of_host


def merge(stored: Sequence[Written], given: Sequence[Written]) -> list[Written]:
    """The latest first, since of two rules that fit alike the first applies.

    A rule takes the place of one with the same match. A file that is given again also takes back what it
    said before about the same addresses, so that a match can be widened or narrowed. What it said of others
    stays: people write one file for each site in turn, under the same name.
    """
    new = [_with_secrets(rule, stored) for rule in given]
    boards = {rule.board for rule in given if rule.board}
    claims = [(rule, SitePattern(text)) for rule in given for text in rule.matches]
    identities = {(rule.layout, pattern.identity) for rule, pattern in claims}

    def gives_way(rule: Written, old: SitePattern) -> bool:
        return (rule.layout, old.identity) in identities or any(
            other.file == rule.file
            and (own.covers(old) or old.covers(own) or (own.is_regex and old.is_regex))
            for other, own in claims
        )

    merged = new + _without([rule for rule in stored if rule.board not in boards], gives_way)
    is_unchanged = len(merged) == len(stored) and all(rule in stored for rule in merged)
    return list(stored) if is_unchanged else merged


def without_site(stored: Sequence[Written], word: str) -> list[Written]:
    """`word` is a rule's name, a site, or a part of a site. Failing those, the rule that covers it goes."""
    try:
        named = SitePattern(word)
    except ValueError:
        return [rule for rule in stored if rule.name != word]
    site = site_of_host(named.host)

    def is_its_board(rule: Written) -> bool:
        return bool(rule.board) and any(host and named.covers(SitePattern(host)) for host in rule.hosts)

    others = [rule for rule in stored if rule.name != word or word in rule.matches]
    left = _without([rule for rule in others if not is_its_board(rule)], lambda _, old: named.covers(old))
    if left != list(stored):
        return left
    return _without(stored, lambda _, old: site_of_host(old.host) == site and old.covers(named))


def _without(rules: Sequence[Written], goes: Callable[[Written, SitePattern], bool]) -> list[Written]:
    """A rule with several matches keeps the others."""
    kept = []
    for rule in rules:
        left = [text for text in rule.matches if not goes(rule, SitePattern(text))]
        if left == rule.matches:
            kept.append(rule)
        elif left:
            kept.append(checked("site", rule.table | {"match": left}, rule.file))
    return kept


def _with_secrets(rule: Written, stored: Sequence[Written]) -> Written:
    own = _identities(rule) if rule.lacks_secrets else set()
    earlier = next((old for old in stored if own & _identities(old)), None) if own else None
    return rule.with_secrets_of(earlier) if earlier else rule


def _identities(rule: Written) -> set[object]:
    return {(rule.layout, SitePattern(text).identity) for text in rule.matches} or {rule.board}
