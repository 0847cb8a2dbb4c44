"""Bins the inputs that designs chose, and the target, alike."""

from collections.abc import Iterator

import numpy as np

from ._conditions import Condition
from ._statistics import Floats


def chosen_inputs(condition: Condition, column: int) -> Iterator[Floats]:
    for block in condition.blocks("x"):
        values = block[..., column] if "input" in condition.results.dims else block
        yield values[np.isfinite(values)]


def target_inputs(condition: Condition, column: int) -> Floats:
    probes = condition.probes()
    values = probes[:, column] if probes.ndim == 2 else probes
    return np.sort(values[np.isfinite(values)])


class Bins:
    """Equal bins over all that was sampled, or a bin around each value if there are no more values than bins."""

    def __init__(self, conditions: list[Condition], column: int, count: int) -> None:
        seen = np.empty(0)
        for condition in conditions:
            seen = np.union1d(seen, target_inputs(condition, column))
            for values in chosen_inputs(condition, column):
                # Past `count` distinct values only the extremes matter.
                seen = np.union1d(seen, [values.min(), values.max()] if len(seen) > count and values.size else values)
        self.discrete = len(seen) <= count
        if not self.discrete:
            self.edges = np.linspace(seen[0], seen[-1], count + 1)
        elif len(seen) < 2:
            self.edges = np.array([-0.5, 0.5]) + seen.sum()
        else:
            middles = (seen[:-1] + seen[1:]) / 2
            self.edges = np.concatenate([[2 * seen[0] - middles[0]], middles, [2 * seen[-1] - middles[-1]]])
        # Values such as 1, 10, 100 get a bar each of one width, or the wide bars would look like the common ones.
        widths = np.diff(self.edges)
        self.uneven_values = seen if np.ptp(widths) > widths.mean() / 10 else np.empty(0)
        self.drawn_edges = np.arange(len(self.edges)) - 0.5 if self.uneven_values.size else self.edges

    def tally(self, values: Floats) -> Floats:
        if self.discrete:
            return np.histogram(values, self.edges)[0].astype(np.float64)
        return np.histogram(values, len(self.edges) - 1, (self.edges[0], self.edges[-1]))[0].astype(np.float64)

    def target_shares(self, probes: Floats) -> Floats:
        if self.discrete:
            return self.tally(probes) / len(probes)
        # Counting 101 probes into bins would give a flat target a ripple, so interpolate its distribution function.
        below = np.interp(self.edges[1:-1], probes, (np.arange(len(probes)) + 0.5) / len(probes), left=0, right=1)
        ties = np.isin(self.edges[1:-1], probes[1:][np.diff(probes) == 0])
        below[ties] = np.searchsorted(probes, self.edges[1:-1][ties]) / len(probes)
        return np.diff(below, prepend=0, append=1)
