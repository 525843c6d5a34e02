"""The canonical basis, association rules and relational analysis, each against its peers."""

import runpy
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

import aocstore
from aocstore import Context, count_concepts
from scripts.benchmarks import fca4j
from scripts.benchmarks.settings import Settings
from scripts.benchmarks.targets import Race
from scripts.benchmarks.timing import Measured, best_of, best_within, quickest, warm_best_of

_BASIS_FILES = ["tic-tac-toe", "bob-ross", "jdk-collections", "nursery", "nom10crx", "mushroom"]
_BASIS_FILES += ["ord10shuttle", "adult", "msweb"]
_BASIS_TABLES = [(100, 30, 0.4), (1000, 30, 0.2), (1000, 20, 0.5), (200, 50, 0.2), (50, 60, 0.3)]
_BASIS_TABLES += [(500, 100, 0.05), (40, 150, 0.2), (1000, 200, 0.02)]
_RULE_FILES = ["tic-tac-toe", "nursery", "mushroom", "chess", "msweb", "adult", "debian-tags"]
_RULE_TABLES = [(1000, 30, 0.3), (5000, 100, 0.1), (200, 20, 0.7)]
_CONFIDENCE = 0.5
_SAMPLE = 200  # of our rules are looked up among each peer's


def basis(settings: Settings) -> Iterator[str]:
    peer, budget = fca4j.Peer(), settings.budget(0.2)
    race = Race("canonical basis against FCA4J's LinCbO", 25, 5, trivial=0.01)
    for name, make in settings.inputs(_BASIS_FILES, _BASIS_TABLES).items():
        context = make()
        seconds, found = warm_best_of(partial(aocstore.canonical_basis, context), budget)
        with peer.holding(context) as address:
            first = peer.time_basis(address, 1, budget, race.limit(seconds, 15))
            # The other way to prune only matters for as long as it can still win.
            second = peer.time_basis(address, 2, budget, 1.2 * first.seconds + 0.02)
        numbers = context._attribute_names.positions
        ours = fca4j.basis_fingerprint((numbers(p), numbers(c), n) for p, c, n in found)
        race.add(name, Measured(seconds, ours), quickest([first, second]))
    yield race.row()


def rules(settings: Settings) -> Iterator[str]:
    """Each program starts from its own form of the data, and gives support, confidence and lift."""
    peers, budget = {"pyfim": (_pyfim, 5), "mlxtend": (_mlxtend, 100)}, settings.budget(0.2)
    races = {
        (peer, form): Race(f"a basis of rules as {form} against all rules by {peer}", target, None)
        for peer, (_, target) in peers.items()
        for form in ("arrays", "records")
    }
    for name, make in settings.inputs(_RULE_FILES, _RULE_TABLES).items():
        context = make()
        least = _support_for(context, settings.size(10_000))
        find = partial(aocstore.association_rules, context, least, _CONFIDENCE)
        records, found = warm_best_of(lambda: list(find()), budget)  # noqa: B023
        arrays = best_of(lambda: list(find()._blocks()), budget).seconds  # noqa: B023
        sample = [rule for rule in found if rule.premise]
        sample = sample[:: len(sample) // _SAMPLE + 1]
        for peer, (prepare, _) in peers.items():
            run, has = prepare(context, least, _CONFIDENCE)
            limit = races[peer, "records"].limit(records, 4)
            theirs = best_within(run, partial(has, sample), budget, limit)
            races[peer, "arrays"].add(name, Measured(arrays, True), theirs)
            races[peer, "records"].add(name, Measured(records, True), theirs)
    yield from (race.row() for race in races.values())


def relational(settings: Settings) -> Iterator[str]:
    """The peer's `analyse(kinds, relations, quantifier)` takes dictionaries, and gives extents."""
    folder, budget = settings.path("families"), settings.budget(0.3)
    analyse = runpy.run_path(str(folder / "oracle.py"))["analyse"]
    race = Race("relational analysis with `some` against plain Python", 10, 4)
    families = sorted({file.parent for file in folder.glob("*/*.jsonl*")}, reverse=True)
    for path in families[: settings.size(len(families))]:
        kinds, relations, _ = aocstore.read_family(path)
        plain = [{key: _rows(one) for key, one in part.items()} for part in (kinds, relations)]
        ours = partial(aocstore.relational_posets, kinds, relations, "some")
        seconds, posets = warm_best_of(ours, budget)
        extents = {kind: sorted(sorted(c.extent) for c in poset) for kind, poset in posets.items()}
        theirs = best_of(partial(analyse, *plain, "some"), budget)
        race.add(path.name, Measured(seconds, extents), Measured(*theirs))
    yield race.row()


def _rows(context: Context) -> dict[str, frozenset[str]]:
    return {name: context.intent([name]) for name in context.objects}


def _support_for(context: Context, concepts: int) -> int:
    """Lower the support in steps of a tenth, until the iceberg has about this many concepts."""
    least = len(context.objects)
    while least > 1 and count_concepts(context, min_support=least) < concepts:
        least = least * 9 // 10
    return least


Peer = tuple[Callable[[], Any], Callable[[list[Any], Any], bool]]


def _pyfim(context: Context, least: int, confidence: float) -> Peer:
    rows = [[context.attributes[m] for m in row] for row in context._rows.lists()]
    arules = import_module("fim").arules

    def has(sample: list[Any], found: Any) -> bool:
        supports = {(frozenset(body), head): support for head, body, support, *_ in found}
        return all(supports.get((r.premise, min(r.conclusion))) == r.support for r in sample)

    # Mode "o" counts the objects of both sides as support, as we do.
    return partial(arules, rows, supp=-least, conf=100 * confidence, report="acl", mode="o"), has


def _mlxtend(context: Context, least: int, confidence: float) -> Peer:
    mlxtend, frame = import_module("mlxtend.frequent_patterns"), context.to_pandas(sparse=False)
    wanted = ["support", "confidence", "lift"]

    def run() -> Any:
        with warnings.catch_warnings(action="ignore"):
            frequent = mlxtend.fpgrowth(frame, (least - 0.5) / len(frame), use_colnames=True)
            # Its quotient of two shares can fall just short of an exact confidence.
            return mlxtend.association_rules(
                frequent, len(frame), min_threshold=confidence - 1e-12, return_metrics=wanted
            )

    def has(sample: list[Any], found: Any) -> bool:
        lifts = dict(
            zip(zip(found.antecedents, found.consequents, strict=True), found.lift, strict=True)
        )
        return all(np.isclose(lifts.get(rule[:2], 0), rule.lift) for rule in sample)

    return run, has
