"""A Bloom filter of the search tokens in a story, and of their pairs. It rules most stories out of a search.

Libraries hold these bits: to change them is to change the library's format.
"""

import numpy as np
from numpy.typing import NDArray

# With these, three in a hundred absent features seem to be present.
_BITS_A_FEATURE = 8
_PROBE_SHIFTS = np.array([[0], [21], [42]], np.uint64)
_PROBE_MASK = np.uint64(2**21 - 1)
# It must fit a database page. Longer stories fill it up, and so are ruled out less often.
_MOST_BITS = 8 * 6000
_FEATURES_PROBED = 4
_CODE_POINT_BITS = np.uint64(21)

Hashes = NDArray[np.uint64]


def signature(tokens: str) -> bytes:
    """`tokens` are separated by single blanks, with one at either end. A byte's lowest bit comes first."""
    features = np.sort(_features(tokens))
    features = features[np.append(True, features[1:] != features[:-1])]
    bits = np.zeros(min(len(features) * _BITS_A_FEATURE, _MOST_BITS), np.bool_)
    bits[_probes(features) % len(bits)] = True
    return np.packbits(bits, bitorder="little").tobytes()


def probes(phrase: str) -> list[int]:
    """A story that has the phrase has these bits set, each taken modulo the length of its signature."""
    return _probes(_features(f" {phrase} ")[:_FEATURES_PROBED]).ravel().tolist()


def _features(tokens: str) -> Hashes:
    """Pairs come first, as they are the rarer."""
    codes = np.frombuffer(tokens.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.uint64)
    neighbours = _mix(codes[:-1] << _CODE_POINT_BITS | codes[1:])
    singles = np.add.reduceat(neighbours, np.flatnonzero(codes[:-1] == ord(" ")))
    return np.concatenate([_mix(singles[:-1] * np.uint64(3) + singles[1:]), singles])


def _probes(features: Hashes) -> NDArray[np.int32]:
    return (features >> _PROBE_SHIFTS & _PROBE_MASK).astype(np.int32)


def _mix(values: Hashes) -> Hashes:
    """The finaliser of SplitMix64."""
    values = (values ^ values >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ values >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return values ^ values >> np.uint64(31)
