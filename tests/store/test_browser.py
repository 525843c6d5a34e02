import random
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import aocstore

names = st.sampled_from(["a", "A", "ab", "bA", "ß", "SS", "é", "É%", "\uffff", "😀"])
rows = st.dictionaries(names, st.frozensets(names, max_size=4))
small = st.integers(0, 4)


def paged(items, offset=0, limit=3):
    return {"total": len(items), "items": items[offset : offset + limit]}


def briefs(concepts):
    ranked = sorted(concepts, key=lambda c: (-len(c.own_attributes), -len(c.own_objects), c.id))
    return [
        {
            "id": concept.id,
            "own_objects": paged(sorted(concept.own_objects)),
            "own_attributes": paged(sorted(concept.own_attributes)),
            "intent_size": len(concept.intent),
            "parents": sorted(parent.id for parent in concept.parents),
        }
        for concept in ranked
    ]


@settings(max_examples=settings().max_examples // 3)
@given(
    rows, st.frozensets(names, max_size=1), st.frozensets(names, max_size=2), small, small, names
)
def test_pages_are_cut_from_the_whole_answers(rows, declared, wanted, offset, limit, text):
    with TemporaryDirectory() as folder, aocstore.open(Path(folder, "s.db")) as store:
        browser = store.browser
        store.load(aocstore.Context(rows, declared))
        poset = store.poset()
        for concept in poset:
            details = browser.concept(concept.id, offset, limit, limit, offset, offset)
            for field in ("extent", "intent", "own_objects", "own_attributes"):
                assert details[field] == paged(sorted(getattr(concept, field)), offset, limit)
            for field in ("parents", "children"):
                assert details[field] == paged(briefs(getattr(concept, field)), offset, limit)
        some = sorted(concept.id for concept in poset)[offset:]
        assert browser.covers([0, *some, 2**62]) == [
            {
                "id": concept.id,
                "parents": sorted(parent.id for parent in concept.parents if parent.id in some),
                "parents_total": len(concept.parents),
                "children_total": len(concept.children),
            }
            for concept in sorted(poset, key=lambda concept: concept.id)[offset:]
        ]
        tops = briefs(concept for concept in poset if not concept.parents)
        assert browser.tops(offset, limit) == paged(tops, offset, limit)

        matches = sorted(name for name, row in rows.items() if wanted <= row)
        assert browser.find(wanted, offset, limit) == paged(matches, offset, limit)
        counts = Counter(attribute for name in matches for attribute in rows[name])
        ranked = sorted((-count, name) for name, count in counts.items() if count < len(matches))
        expected = [{"name": name, "count": -count} for count, name in ranked]
        assert browser.narrowings(wanted, limit) == paged(expected, 0, limit)

        place, placement = browser.classify(wanted, limit), store.classify(wanted)
        assert place["parents"] == briefs(placement.parents)[:limit]
        assert place["children_total"] == len(placement.children)

        hits = browser.search(text, 100)
        everything = [("object", n, poset.object_concept(n).id) for n in rows] + [
            ("attribute", n, poset.attribute_concept(n).id) for n in declared.union(*rows.values())
        ]
        folded = text.casefold()
        found = [tuple(hit.values()) for hit in hits]
        assert sorted(found) == sorted(one for one in everything if folded in one[1].casefold())
        plain = [hit["name"].casefold() for hit in hits]
        ranks = [(name != folded, not name.startswith(folded)) for name in plain]
        assert ranks == sorted(ranks)
        assert browser.matches(text, offset, limit) == paged(hits, offset, limit)


def test_search_takes_words_in_any_order_and_ignores_blanks_around_them(tmp_path):
    with aocstore.open(tmp_path / "s.db") as store:
        names = ["openssh-server", "ssh", "ssh ", "sshfs", "web server"]
        store.load(aocstore.Context({name: [] for name in names}))
        for text, expected in {
            " OpenSSH-server\t": ["openssh-server"],
            "server  ssh": ["openssh-server"],
            "ssh": ["ssh", "ssh ", "sshfs", "openssh-server"],
            "ssh ": ["ssh ", "ssh", "sshfs", "openssh-server"],
            " ": ["ssh ", "web server"],
            "": [],
        }.items():
            assert [hit["name"] for hit in store.browser.search(text)] == expected


@pytest.mark.parametrize("wide", [3, 270])
def test_pages_of_long_lists(tmp_path, wide):
    """Many children, some of them with a bitmap of attributes, and many names early or late."""
    draw = random.Random(wide)
    rows = {f"{draw.random()}": ["all", "half"][: 1 + n % 2] for n in range(1500)}
    rows |= {f"zz{n}": ["all", "late"] for n in range(300)}
    for n in range(600):
        size = draw.randrange(257, 300) if n < wide else draw.randrange(1, 4)
        rows[f"own{n}"] = ["all", *(f"{draw.random()}" for _ in range(size))]
    rows["widest"] = ["all", *(f"{draw.random()}" for _ in range(40_000 // wide))]
    with aocstore.open(tmp_path / "s.db") as store:
        store.load(aocstore.Context(rows))
        top = store.attribute_concept("all")
        children = briefs(top.children)
        others = [*map(store.attribute_concept, ["half", "late"]), store.object_concept("widest")]
        for offset, limit in (0, 0), (0, 5), (2, 20), (265, 10), (590, 1000), (2**62, 2**62):
            expected = paged(children, offset, limit)
            assert store.browser.concept(top.id, 0, 1, limit, 0, offset)["children"] == expected
            assert store.browser.classify(["all"], limit)["children"] == children[:limit]
            for concept in (top, *others):
                details = store.browser.concept(concept.id, offset, limit, 0)
                for field in ("intent", "own_objects", "own_attributes"):
                    assert details[field] == paged(sorted(getattr(concept, field)), offset, limit)


def test_search_finds_each_letter_by_its_folded_form(tmp_path):
    letters = [one for one in map(chr, range(128, 0x110000)) if one.casefold() != one]
    with aocstore.open(tmp_path / "s.db") as store:
        store.load(aocstore.Context({f"B{one}_\\": [] for one in letters}))
        for one in letters:
            hits = store.browser.search(f"b{one.casefold()}_\\")
            assert f"B{one}_\\" in [hit["name"] for hit in hits]


def test_a_read_is_cut_short_and_the_store_goes_on(tmp_path):
    with aocstore.open(tmp_path / "s.db") as store:
        store.load(aocstore.Context({str(n): ["a"] for n in range(5000)}))
        with pytest.raises(aocstore.TooLargeError):
            store.browser.within(0, lambda: store.find(["a"]))
        assert len(store.browser.within(60, lambda: store.find(["a"]))) == 5000
        for change in (lambda: store.remove_object("0"), lambda: store.remove_object("1")):
            change()
            assert store.browser.tops()["items"] == briefs(store.top_concepts())
