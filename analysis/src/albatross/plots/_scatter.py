"""A dot for each experiment."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from .._conditions import conditions_of
from .._measures.recovery import Reference, reference_values
from .._statistics import Floats, correlation
from .._variables import labels, position_of
from .._wording import axis_label, number
from . import _style
from ._parts import counted_entry, diagonal, dots, require_dimensions


def bias(results: xr.Dataset, variable: str = "alb", *, ax: Axes | None = None) -> Axes:
    """Each experiment's active learning bias, or last "excess_risk", against its misspecification, with Pearson's r."""
    conditions = conditions_of(results)
    require_dimensions(results, variable, [], ["step"])
    ax = _style.axes(ax)
    for condition, style in zip(conditions, _style.styles(conditions), strict=True):
        across, up = _finite_pairs(condition.values("misspecification"), condition.values(variable))
        r = correlation(across, up)
        note = "r undefined" if np.isnan(r) else f"r = {r:.3f}".replace("-", "−")
        dots(ax, across, up, style, counted_entry(condition, len(across), note))
    return _style.finish(ax, axis_label(results, "misspecification"), axis_label(results, variable))


def recovery(
    results: xr.Dataset,
    parameter: str,
    *,
    against: Reference = "truth",
    step: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Each experiment's posterior mean of a parameter against its true value, or its value in θ* for "best_fit"."""
    conditions = conditions_of(results)
    column = position_of(parameter, labels(results, "parameter"), "parameter")
    ax, errors = _style.axes(ax), []
    for condition, style in zip(conditions, _style.styles(conditions), strict=True):
        reference = reference_values(condition, against)[:, column]
        across, up = _finite_pairs(reference, condition.by_parameter("posterior_mean", step)[:, column])
        errors.append(np.sqrt(np.mean((up - across) ** 2)) if len(across) else np.nan)
        note = f"RMSE {number(errors[-1])}" if len(across) else ""
        dots(ax, across, up, style, counted_entry(condition, len(across), note))
    # The tightest cloud goes on top, where a wider one cannot bury it.
    clouds = ax.lines[-len(errors) :]
    for rank, index in enumerate(np.argsort(errors)):
        clouds[index].set_zorder(2 - rank / (4 * len(errors)))
    diagonal(ax)
    reference_name = f"true {parameter}" if against == "truth" else f"{parameter} of the best fit θ*"
    return _style.finish(ax, reference_name, f"posterior mean of {parameter}")


def _finite_pairs(across: Floats, up: Floats) -> tuple[Floats, Floats]:
    finite = np.isfinite(across) & np.isfinite(up)
    return across[finite], up[finite]
