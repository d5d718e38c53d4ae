"""A sentence that is worked out in one place, and shown in the user's language in another."""

from dataclasses import dataclass, field

from newsspider.text.translation import Phrase, Translator


@dataclass(frozen=True)
class Wording:
    template: Phrase
    values: dict[str, object] = field(default_factory=dict)

    def say(self, language: str) -> str:
        return Translator(language).t(self.template, **self.values)

    def __str__(self) -> str:
        return self.say("en")
