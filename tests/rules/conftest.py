import pickle

import pytest

from newsspider.rules import load_rules


@pytest.fixture
def load(tmp_path):
    """Rules from TOML text, as a worker process gets them."""

    def load(text):
        (tmp_path / "rules.toml").write_text(text, "utf-8")
        return pickle.loads(pickle.dumps(load_rules(str(tmp_path / "rules.toml"))))

    return load


@pytest.fixture
def site(load):
    return lambda keys: load(f'[[site]]\nmatch = "a.example"\n{keys}').sites[0]


@pytest.fixture
def board(load):
    def board(keys, url='"http://www.a.example/rank/"'):
        return load(f'[[board]]\nname = "hot"\nurl = {url}\n{keys}').boards[0]

    return board
