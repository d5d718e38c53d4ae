"""Words in the user's language. The source is in English, and the catalogue `zh.po` has the Chinese."""

import io
from dataclasses import dataclass, field
from functools import cache
from gettext import GNUTranslations, NullTranslations
from importlib.resources import files

from newsspider.errors import NewsError
from newsspider.text.reasons import Words, words_of

LANGUAGES = {"zh": "中文", "en": "English"}


class Phrase(str):
    """English words that are written in one place and translated in another, as in a table or an error."""


@dataclass(frozen=True)
class Translator:
    """A test finds the literal text in calls of `t`, `tn` and `Phrase`, and fails if it is not translated."""

    language: str

    def t(self, text: str, /, **values: object) -> str:
        return self._fill(_catalogue(self.language).gettext(text) if text else "", values)

    def tn(self, one: str, many: str, n: int, /, **values: object) -> str:
        return self._fill(_catalogue(self.language).ngettext(one, many, n), values | {"n": n})

    def reason(self, reason: str) -> str:
        """Of a code, or of its `Words`."""
        return words_of(reason.code if isinstance(reason, Words) else reason, self.t)

    def error(self, error: NewsError) -> str:
        return self.t(error.template, **error.values)

    def _fill(self, text: str, values: dict[str, object]) -> str:
        return text.format(**{name: self._value(value) for name, value in values.items()}) if values else text

    def _value(self, value: object) -> object:
        if isinstance(value, NewsError):
            return self.error(value)
        if isinstance(value, Words):
            return self.reason(value)
        return self.t(value) if isinstance(value, Phrase) else value


@cache
def _catalogue(language: str) -> NullTranslations:
    """Compiled in memory, so that neither a checkout nor an egg needs a build step."""
    if language == "en":
        return NullTranslations()
    from babel.messages import mofile, pofile

    compiled = io.BytesIO()
    with files("newsspider.text").joinpath(f"{language}.po").open("rb") as source:
        mofile.write_mo(compiled, pofile.read_po(source))
    compiled.seek(0)
    return GNUTranslations(compiled)


@dataclass(frozen=True)
class Remark:
    template: Phrase
    values: dict[str, object] = field(default_factory=dict)

    def say(self, language: str) -> str:
        return Translator(language).t(self.template, **self.values)

    def __str__(self) -> str:
        return self.say("en")
