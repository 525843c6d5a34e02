"""Association rules against their definition, and the forms in which both bases reach users."""

import csv
import gzip
import json
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import aocstore
from aocstore import Context, association_rules, canonical_basis
from aocstore.analysis import rule_list
from aocstore.analysis.rules import api, ranking
from aocstore.analysis.rules.wording import Wording, objects_in_view
from tests.cases import rows_of
from tests.oracle import lattice_by_definition

tables = st.lists(st.frozensets(st.sampled_from("abcdef")), max_size=12).map(
    lambda rows: {f"g{number}": row for number, row in enumerate(rows)}
)


def support(rows, attributes):
    return sum(set(attributes) <= set(row) for row in rows.values())


def random_context(height, width, density):
    return Context.from_array(np.random.default_rng(1).random((height, width)) < density)


@given(tables, st.integers(0, 4), st.fractions(0, 1, max_denominator=10))
def test_the_rules_are_the_confident_covers_of_the_iceberg(rows, least, confidence):
    expected = set()
    for intent, concept in lattice_by_definition(rows, "z", max(least, 1)).items():
        for parent in concept.parents:
            share = Fraction(len(concept.extent), support(rows, parent))
            lift = share * len(rows) / support(rows, intent - parent)
            if share >= confidence:
                rule = parent, intent - parent, len(concept.extent), float(share), float(lift)
                expected.add(rule)
    found = association_rules(Context(rows, ["z"]), least, float(confidence))
    assert set(found) == expected and len(found) == len(expected)
    supports = [rule.support for rule in found]
    assert supports == sorted(supports, reverse=True)


@pytest.mark.parametrize("kind", [float, np.float32, Decimal, Fraction])
@pytest.mark.parametrize("percent", [7, 14, 28, 55, 57, 80])
def test_a_rule_exactly_at_both_thresholds_is_kept(kind, percent):
    context = Context({str(n): ["a"] * (n < percent) for n in range(100)})
    at, above = kind(f"0.{percent:02}"), kind(f"0.{percent:02}01")
    assert [rule.support for rule in association_rules(context, at, at)] == [percent]
    assert not association_rules(context, above, at) and not association_rules(context, at, above)


def test_one_is_an_object_and_one_point_zero_is_all():
    context = Context(rows_of("g:ab h:a"))
    assert [association_rules(context, least, 0).min_support for least in (1, 1.0)] == [1, 2]


@pytest.mark.parametrize("bad", [-1, 80.0, -0.1, float("nan"), float("inf"), "0.5", True, 1j])
@pytest.mark.parametrize("option", ["min_support", "min_confidence"])
def test_a_bad_threshold_is_refused_by_name(option, bad):
    with pytest.raises(aocstore.InputError, match=option):
        association_rules(Context({"g": ["a"]}), **{option: bad})


def test_too_many_concepts_are_refused_with_the_options():
    with pytest.raises(aocstore.TooLargeError, match=r"100 concepts; raise min_support.*max_conc"):
        association_rules(random_context(60, 60, 0.9), 1, max_concepts=100)


def test_the_default_support_rises_until_the_search_is_quick(monkeypatch):
    context = random_context(100, 12, 0.6)
    assert association_rules(context).min_support == 1
    monkeypatch.setattr(api, "_QUICK_CONCEPTS", aocstore.count_concepts(context, min_support=20))
    assert association_rules(context).min_support == 20


def test_every_rule_of_mlxtend_follows_from_the_two_bases():
    mlxtend = pytest.importorskip("mlxtend.frequent_patterns")
    context = random_context(24, 9, 0.6)
    frequent = mlxtend.apriori(context.to_pandas(), 0.125, use_colnames=True)
    theirs = mlxtend.association_rules(frequent, 24, min_threshold=0.6)
    exact, steps = canonical_basis(context, 3), {}
    for rule in association_rules(context, 0.125, 0.6):
        steps.setdefault(rule.premise, []).append(rule)
    assert (theirs.confidence == 1).any() and (theirs.confidence < 1).any()
    for rule in theirs.itertuples():
        reached = exact.closure(rule.antecedents)
        goal, confidence = exact.closure(rule.antecedents | rule.consequents), 1
        while reached != goal:
            step = next(step for step in steps[reached] if step.conclusion <= goal)
            reached, confidence = reached | step.conclusion, confidence * step.confidence
        assert confidence == pytest.approx(rule.confidence)


def both(context):
    return canonical_basis(context), association_rules(context, 1, 0)


AWKWARD = ["=1+1", "a, b", 'say "x"', " padded ", "two\nlines", "-1", "é", "%s", "'@x"]


@pytest.mark.parametrize(
    "context",
    [
        Context({}),
        Context({}, ["a"]),
        Context.from_array(random_context(9, 9, 0.5).to_array(), attributes=AWKWARD),
    ],
)
def test_frames_and_files_hold_the_records(context, tmp_path, monkeypatch):
    wholes = list(map(list, both(context)))
    monkeypatch.setattr(rule_list, "_NAMES_AT_ONCE", 7)
    for rules, records in zip(both(context), wholes, strict=True):
        assert list(rules) == records
        frame = rules.to_pandas()
        assert list(frame.itertuples(index=False)) == records
        assert list(frame)[:3] == ["premise", "conclusion", "support"]
        expected = [[sorted(one.premise), sorted(one.conclusion), *one[2:]] for one in records]

        aocstore.write_rules(rules, tmp_path / "r.jsonl.gz")
        lines = gzip.decompress((tmp_path / "r.jsonl.gz").read_bytes()).splitlines()
        assert list(map(json.loads, lines)) == [dict(zip(frame, e, strict=True)) for e in expected]

        aocstore.write_rules(rules, tmp_path / "r.csv")
        with (tmp_path / "r.csv").open(encoding="utf-8", newline="") as file:
            header, *rows = csv.reader(file)
        assert header == list(frame)
        assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row)
        assert [[*map(names_in, row[:2]), *map(float, row[2:])] for row in rows] == expected


def names_in(cell):
    return next(csv.reader([cell.removeprefix("'")], skipinitialspace=True))


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    rules, target = canonical_basis(Context(rows_of("g:ab h:a"))), tmp_path / "r.csv"
    target.write_text("old")
    for arguments in (rules, tmp_path / "r.txt"), (rules, target, "cxt"), (list(rules), target):
        with pytest.raises(aocstore.InputError):
            aocstore.write_rules(*arguments)

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(rules, "_block", interrupt)
    with pytest.raises(KeyboardInterrupt):
        aocstore.write_rules(rules, target)
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(target, "old")]


def check_short(rows, rule):
    covered, whole = support(rows, rule.premise), support(rows, rule.premise + rule.conclusion)
    assert rule.support == whole and rule.confidence == (whole / covered if covered else 1)
    assert all(support(rows, set(rule.premise) - {m}) > covered for m in rule.premise)
    if whole:
        lift = rule.confidence * len(rows) / support(rows, rule.conclusion)
        assert rule.conclusion and rule.lift == pytest.approx(lift)


@given(tables)
def test_short_rules_are_true_and_minimal_and_lose_nothing(rows):
    context = Context(rows, ["z"])
    wording, (basis, rules) = Wording(context, None, False), both(context)
    for some in basis, rules:
        for rule in (*ranking.every(some, wording), *ranking.best(some, wording, 3)):
            check_short(rows, rule)
    short = list(ranking.every(basis, wording))
    assert len({(*rule.premise, "", *rule.conclusion) for rule in short}) == len(short)
    for rule in basis:
        known = set(rule.premise)
        for one in short * len(context.attributes):
            if known.issuperset(one.premise):
                known.update(one.conclusion or context.attributes)
        assert known >= rule.conclusion


@settings(max_examples=25)
@given(st.lists(st.tuples(*[st.integers(1, 3)] * 3), min_size=1, max_size=10), st.booleans())
def test_short_rules_of_a_table_are_true_and_restate_no_scale(values, trivial):
    columns = {"x": "interordinal", "y": "ordinal", "z": "nominal"}
    table = {f"g{n}": dict(zip(columns, row, strict=True)) for n, row in enumerate(values)}
    context, scales = objects_in_view(aocstore.scale(table, columns=columns), ())
    rows, wording = {g: context.intent([g]) for g in table}, Wording(context, scales, trivial)
    for some in both(context):
        for rule in (*ranking.every(some, wording), *ranking.best(some, wording, 3)):
            check_short(rows, rule)
            assert trivial or not {m[0] for m in rule.premise} & {m[0] for m in rule.conclusion}
