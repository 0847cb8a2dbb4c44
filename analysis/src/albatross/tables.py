"""Tables of results, as DataFrames with a row per condition.

Every table ends with four counts: `n`, the finite values that the row rests on, and the experiments that are `done`,
`pending` and `failed`. `variable` is any variable with a value per experiment, or "excess_risk" for risk − best_risk.
`step` is the last unless given.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from . import _conditions, _recovery, _statistics, _verdicts
from ._conditions import Condition, Steps
from ._recovery import Reference

__all__ = ["differences", "excess_risk", "means", "recovery", "steps_to_target", "verdicts"]

_COUNTS = ["n", "done", "pending", "failed"]


def means(results: xr.Dataset, variable: str = "risk", *, step: Steps = None) -> pd.DataFrame:
    """The `mean` over experiments and its standard error `se`.

    A list of steps, and any further dimension of the variable such as `parameter`, become levels of the index.
    """
    rows = {}
    for condition in _conditions.conditions_of(results):
        found = _statistics.estimate(condition.values(variable, step))
        rows[condition.name] = {"mean": found.mean, "se": found.se, "n": found.n, **condition.counts}
    return _frame(rows, ["mean", "se"], _levels(results, variable, step))


def excess_risk(results: xr.Dataset, *, step: Steps = None) -> pd.DataFrame:
    """Mean `risk`, `best_risk` and their difference `excess_risk` with its `se`, all over the same experiments."""
    rows = {}
    for condition in _conditions.conditions_of(results):
        risk, excess = _statistics.jointly_finite(condition.values("risk", step), condition.values("excess_risk", step))
        found, mean_risk = _statistics.estimate(excess), _statistics.estimate(risk).mean
        rows[condition.name] = {
            "risk": mean_risk,
            "best_risk": mean_risk - found.mean,
            "excess_risk": found.mean,
            "se": found.se,
            "n": found.n,
            **condition.counts,
        }
    return _frame(rows, ["risk", "best_risk", "excess_risk", "se"], _levels(results, "risk", step))


def differences(
    results: xr.Dataset, variable: str = "risk", *, baseline: str | None = None, step: Steps = None, level: float = 0.95
) -> pd.DataFrame:
    """Each condition minus its baseline, experiment by experiment.

    Experiments with one index share their random numbers, so their difference varies much less than either does.
    `baseline` names a condition. Without it, each design is compared with random sampling on the same truth, model
    and settings, and conditions that have no such partner get no row.

    `low` and `high` bound the paired t interval. `share_lower` is the share of pairs in which the condition is the
    lower. The counts are of pairs: a pair has failed if either experiment has.
    """
    rows = {}
    for condition, other in _pairs(results, baseline):
        own, theirs = _statistics.jointly_finite(condition.values(variable, step), other.values(variable, step))
        found = _statistics.estimate(own - theirs)
        low, high = found.interval(level)
        rows[condition.name] = {
            "baseline": other.name,
            "difference": found.mean,
            "se": found.se,
            "low": low,
            "high": high,
            "share_lower": _statistics.estimate(_statistics.indicator(own < theirs, own)).mean,
            "n": found.n,
            **_conditions.count_pairs(condition, other),
        }
    return _frame(
        rows, ["baseline", "difference", "se", "low", "high", "share_lower"], _levels(results, variable, step)
    )


def recovery(
    results: xr.Dataset, *, against: Reference = "truth", step: int | None = None, level: float = 0.95
) -> pd.DataFrame:
    """The posterior mean's `bias` (with `se`) and `rmse`, and the `coverage` of the central posterior interval.

    `against` is "truth", or "best_fit" for θ*. `interval` says how coverage was found: "posterior", from
    posterior_rank, or "normal", from mean ± z·sd, where there is no rank, as for θ*. A parameter that the model or the
    reference lacks gets no row.
    """
    rows = {
        condition.name: {**_recovery.recovery_columns(condition, against, step, level), **condition.counts}
        for condition in _conditions.conditions_of(results)
    }
    levels = {"parameter": _conditions.labels(results, "parameter")}
    table = _frame(rows, ["bias", "se", "rmse", "coverage", "interval"], levels)
    return table[(table["n"] > 0) | (table["done"] == 0)]


def steps_to_target(
    results: xr.Dataset,
    target: float,
    variable: str = "excess_risk",
    *,
    share: float | None = None,
    above: bool = False,
    level: float = 0.95,
) -> pd.DataFrame:
    """The sample size: the first step from which the mean stays at or below `target`, or at or above it if `above`.

    With `share`, such as 0.8, that share of the experiments must be on target instead of their mean. `low` and `high`
    are the steps at which the two edges of the pointwise confidence band get there. <NA> means not within the steps
    that were run. `n` is counted at the last step.
    """
    if "step" not in _conditions.dimensions(results, variable):
        raise ValueError(f"{variable!r} does not have a value for each step")
    if share is not None and not 0 < share <= 1:
        raise ValueError(f"share must be above 0 and at most 1, like 0.8, not {share}")
    steps, sign = results["step"].values, -1 if above else 1
    rows = {}
    for condition in _conditions.conditions_of(results):
        blocks = (sign * block for block in condition.blocks(variable))
        if share is None:
            found = _statistics.estimate_in_blocks(blocks)
            reached = [curve <= sign * target for curve in (found.mean, *found.interval(level))]
        else:
            found = _statistics.estimate_in_blocks(_statistics.indicator(b <= sign * target, b) for b in blocks)
            hits = np.rint(found.mean * found.n) / np.maximum(found.n, 1)
            reached = [curve >= share for curve in (hits, *reversed(found.share_interval(level)))]
        middle, low, high = (_statistics.settling_step(steps, curve) for curve in reached)
        rows[condition.name] = {"steps": middle, "low": low, "high": high, "n": found.n[-1], **condition.counts}
    columns = ["steps", "low", "high"]
    return _frame(rows, columns, _levels(results, variable, None)).astype(dict.fromkeys(columns, "Int64"))


def verdicts(results: xr.Dataset, *, step: int | None = None, level: float = 0.95) -> pd.DataFrame:
    """Whether each design beat random sampling on the same truth, model and settings.

    `outcome` is "better" or "worse" if the paired interval leaves out zero, "unclear" if it does not, and "unknown" if
    nothing can be compared. `statement` says so in plain words, with the size of the difference. The measure is the
    first that was recorded of risk, randomized_risk and squared_risk.
    """
    rows = {
        condition.name: _verdicts.judge(condition, baseline, step, level)
        for condition, baseline in _conditions.random_baselines(_conditions.conditions_of(results))
    }
    return _frame(rows, ["baseline", "outcome", "statement"], {})


def _pairs(results: xr.Dataset, baseline: str | None) -> list[tuple[Condition, Condition]]:
    conditions = _conditions.conditions_of(results)
    if baseline is None:
        return [(condition, other) for condition, other in _conditions.random_baselines(conditions) if other]
    other = conditions[_conditions.position_of(baseline, [condition.name for condition in conditions], "condition")]
    return [(condition, other) for condition in conditions if condition is not other]


def _levels(results: xr.Dataset, variable: str, step: Steps) -> dict[str, list[Any]]:
    """The labels along each axis of one condition's estimate."""
    levels = {name: _conditions.labels(results, name) for name in _conditions.dimensions(results, variable)}
    if "step" in levels and step is not None and np.ndim(step):
        return levels | {"step": np.ravel(step).tolist()}
    return {name: labels for name, labels in levels.items() if name != "step"}


def _frame(rows: Mapping[str, Mapping[str, Any]], columns: Sequence[str], levels: dict[str, list[Any]]) -> pd.DataFrame:
    index = pd.MultiIndex.from_product([list(rows), *levels.values()], names=["condition", *levels])
    shape = [len(labels) for labels in levels.values()]
    cells = {
        column: [cell for row in rows.values() for cell in np.broadcast_to(row[column], shape).ravel().tolist()]
        for column in [*columns, *_COUNTS]
    }
    return pd.DataFrame(cells, index=index if levels else index.get_level_values(0))
