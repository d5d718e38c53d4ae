import random

from newsspider.search.signatures import probes, signature


def may_have(bits, phrase):
    return all(int.from_bytes(bits, "little") >> probe % (8 * len(bits)) & 1 for probe in probes(phrase))


def test_no_phrase_is_missed_and_few_are_imagined():
    chance = random.Random(1)
    words = [*(chr(0x4E00 + n) for n in range(300)), "a", "ai", "said", "𠀀", ","]
    tokens = chance.choices(words, k=1500)
    text = f" {' '.join(tokens)} "
    bits = signature(text)
    assert all(may_have(bits, " ".join(tokens[at : at + chance.randint(1, 7)])) for at in range(1500))
    absent = [pair for _ in range(2000) if f" {(pair := ' '.join(chance.sample(words, 2)))} " not in text]
    assert sum(may_have(bits, pair) for pair in absent) < 0.06 * len(absent)


def test_stored_bits_never_change():
    assert signature(" 经 济 ai ").hex() == "0d4958710c"
