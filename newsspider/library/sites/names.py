"""What a site is called: by the user, else by the catalogue, else by its own pages, else by its host."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from sqlalchemy import Connection, select

from newsspider.config import catalogue
from newsspider.config.catalogue import name_key
from newsspider.library.sites.knowledge import Remember, recall
from newsspider.library.sites.schema import site_knowledge
from newsspider.library.sources.schema import sources
from newsspider.text.characters import fold
from newsspider.text.display import shortened
from newsspider.text.terminal import printable
from newsspider.urls import site_of
from newsspider.urls.hrefs import split

# A site's pairs of a source's address and its name. The site's own name has no address.
GIVEN = "given names"
# The names that some of its stories' pages gave it: the first of the latest runs.
DECLARED = "declared names"
VOTES = 9
LONGEST_NAME = 60


@dataclass(frozen=True)
class SiteNames:
    """Called with a site, it gives its name. No two sites have the same."""

    sites: Mapping[str, str] = field(default_factory=dict)
    sources: Mapping[str, str] = field(default_factory=dict)

    def __call__(self, site: str) -> str:
        outlet = catalogue.of_site(site)
        return self.sites.get(site) or (outlet.name if outlet else site)

    def byline(self, site: str, credit: str | None) -> str:
        """Who published a story, and whom they credit."""
        name = self(site)
        return f"{name} ({credit})" if credit and credit != name else name

    def of_source(self, url: str) -> str:
        outlet = catalogue.at(url)
        is_own_outlet = outlet and outlet != catalogue.of_site(site_of(url))
        return self.sources.get(url) or (outlet.name if outlet and is_own_outlet else self(site_of(url)))

    def site_called(self, name: str) -> str | None:
        """Also by one of the catalogue's other names."""
        if not (key := name_key(name)):
            return None
        site = next((site for site, own in self.sites.items() if name_key(own) == key), None)
        outlet = catalogue.called(name)
        return site or (site_of(outlet.url) if outlet else None)


def site_names(connection: Connection) -> SiteNames:
    """All of them, for one or two queries. Read them once for a page or a message."""
    rows = connection.execute(
        select(site_knowledge).where(site_knowledge.c.subject.in_((GIVEN, DECLARED)))
    ).all()
    given = {row.site: dict(row.value) for row in rows if row.subject == GIVEN}
    followed = defaultdict(list)
    for url in connection.scalars(select(sources.c.url).order_by(sources.c.number)) if given else ():
        followed[site_of(url)].append(url)
    own = {site: name for site, names in given.items() if (name := _given_name(site, names, followed[site]))}
    declared = {
        row.site: name
        for row in rows
        if row.subject == DECLARED and row.site not in own and not catalogue.of_site(row.site)
        if (name := _most_declared(row.value))
    }
    of_sources = {url: name for names in given.values() for url, name in names.items() if url}
    return SiteNames(_told_apart(own, declared), of_sources)


def give(connection: Connection, site: str, name: str, source: str = "") -> None:
    """To the site, or to its source at that address. An empty name takes the user's away."""
    names = dict(recall(connection, site, GIVEN) or ()) | {source: tidied(name)}
    Remember(site, GIVEN, [[url, name] for url, name in names.items() if name]).apply(connection)


@dataclass(frozen=True, slots=True)
class Declare:
    """One story's page has called its site so."""

    site: str
    name: str

    def apply(self, connection: Connection) -> None:
        votes = [*(recall(connection, self.site, DECLARED) or ()), tidied(self.name)]
        Remember(self.site, DECLARED, votes[-VOTES:]).apply(connection)


def tidied(name: str) -> str:
    return shortened(" ".join(printable(name).split()), LONGEST_NAME)


def _given_name(site: str, names: dict[str, str], followed: list[str]) -> str | None:
    """One section's name is not its site's, unless nothing else of the site is followed."""
    homes = (
        names[url]
        for url in names
        if split(url)[1].removeprefix("www.") == site.removeprefix("www.") and split(url)[2] == "/"
    )
    common = {names.get(url) for url in followed or names}
    return names.get("") or next(homes, None) or (common.pop() if len(common) == 1 else None)


def _most_declared(votes: list[str]) -> str:
    """Where each page says another, they are rather its sections or its authors."""
    name, count = Counter(votes or [""]).most_common(1)[0]
    return name if 2 * count > len(votes) else ""


def _told_apart(given: dict[str, str], declared: dict[str, str]) -> dict[str, str]:
    """Any page may call itself 新华网, so a name that could pass for another's is shown with the host."""
    names = given | declared
    uses, users_own = (Counter(map(name_key, some.values())) for some in (names, given))

    def is_shared(site: str, name: str) -> bool:
        if site in declared:
            return uses[name_key(name)] > 1 or _could_mislead(name)
        outlet = catalogue.called(name)
        is_outlets = outlet and outlet.name == name and outlet != catalogue.of_site(site)
        return bool(is_outlets) or users_own[name_key(name)] > 1

    return {site: f"{name} ({site})" if is_shared(site, name) else name for site, name in names.items()}


@lru_cache(maxsize=4096)
def _could_mislead(name: str) -> bool:
    """As 人民网·时政 and people.com.cn could."""
    return "." in fold(name) or catalogue.is_named_in(name)
