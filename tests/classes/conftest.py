import textwrap

import pytest

import aocstore
from aocstore import classes


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        content = text if isinstance(text, bytes) else textwrap.dedent(text).encode()
        (folder / path).write_bytes(content)


@pytest.fixture
def store(tmp_path):
    with aocstore.open(tmp_path / "s.db") as opened:
        yield opened


@pytest.fixture
def findings(store, tmp_path):
    """Scan the package `p` with these modules, and give all its findings."""

    def scanned(m="", **modules):
        files = {"__init__": "", "m": m, **modules}
        write(tmp_path, {f"p/{name}.py": text for name, text in files.items()})
        assert classes.scan(store, tmp_path / "p").skipped == []
        return classes.suggest(store, min_score=0)

    return scanned
