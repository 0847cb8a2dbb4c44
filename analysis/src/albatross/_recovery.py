"""How well one condition's posteriors find the parameters."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ._conditions import Condition, has
from ._statistics import Floats, estimate, indicator, normal_reach, upper_tail

Reference = Literal["truth", "best_fit"]
REFERENCE_VARIABLES = {"truth": "true_value", "best_fit": "best_fit"}


def by_parameter(condition: Condition, name: str, step: int | None) -> Floats:
    """Experiments × parameters, even after a single parameter was selected."""
    values = condition.values(name, step)
    return values if values.ndim == 2 else values[:, np.newaxis]


def reference_values(condition: Condition, against: Reference) -> Floats:
    if against not in REFERENCE_VARIABLES:
        raise ValueError(f"against must be 'truth' or 'best_fit', not {against!r}")
    return by_parameter(condition, REFERENCE_VARIABLES[against], None)


def recovery_columns(
    condition: Condition, against: Reference, step: int | None, level: float
) -> dict[str, NDArray[Any]]:
    error = by_parameter(condition, "posterior_mean", step) - reference_values(condition, against)
    error[~np.isfinite(error)] = np.nan
    bias = estimate(error)
    coverage, interval = np.full(bias.n.shape, np.nan), np.full(bias.n.shape, "none", dtype=object)
    for method, covered in _coverage_methods(condition, against, step, level, error).items():
        share = estimate(np.where(np.isnan(error), np.nan, covered))
        usable = (share.n == bias.n) & (bias.n > 0)
        coverage[usable], interval[usable] = share.mean[usable], method
    return {
        "bias": bias.mean,
        "se": bias.se,
        "rmse": np.sqrt(estimate(error**2).mean),
        "coverage": coverage,
        "interval": interval,
        "n": bias.n,
    }


def _coverage_methods(
    condition: Condition, against: Reference, step: int | None, level: float, error: Floats
) -> dict[str, Floats]:
    """Whether each experiment's interval holds the reference, by each method that the record allows; the best last."""
    methods = {}
    if has(condition.results, "posterior_sd"):
        sd = by_parameter(condition, "posterior_sd", step)
        methods["normal"] = indicator(np.abs(error) <= normal_reach(level) * sd, sd)
    if against == "truth" and has(condition.results, "posterior_rank"):
        rank = by_parameter(condition, "posterior_rank", step)
        methods["posterior"] = indicator(np.maximum(rank, 1 - rank) <= upper_tail(level), rank)
    return methods
