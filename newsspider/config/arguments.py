"""The spiders' arguments, checked. Each is given as `-a name=value` or as the setting NEWS_<NAME>."""

import difflib
import re
from collections.abc import Mapping
from typing import Any, ClassVar, Literal, Self, get_args, get_origin

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveInt,
    ValidationError,
    field_validator,
)

from newsspider.errors import BadInput

Render = Literal["auto", "yes", "no"]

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
    # Those that this spider does not take, since its sources and topics are stored.
    from_library: ClassVar[tuple[str, ...]] = ()

    library: str = Field("library", description="the folder that holds everything collected")
    judge: Literal["auto", "suffix", "contains"] = Field(
        "auto", description="how a story is told from other pages"
    )
    words: tuple[str, ...] = Field(
        ("新闻", "资讯"), description="the title words; 百科 collects encyclopedia entries"
    )
    topic: str | None = Field(
        None, description="a topic such as '芯片 出口 -股价', or a file of named topics"
    )
    match: Literal["mention", "about"] = Field("mention", description="how `topic` is applied")
    since: str | None = Field(None, description="the first day of publication, such as 2026-03-05 or 30d")
    until: str | None = Field(None, description="the last day of publication")
    undated: bool = Field(False, description="keep undated stories when `since` or `until` is given")
    images: bool = Field(True, description="save pictures")
    attachments: bool = Field(False, description="save a story's PDF and Office files")
    rules: str | None = Field(
        None, description="a file or folder of site rules and boards, which then stay with the library"
    )
    limit: PositiveInt | None = Field(None, description="stop after this many new stories")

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
        values = {name: settings.get(f"NEWS_{name.upper()}") for name in cls.names()}
        values = {name: value for name, value in values.items() if value not in (None, "")}
        for name, value in given.items():
            if name in cls.from_library:
                raise BadInput(f"{name} is no argument of watch; use the commands `sources` and `topics`")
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
    def names(cls) -> list[str]:
        return [name for name in cls.model_fields if name not in cls.from_library]

    @classmethod
    def describe(cls, name: str) -> str:
        """One line for `--help`."""
        field = cls.model_fields[name]
        if field.annotation is bool:
            return f"{field.description}: {'yes (default) or no' if field.default else 'yes or no (default)'}"
        if get_origin(field.annotation) is Literal:
            choices = (
                choice + " (default)" * (choice == field.default) for choice in get_args(field.annotation)
            )
            return f"{field.description}: {', '.join(choices)}"
        return str(field.description)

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

    seeds: str | list[str] | None = Field(
        None, description="URLs, or a file of them; by default, major portals"
    )
    scope: Literal["path", "host", "site", "web"] = Field(
        "site", description="how far from a seed links lead"
    )
    order: Literal["breadth", "depth", "best"] = Field("breadth", description="which links come first")
    depth: NonNegativeInt | None = Field(None, description="link hops from a seed; 3 by default, 0 for any")
    render: Render = Field("auto", description="when a browser is used")
    refresh: str | None = Field(None, description="recheck the stories of this long, such as 2d")
    archive: bool = Field(True, description="keep the raw pages")


class BoardsArguments(StoryArguments):
    identity = "BoardsArguments"

    stories: bool = Field(False, description="also collect the stories that the rows link to")
    archive: bool = Field(True, description="keep the raw pages")


class WatchArguments(StoryArguments):
    identity = "WatchArguments"
    from_library = ("topic", "match", "since", "until", "limit")

    undated: bool = Field(True, description="keep undated stories")
    recheck: bool = Field(True, description="look at stored stories again, for edits and take-downs")
    render: Render = Field("auto", description="when a browser is used")
    archive: bool = Field(True, description="keep the raw pages")
