"""Says in plain words whether a design beat the baseline."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import xarray as xr

from .._conditions import Condition, count_jointly
from .._problems import with_baselines
from .._statistics import Estimate, Floats, estimate, jointly_finite
from .._variables import has
from .._wording import baseline_name, capitalized, left_out, number, percent, quantity
from .cautions import all_identical, cautions
from .frames import by_condition
from .means import difference
from .recovery import focus_row, mean_trials, trials_made

# Regret is no such measure: it is scored at the inputs that a design chose, which flatters a biased design.
RISKS = ("risk", "randomized_risk", "squared_risk")
# Differences in risk are skewed, and with fewer pairs than this the t interval covers clearly less than it states.
FEW_PAIRS = 100
# A smaller relative difference in the number of trials is not worth a place in the headline.
NOTABLE_TRIALS = 0.1
VERBS = {"better": "beat", "worse": "lost to", "unclear": "did not clearly differ from"}


@dataclass(frozen=True)
class Verdict:
    condition: Condition
    baseline: Condition | None
    statement: str
    outcome: str = "unknown"
    n: int = 0
    difference: float = np.nan
    poor_coverage: bool = False
    trials: str = ""

    @property
    def counts(self) -> dict[str, int]:
        return count_jointly([self.condition, self.baseline]) if self.baseline else self.condition.counts


def risk_of(results: xr.Dataset) -> str | None:
    return next((name for name in RISKS if has(results, name)), None)


def measure_of(condition: Condition) -> str | None:
    """What a design is judged on."""
    return "rmse" if condition.focus else risk_of(condition.results)


def shown_measure(condition: Condition) -> str | None:
    """The measure, less the part that no design can change if that is known."""
    measure = measure_of(condition)
    return "excess_risk" if measure == "risk" and has(condition.results, "excess_risk") else measure


def verdicts(conditions: Sequence[Condition], step: int | None = None, level: float = 0.95) -> list[Verdict]:
    return [_judge(condition, baseline, step, level) for condition, baseline in with_baselines(conditions)]


def verdict_table(found: Sequence[Verdict]) -> pd.DataFrame:
    rows = {
        verdict.condition.name: {
            "baseline": verdict.baseline.name if verdict.baseline else "",
            "outcome": verdict.outcome,
            "statement": verdict.statement,
            "n": verdict.n,
            **verdict.counts,
        }
        for verdict in found
    }
    return by_condition(rows, ["baseline", "outcome", "statement"])


def _judge(condition: Condition, baseline: Condition | None, step: int | None, level: float) -> Verdict:
    if baseline is None:
        design = condition.contents.baseline
        does = "samples at random" if design == "random" else f"has the baseline design, {design},"
        return Verdict(condition, None, f"No verdict: no condition {does} with the same truth, model and settings.")
    if (measure := measure_of(condition)) is None:
        return Verdict(condition, baseline, "No verdict: the study did not record a risk.")
    found = difference(condition, baseline, measure, step)
    if found.n < 2:
        verdict = Verdict(condition, baseline, _why_unknown(condition, baseline, step), n=int(found.n))
    else:
        verdict = _compare(condition, baseline, found, measure, step, level)
    doubts = [caution for one in (condition, baseline) for caution in cautions(one, step, level)]
    sentences = [
        verdict.statement,
        *_remarks(condition, baseline, step),
        *(caution.sentence for caution in doubts),
        *_sample_warnings(verdict, measure),
    ]
    return replace(verdict, statement=" ".join(sentences), poor_coverage=any(one.of_coverage for one in doubts))


def _why_unknown(condition: Condition, baseline: Condition, step: int | None) -> str:
    for one in (condition, baseline):
        if one.focus and one.counts["done"] and np.isnan(one.values("estimate", step)).all():
            return f"No verdict: no experiment of {one.design} gave an estimate."
        if one.focus and one.counts["done"] and np.isnan(one.true_focus()).all():
            return f"No verdict: the results hold no true value of {one.focus}."
    return "No verdict: fewer than two pairs of experiments can be compared."


def _compare(
    condition: Condition, baseline: Condition, found: Estimate, measure: str, step: int | None, level: float
) -> Verdict:
    mean, (low, high) = float(found.mean), map(float, found.interval(level))
    outcome = "unclear"
    if high < 0 or low > 0:
        outcome = "better" if mean < 0 else "worse"
    moment = f"At step {condition.contents.steps[-1] if step is None else step:,}"
    if step is None and (condition.stopped_early or baseline.stopped_early):
        moment = "At the end"
    size = f"{number(abs(mean))} {quantity(condition.results, measure)[1] if measure != 'rmse' else ''}".strip()
    near, far = (-high, -low) if mean < 0 else (low, high)
    gap = f"{'lower' if mean < 0 else 'higher'} by {size} ({100 * level:g}% interval {number(near)} to {number(far)})"
    headline = f"{capitalized(condition.design)} design {VERBS[outcome]} {baseline_name(baseline.design)}"
    if trials := _trials_phrase(condition, baseline, step, level):
        headline += f" in {'RMSE' if measure == 'rmse' else quantity(condition.results, measure)[0]}, with {trials}"
    sentences = [f"{headline}."]
    if measure == "rmse":
        sentences += _focus_sentences(condition, baseline, moment, gap, step, level)
    else:
        sentences += _risk_sentences(condition, baseline, moment, gap, measure, step)
    return Verdict(condition, baseline, " ".join(sentences), outcome, int(found.n), mean, trials=trials)


def _trials_phrase(condition: Condition, baseline: Condition, step: int | None, level: float) -> str:
    """Such as "40% fewer trials"; empty unless the paired difference is both clear and notable."""
    own, theirs = jointly_finite(trials_made(condition, step), trials_made(baseline, step))
    found, base = estimate(own - theirs), float(estimate(theirs).mean)
    low, high = found.interval(level)
    if low <= 0 <= high or not 0 < NOTABLE_TRIALS * base <= abs(found.mean):
        return ""
    return f"{percent(abs(float(found.mean)) / base)} {'fewer' if found.mean < 0 else 'more'} trials"


def _paired(condition: Condition, baseline: Condition) -> tuple[Condition, Condition]:
    """So that the numbers of a statement rest on the same experiments as its difference."""
    return condition.paired_with(baseline), baseline.paired_with(condition)


def _focus_sentences(
    condition: Condition, baseline: Condition, moment: str, gap: str, step: int | None, level: float
) -> list[str]:
    own, theirs = (focus_row(one, step, level) for one in _paired(condition, baseline))

    def numbers(column: str) -> str:
        return f"{number(float(own[column]))} against {number(float(theirs[column]))}"

    def shares(column: str) -> str:
        return f"{percent(float(own[column]))} of experiments against {percent(float(theirs[column]))}"

    sentences = [
        f"{moment} its estimate of {condition.focus} has a bias of {numbers('bias')},",
        f"and an RMSE of {numbers('rmse')}: {gap}.",
    ]
    if np.isfinite(own["coverage"] + theirs["coverage"]):
        sentences.append(f"Its {100 * level:g}% posterior interval covers the truth in {shares('coverage')}.")
    if own["correct"] + theirs["correct"] > 0:
        sentences.append(f"It is exactly right in {shares('correct')}.")
    if own["no_estimate"] or theirs["no_estimate"]:
        sentences.append(f"It gave no estimate in {shares('no_estimate')}; the bias and RMSE are of the rest.")
    return sentences


def _risk_sentences(
    condition: Condition, baseline: Condition, moment: str, gap: str, measure: str, step: int | None
) -> list[str]:
    own, theirs = jointly_finite(condition.values(measure, step), baseline.values(measure, step))
    wins, pairs = int(np.sum(own < theirs)), int(np.isfinite(own).sum())
    against_the_mean = 2 * wins < pairs if np.nansum(own - theirs) < 0 else 2 * wins > pairs
    record = f", {'although' if against_the_mean else 'and'} it did better in {wins:,} of {pairs:,} paired experiments"
    # One experiment, counted many times, is no record of wins.
    if all_identical(condition):
        record = ""
    sentences = [f"{moment} its {quantity(condition.results, measure)[0]} is {gap}{record}."]
    if measure == "risk" and has(condition.results, "best_risk"):
        sentences += _excess(own - condition.values("best_risk"), theirs - baseline.values("best_risk"))
    return sentences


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


def _remarks(condition: Condition, baseline: Condition, step: int | None) -> Iterator[str]:
    if condition.stopped_early or baseline.stopped_early:
        own, theirs = (float(mean_trials(one, step)) for one in _paired(condition, baseline))
        if abs(own - theirs) > 0:
            yield f"It used {number(own)} trials on average against {number(theirs)}."
    if "focus" in condition.settings and not condition.focus:
        yield "The focus is not judged, since the study did not record `estimate`."


def _sample_warnings(verdict: Verdict, measure: str) -> list[str]:
    n, counts, warnings = verdict.n, verdict.counts, []
    if missing := left_out(n, counts, measure):
        warnings.append(f"Pairs left out: {missing}.")
    if n >= 2 and (counts["failed"] or counts["done"] > n):
        warnings.append("Those that failed or are not finite may be the worst cases, so the verdict may mislead.")
    if 2 <= n < FEW_PAIRS:
        warnings.append("With so few pairs the interval is rough.")
    return warnings
