"""Reasons to doubt what one condition's means seem to say."""

from dataclasses import dataclass

import numpy as np

from .._conditions import Condition, common_row
from .._variables import has
from .._wording import percent
from .recovery import coverage

# Coverage is poor if intervals miss this many times as often as they should, and chance does not explain it.
POOR_MISSES = 2
SIGNIFICANCE = 0.001


@dataclass(frozen=True)
class Caution:
    label: str
    sentence: str
    of_coverage: bool = False


def cautions(condition: Condition, step: int | None = None, level: float = 0.95) -> list[Caution]:
    found, design = [], condition.design
    if poor := _poor_coverage(condition, step, level):
        share, parameter = percent(poor[0]), poor[1]
        sentence = f"under {design}, the {100 * level:g}% interval of {parameter} holds the truth in only {share}"
        label = "poor coverage" if condition.focus else f"poor coverage of {parameter}: {share}"
        found.append(Caution(label, f"Poor coverage: {sentence} of experiments.", of_coverage=True))
    if all_identical(condition):
        sentence = (
            f"All {condition.counts['done']:,} experiments of {design} are identical: one and the same experiment. "
            "The interval does not say how it would do on other data."
        )
        found.append(Caution("all experiments identical", sentence))
    if flagged := unreliable(condition):
        sentence = f"In {flagged:,} experiments of {design} the particles were unreliable; they are included."
        found.append(Caution(f"{flagged:,} unreliable", sentence))
    return found


def _poor_coverage(condition: Condition, step: int | None, level: float) -> tuple[float, str] | None:
    """The focus if its intervals miss the truth too often; with no focus, the parameter that is worst in this."""
    if not (found := coverage(condition, "truth", step, level)):
        return None
    shares, names = found[0], condition.contents.parameters
    poor = (1 - shares.mean > POOR_MISSES * (1 - level)) & (shares.chance_of_so_few(level) < SIGNIFICANCE)
    focus = condition.settings.get("focus")
    judged = [column for column in np.flatnonzero(poor) if focus in (None, names[column])]
    return min(((float(shares.mean[column]), names[column]) for column in judged), default=None)


def lost(condition: Condition, measure: str | None) -> dict[str, int]:
    """The experiments that ran and yet are in no mean. One with no estimate is an outcome, and is not among them."""
    counts = {state: condition.counts[state] for state in ("failed", "damaged")}
    if measure and not condition.focus:
        counts["not finite"] = int(np.sum(condition.done & ~np.isfinite(condition.values(measure))))
    return {state: amount for state, amount in counts.items() if amount}


def unreliable(condition: Condition) -> int:
    """The number of finished experiments with signs that the particles cannot be trusted."""
    return int(np.sum(condition.values("unreliable") == 1)) if has(condition.results, "unreliable") else 0


def all_identical(condition: Condition) -> bool:
    """Whether there are several experiments, and all have one truth and the very same data."""
    if condition.counts["done"] < 2 or not has(condition.results, "x", "y"):
        return False
    row = common_row([condition])
    for name in ("true_value", "y", "x"):
        if has(condition.results, name) and not _equal_in_all(condition, name, row):
            return False
    return True


def _equal_in_all(condition: Condition, name: str, row: int) -> bool:
    sample, start = condition.histories(name, slice(row, row + 1)), 0
    for block in condition.blocks(name):
        equal = (block == sample) | (np.isnan(block) & np.isnan(sample))
        if not equal[condition.done[start : start + len(block)]].all():
            return False
        start += len(block)
    return True
