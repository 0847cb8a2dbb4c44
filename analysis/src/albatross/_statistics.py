"""Means, standard errors and intervals over experiments, which lie along the first axis."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import special  # type: ignore[import-untyped, unused-ignore]

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Estimate:
    """The mean of the n finite values, NaN if there are none, and its standard error, NaN for fewer than two."""

    mean: Floats
    se: Floats
    n: Integers

    def interval(self, level: float) -> tuple[Floats, Floats]:
        """Student's t interval."""
        reach = special.stdtrit(np.maximum(self.n - 1, 1), upper_tail(level)) * self.se
        return self.mean - reach, self.mean + reach

    def root(self) -> "Estimate":
        """The square root of the mean, with its standard error to first order."""
        root = np.sqrt(self.mean)
        return Estimate(root, self.se / np.where(root > 0, 2 * root, 1), self.n)

    def share_interval(self, level: float) -> tuple[Floats, Floats]:
        """Wilson's interval, for a mean of zeros and ones."""
        with np.errstate(divide="ignore", invalid="ignore"):
            spread = normal_reach(level) ** 2 / self.n
            centre = (self.mean + spread / 2) / (1 + spread)
            reach = np.sqrt(spread * self.mean * (1 - self.mean) + spread**2 / 4) / (1 + spread)
        # Rounding must not push a share of exactly 0 or 1 out of its own interval.
        return np.minimum(centre - reach, self.mean), np.maximum(centre + reach, self.mean)

    def chance_of_so_few(self, share: float) -> Floats:
        """For a mean of zeros and ones: the binomial chance of no more ones than these, if that is their true share."""
        ones = np.rint(np.nan_to_num(self.mean) * self.n)
        return np.asarray(special.bdtr(ones, self.n, share))


def upper_tail(level: float) -> float:
    if not 0 < level < 1:
        raise ValueError(f"level must lie between 0 and 1, like 0.95, not {level}")
    return (1 + level) / 2


def normal_reach(level: float) -> float:
    return float(special.ndtri(upper_tail(level)))


def estimate(values: Floats) -> Estimate:
    return estimate_in_blocks([values])


def estimate_in_blocks(blocks: Iterable[Floats]) -> Estimate:
    """Joins the blocks' centred sums, which keep their precision where a sum of squares would not."""
    n, mean, squares = np.zeros((), np.int64), np.zeros(()), np.zeros(())
    with np.errstate(over="ignore", invalid="ignore"):
        for block in blocks:
            finite = np.isfinite(block)
            block_n = finite.sum(axis=0)
            block_mean = block.sum(axis=0, where=finite) / np.maximum(block_n, 1)
            block_squares = np.square(block - block_mean).sum(axis=0, where=finite)
            shift, weight = block_mean - mean, block_n / np.maximum(n + block_n, 1)
            squares = squares + block_squares + n * weight * shift * shift
            n, mean = n + block_n, mean + weight * shift
        se = np.sqrt(squares / np.maximum(n - 1, 1) / np.maximum(n, 1))
    return Estimate(np.where(n > 0, mean, np.nan), np.where(n > 1, se, np.nan), np.asarray(n))


def jointly_finite(*arrays: Floats) -> list[Floats]:
    """The arrays, each NaN wherever any is not finite, so that their means rest on the same experiments."""
    finite = np.logical_and.reduce([np.isfinite(array) for array in arrays])
    return [np.where(finite, array, np.nan) for array in arrays]


def filled(values: Floats) -> Floats:
    """Values without gaps that have the mean of the finite ones, and to first order its standard error.

    Two such means, with gaps in different places, can then be compared pair by pair.
    """
    found = estimate(values)
    with np.errstate(invalid="ignore"):
        spread = (values - found.mean) * len(values) / np.maximum(found.n, 1)
    return np.asarray(found.mean + np.where(np.isfinite(values), spread, 0))


def indicator(holds: NDArray[np.bool_], values: Floats) -> Floats:
    """One or zero, and NaN where the values are NaN."""
    return np.where(np.isnan(values), np.nan, holds)


def correlation(first: Floats, second: Floats) -> float:
    """Pearson's, of finite values; NaN if either is constant."""
    if len(first) < 3 or np.ptp(first) == 0 or np.ptp(second) == 0:
        return np.nan
    return float(np.corrcoef(first, second)[0, 1])


def settling_step(steps: Integers, reached: NDArray[np.bool_]) -> Floats:
    """The step from which `reached` holds to the end of its first axis; NaN if it fails at the last."""
    run = np.logical_and.accumulate(reached[::-1], axis=0).sum(axis=0)
    return np.asarray(np.append(steps, np.nan)[len(steps) - run])


def first_zero(places: Floats, values: Floats) -> float:
    """Where the straight lines through the points first fall to zero: inf if nowhere, and NaN with no points."""
    if not len(values):
        return np.nan
    if np.all(values > 0):
        return np.inf
    if (after := int(np.argmax(values <= 0))) == 0:
        return float(places[0])
    share = values[after - 1] / (values[after - 1] - values[after])
    return float(places[after - 1] + share * (places[after] - places[after - 1]))
