import pytest

import aocstore
from tests.cases import CASES


@pytest.fixture
def path(tmp_path):
    return tmp_path / "store.db"


@pytest.fixture
def store(path):
    with aocstore.open(path) as opened:
        yield opened


@pytest.fixture
def paper(store):
    """A store with the running example of the Hermes paper."""
    store.load(CASES["paper"].context())
    return store
