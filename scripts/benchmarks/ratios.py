"""One line that sums up how many times faster we are than a peer."""

from collections.abc import Collection, Mapping
from statistics import geometric_mean


def summary(ratios: Mapping[str, float], bounds: Collection[str] = ()) -> str:
    """`ratios` are by input. `bounds` names the inputs on which the peer was stopped."""
    worst = min(ratios, key=ratios.__getitem__)
    stopped = f" ({len(bounds)} past the limit)" if bounds else ""
    return (
        f"geometric mean {'>' * bool(bounds)}{geometric_mean(ratios.values()):.1f}x on "
        f"{len(ratios)} inputs{stopped}, "
        f"lowest {'>' * (worst in bounds)}{ratios[worst]:.1f}x on {worst}"
    )
