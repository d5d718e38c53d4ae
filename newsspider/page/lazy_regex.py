"""Patterns that are compiled when first used. Compiling them all would be most of the time of an import."""

import re
from typing import Any, cast


def lazy_regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    return cast("re.Pattern[str]", _LazyPattern(pattern, flags))


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self._source = pattern, flags

    def __getattr__(self, name: str) -> Any:
        """Called once for each method, which is then found on the instance."""
        method = getattr(re.compile(*self._source), name)
        setattr(self, name, method)
        return method
