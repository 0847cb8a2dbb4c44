"""Bins the inputs that designs chose, and the target, alike."""

import numpy as np

from .._conditions import Condition
from .._measures.allocation import MOST_LEVELS, chosen_inputs, input_levels
from .._statistics import Floats

USUAL_BINS = 25
# As many as there are probes, which could not show the target at more.
MOST_BARS = 101


class Bins:
    """A bin around each value if there are few; else equal bins, which on a grid hold equally many of its levels."""

    def __init__(self, conditions: list[Condition], column: int, count: int | None) -> None:
        seen = input_levels(conditions, column)
        self.discrete = len(seen) <= (count or USUAL_BINS)
        grid = None if self.discrete or count else _grid_through(seen)
        if grid is not None and len(grid) <= MOST_BARS:
            seen, self.discrete = grid, True
        elif not count and not self.discrete:
            self.discrete = len(seen) < MOST_BARS and _sample_size(conditions, column) >= 2 * len(seen)
        if self.discrete:
            self.edges = _edges_around(seen)
        elif grid is not None:
            per_bin = -(-len(grid) // USUAL_BINS)
            self.edges = grid[0] + (grid[1] - grid[0]) * (np.arange(0, len(grid) + per_bin, per_bin) - 0.5)
        else:
            self.edges = np.linspace(seen[0], seen[-1], (count or USUAL_BINS) + 1)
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
            tally = self.tally(probes)
            # 101 probes fall two or three to each of 41 equally likely levels, and that is no shape of the target.
            flat = len(tally) > USUAL_BINS and np.ptp(tally) <= 1 and tally.min() > 0
            return np.full(len(tally), 1 / len(tally)) if flat else tally / len(probes)
        # Counting 101 probes into bins would give a flat target a ripple, so interpolate its distribution function.
        below = np.interp(self.edges[1:-1], probes, (np.arange(len(probes)) + 0.5) / len(probes), left=0, right=1)
        ties = np.isin(self.edges[1:-1], probes[1:][np.diff(probes) == 0])
        below[ties] = np.searchsorted(probes, self.edges[1:-1][ties]) / len(probes)
        return np.diff(below, prepend=0, append=1)


def _sample_size(conditions: list[Condition], column: int) -> int:
    return sum(values.size for condition in conditions for values in chosen_inputs(condition, column))


def _grid_through(seen: Floats) -> Floats | None:
    """The evenly spaced levels that the values lie on, those never used included."""
    places = (seen - seen[0]) / np.diff(seen).min()
    if places[-1] > MOST_LEVELS or not np.allclose(places, np.rint(places), rtol=0, atol=1e-6):
        return None
    return np.linspace(seen[0], seen[-1], round(places[-1]) + 1)


def _edges_around(values: Floats) -> Floats:
    if len(values) < 2:
        return np.asarray(np.array([-0.5, 0.5]) + values.sum())
    middles = (values[:-1] + values[1:]) / 2
    return np.concatenate([[2 * values[0] - middles[0]], middles, [2 * values[-1] - middles[-1]]])
