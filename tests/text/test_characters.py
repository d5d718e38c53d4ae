import hashlib
import sys

import pytest

from newsspider.text.characters import fold

EVERY_CHARACTER = "".join(map(chr, range(sys.maxunicode + 1)))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("臺灣半導體產業", "台湾半导体产业"),
        ("他說着話，裏面", "他說著話，裡面"),
        ("乾燥 回覆 憑藉 什麼 衞生", "干燥 回复 凭借 什么 卫生"),
        ("ＡＩ　５Ｇ，（新）", "ai 5g,(新)"),
        ("ΟΔΟΣ İstanbul STRAẞE", "οδος istanbul straße"),
        ("O’Brien 約翰・史密斯", "o'brien 约翰·史密斯"),
        ("\uf90a\u2f08", "金人"),
    ],
)
def test_forms_of_one_text_fold_alike(one, other):
    assert fold(one) == fold(other)


@pytest.mark.parametrize("text", ["沈阳的大象很像画", "ai² ①", "café…"])
def test_what_is_already_plain_stays(text):
    assert fold(text) == text


def test_every_character_folds_to_one_that_folds_no_further():
    folded = fold(EVERY_CHARACTER)
    assert len(folded) == len(EVERY_CHARACTER)
    assert fold(folded[:0x32000]) == folded[:0x32000]


def test_folding_is_as_stored_indexes_have_it():
    folded = fold(EVERY_CHARACTER[:0x250] + EVERY_CHARACTER[0x3000:0x3100] + EVERY_CHARACTER[0x4E00:0x9FA6])
    assert hashlib.sha1(folded.encode()).hexdigest()[:12] == "3be10658beaa"


def test_a_character_folds_in_a_long_text_as_it_does_alone():
    characters = EVERY_CHARACTER[:0x21000]
    assert fold("-".join(characters)) == "-".join(map(fold, characters))
