"""How each design's error grows with the size of a misfit, and where its lead over the baseline is gone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .._conditions import Condition, count_jointly
from .._problems import MISFIT_SETTINGS, design_titles, group, problem_titles, problems, with_baselines
from .._statistics import Estimate, estimate, first_zero
from .._variables import has
from .frames import by_keys
from .means import difference, mean, squared_error_difference
from .verdicts import measure_of, shown_measure

# Added excess risk is proportional to the size only while that is small.
LARGEST_PROPORTIONAL_SIZE = 0.01
# A misfit that comes this near to its size has reached it.
REACHED = 0.99
# (z for 5% two-sided + z for 80% power)²
NONCENTRALITY = 7.85


def nominal_size(condition: Condition) -> float:
    return 0.0 if condition.settings.get("misfit", "none") == "none" else float(condition.settings["misfit_size"])


def size_of(condition: Condition) -> float:
    """The size that was asked for, unless the experiments fell short of it: then the mean that they reached."""
    size = nominal_size(condition)
    if size and has(condition.results, "misfit_reached"):
        reached = float(mean(condition, "misfit_reached").mean)
        if reached < REACHED * size:
            return reached
    return size


def share_short(condition: Condition) -> float:
    """The share of the finished experiments whose misfit could not reach its size."""
    if not has(condition.results, "misfit_reached") or not condition.counts["done"]:
        return 0.0
    return float(np.mean(condition.values("misfit_reached")[condition.done] < REACHED * nominal_size(condition)))


def observations_to_notice(size: float) -> float:
    """For 80% power at the 5% level, by a test that knows the misfit's shape, on inputs drawn from the target."""
    return NONCENTRALITY / (2 * size)


@dataclass(frozen=True)
class BreakEven:
    """Where a lead is gone, with an interval, among sizes up to the largest that has results."""

    size: float
    low: float
    high: float
    largest: float
    n: int

    @property
    def order(self) -> tuple[int, float]:
        """Leads that go come first, the clear ones before the rest; then those that last, never were or are unknown."""
        if 0 < self.size < np.inf:
            return int(self.low == 0), self.size
        return {np.inf: 2, 0: 3}.get(self.size, 4), 0


@dataclass(frozen=True, eq=False)
class Series:
    """One design on one problem under one kind of misfit, by rising size, from the unchanged truth if that was run."""

    problem: str
    design: str
    kind: str
    conditions: list[Condition]
    baselines: list[Condition | None]

    @property
    def is_baseline(self) -> bool:
        return self.conditions[0].is_baseline

    @property
    def unchanged(self) -> Condition | None:
        return None if nominal_size(self.conditions[0]) else self.conditions[0]

    @property
    def bent(self) -> list[Condition]:
        return [condition for condition in self.conditions if nominal_size(condition)]

    @cached_property
    def break_even(self) -> BreakEven:
        return find_break_even(self, 0.95)


def stress_series(conditions: Sequence[Condition]) -> list[Series]:
    if not any(map(nominal_size, conditions)):
        return []
    baselines, found = dict(with_baselines(conditions)), []
    groups = problems(conditions, apart_from=MISFIT_SETTINGS)
    for problem, rivals in zip(problem_titles(groups, never=MISFIT_SETTINGS), groups, strict=True):
        designs = group(rivals, lambda one: one.apart_from(*MISFIT_SETTINGS))
        for design, own in zip(design_titles([own[0] for own in designs]), designs, strict=True):
            unchanged = [one for one in own if not nominal_size(one)][:1]
            for bent in group(filter(nominal_size, own), lambda one: one.settings["misfit"]):
                rising = unchanged + sorted(bent, key=nominal_size)
                kind = bent[0].settings["misfit"]
                found.append(Series(problem, design, kind, rising, [baselines.get(one) for one in rising]))
    return found


def require_series(conditions: Sequence[Condition]) -> list[Series]:
    if not (found := stress_series(conditions)):
        raise ValueError("no condition has a misfit; run the study with --stress")
    if not all(measure_of(series.conditions[0]) for series in found):
        raise ValueError("the results hold no risk, and no estimate of a focus; the study's `record` left them out")
    return found


def _lag(condition: Condition, baseline: Condition) -> Estimate:
    """On a scale that grows in proportion to a small misfit, so that straight lines between the sizes are right."""
    if condition.focus:
        return squared_error_difference(condition, baseline)[0]
    return difference(condition, baseline, measure_of(condition) or "risk")


def find_break_even(series: Series, level: float) -> BreakEven:
    pairs = zip(series.conditions, series.baselines, strict=True)
    lags = [(size_of(one), _lag(one, other)) for one, other in pairs if other]
    known = sorted(((size, lag) for size, lag in lags if lag.n >= 2), key=lambda item: item[0])
    sizes = np.array([size for size, _ in known])
    leads = -np.array([[lag.mean, *lag.interval(level)] for _, lag in known]).reshape(-1, 3).T
    ends = np.array([first_zero(sizes, curve) for curve in leads])
    # Nothing is known of a lead below the smallest size that has results, nor above the largest.
    if known and sizes[0] > 0:
        ends[ends == sizes[0]] = np.nan
    if lags and lags[-1][1].n < 2 and ends[0] == np.inf:
        ends[ends == np.inf] = np.nan
    middle, high, low = ends.tolist()
    return BreakEven(middle, low, high, sizes.max(initial=0), min((int(lag.n) for _, lag in lags), default=0))


def first_to_go(all_series: Sequence[Series]) -> Series:
    return min(all_series, key=lambda series: (series.is_baseline, series.break_even.order))


def amplification(series: Series) -> Estimate:
    """The mean of each experiment's least-squares slope through zero, of its added excess risk against the size."""
    small = [one for one in series.bent if nominal_size(one) <= LARGEST_PROPORTIONAL_SIZE and size_of(one) > 0]
    if not small or series.unchanged is None or not has(series.unchanged.results, "excess_risk"):
        return estimate(np.empty(0))
    sizes = np.array([size_of(one) for one in small])
    with np.errstate(invalid="ignore"):
        added = np.array([one.values("excess_risk") for one in small]) - series.unchanged.values("excess_risk")
        return estimate(sizes @ added / (sizes @ sizes))


def break_evens(all_series: Sequence[Series], level: float = 0.95) -> pd.DataFrame:
    rows = {}
    for series in all_series:
        if not series.is_baseline:
            found, slope = find_break_even(series, level), amplification(series)
            rows[series.problem, series.design, series.kind] = {
                "misfit_size": found.size,
                "low": found.low,
                "high": found.high,
                "amplification": float(slope.mean),
                "amplification_se": float(slope.se),
                "n": found.n,
                **count_jointly([*series.conditions, *filter(None, series.baselines)]),
            }
    columns = ["misfit_size", "low", "high", "amplification", "amplification_se"]
    return by_keys(rows, ["problem", "design", "misfit"], columns)


def worst_case_row(kinds: Sequence[Series]) -> dict[str, Any]:
    """Over all kinds and sizes of one design on one problem."""
    measure, unchanged = shown_measure(kinds[0].conditions[0]) or "risk", kinds[0].unchanged
    baselines = {one: other for series in kinds for one, other in zip(series.conditions, series.baselines, strict=True)}
    found = {one: mean(one, measure) for one in baselines}
    errors = {one: float(estimated.mean) for one, estimated in found.items()}
    ratios = {one: 1.0 if one.is_baseline else _ratio(errors[one], other, measure) for one, other in baselines.items()}
    worst = max(errors, key=lambda one: np.nan_to_num(errors[one], nan=-np.inf))
    return {
        "unchanged": errors[unchanged] if unchanged else np.nan,
        "worst": errors[worst],
        "se": float(found[worst].se),
        "misfit": worst.settings["misfit"] if nominal_size(worst) else "none",
        "misfit_size": size_of(worst),
        "ratio": ratios[unchanged] if unchanged else np.nan,
        "worst_ratio": float(np.fmax.reduce(list(ratios.values()))),
        "n": min(int(estimated.n) for estimated in found.values()),
        **count_jointly(list(baselines)),
    }


def _ratio(error: float, baseline: Condition | None, measure: str) -> float:
    """NaN where the baseline's error may be zero or less, as an excess risk can be."""
    theirs = mean(baseline, measure) if baseline else None
    return error / float(theirs.mean) if theirs and theirs.mean > 2 * theirs.se else np.nan


def worst_cases(all_series: Sequence[Series]) -> pd.DataFrame:
    designs = group(all_series, lambda series: (series.problem, series.design))
    rows = {(kinds[0].problem, kinds[0].design): worst_case_row(kinds) for kinds in designs}
    columns = ["unchanged", "worst", "se", "misfit", "misfit_size", "ratio", "worst_ratio"]
    return by_keys(rows, ["problem", "design"], columns)


def effect_at(series: Series, size: float) -> float:
    """The misfit in the user's own terms, by the power law through the two nearest sizes; NaN if it is not known."""
    if not has(series.conditions[0].results, "misfit_effect"):
        return np.nan
    known = {size_of(one): float(mean(one, "misfit_effect").mean) for one in series.bent}
    points = np.log(sorted(item for item in known.items() if item[0] > 0 and item[1] > 0))
    if len(points) < 2:
        return known.get(size, np.nan)
    after = int(np.clip(np.searchsorted(points[:, 0], np.log(size)), 1, len(points) - 1))
    run, rise = points[after] - points[after - 1]
    return float(np.exp(points[after, 1] + (np.log(size) - points[after, 0]) * rise / run))


def shown_rows(series: Series, bent: Condition, most: int) -> list[int]:
    """The first experiments that are done both with this misfit and with none."""
    return list(np.flatnonzero(bent.done & series.unchanged.done)[:most].tolist()) if series.unchanged else []


def moves_the_mean(series: Series) -> bool:
    """Uneven noise does not, nor do lapses of a continuous response."""
    for bent in series.bent:
        for row in shown_rows(series, bent, 1):
            straight, changed = (
                one.values("true_mean", rows=slice(row, row + 1)) for one in (series.conditions[0], bent)
            )
            if not np.allclose(straight, changed, rtol=1e-9, atol=0, equal_nan=True):
                return True
    return False
