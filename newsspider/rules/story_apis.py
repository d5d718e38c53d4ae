"""A rule's `api`: a story whose page is a shell, and whose text a script fetches as JSON."""

import re
from typing import Annotated, Self
from urllib.parse import quote, unquote

from pydantic import model_validator

from newsspider.rules.list_requests import ListRequest, filled_body
from newsspider.rules.values import ANY_ORIGIN, Table, Text, address_or_path, from_text
from newsspider.urls import address_of
from newsspider.urls.hrefs import split

_GAP = re.compile(r"\{([a-z_]+)\}")
# Letters that no step in making an address changes.
_STAND_IN = re.compile(r"x9gap([a-z_]+?)pag9x")


class StoryApi(Table):
    # All three may hold gaps such as {id}, which stand for the same in each.
    page: Annotated[str, from_text(address_or_path)]
    url: Annotated[str, from_text(address_or_path)]
    post: Text | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        known, needed = _GAP.findall(self.page), _GAP.findall(f"{self.url} {self.post}")
        if not needed or not set(needed) <= set(known):
            raise ValueError("page must have a gap such as {id}, and url or post the same one")
        if len(_STAND_IN.findall(_written(self.page))) != len(known):
            raise ValueError("a gap in page stands in a part of the address that is not kept")
        return self

    def is_page(self, url: str) -> bool:
        return _gaps_in(url, self.page) is not None

    def request_for(self, page_url: str) -> ListRequest | None:
        """None if this is no story's page."""
        gaps = _gaps_in(page_url, self.page)
        url = gaps and _filled(self.url, gaps, page_url)
        if not gaps or not url:
            return None
        post = self.post
        for name, value in gaps.items():
            post = post and filled_body(post, f"{{{name}}}", unquote(value))
        return ListRequest(url, post)

    def page_for(self, url: str) -> str | None:
        """For a list that gives the API's addresses."""
        gaps = None if self.post else _gaps_in(url, self.url)
        return _filled(self.page, gaps, url) if gaps and gaps.keys() >= set(_GAP.findall(self.page)) else None


def _written(template: str) -> str:
    return address_of(ANY_ORIGIN, _GAP.sub(r"x9gap\1pag9x", template)) or ""


def _gaps_in(url: str, template: str) -> dict[str, str] | None:
    """A link may carry further parameters."""
    written = _written(template)
    authority = split(written)[1]
    host = "[^/]+" if written.startswith(ANY_ORIGIN) else re.escape(authority)
    rest = written.partition(authority)[2]
    pattern = "([^/?&#]{1,200}?)".join(map(re.escape, _STAND_IN.split(rest)[::2]))
    found = re.fullmatch(f"https?://{host}{pattern}(?:[?&].*)?", url)
    return dict(zip(_STAND_IN.findall(rest), found.groups(), strict=True)) if found else None


def _filled(template: str, gaps: dict[str, str], base_url: str) -> str | None:
    return address_of(base_url, _GAP.sub(lambda gap: quote(gaps[gap[1]], safe="%"), template))
