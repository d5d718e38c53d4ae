"""How much a text looks like a language that is written in a given encoding."""

import re
import struct
from collections import Counter
from functools import cache

_CHINESE = (
    "的一是不了在人有我他这个们中来上大为和国地到以说时要就出会可也你对生能而子那得于着下自之年过发后作里用道行所"
    "然家种事成方多经么去法学如都同现当没动面起看定天分还进好小部其些主样理心本前开但因只从想实日民新闻记者报市公"
    "工业网政府全月长点关与将省区建设展文首页正内容标题产济资讯消息"
    "這個們來為國說時會對於著過發後裡種經麼學現當沒動還進樣開從實聞記報業網長點關與將區設頁內標題產濟資訊台灣"
    "，。、：“”「」（）"
)
_JAPANESE = (
    "のにはをたがでてとしれさいるかなもすまっらりうこくんきあンースルトイラリクッ日本年月人会国大東京、。「」"
)
_KOREAN = "이다는의에을를하고가지한로기사서은도리자대시어인정수있했국일들해나보전부스뉴제상으과것니라장원주적"

# For each encoding with two bytes a character: its commonest characters, and the codecs and byte ranges
# of the few thousand that its standard lists as everyday ones.
_EVERYDAY_CHINESE = (("gb2312", 0xA1A1, 0xA3FE), ("gb2312", 0xB0A1, 0xD7F9), ("big5", 0xA140, 0xC67E))
_EVERYDAY_JAPANESE = (("euc_jp", 0xA1A1, 0xA5F6), ("euc_jp", 0xB0A1, 0xCFD3))
_EVERYDAY_KOREAN = (("euc_kr", 0xA1A1, 0xA3FE), ("euc_kr", 0xB0A1, 0xC8FE))
WIDE = {
    "gb18030": (_CHINESE, _EVERYDAY_CHINESE),
    "big5hkscs": (_CHINESE, _EVERYDAY_CHINESE),
    "cp932": (_JAPANESE, _EVERYDAY_JAPANESE),
    "euc_jp": (_JAPANESE, _EVERYDAY_JAPANESE),
    "cp949": (_KOREAN, _EVERYDAY_KOREAN),
}

_WESTERN = (
    "äöüß",
    "àâçèéêëîïôùûœ",
    "áéíñóúü",
    "àáâãçéêíóôõú",
    "àèéìòù",
    "åäöé",
    "æøåé",
    "áæðéíóöúýþ",
    "äõöüšž",
)
_CENTRAL = ("ąćęłńóśźż", "áčďéěíňóřšťúůýž", "áäčďéíľňóôšťúýž", "áéíóöőúüű", "ăâîşţ", "čćđšž")
_CYRILLIC = "оеаинтсрвлкмдпуяі"
# For each encoding with one byte a character: the accented letters of each language, where it is for Latin
# script, or else the commonest letters.
LATIN = {
    "cp1252": _WESTERN,
    "cp1250": _CENTRAL,
    "iso8859_2": _CENTRAL,
    "cp1254": ("âçğıİöşü",),
    "cp1257": ("ąčęėįšųūž", "āčēģīķļņšūž", "äõöüšž", "åäæöøé"),
}
OTHER_SCRIPTS = {
    "cp1251": _CYRILLIC,
    "koi8_r": _CYRILLIC,
    "cp866": _CYRILLIC,
    "iso8859_5": _CYRILLIC,
    "cp1253": "αοετινσςηρπκμυάέί",
    "cp1255": "יוהלאמרתבשנעםד",
    "cp1256": "اليمونرتبةعدسف",
    "cp874": "านรอกเง่้มยัวดทีิลตสะ",
}

_PUNCTUATION = frozenset("\xa0‘’‚“”„«»–—…•·©®°€£§™¡¿")
_HIGH_RUN = re.compile(rb"[\x80-\xff]+")


def likeness(sample: bytes, codec: str) -> float:
    """About 0.7 or more for the right codec, and well under it for a wrong one."""
    counts = Counter(sample.decode(codec, "replace"))
    counts = Counter({character: count for character, count in counts.items() if not character.isascii()})
    errors = counts["\ufffd"] / (counts.total() or 1)
    if codec in WIDE:
        commonest, ranges = WIDE[codec]
        share = 0.55 * _share(counts, _everyday(ranges)) + 0.7 * min(_share(counts, commonest), 0.5)
        return share * (1 - 0.5 * _share_of_accents(sample)) - 2 * errors
    letters = Counter(
        {character: count for character, count in counts.items() if character not in _PUNCTUATION}
    )
    in_words = _share_in_long_runs(sample)
    if codec in OTHER_SCRIPTS:
        return _share(letters, OTHER_SCRIPTS[codec]) * min(2 * in_words, 1) - 2 * errors
    if not letters:
        return 0.8
    if codec in LATIN:
        fit = max(_share(letters, alphabet + alphabet.upper()) for alphabet in LATIN[codec])
        return 0.8 * fit * (1 - in_words) - 2 * errors
    # An encoding that is only ever declared, never guessed.
    return 0.65 * _share(letters, "".join(filter(str.isalpha, letters))) - 2 * errors


def _share(counts: Counter[str], wanted: str | frozenset[str]) -> float:
    return sum(count for character, count in counts.items() if character in wanted) / (counts.total() or 1)


def _share_in_long_runs(sample: bytes) -> float:
    """Accented letters come in ones and twos; other scripts make whole words of such bytes."""
    runs = [len(run) for run in _HIGH_RUN.findall(sample)]
    return sum(run for run in runs if run > 3) / (sum(runs) or 1)


def _share_of_accents(sample: bytes) -> float:
    """Bytes in the middle of a Latin word."""
    return len(re.findall(rb"[a-z]{2}[\x80-\xff]{1,2}[a-z]", sample)) / (len(_HIGH_RUN.findall(sample)) or 1)


@cache
def _everyday(ranges: tuple[tuple[str, int, int], ...]) -> frozenset[str]:
    """Zero bytes part the codes, so that an invalid one does not swallow the next."""
    tables = (
        struct.pack(f">{last - first + 1}I", *range(first, last + 1)).decode(codec, "ignore")
        for codec, first, last in ranges
    )
    return frozenset("".join(tables))
