import random
from collections import defaultdict
from itertools import permutations

import pytest
from sqlalchemy import event, select

from newsspider.library.schema import reprint_keys, stories
from newsspider.library.stories import groups, story_writer
from tests.support.stocking import REPORT, make_story, stock


def prose(seed, clauses=10):
    chance = random.Random(seed)
    return "".join(
        "".join(chance.choices("山水风云花草树木江河湖海日月星光春夏秋冬", k=12)) + "。"
        for _ in range(clauses)
    )


def story(name, text=REPORT, published=None, **fields):
    return make_story(name, text, id=name, published=published, **fields)


def layout(database):
    """Each group's original, and its members."""
    members, originals = defaultdict(set), defaultdict(list)
    with database.reading() as connection:
        for row in connection.execute(select(stories)):
            members[row.group_id].add(row.id)
            originals[row.group_id] += [row.id] * row.original
    assert all(name in members[name] and len(originals[name]) == 1 for name in members)
    return {originals[name][0]: ids for name, ids in members.items()}


def delete(database, *names):
    with database.writing() as connection:
        for name in names:
            story_writer.Delete(name).apply(connection)


def chain():
    """`b` has most of `a` and most of `c`, which have too little in common."""
    parts = [prose(seed, 3) for seed in range(8)]
    return [
        story(name, "".join(parts[start : start + 4]), f"2026-12-0{3 - start}")
        for start, name in enumerate("abc")
    ]


def test_a_group_keeps_its_name_when_an_earlier_story_joins(database):
    copy, first, other = stock(
        database,
        story("copy", "据外地媒体报道：" + REPORT, "2026-12-04T08:00"),
        story("first", REPORT, "2026-12-03T08:00", site="b.example"),
        story("other", prose(1)),
    )
    assert (copy.group, first.group, other.group) == ("copy", "copy", "other")
    assert layout(database) == {"first": {"copy", "first"}, "other": {"other"}}


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("2026-12-03T15:00", "2026-12-03"),
        ("2026-12-03", "2026-12-04T00:00"),
        ("2026-12-03T09:00+08:00", "2026-12-03T02:00+00:00"),
        ("2026-12-24", None),
    ],
)
def test_the_earliest_is_the_original(database, earlier, later):
    stock(database, story("a", published=later), story("b", published=earlier), story("c", published=later))
    assert layout(database) == {"b": {"a", "b", "c"}}


def test_the_order_of_arrival_does_not_matter(database):
    for order in permutations(chain()):
        stock(database, *order)
        assert layout(database) == {"c": {"a", "b", "c"}}
        delete(database, *"abc")
    with database.reading() as connection:
        assert not connection.execute(select(reprint_keys)).all()


def test_a_group_falls_apart_without_the_story_that_joined_it(database):
    stock(database, *chain())
    stock(database, story("b", prose(99)))
    assert layout(database) == {"a": {"a"}, "b": {"b"}, "c": {"c"}}


@pytest.mark.parametrize("size", [3, 40])
def test_another_story_takes_over_from_a_deleted_original(database, size):
    names = [f"s{number:02}" for number in range(size)]
    stock(database, *(story(name, published=f"2026-12-03T08:{name[1:]}") for name in names))
    assert layout(database) == {"s00": set(names)}
    delete(database, "s00")
    assert layout(database) == {"s01": set(names[1:])}


def test_storing_a_story_again_changes_nothing(database):
    stock(database, story("a"), story("b"), story("c"))
    [again] = stock(database, story("a"))
    assert again.group == "a"
    assert layout(database) == {"a": {"a", "b", "c"}}


def test_a_reprint_is_found_among_many_with_one_footer_at_a_bounded_cost(database, monkeypatch):
    briefs = [story(f"s{number:02}", prose(number, 4) + prose("footer", 12)) for number in range(80)]
    stock(database, *briefs)
    read, statements, wording = [], [], groups.Wording
    monkeypatch.setattr(groups, "Wording", lambda text: read.append(text) or wording(text))
    event.listen(database.engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
    [copy] = stock(database, story("z", briefs[5].text))
    assert copy.group == "s05"
    assert len(read) <= 5
    assert sum("reprint_keys" in statement for statement in statements) == 2
    assert len(layout(database)) == 80


@pytest.mark.parametrize(("place", "largest_group"), [(0, 3), (8, 1)])
def test_a_page_of_nothing_but_the_footer_does_not_tie_a_site_together(database, place, largest_group):
    pages = [story(f"s{number}", prose(number, 3) + prose("footer", 12)) for number in range(8)]
    pages.insert(place, story("empty", prose("footer", 12)))
    stock(database, *pages)
    assert max(map(len, layout(database).values())) == largest_group


def test_many_sites_may_each_add_a_lead(database):
    copies = [story(f"s{number}", prose(number, 3) + REPORT, site=f"{number}.example") for number in range(5)]
    stock(database, *copies, story("first", published="2026-12-03"))
    assert list(layout(database)) == ["first"]


def test_one_site_may_reprint_itself_with_a_lead(database):
    stock(database, *(story(f"s{number}") for number in range(5)), story("z", prose(1, 3) + REPORT))
    assert len(layout(database)) == 1
