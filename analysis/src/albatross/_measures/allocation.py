"""Which doses or items the designs gave, and which they selected."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from .._conditions import Condition
from .._statistics import Floats
from .._variables import labels, position_of
from .frames import by_keys

MOST_LEVELS = 1001
NO_SELECTION = "none"


def chosen_inputs(condition: Condition, column: int) -> Iterator[Floats]:
    for block in condition.blocks("x"):
        values = block[..., column] if "input" in condition.results.dims else block
        yield values[np.isfinite(values)]


def target_inputs(condition: Condition, column: int) -> Floats:
    values = condition.probes()[:, column]
    return np.sort(values[np.isfinite(values)])


def input_levels(conditions: Sequence[Condition], column: int) -> Floats:
    """The values that an input was given or has among the probes. Past MOST_LEVELS of them, only the extremes count."""
    seen = np.empty(0)
    for condition in conditions:
        seen = np.union1d(seen, target_inputs(condition, column))
        for values in chosen_inputs(condition, column):
            seen = np.union1d(seen, [values.min(), values.max()] if len(seen) > MOST_LEVELS and values.size else values)
    return seen


def _estimates(condition: Condition) -> Floats:
    return condition.values("estimate")[condition.done] if "estimate" in condition.results.variables else np.empty(0)


def selects(condition: Condition, levels: Floats) -> bool:
    """Whether the estimates are values of this input. A few may be values that no trial was given."""
    estimates = _estimates(condition)
    finite = estimates[np.isfinite(estimates)]
    return bool(2 * np.isin(finite, levels).sum() > finite.size)


def selecting_input(conditions: Sequence[Condition]) -> str | None:
    """The first input whose values some design selects from."""
    if "estimate" in conditions[0].results.variables:
        for column, name in enumerate(labels(conditions[0].results, "input")):
            levels = input_levels(conditions, column)
            if len(levels) <= MOST_LEVELS and any(selects(condition, levels) for condition in conditions):
                return str(name)
    return None


def input_column(conditions: Sequence[Condition], input: str | None) -> int:
    names = labels(conditions[0].results, "input")
    return position_of(input or selecting_input(conditions) or names[0], names, "input")


def allocations(conditions: Sequence[Condition], input: str | None = None) -> pd.DataFrame:
    names, column = labels(conditions[0].results, "input"), input_column(conditions, input)
    given = input_levels(conditions, column)
    if len(given) > MOST_LEVELS:
        raise ValueError(f"{names[column]!r} has over {MOST_LEVELS:,} values; plots.sampling puts them into bins")
    selecting = {one for one in conditions if selects(one, given) or (one.focus and np.isnan(_estimates(one)).all())}
    levels = np.unique(np.concatenate([given, *map(_estimates, selecting)]))
    rows = {}
    for condition in conditions:
        rows.update(_allocation_rows(condition, column, levels[np.isfinite(levels)], condition in selecting))
    return by_keys(rows, ["condition", names[column]], ["selected", "treated", "share"])


def _allocation_rows(condition: Condition, column: int, levels: Floats, selecting: bool) -> dict[Any, dict[str, Any]]:
    def tally(values: Floats) -> Floats:
        return np.bincount(np.searchsorted(levels, values), minlength=len(levels) + 1).astype(np.float64)

    # NaN sorts last, so the experiments with no estimate land in the row after the levels.
    done, treated = condition.counts["done"], np.sum([tally(one) for one in chosen_inputs(condition, column)], axis=0)
    selected = tally(_estimates(condition)) if selecting else np.full(len(treated), np.nan)
    return {
        (condition.name, label): {
            "selected": selected[place] / (done or np.nan),
            "treated": treated[place] / (done or np.nan),
            "share": treated[place] / (treated.sum() or np.nan),
            "n": done,
            **condition.counts,
        }
        for place, label in enumerate([*levels.tolist(), NO_SELECTION])
    }


def exposure_of(condition: Condition) -> Floats:
    """For each candidate, the share of the finished experiments that used it."""
    uses = np.zeros(condition.candidate_count, dtype=np.int64)
    for block in condition.blocks("candidate"):
        ordered = np.sort(block.reshape(len(block), -1), axis=1)
        first_uses = ordered[(ordered >= 0) & (np.diff(ordered, axis=1, prepend=-1) != 0)].astype(np.int64)
        more = np.bincount(first_uses, minlength=len(uses))
        uses = more + np.pad(uses, (0, len(more) - len(uses)))
    return np.asarray(uses / (condition.counts["done"] or np.nan))


def exposures(conditions: Sequence[Condition]) -> pd.DataFrame:
    rows = {
        (condition.name, candidate): {"exposure": share, "n": condition.counts["done"], **condition.counts}
        for condition in conditions
        for candidate, share in enumerate(exposure_of(condition).tolist())
    }
    return by_keys(rows, ["condition", "candidate"], ["exposure"])
