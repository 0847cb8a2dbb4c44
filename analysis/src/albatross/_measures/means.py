"""Means over experiments, their paired differences, and the step at which they reach a target."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from .._conditions import Condition, count_jointly
from .._statistics import Estimate, estimate, estimate_in_blocks, filled, indicator, jointly_finite, settling_step
from .._variables import Steps, is_rmse
from .frames import Rows, by_condition, levels_of


def mean(condition: Condition, variable: str, step: Steps = None) -> Estimate:
    found = estimate(condition.values(variable, step))
    return found.root() if is_rmse(condition.results, variable) else found


def means(conditions: Sequence[Condition], variable: str, step: Steps = None) -> pd.DataFrame:
    rows = {}
    for condition in conditions:
        found = mean(condition, variable, step)
        rows[condition.name] = {"mean": found.mean, "se": found.se, "n": found.n, **condition.counts}
    return by_condition(rows, ["mean", "se"], levels_of(conditions[0].results, variable, step))


def excess_risks(conditions: Sequence[Condition], step: Steps = None) -> pd.DataFrame:
    rows = {}
    for condition in conditions:
        risk, excess = jointly_finite(condition.values("risk", step), condition.values("excess_risk", step))
        found, mean_risk = estimate(excess), estimate(risk).mean
        rows[condition.name] = {
            "risk": mean_risk,
            "best_risk": mean_risk - found.mean,
            "excess_risk": found.mean,
            "se": found.se,
            "n": found.n,
            **condition.counts,
        }
    columns = ["risk", "best_risk", "excess_risk", "se"]
    return by_condition(rows, columns, levels_of(conditions[0].results, "risk", step))


def difference(condition: Condition, other: Condition, variable: str, step: Steps = None) -> Estimate:
    """The condition's mean less the other's, with the standard error that pairing their experiments gives."""
    if not is_rmse(condition.results, variable):
        own, theirs = jointly_finite(condition.values(variable, step), other.values(variable, step))
        return estimate(own - theirs)
    squared, own_rmse, their_rmse = squared_error_difference(condition, other, step)
    total = own_rmse + their_rmse
    # a − b = (a² − b²) / (a + b), so the interval leaves out zero just when that of the squares does.
    scale = 1 / np.where(total > 0, total, 1)
    return Estimate(squared.mean * scale, squared.se * scale, squared.n)


def squared_error_difference(condition: Condition, other: Condition, step: Steps = None) -> tuple[Estimate, Any, Any]:
    """The difference in mean squared error, and both RMSEs, over the pairs that are done.

    Each mean is over its own experiments that have an estimate. Dropping a pair for the other side's lack of one would
    judge a design on the cases that its rival happened to answer.
    """
    paired = condition.done & other.done
    own, theirs = (filled(one.values("squared_error", step)[paired]) for one in (condition, other))
    return estimate(own - theirs), np.sqrt(estimate(own).mean), np.sqrt(estimate(theirs).mean)


def differences(
    results: xr.Dataset, pairs: Sequence[tuple[Condition, Condition]], variable: str, step: Steps, level: float = 0.95
) -> pd.DataFrame:
    rows = {}
    for condition, other in pairs:
        found = difference(condition, other, variable, step)
        own, theirs = jointly_finite(condition.values(variable, step), other.values(variable, step))
        low, high = found.interval(level)
        rows[condition.name] = {
            "baseline": other.name,
            "difference": found.mean,
            "se": found.se,
            "low": low,
            "high": high,
            "share_lower": estimate(indicator(own < theirs, own)).mean,
            "n": found.n,
            **count_jointly([condition, other]),
        }
    columns = ["baseline", "difference", "se", "low", "high", "share_lower"]
    return by_condition(rows, columns, levels_of(results, variable, step))


def steps_needed(
    condition: Condition,
    target: float,
    variable: str,
    share: float | None = None,
    above: bool = False,
    level: float = 0.95,
) -> dict[str, Any]:
    """One row of the table of steps to a target."""
    if is_rmse(condition.results, variable):
        target *= abs(target)
    sign = -1 if above else 1
    blocks = (sign * block for block in condition.blocks(variable))
    if share is None:
        found = estimate_in_blocks(blocks)
        reached = [curve <= sign * target for curve in (found.mean, *found.interval(level))]
    else:
        found = estimate_in_blocks(indicator(block <= sign * target, block) for block in blocks)
        hits = np.rint(found.mean * found.n) / np.maximum(found.n, 1)
        reached = [curve >= share for curve in (hits, *reversed(found.share_interval(level)))]
    middle, low, high = (settling_step(np.array(condition.contents.steps), curve) for curve in reached)
    return {"steps": middle, "low": low, "high": high, "n": found.n[-1], **condition.counts}


def steps_table(results: xr.Dataset, rows: Rows, variable: str) -> pd.DataFrame:
    columns = ["steps", "low", "high"]
    return by_condition(rows, columns, levels_of(results, variable, None)).astype(dict.fromkeys(columns, "Int64"))
