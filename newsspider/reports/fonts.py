"""The Chinese letters that a document carries with it, for machines that have none."""

import string

import uharfbuzz
from noto_cjk_sans_otc import FONT_PATH

FAMILY = "Noto Sans CJK SC"
_PLACE_IN_COLLECTION = 2
_FIRST_OF_CJK = "\u2e80"


def font_for(text: str) -> bytes | None:
    """An OpenType font of these characters and ASCII. None if any machine has their scripts."""
    if max(text, default="") < _FIRST_OF_CJK:
        return None
    wanted = uharfbuzz.SubsetInput()
    wanted.unicode_set.update({*map(ord, text + string.printable)})
    wanted.layout_feature_tag_set.clear()  # Each region's forms would come too.
    wanted.flags = uharfbuzz.SubsetFlags.NO_HINTING
    return uharfbuzz.subset(uharfbuzz.Face(FONT_PATH.read_bytes(), _PLACE_IN_COLLECTION), wanted).blob.data
