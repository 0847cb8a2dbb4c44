"""Says in plain words whether a design beat random sampling."""

from typing import Any

import numpy as np
import xarray as xr

from ._conditions import Condition, count_pairs, has, labels
from ._statistics import Floats, estimate, jointly_finite
from ._wording import left_out, number, quantity

# Regret is no such measure: it is scored at the inputs that a design chose, which flatters a biased design.
MEASURES = ("risk", "randomized_risk", "squared_risk")
# Differences in risk are skewed, and with fewer pairs than this the t interval covers clearly less than it states.
FEW_PAIRS = 100


def measure_of(results: xr.Dataset) -> str | None:
    return next((name for name in MEASURES if has(results, name)), None)


def judge(condition: Condition, baseline: Condition | None, step: int | None, level: float) -> dict[str, Any]:
    """One row of the table of verdicts."""
    if baseline is None:
        statement = "No verdict: no condition samples at random with the same truth, model and settings."
        return {"baseline": "", "outcome": "unknown", "statement": statement, "n": 0, **condition.counts}
    counts = count_pairs(condition, baseline)
    row = {"baseline": baseline.name, "outcome": "unknown", "n": 0, **counts}
    measure = measure_of(condition.results)
    if measure is None:
        return row | {"statement": "No verdict: the study did not record a risk."}
    own, theirs = jointly_finite(condition.values(measure, step), baseline.values(measure, step))
    n = int(np.isfinite(own).sum())
    if n < 2:
        outcome, sentences = "unknown", ["No verdict: fewer than two pairs of experiments can be compared."]
    else:
        outcome, sentences = _compare(condition, own - theirs, measure, step, level)
        if measure == "risk" and has(condition.results, "best_risk"):
            sentences += _excess(own - condition.values("best_risk"), theirs - baseline.values("best_risk"))
    return row | {"outcome": outcome, "n": n, "statement": " ".join(sentences + _cautions(n, counts))}


def _compare(
    condition: Condition, difference: Floats, measure: str, step: int | None, level: float
) -> tuple[str, list[str]]:
    found = estimate(difference)
    mean, (low, high) = float(found.mean), sorted(map(float, found.interval(level)))
    outcome = "better" if high < 0 else "worse" if low > 0 else "unclear"
    verb = {"better": "beat", "worse": "lost to", "unclear": "did not clearly differ from"}[outcome]
    direction = "lower" if mean < 0 else "higher"
    low, high = (-high, -low) if mean < 0 else (low, high)
    name, units = quantity(condition.results, measure)
    steps = labels(condition.results, "step")[-1] if step is None else step
    wins, pairs = int(np.sum(difference < 0)), int(found.n)
    against_the_mean = 2 * wins < pairs if mean < 0 else 2 * wins > pairs
    return outcome, [
        f"{condition.design.capitalize()} design {verb} random sampling.",
        f"At step {steps:,} its {name} is {direction} by {number(abs(mean))} {units}",
        f"({100 * level:g}% interval {number(low)} to {number(high)}),",
        f"{'although' if against_the_mean else 'and'} it did better in {wins:,} of {pairs:,} paired experiments.",
    ]


def _excess(own: Floats, theirs: Floats) -> list[str]:
    found = [estimate(values) for values in jointly_finite(own, theirs)]
    own_mean, their_mean = (float(one.mean) for one in found)
    if np.isnan(own_mean):
        return []
    sentence = f"Its excess risk is {number(own_mean)} against {number(their_mean)}"
    # A mixture can predict better than θ*, so an excess may be near zero or below it, and then a ratio says nothing.
    if all(one.mean > 2 * one.se for one in found):
        sentence += f", or {number(own_mean / their_mean, 2)} times as much"
    return [f"{sentence}."]


def _cautions(n: int, counts: dict[str, int]) -> list[str]:
    cautions = []
    if missing := left_out(n, counts):
        cautions.append(f"Pairs left out: {missing}.")
    if n >= 2 and (counts["failed"] or counts["done"] > n):
        cautions.append("Those that failed or are not finite may be the worst cases, so the verdict may mislead.")
    if 2 <= n < FEW_PAIRS:
        cautions.append("With so few pairs the interval is rough.")
    return cautions
