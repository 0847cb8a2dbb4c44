"""Break-evens and worst cases, on made-up results whose excess risks are straight lines in the size of misfit."""

import numpy as np
import pytest
from albatross import plots, tables
from albatross._conditions import conditions_of
from albatross._measures.stress import stress_series
from albatross._report.stress import answer
from made_up import NAN, at_last_step, dataset, legend, line, new_axes
from pytest import approx

SIZES = [0, 0.001, 0.003, 0.01, 0.1]
PROBES = np.array([-1.0, 0, 1])
# Three experiments: the 95% band of a lead reaches 4.303 × 0.0002 / √3 each way.
SCATTER, REACH = np.array([-0.0002, 0, 0.0002]), 4.302653 * 0.0002 / np.sqrt(3)


def stressed(excess, reached=lambda size: size, **settings):
    """`excess` gives, for each design but random, whose own is 0.01, its mean excess risk at a size."""
    excess = excess | {"random": lambda size: 0.01 - SCATTER}
    cases = [(design, size) for design in excess for size in SIZES]
    conditions = {
        f"{design}-{size}": {"design": design, **settings}
        | ({"misfit": "smooth", "misfit_size": str(size)} if size else {})
        for design, size in cases
    }
    sizes = np.array([[reached(size) or NAN] * 3 for _, size in cases])
    last = np.array([excess[design](reached(size)) + SCATTER for design, size in cases])
    best = 1 + np.nan_to_num(sizes)
    return dataset(
        conditions,
        risk=at_last_step(best + last),
        best_risk=best,
        misfit_reached=sizes,
        misfit_effect=np.sqrt(2 * sizes),
        probe_x=[PROBES[:, np.newaxis]] * len(cases),
        true_mean=PROBES + np.sqrt(np.nan_to_num(sizes))[..., np.newaxis] * PROBES**2,
    )


def fragile(size):
    return 0.006 + 2 * size


def test_break_even_is_interpolated_linearly_with_the_edges_of_the_band():
    table = tables.break_even(stressed({"adaptive": fragile}))
    assert table.index.tolist() == [("truth t, model m", "adaptive", "smooth")]
    found = table.iloc[0][["misfit_size", "low", "high", "amplification"]].tolist()
    assert found == approx([0.002, 0.002 - REACH / 2, 0.002 + REACH / 2, 2])


def test_a_lead_that_lasts_is_inf_and_one_that_never_was_is_zero():
    table = tables.break_even(stressed({"steady": lambda size: 0.005, "poor": lambda size: 0.02}))
    assert table[["misfit_size", "low", "high"]].to_numpy().tolist() == [[np.inf] * 3, [0] * 3]


def test_amplification_is_a_slope_through_zero_over_the_small_sizes():
    added = {0: 0, 0.001: 0.004, 0.003: 0.003, 0.01: 0.02, 0.1: 7}
    table = tables.break_even(stressed({"adaptive": lambda size: 0.005 + added[size]}))
    assert table["amplification"].item() == approx((4 + 9 + 200) / (1 + 9 + 100))


def test_a_size_that_was_not_reached_counts_as_what_was():
    results = stressed({"adaptive": lambda size: 0.006 + size / 4}, reached=lambda size: min(size, 0.02))
    assert tables.break_even(results)["misfit_size"].item() == approx(0.016)


def test_sizes_that_were_not_run_decide_nothing():
    results = stressed({"adaptive": fragile, "steady": lambda size: 0.005})
    results["status"].loc[["adaptive-0.1", "steady-0.1"]] = 0
    np.testing.assert_allclose(tables.break_even(results)["misfit_size"], [0.002, NAN])
    assert np.isnan(
        tables.break_even(results.drop_sel(condition=["adaptive-0", "adaptive-0.001"]))["misfit_size"].iloc[0]
    )


def test_with_a_focus_the_lead_is_in_its_squared_error():
    results = stressed({"adaptive": fragile}, focus="a")
    squares = [1 + 500 * size for size in SIZES] + [4] * len(SIZES)
    results["estimate"] = results.risk.copy(data=at_last_step(np.sqrt(squares)[:, np.newaxis] * [1, -1, 1]))
    results["true_value"] = (("condition", "experiment", "parameter"), np.zeros((len(squares), 3, 1)))
    assert tables.break_even(results)["misfit_size"].item() == approx(0.006)


def test_worst_cases():
    table = tables.worst_case(stressed({"adaptive": fragile})).droplevel("problem")
    columns = ["unchanged", "worst", "misfit_size", "ratio", "worst_ratio"]
    assert table.loc["adaptive", columns].tolist() == approx([0.006, 0.206, 0.1, 0.6, 20.6])
    assert table.loc["random", ["worst", "worst_ratio"]].tolist() == approx([0.01, 1])


def test_the_plot_of_error_against_size_rings_the_break_even():
    ax = plots.stress(stressed({"adaptive": fragile}), ax=new_axes())
    assert ax.containers[0].lines[0].get_xydata() == approx(np.array([[size, fragile(size)] for size in SIZES]))
    [ring] = [one for one in ax.lines if one.get_markerfacecolor() == "none"]
    assert ring.get_xydata()[0] == approx([0.002, 0.01])


def test_bent_truths_are_drawn_at_the_break_even():
    ax = plots.misfits(stressed({"adaptive": fragile}), ax=new_axes())
    assert legend(ax) == ["unchanged", "smooth, 0.0020 nats"]
    assert line(ax, "smooth").get_ydata() == approx(PROBES + np.sqrt(0.002) * PROBES**2)


def test_results_without_a_misfit_name_the_option():
    with pytest.raises(ValueError, match="--stress"):
        tables.break_even(stressed({}).sel(condition=["random-0"]))


@pytest.mark.parametrize(("worst", "doubted"), [(0.0099, True), (0.008, False)])
def test_the_safest_design_is_doubted_if_its_margin_is_within_chance(worst, doubted):
    page = answer(stress_series(conditions_of(stressed({"adaptive": lambda size: worst}))))
    assert "worst case is best is adaptive" in page
    assert ("Its margin over random may be chance" in page) == doubted
