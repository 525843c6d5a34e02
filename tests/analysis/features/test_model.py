import random
from itertools import combinations, product

import pytest

import aocstore
from aocstore import Context, InputError, TooLargeError, feature_model
from aocstore.analysis.features import constraints, counting
from tests.analysis.features.oracle import Flamapy, broken, tree_selections
from tests.cases import ROOT

AWKWARD = [
    *["or", "features", "constraints", "true", "Integer", "abstract", "NOT", "AND", "12", "1.5"],
    *["a.b", "a%2Eb", "a_b", "ab", "a b", " ab", "ab ", " ", 'a"b', "a'b", "'ab'", '"ab"', "-ab"],
    *["a\nb", "a\rb", "a\tb", "a\x0cb", "a\u2028b", "a\\", "// a", "/* a", "{a", "(a", "[1..2]"],
    *["é", "e\u0301", "名前", "🙂", "\ufeffab", "!ab", "a => b", "Product", "Product 2"],
    *["size", "size=1.5", "size=2", "%", "-", "--ab"],
]


def rows_of(context):
    return {context.intent([name]) for name in context.objects}


def outline(feature):
    return {feature.name: [(g.kind, [child.name for child in g.features]) for g in feature.groups]}


def random_context(seed):
    """Plain features, copies of them, and nominal columns with or without gaps."""
    rng = random.Random(seed)
    plain = rng.choice(["abcdefg", "0123456"])[: rng.randint(0, 7)]
    columns = {column: rng.choice(["12", "123", "12 "]) for column in "xyz"[: rng.randint(0, 3)]}
    plain = plain[: 7 - 2 * len(columns)]
    density, rows = rng.random(), {}
    for number in range(rng.randint(0, 9)):
        row = [name for name in plain if rng.random() < density]
        row += [f"{c}={v}" for c, some in columns.items() if (v := rng.choice(some)) != " "]
        rows[str(number)] = row + ["copy"] * ("a" in row)
    return Context(rows, list(plain))


def check_by_definition(context, model):
    selections = tree_selections(model.root)
    faults = [broken(model.constraints, selection) for selection in selections]
    names = frozenset(context.attributes)
    allowed = [s & names for s, some in zip(selections, faults, strict=True) if not some]
    rows = rows_of(context)
    assert {name for name, one in model.features.items() if not one.is_abstract} == names
    assert rows <= set(allowed)
    assert len(set(allowed)) == len(allowed)
    assert model.configurations == (len(rows), len(allowed) - len(rows), True)
    assert {some[0] for some in faults if len(some) == 1} == set(model.constraints)
    assert model.undecided == 0
    for a, b in product(names, repeat=2):
        for has_b in (True, False):
            occurs = [any(a in s and (b in s) == has_b for s in sets) for sets in (rows, allowed)]
            assert occurs[0] == occurs[1]
    for name in names:
        assert model.features[name].support == len(context.extent([name]))
    return len(selections)


def read_back(model, folder):
    aocstore.write_feature_model(model, folder / "model.uvl")
    return Flamapy(folder / "model.uvl")


def test_random_models_accept_the_products_and_have_each_rule_once():
    for seed in range(400):
        context = random_context(seed)
        check_by_definition(context, feature_model(context))


def test_flamapy_accepts_the_products_and_agrees_on_the_count(tmp_path):
    for seed in range(40):
        context = random_context(seed)
        model = feature_model(context)
        peer = read_back(model, tmp_path)
        assert peer.rejected(rows_of(context)) == []
        assert peer.count() == sum(model.configurations[:2])


def test_the_text_does_not_depend_on_the_order_of_the_input():
    for seed in range(60):
        context = random_context(seed)
        rows = {name: context.intent([name]) for name in reversed(context.objects)}
        assert str(feature_model(Context(rows, context.attributes[::-1]))) == str(
            feature_model(context)
        )


def test_any_name_stays_itself_in_the_tree_and_in_constraints(tmp_path):
    rng = random.Random(1)
    plain = [name for name in AWKWARD if "size=" not in name]
    rows = {str(n): [*rng.sample(plain, 15), rng.choice(["size=1.5", "size=2"])] for n in range(5)}
    for context in Context(rows, AWKWARD), Context({}, AWKWARD):
        model = feature_model(context)
        peer = read_back(model, tmp_path)
        assert model.root.name == "Product 3"
        assert sorted(peer.names) == sorted(AWKWARD)
        assert peer.rejected(rows_of(context)) == []
        assert peer.count() == sum(model.configurations[:2])


def test_a_store_gives_the_model_of_its_context(tmp_path):
    bikes = aocstore.read(
        ROOT / "docs/samples/bikes.csv", scale="nominal", columns={"kg": "ordinal"}
    )
    with aocstore.open(tmp_path / "bikes.db") as store:
        store.load(bikes)
        assert feature_model(store).uvl == feature_model(bikes).uvl


def test_nominal_columns_stay_whole_even_if_they_have_equal_values():
    rows = [("x", "p"), ("y", "q"), ("z", "q")]
    model = feature_model(Context({a: [f"one={a}", f"two={b}"] for a, b in rows}))
    assert outline(model.root) == {"Product": [("mandatory", ["one", "two"])]}
    assert outline(model.features["one"]) == {"one": [("alternative", ["one=x", "one=y", "one=z"])]}
    assert outline(model.features["two"]) == {"two": [("alternative", ["two=p", "two=q"])]}
    assert model.constraints == (("equivalent", ("one=x", "two=p")),)


def test_a_column_with_gaps_is_optional():
    model = feature_model(Context({"a": ["sex=f"], "b": ["sex=m"], "c": []}))
    assert outline(model.root) == {"Product": [("optional", ["sex"])]}
    assert model.constraints == ()


def test_numbered_columns_do_not_share_a_value():
    rows = {"a": "02", "b": "13", "c": "14"}
    model = feature_model(Context({name: list(row) for name, row in rows.items()}))
    groups = [("alternative", ["0", "1"]), ("alternative", ["2", "3", "4"])]
    assert outline(model.root) == {"Product": groups}


def test_alternatives_are_found_without_a_hint_and_across_levels():
    rows = {"a": ["linux"], "b": ["linux", "gui"], "c": ["mac", "gui"], "d": ["bsd"]}
    model = feature_model(Context(rows))
    assert outline(model.root)["Product"][0] == ("alternative", ["linux", "bsd", "mac"])
    assert set(model.constraints) == {("requires", ("mac", "gui")), ("excludes", ("bsd", "gui"))}


def test_a_thousand_alternatives_are_one_group():
    model = feature_model(Context({str(n): [f"v{n}"] for n in range(1000)}))
    assert model.sizes == {"features": 1000, "groups": 1, "constraints": 0}
    assert model.configurations == (1000, 0, True)


def test_an_or_group():
    model = feature_model(Context({"a": ["card"], "b": ["cash"], "c": ["card", "cash"]}))
    assert outline(model.root) == {"Product": [("or", ["card", "cash"])]}


def test_no_products_and_no_features():
    assert str(feature_model(Context({}))) == 'features\n\t"Product" {abstract}\n'
    assert feature_model(Context({"a": []})).configurations == (1, 0, True)
    model = feature_model(Context({}, ["x"]))
    assert (model.constraints, model.configurations) == ((("dead", ("x",)),), (0, 1, True))


def test_min_support_leaves_out_rare_and_dead_features():
    context = Context({"a": ["x", "y"], "b": ["x"], "c": []}, ["dead"])
    model = feature_model(context, min_support=2, root="Line")
    assert list(model.features) == ["Line", "x"]
    assert model.configurations == (2, 0, True)


@pytest.mark.parametrize("is_nominal", [False, True])
def test_flamapy_reads_a_long_chain(tmp_path, is_nominal):
    size = 100 if is_nominal else 400
    rows = {str(n): [f"q{k}=yes" for k in range(n)] for n in range(size)}
    context = Context({n: row + [f"q{n}=no"] * is_nominal for n, row in rows.items()})
    model = feature_model(context)
    peer = read_back(model, tmp_path)
    assert peer.rejected(rows_of(context)) == []
    assert model.configurations.is_exact
    assert is_nominal or peer.count() == sum(model.configurations[:2]) == size


@pytest.mark.parametrize(("size", "cause"), [(700, "200,000 pairs"), (5001, "is 5,000")])
def test_wide_sparse_data_is_refused_with_the_way_out(size, cause):
    context = Context({"bare": []} | {str(n): [f"f{n}"] for n in range(size)})
    with pytest.raises(TooLargeError, match=f"{cause}.*min_support"):
        feature_model(context)


def test_a_count_that_gives_up_is_a_bound(monkeypatch):
    monkeypatch.setattr(counting, "_WORK", 0)
    context = Context({a + b: [a, b] for a, b in combinations("abcd", 2)} | {"e": ["e"], "0": []})
    model = feature_model(context)
    assert model.configurations == (8, len(tree_selections(model.root)) - 8, False)


def test_constraints_that_were_not_decided_stay(monkeypatch, tmp_path):
    context = Context({a: [f"one={a}", f"two={b}"] for a, b in ["xp", "yq", "zq"]})
    expected = read_back(feature_model(context), tmp_path).count()
    monkeypatch.setattr(constraints, "_GUESSES", 0)
    model = feature_model(context)
    assert model.undecided > 0
    assert read_back(model, tmp_path).count() == expected


def test_bad_arguments_are_named():
    with pytest.raises(InputError, match="a Context or a Store"):
        feature_model("products.csv")
    with pytest.raises(InputError, match="min_support"):
        feature_model(Context({}), -1)
    with pytest.raises(InputError, match="root name cannot be empty"):
        feature_model(Context({}), root="")
