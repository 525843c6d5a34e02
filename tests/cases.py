"""Small contexts with known orders, and the real data sets when they are at hand."""

import json
import os
from pathlib import Path
from typing import NamedTuple

import pytest

import aocstore

ROOT = Path(__file__).parent.parent
DATA = ROOT.parent / "shared" / "data"
EXPECTED = json.loads((DATA / "expected.json").read_text()) if DATA.is_dir() else {}
needs_data = pytest.mark.skipif(not EXPECTED, reason="the real data sets are not at hand")
THOROUGH = os.environ.get("HYPOTHESIS_PROFILE") == "thorough"
# The largest take seconds in each test, so they are left to the thorough profile.
REAL_FILES = [name for name in EXPECTED if THOROUGH or EXPECTED[name]["objects"] < 50_000]


class Case(NamedTuple):
    rows: dict
    declared: list
    concepts: int
    edges: int
    digest: str

    def context(self):
        return aocstore.Context(self.rows, attributes=self.declared)


def rows_of(text):
    """Read `g:ab h:` as an object g with attributes a and b, and an object h with none."""
    return {name: list(row) for name, row in (word.split(":") for word in text.split())}


def _numbered(count, positions):
    return {f"g{i}": [f"m{j}" for j in positions(i)] for i in range(count)}


def _contranominal(n):
    return _numbered(n, lambda i: [j for j in range(n) if j != i])


def _ring(n):
    return _numbered(n, lambda i: [i, (i + 1) % n])


def _case(rows, concepts, edges, digest, declared=()):
    rows = rows_of(rows) if isinstance(rows, str) else rows
    return Case(rows, list(declared), concepts, edges, digest)


_TWENTY = [f"m{j}" for j in range(20)]
_NUMERIC = {"007": ["1", "1.0"], "7": ["1", "01"], "NA": ["null"], "nan": ["null", "1"]}
_AWKWARD = {
    'say "hi"': ["a,b", "x;y"],
    "two\nlines": ["a,b", "<p> & <q>"],
    "C:\\tmp\\": ["{u|v}", "x;y"],
    "\u00e9": ["a,b"],
    "e\u0301": ["{u|v}"],
}

CASES = {
    # The running example of Berry et al., "Hermes", 2014.
    "paper": _case(
        "1:acdeg 2:aefg 3:abcdfg 4:cf 5:d 6:cd 7:aeg 8:aefg", 10, 12, "75f9ee1aeed7162d"
    ),
    "nothing": _case("", 0, 0, "a683096011db3975"),
    "no objects": _case("", 1, 0, "a1f2c3a3cdd41d07", "ab"),
    "no attributes": _case("g: h:", 1, 0, "d3c40ee4313d9973"),
    "full column": _case("g:ab h:ac k:a", 3, 2, "94460d03382aefcb"),
    "all rows equal": _case("g:abc h:abc k:abc", 1, 0, "5254098a6701db2f"),
    "one long row": _case({"g": [f"m{j}" for j in range(40)]}, 1, 0, "d4cce0d78f83aa12"),
    "no top or bottom": _case("g:a h:b", 2, 0, "8a202140ab8f121c"),
    "top and bottom": _case("g:a h:b k:", 4, 4, "5b4bbbe3f9c713e1", "z"),
    "no crosses": _case(_numbered(20, lambda i: []), 2, 1, "734c48c44c243598", _TWENTY),
    "equal rows": _case("g:ab h:ab k:ab p:ac q:a", 3, 2, "3850da8ba7b75d8e"),
    "last of equal rows": _case("k:ab p:ac q:a", 3, 2, "817ae07c6f1f0b58"),
    "unused but declared": _case("p:ac q:a", 3, 2, "2fb4ace0575fbd80", "b"),
    "unused and gone": _case("p:ac q:a", 2, 1, "2abe459d36baab55"),
    "unlabelled meet": _case("g:abc h:abd k:a p:b", 4, 4, "d0efdef6f2995688"),
    "its transpose": _case("a:ghk b:ghp c:g d:h", 4, 4, "cb4b9d7f73abf60a"),
    "contranominal 10": _case(_contranominal(10), 20, 90, "6ff88735877f3fad"),
    "contranominal 30": _case(_contranominal(30), 60, 870, "137eefa009676f5c"),
    "ring 64": _case(_ring(64), 128, 128, "50eb3d70f0881404"),
    "ring 65": _case(_ring(65), 130, 130, "1ba477a56e2a81f4"),
    "ring 128": _case(_ring(128), 256, 256, "ba5f55444ec57bd4"),
    "ring 129": _case(_ring(129), 258, 258, "06b14dde2591d60f"),
    "chain": _case(_numbered(1200, lambda i: range(i + 1)), 1200, 1199, "f0dd96aee5a474b7"),
    "overlap": _case("g:a h:ab k:b", 3, 2, "bd8ba4b87cf7293d"),
    "names like numbers": _case(_NUMERIC, 5, 4, "be5985275b6774b8"),
    "shared names": _case("a:b b:ab c:c", 3, 1, "783a429fbe4cb48d"),
    "awkward names": _case(_AWKWARD, 6, 5, "ee9646e3a75e230b"),
    "words": _case({"g": ["milk"], "h": ["milk", "mild"]}, 2, 1, "333bb644fabe16c3"),
}
