"""The spiders' arguments, checked. Each is given as `-a name=value` or as the setting NEWS_<NAME>."""

import difflib
import re
from collections.abc import Mapping
from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, NonNegativeInt, PositiveInt, ValidationError, field_validator

from newsspider.errors import BadInput

_EXPECTED = {
    "bool_parsing": "yes or no",
    "int_parsing": "a whole number",
    "greater_than": "1 or more",
    "greater_than_equal": "0 or more",
}


class StoryArguments(BaseModel):
    """Which pages count as wanted stories, and where they go."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, coerce_numbers_to_str=True)
    # Part of a crawl's stored name.
    identity: ClassVar[str] = "StoryArguments"

    library: str = "library"
    judge: Literal["auto", "suffix", "contains"] = "auto"
    words: tuple[str, ...] = ("新闻", "资讯")
    topic: str | None = None
    match: Literal["mention", "about"] = "mention"
    since: str | None = None
    until: str | None = None
    undated: bool = False
    images: bool = True
    attachments: bool = False
    rules: str | None = None
    limit: PositiveInt | None = None

    @field_validator("words", mode="before")
    @classmethod
    def _split_words(cls, value: Any) -> Any:
        words = re.findall(r"[^,，、;；\s]+", value) if isinstance(value, str) else value
        if not words:
            raise ValueError("one or more words, such as 新闻,资讯")
        return words

    @field_validator("library", "rules", mode="before")
    @classmethod
    def _path_as_text(cls, value: Any) -> Any:
        return str(value)

    @classmethod
    def parse(cls, given: Mapping[str, Any], settings: Mapping[Any, Any]) -> Self:
        """An empty value counts as not given, as when a shell variable is unset; so do Scrapyd's own."""
        values = {name: settings.get(f"NEWS_{name.upper()}") for name in cls.model_fields}
        values = {name: value for name, value in values.items() if value not in (None, "")}
        for name, value in given.items():
            value = value.strip() if isinstance(value, str) else value
            if name == "seeds" and value == "":
                raise BadInput("seeds is empty: give URLs, or a file of them")
            if not name.startswith("_") and (value not in (None, "") or name not in cls.model_fields):
                values[name] = value
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise BadInput(cls._explain(error.errors()[0])) from None

    @classmethod
    def _explain(cls, error: Mapping[str, Any]) -> str:
        name = str(error["loc"][0])
        if error["type"] == "extra_forbidden":
            close = difflib.get_close_matches(name.lower(), cls.model_fields, n=1)
            hint = (
                f"did you mean {close[0]}?" if close else f"there are {', '.join(sorted(cls.model_fields))}"
            )
            return f"unknown argument {name!r}; {hint}"
        context = error.get("ctx", {})
        expected = _EXPECTED.get(error["type"]) or context.get("expected") or context.get("error")
        return f"{name} must be {expected}, not {error['input']!r}" if expected else f"{name}: {error['msg']}"


class NewsArguments(StoryArguments):
    identity = "NewsArguments"

    seeds: str | list[str] | None = None
    scope: Literal["path", "host", "site", "web"] = "site"
    order: Literal["breadth", "depth", "best"] = "breadth"
    depth: NonNegativeInt | None = None
    render: Literal["auto", "yes", "no"] = "auto"
    refresh: str | None = None
    archive: bool = True


class BoardsArguments(StoryArguments):
    identity = "BoardsArguments"

    stories: bool = False
    archive: bool = True
