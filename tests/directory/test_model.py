"""Each question against a brute-force answer, under random updates."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import aocstore
from aocstore.directory import Directory

names = st.sampled_from("abcde")
services = st.sampled_from("abxyz")  # Two are names of components too.
tags = st.frozensets(st.sampled_from("txu"), max_size=2)  # One is a service too.
requirements = st.lists(st.frozensets(names | services, min_size=1, max_size=2), max_size=3)
bodies = st.tuples(st.frozensets(services, max_size=2), requirements, tags)
edits = st.one_of(
    st.tuples(st.just("load"), st.dictionaries(names, bodies, min_size=2), st.booleans()),
    st.tuples(st.just("register"), names, bodies),
    st.tuples(st.sampled_from(["unregister", "remove_object"]), names),
    st.tuples(st.sampled_from(["declare_subtype", "withdraw_subtype"]), services, services),
)


class Model:
    def __init__(self):
        self.components, self.subtypes = {}, set()

    def upward(self, found):
        more = {sup for sub, sup in self.subtypes if sub in found} - found
        return self.upward(found | more) if more else found

    def provides(self, name):
        return self.upward(self.components[name][0])

    def terms(self, name):
        return {("service", s) for s in self.provides(name)} | {
            ("tag", tag) for tag in self.components[name][2]
        }

    def requires(self, name):
        return set(self.components[name][1])

    def suppliers(self, choice):
        return {name for name in self.components if choice & (self.provides(name) | {name})}

    def find(self, terms):
        found = [
            name for name in self.components if terms <= {("service", name), *self.terms(name)}
        ]
        return sorted(found, key=lambda name: (len(self.terms(name)), name))

    def breaking(self, gone):
        return {
            name
            for name in self.components.keys() - gone
            if any(set() < self.suppliers(choice) <= gone for choice in self.requires(name))
        }

    def substitutes(self, name, role):
        wanted = {role} if role else self.provides(name)
        extras = {
            other: {r for r in self.requires(other) if not any(q <= r for q in self.requires(name))}
            for other in self.components.keys() - {name}
            if (wanted and wanted <= self.provides(other) | {other})
            or (not role and name in self.provides(other))
        }
        return sorted(extras.items(), key=lambda entry: (len(entry[1]), entry[0]))


def as_set(requirement):
    return frozenset([requirement] if isinstance(requirement, str) else requirement)


def apply(directory, model, kind, *arguments):
    method = getattr(directory.store if kind == "remove_object" else directory, kind)
    if kind == "load":
        given, drop = arguments
        keys = "name", "provides", "requires", "tags"
        method([dict(zip(keys, (name, *body), strict=True)) for name, body in given.items()], drop)
        model.components = given if drop else model.components | given
    elif kind == "register":
        method(arguments[0], *arguments[1])
        model.components = model.components | {arguments[0]: arguments[1]}
    elif kind == "declare_subtype" and arguments[0] not in model.upward({arguments[1]}):
        method(*arguments)
        model.subtypes.add(arguments)
    elif kind == "withdraw_subtype" and arguments in model.subtypes:
        method(*arguments)
        model.subtypes.remove(arguments)
    elif len(arguments) == 1 and arguments[0] in model.components:
        method(*arguments)
        model.components = {n: c for n, c in model.components.items() if n != arguments[0]}
    else:
        with pytest.raises(aocstore.AocStoreError):
            method(*arguments)


def check_search(directory, model, provides, wanted_tags):
    terms = {("service", s) for s in provides} | {("tag", tag) for tag in wanted_tags}
    found = model.find(terms)
    assert directory.find(provides, wanted_tags) == found
    prefixes = {"service": "provides:", "tag": "tag:"}
    assert directory.nearest(provides, wanted_tags) == {
        prefixes[kind] * (term in provides & wanted_tags) + term: near
        for kind, term in terms
        if (near := model.find(terms - {(kind, term)}))
    }
    further = set().union(*map(model.terms, found))
    assert set(directory.narrowings(provides, wanted_tags)) == {
        (*term, left) for term in further if (left := len(model.find(terms | {term}))) < len(found)
    }


def check_removal(directory, model, name):
    gone = {name}
    while more := model.breaking(gone):
        gone |= more
    assert directory.impact(name) == (model.breaking({name}), gone - {name})
    for victim in model.components:
        chain = directory.why(name, victim)
        assert bool(chain) == (victim in gone - {name})
        assert [victim, *(link.supplier for link in chain)] == [
            *(link.component for link in chain),
            name if chain else victim,
        ]
        for component, requirement, supplier in chain:
            assert as_set(requirement) in model.requires(component)
            assert supplier in model.suppliers(as_set(requirement)) <= gone


@settings(max_examples=settings().max_examples * 2 // 3)
@given(st.lists(edits, min_size=1, max_size=6), st.frozensets(services, max_size=2), tags, services)
def test_every_answer_is_that_of_brute_force(sequence, provides, wanted_tags, role):
    with TemporaryDirectory() as folder, aocstore.open(Path(folder, "s.db")) as store:
        directory, model = Directory(store), Model()
        for edit in sequence:
            apply(directory, model, *edit)
            check_search(directory, model, provides, wanted_tags)
            for name in model.components:
                check_removal(directory, model, name)
                for asked in (None, role):
                    found = directory.substitutes(name, asked)
                    assert [(n, set(map(as_set, extra))) for n, extra, _ in found] == (
                        model.substitutes(name, asked)
                    )
            assert {(name, as_set(needed)) for name, needed in directory.check()} == {
                (name, choice)
                for name in model.components
                for choice in model.requires(name)
                if not model.suppliers(choice)
            }
        assert directory.subtypes() == sorted(model.subtypes)
        assert store.verify("ares").ok
