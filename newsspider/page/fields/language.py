"""The language of a story, from its text; what the page declares only settles what the text leaves open."""

import re

from newsspider.page.document import Document
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.metadata import Metadata

SAMPLE = 400

_HAN = lazy_regex("[\u3400-\u9fff]+")
_KANA = lazy_regex("[\u3041-\u30fa]+")
_BEYOND_LATIN = lazy_regex("[\u0370-\u1dff\u3041-\ud7af]")
_LATIN_WORD = lazy_regex("[a-z\xdf-\u024f]+")
# A script, and the languages written in it, the commonest first.
_SCRIPTS = {
    lazy_regex(f"[{characters}]+"): languages.split()
    for characters, languages in {
        "\uac00-\ud7af": "ko",
        "\u0400-\u04ff": "ru uk bg sr mk be kk mn ky tg",
        "\u0600-\u06ff": "ar fa ur ug ps ku kk",
        "\u0900-\u097f": "hi mr ne",
        "\u0980-\u09ff": "bn as",
        "\u0b80-\u0bff": "ta",
        "\u0e00-\u0e7f": "th",
        "\u0f00-\u0fff": "bo dz",
        "\u0590-\u05ff": "he yi",
        "\u0370-\u03ff": "el",
    }.items()
}
_COMMON_WORDS = {
    "en": "the and of to that with was for is has from said",
    "de": "der die und das nicht mit den von ist ein für auf",
    "fr": "le les des et une est dans pour du qui au sur",
    "es": "el los las del y una por con para que se su",
    "pt": "os do da não uma com para que em ao dos foi",
    "it": "il di che della per una con non gli è nel sono",
    "nl": "het een van en dat niet op voor zijn met ook is",
    "pl": "w się nie na że z do jest przez oraz po dla",
    "tr": "ve bir bu için ile olarak çok daha olan sonra dedi göre",
    "id": "yang dan di dengan untuk ini itu dari tidak pada akan dalam",
    "vi": "và các là có trong cho không đã này khi theo công",
}
_LANGUAGES_OF = {
    word: [language for language, common in _COMMON_WORDS.items() if word in common.split()]
    for word in " ".join(_COMMON_WORDS.values()).split()
}
_LANGUAGE_TAG = lazy_regex(r"\s*([a-z]{2,3})(?![a-z])")


def find_language(document: Document, metadata: Metadata, text: str) -> str | None:
    """An ISO 639 code without a region, such as `zh`."""
    sample = text[:SAMPLE].lower()
    declared = _declared(document, metadata)
    words = _LATIN_WORD.findall(sample)
    if _BEYOND_LATIN.search(sample):
        han, kana = _count(_HAN, sample), _count(_KANA, sample)
        if han + kana > len(words):
            return "ja" if kana * 5 > han else "zh"
        for script, languages in _SCRIPTS.items() if len(words) * 12 < len(sample) else ():
            if _count(script, sample) > 3 * len(words):
                return declared if declared in languages else languages[0]
    return _by_common_words(words, declared)


def _declared(document: Document, metadata: Metadata) -> str | None:
    root = document.tree.root
    tag = (root and root.attributes.get("lang")) or metadata.metas.get("content-language")
    match = _LANGUAGE_TAG.match((tag or metadata.metas.get("og:locale", "")).lower())
    return match[1] if match else None


def _count(script: re.Pattern[str], sample: str) -> int:
    return sum(map(len, script.findall(sample)))


def _by_common_words(words: list[str], declared: str | None) -> str | None:
    hits = dict.fromkeys(_COMMON_WORDS, 0)
    for word in filter(_LANGUAGES_OF.__contains__, words):
        for language in _LANGUAGES_OF[word]:
            hits[language] += 1
    best = max(hits, key=hits.__getitem__)
    if declared in hits:
        return best if hits[best] > 2 * hits[declared] + 2 else declared
    if declared in (None, "zh"):
        return best if hits[best] >= 2 else declared
    # Neighbouring languages share words, so only English overrules a language that has no list here.
    return best if best == "en" and hits[best] * 7 > len(words) else declared
