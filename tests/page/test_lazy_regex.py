import re

import pytest

from newsspider.page.lazy_regex import lazy_regex


def test_it_works_as_the_compiled_pattern_does():
    pattern = lazy_regex("a+", re.I)
    assert pattern.findall("aA b a") == ["aA", "a"]
    assert pattern.sub("-", "bAa") == "b-"


def test_nothing_is_compiled_before_the_first_use():
    pattern = lazy_regex("(")
    with pytest.raises(re.error):
        pattern.search("")
