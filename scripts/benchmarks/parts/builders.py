"""Our builders against FCA4J's, on the real files and the Hermes paper's grid."""

from collections.abc import Iterator
from functools import partial

from aocstore import Context, aoc_poset
from aocstore.builders import INDEPENDENT, Algorithm, load_kernels
from scripts.benchmarks import fca4j
from scripts.benchmarks.fingerprint import fingerprint
from scripts.benchmarks.inputs import GRID
from scripts.benchmarks.settings import Settings
from scripts.benchmarks.targets import Race, require
from scripts.benchmarks.timing import Measured, best_of, quickest, race_limit

_FILES = ["tic-tac-toe", "jdk-base", "jdk-collections", "bob-ross", "nom10crx", "mushroom", "chess"]
_FILES += ["nursery", "adult", "msweb", "ord6magic04", "ord10shuttle", "openflights", "py-versions"]
_FILES += ["debian-tags", "debian-depends", "retail"]
_LIMIT = 2  # seconds for a run of the peer


def against_fca4j(settings: Settings) -> Iterator[str]:
    peer, budget = fca4j.Peer(), settings.budget(0.05)
    auto = Race("`auto` against the best of FCA4J's four builders", 50, 10, trivial=1e-3)
    races: dict[Algorithm, Race] = {
        name: Race(f"`{name}` against FCA4J's", 15, 5, trivial=1e-3) for name in INDEPENDENT
    }
    load_kernels()
    for algorithm in races:
        load_kernels(algorithm)
    for name, make in settings.inputs(_FILES, GRID).items():
        context, runs = make(), []
        chosen = time_ours(context, "auto", budget)
        limit = auto.limit(chosen.seconds, _LIMIT)
        with peer.holding(context) as address:
            for algorithm, race in races.items():
                ours = time_ours(context, algorithm, budget)
                runs.append(peer.time(algorithm, address, budget, race.limit(ours.seconds, limit)))
                race.add(name, ours, runs[-1])
                require(ours.fingerprint == chosen.fingerprint, f"our posets of {name} differ")
            # Its Ares only competes for the best time, so it stops when it has lost.
            limit = min(limit, race_limit(quickest(runs).seconds))
            ares = peer.time("ares", address, budget, limit)
        require(ares.fingerprint in (None, chosen.fingerprint), f"FCA4J's Ares differs on {name}")
        auto.add(name, chosen, quickest([*runs, ares]))
    yield from (race.row() for race in (auto, *races.values()))


def time_ours(context: Context, algorithm: Algorithm, budget: float) -> Measured:
    seconds, poset = best_of(partial(aoc_poset, context, algorithm), budget)
    return Measured(seconds, fingerprint(poset._arrays.diagram))
