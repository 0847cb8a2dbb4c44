"""Plots of results. Each draws every condition it is given on `ax`, or on a new figure, and returns the axes.

Choose conditions with xarray, as in `results.sel(condition=results.model == "linear")`. Bands and bars reach one
standard error each way. A legend gives the n finite values behind each mean, and counts any that are pending, failed
or not finite.
"""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from . import _conditions, _histogram, _recovery, _statistics, _style, _sweeps, _wording
from ._conditions import Condition
from ._file import DONE
from ._recovery import Reference
from ._statistics import Floats

__all__ = ["bias", "fits", "recovery", "risk", "sampling", "sweep", "trajectory"]

_MOST_DOTS = 2000


def risk(results: xr.Dataset, *, ax: Axes | None = None) -> Axes:
    """Mean risk at each step, with a level line at the mean risk of the best fit θ* if that was recorded."""
    ax = trajectory(results, "risk", ax=ax)
    if _conditions.has(results, "best_risk"):
        _best_fit_lines(ax, _conditions.conditions_of(results))
        # A level line just inside the limits does not widen them, and would lie on the axis.
        ax.autoscale_view()
    return _style.finish(ax, "step (observations)", _wording.axis_label(results, "risk"))


def trajectory(results: xr.Dataset, variable: str, *, ax: Axes | None = None) -> Axes:
    """The mean of a variable at each step: "excess_risk", "squared_risk", "selected", "regret" and so on.

    "learning_rate" is drawn as its geometric mean, on an axis of halvings.
    """
    conditions = _conditions.conditions_of(results)
    _require_dimensions(results, variable, ["step"])
    ax, steps, geometric = _style.axes(ax), results["step"].values, variable == "learning_rate"
    for condition, style in zip(conditions, _style.styles(conditions), strict=True):
        blocks = condition.blocks(variable)
        found = _statistics.estimate_in_blocks(np.log2(block) if geometric else block for block in blocks)
        curves = np.array([found.mean, found.mean - found.se, found.mean + found.se])
        mean, low, high = np.exp2(curves) if geometric else curves
        # Some variables have no value before the first observation, and that is no loss.
        n = found.n[1:] if len(steps) > 1 and steps[0] == 0 and found.n[0] == 0 else found.n
        ax.plot(steps, mean, label=_entry(condition, n), **style.line)
        ax.fill_between(steps, low, high, color=style.colour, alpha=0.25, linewidth=0)
    _style.whole_ticks(ax.xaxis)
    if geometric:
        halving_below = np.exp2(np.floor(np.log2(min(ax.dataLim.y0, 0.5))))
        ax.update_datalim([(steps[0], halving_below), (steps[0], 1)])
        ax.set_yscale("log", base=2)
        ax.yaxis.set_major_formatter(FuncFormatter(lambda rate, _: f"1/{1 / rate:g}" if 0 < rate < 1 else f"{rate:g}"))
    if variable == "regret":
        ax.axhline(0, **_style.REFERENCE_LINE)
    return _style.finish(ax, "step (observations)", _wording.axis_label(results, variable))


def bias(results: xr.Dataset, variable: str = "alb", *, ax: Axes | None = None) -> Axes:
    """Each experiment's active learning bias, or last "excess_risk", against its misspecification, with Pearson's r."""
    conditions = _conditions.conditions_of(results)
    _require_dimensions(results, variable, [], ["step"])
    ax = _style.axes(ax)
    for condition, style in zip(conditions, _style.styles(conditions), strict=True):
        across, up = _finite_pairs(condition.values("misspecification"), condition.values(variable))
        r = _statistics.correlation(across, up)
        note = "r undefined" if np.isnan(r) else f"r = {r:.3f}".replace("-", "−")
        _dots(ax, across, up, style, _entry(condition, len(across), note))
    return _style.finish(ax, _wording.axis_label(results, "misspecification"), _wording.axis_label(results, variable))


def sampling(results: xr.Dataset, input: str | None = None, *, bins: int = 25, ax: Axes | None = None) -> Axes:
    """Where each design sampled one input (by default the first), over all steps, against the target."""
    conditions, names = _conditions.conditions_of(results), _conditions.labels(results, "input")
    column = 0 if input is None else _conditions.position_of(input, names, "input")
    ax, binning = _style.axes(ax), _histogram.Bins(conditions, column, bins)
    for condition, style in zip(conditions, _style.styles(conditions), strict=True):
        tally = np.sum([binning.tally(values) for values in _histogram.chosen_inputs(condition, column)], axis=0)
        label = _entry(condition, condition.counts["done"] if tally.any() else 0)
        ax.stairs(100 * tally / max(tally.sum(), 1), binning.drawn_edges, label=label, **style.line)
    targets = _conditions.group(conditions, lambda one: _histogram.target_inputs(one, column).tobytes())
    for first, *_ in targets:
        if (probes := _histogram.target_inputs(first, column)).size:
            label = "target" if len(targets) == 1 else _style.entry(first.settings["truth"], "target")
            shares = 100 * binning.target_shares(probes)
            ax.stairs(shares, binning.drawn_edges, fill=True, color="black", alpha=0.13, linewidth=0, label=label)
    _whole_input_ticks(ax, conditions, column)
    if binning.uneven_values.size:
        places = range(0, binning.uneven_values.size, 1 + binning.uneven_values.size // 10)
        ax.set_xticks(places, [f"{value:.3g}" for value in binning.uneven_values[places]])
    return _style.finish(ax, f"input {names[column]}", "share of observations (%)")


def fits(results: xr.Dataset, experiment: int | None = None, *, ax: Axes | None = None) -> Axes:
    """One experiment's fitted curves beside the truth's, and its observations; by default the first that is done.

    With several inputs there is no curve, so the fitted mean at each probe is drawn against the true one.
    """
    conditions, indices = _conditions.conditions_of(results), _conditions.labels(results, "experiment")
    if experiment is None:
        row = int(np.argmax(np.sum([condition.status == DONE for condition in conditions], axis=0)))
    else:
        row = _conditions.position_of(experiment, indices, "experiment")
    rows = slice(row, row + 1)
    used = np.flatnonzero(np.any([np.isfinite(condition.probes()).any(axis=0) for condition in conditions], axis=0))
    ax = _style.axes(ax)
    if len(used) != 1:
        _fits_against_truth(ax, conditions, rows)
        return _style.finish(ax, f"true mean of y, experiment {indices[row]}", "fitted mean of y")
    _fitted_curves(ax, conditions, rows, int(used[0]))
    _whole_input_ticks(ax, conditions, int(used[0]))
    return _style.finish(ax, f"input {_conditions.labels(results, 'input')[used[0]]}", f"y, experiment {indices[row]}")


def sweep(
    results: xr.Dataset, setting: str, variable: str = "risk", *, step: int | None = None, ax: Axes | None = None
) -> Axes:
    """A setting or override, such as "model.sigma", against the mean of a variable at the last step.

    A line joins conditions that differ in that setting alone. Conditions that lack it are left out.
    """
    conditions = _conditions.conditions_of(results)
    _conditions.position_of(setting, list({name for one in conditions for name in one.settings}), "setting")
    _require_dimensions(results, variable, [], ["step"])
    lines = _sweeps.series_along(conditions, setting)
    values = list(dict.fromkeys(condition.settings[setting] for line in lines for condition in line))
    numeric = _sweeps.numeric_places(values)
    places = numeric or {value: float(place) for place, value in enumerate(values)}
    firsts, ax = [line[0] for line in lines], _style.axes(ax)
    names = _conditions.describe(firsts, always=["design"], never=[setting])
    for line, name, style in zip(lines, names, _style.styles(firsts), strict=True):
        line.sort(key=lambda condition: places[condition.settings[setting]])
        found = _statistics.estimate(np.column_stack([condition.values(variable, step) for condition in line]))
        missing = _wording.left_out(found.n.sum(), _conditions.count(np.array([one.status for one in line])))
        label = _style.entry(name, _wording.sample_size(found.n, missing))
        across = [places[condition.settings[setting]] for condition in line]
        ax.errorbar(across, found.mean, found.se, label=label, marker=style.marker, markersize=4, **style.line)
    if not numeric:
        ax.set_xticks(range(len(values)), [_style.wrapped(value, 14, 3) for value in values])
        ax.set_xlim(-0.5, len(values) - 0.5)
    elif 0 < 20 * min(places.values()) <= max(places.values()):
        ax.update_datalim([(place, 0) for place in places.values()], updatey=False)
        ax.set_xscale("log")
        _style.plain_log_labels(ax.xaxis)
    moment = "final" if step is None else f"step {step}:"
    return _style.finish(ax, setting, f"{moment} {_wording.axis_label(results, variable)}")


def recovery(
    results: xr.Dataset,
    parameter: str,
    *,
    against: Reference = "truth",
    step: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Each experiment's posterior mean of a parameter against its true value, or its value in θ* for "best_fit"."""
    conditions = _conditions.conditions_of(results)
    column = _conditions.position_of(parameter, _conditions.labels(results, "parameter"), "parameter")
    ax, errors = _style.axes(ax), []
    for condition, style in zip(conditions, _style.styles(conditions), strict=True):
        reference = _recovery.reference_values(condition, against)[:, column]
        across, up = _finite_pairs(reference, _recovery.by_parameter(condition, "posterior_mean", step)[:, column])
        errors.append(np.sqrt(np.mean((up - across) ** 2)) if len(across) else np.nan)
        note = f"RMSE {_wording.number(errors[-1])}" if len(across) else ""
        _dots(ax, across, up, style, _entry(condition, len(across), note))
    # The tightest cloud goes on top, where a wider one cannot bury it.
    clouds = ax.lines[-len(errors) :]
    for rank, index in enumerate(np.argsort(errors)):
        clouds[index].set_zorder(2 - rank / (4 * len(errors)))
    _diagonal(ax)
    reference_name = f"true {parameter}" if against == "truth" else f"{parameter} of the best fit θ*"
    return _style.finish(ax, reference_name, f"posterior mean of {parameter}")


def _require_dimensions(results: xr.Dataset, variable: str, *allowed: list[str]) -> None:
    found = _conditions.dimensions(results, variable)
    if further := [dimension for dimension in found if dimension != "step"]:
        raise ValueError(f"{variable!r} has a value for each {further[0]}; choose one with sel({further[0]}=...)")
    if found not in allowed:
        raise ValueError(f"{variable!r} does not have a value for each step")


def _entry(condition: Condition, n: int | _statistics.Integers, note: str = "") -> str:
    size = _wording.sample_size(n, _wording.left_out(n, condition.counts))
    return _style.entry(condition.name, f"{note}, {size}" if note else size)


def _best_fit_lines(ax: Axes, conditions: list[Condition]) -> None:
    """One grey line if the conditions share their best fit, and else a line in each condition's colour."""
    best = np.column_stack([condition.values("best_risk") for condition in conditions])
    means = _statistics.estimate(best).mean
    shared = np.allclose(best, best[:, :1], rtol=0, atol=2e-4, equal_nan=True)
    if shared and np.isfinite(means[0]):
        ax.axhline(means[0], label="best fit θ*", **_style.REFERENCE_LINE)
    elif np.isfinite(means).any():
        ax.plot([], [], label="best fit θ* of each", **_style.REFERENCE_LINE)
        for mean, style in zip(means, _style.styles(conditions), strict=True):
            if np.isfinite(mean):
                ax.axhline(mean, **_style.REFERENCE_LINE).set_color(style.colour)


def _finite_pairs(across: Floats, up: Floats) -> tuple[Floats, Floats]:
    finite = np.isfinite(across) & np.isfinite(up)
    return across[finite], up[finite]


def _dots(ax: Axes, across: Floats, up: Floats, style: _style.Style, label: str) -> None:
    # Experiments are independent, so the first few are a fair sample of all.
    ax.plot(across[:_MOST_DOTS], up[:_MOST_DOTS], label=label, **style.dots(len(across)))


def _whole_input_ticks(ax: Axes, conditions: list[Condition], column: int) -> None:
    probes = np.concatenate([_histogram.target_inputs(condition, column) for condition in conditions])
    if probes.size and np.all(probes % 1 == 0):
        _style.whole_ticks(ax.xaxis)


def _diagonal(ax: Axes) -> None:
    if np.isfinite(start := ax.dataLim.x0):
        ax.axline((start, start), slope=1, **_style.REFERENCE_LINE)


def _fit_entry(condition: Condition, rows: slice) -> str:
    counts = _conditions.count(condition.status[rows])
    return _style.entry(condition.name, "fit" if counts["done"] else "pending" if counts["pending"] else "failed")


def _fits_against_truth(ax: Axes, conditions: list[Condition], rows: slice) -> None:
    for condition, style in zip(conditions, _style.styles(conditions), strict=True):
        true, fitted = (condition.values(name, rows=rows)[0] for name in ("true_mean", "predictive_mean"))
        _dots(ax, true, fitted, style, _fit_entry(condition, rows))
    _diagonal(ax)


def _fitted_curves(ax: Axes, conditions: list[Condition], rows: slice, column: int) -> None:
    truths = {}
    for condition, style in zip(conditions, _style.styles(conditions), strict=True):
        probes = np.column_stack([condition.probes()])[:, column]
        order = np.argsort(probes, kind="stable")
        true, fitted = (condition.values(name, rows=rows)[0][order] for name in ("true_mean", "predictive_mean"))
        x, y = (condition.histories(name, rows)[0] for name in ("x", "y"))
        [observations] = ax.plot(np.column_stack([x])[:, column], y, **style.dots(len(y) * len(conditions)))
        observations.set_alpha(0.5)
        ax.plot(probes[order], fitted, label=_fit_entry(condition, rows), zorder=3, **style.line)
        if np.isfinite(true).any():
            truths[probes.tobytes(), true.tobytes()] = probes[order], true
    for index, (probes, true) in enumerate(truths.values()):
        ax.plot(probes, true, color="black", linewidth=1, label=None if index else "truth", zorder=4)
