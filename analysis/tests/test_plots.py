"""What the plots draw, read back from their axes."""

import io
import xml.etree.ElementTree as ElementTree

import matplotlib
import numpy as np
import pytest
from albatross import plots
from made_up import NAN, RIVALS, at_last_step, dataset, legend, line, new_axes
from pytest import approx

pytestmark = pytest.mark.heavy

ONE = {"only": {}}


@pytest.fixture
def ax():
    return new_axes()


def test_risk_draws_means_bands_counts_and_the_best_fit(ax):
    risk = [[[9, 1], [9, 3], [50, 50], [50, 50]], [[9, 4], [9, 8], [9, np.inf], [50, 50]]]
    results = dataset(RIVALS, risk=risk, status=[[1, 1, 0, 2], [1, 1, 1, 0]], best_risk=[[0, 1, 7, 7], [0, 1, NAN, 7]])
    assert plots.risk(results, ax=ax) is ax
    assert line(ax, "adaptive").get_ydata().tolist() == [9, 2]
    assert line(ax, "best fit").get_ydata()[0] == 0.5
    band = ax.collections[1].get_paths()[0].vertices
    assert set(band[band[:, 0] == 1, 1]) == {4, 8}
    assert legend(ax) == [
        "adaptive (n = 2; 1 pending, 1 failed)",
        "random (n = 2 to 3; 1 pending, 1 not finite)",
        "best fit θ*",
    ]
    assert ax.get_ylabel() == "risk (nats per observation)"


def test_different_best_fits_each_get_a_line_in_their_colour(ax):
    plots.risk(dataset(RIVALS, risk=np.ones((2, 1, 2)), best_risk=[[0.25], [0.5]]), ax=ax)
    levels = {one.get_color(): one.get_ydata()[0] for one in ax.lines[-2:]}
    assert levels == {line(ax, "adaptive").get_color(): 0.25, line(ax, "random").get_color(): 0.5}


def test_without_axes_a_plot_makes_its_own_figure():
    matplotlib.use("agg")
    from matplotlib import pyplot

    ax = plots.risk(dataset(ONE, risk=[[[2, 1]]]))
    assert ax.figure is pyplot.gcf() and legend(ax) == ["only (n = 1)"]
    pyplot.close(ax.figure)


def test_the_learning_rate_is_a_geometric_mean(ax):
    plots.trajectory(dataset(ONE, learning_rate=[[[1, 1], [1, 1 / 16]]]), "learning_rate", ax=ax)
    assert ax.lines[0].get_ydata() == approx([1, 1 / 4]) and ax.get_yscale() == "log"


def test_a_fixed_learning_rate_is_drawn_though_the_file_leaves_it_blank(ax):
    results = dataset({"slow": {"learning_rate": "0.5"}}, learning_rate=np.full((1, 2, 2), NAN), status=[[1, 0]])
    plots.trajectory(results, "learning_rate", ax=ax)
    assert ax.lines[0].get_ydata().tolist() == [0.5, 0.5] and legend(ax) == ["slow (n = 1; 1 pending)"]


def test_a_variable_with_no_value_at_step_zero_loses_no_experiment(ax):
    plots.trajectory(dataset(ONE, information_gain=[[[NAN, 1], [NAN, 2]]]), "information_gain", ax=ax)
    assert legend(ax) == ["only (n = 2)"]


def test_bias_gives_the_correlation(ax):
    # Deviations (-1, 0, 1) and (-1, 1, 0): r = 1 / 2.
    plots.bias(dataset(ONE, misspecification=[[1, 2, 3, np.inf]], alb=[[1, 3, 2, 9]]), ax=ax)
    assert legend(ax) == ["only (r = 0.500, n = 3; 1 not finite)"]
    assert ax.lines[0].get_xydata().tolist() == [[1, 1], [2, 3], [3, 2]]


def sampled(x, probes, status=None):
    x = np.insert(np.array([x], dtype=float), 0, NAN, axis=2)
    return dataset(ONE, x=x[..., np.newaxis], probe_x=np.reshape(probes, (1, -1, 1)), status=status)


def test_sampling_against_a_flat_target(ax):
    results = sampled([[0, 100, 100, 30], [60, 60, 60, 60]], 100 * (np.arange(101) + 0.5) / 101, status=[[1, 2]])
    design, target = (patch.get_data() for patch in plots.sampling(results, bins=4, ax=ax).patches)
    assert design.edges.tolist() == [0, 25, 50, 75, 100]
    assert design.values.tolist() == [25, 25, 0, 50]
    assert target.values == approx([25, 25, 25, 25])
    assert legend(ax) == ["only (n = 1; 1 failed)", "target"]


def test_sampling_a_few_values_gives_each_a_bin(ax):
    design, target = (patch.get_data() for patch in plots.sampling(sampled([[1, 1]], [1, 2, 2, 8]), ax=ax).patches)
    assert design.edges.tolist() == [-0.5, 0.5, 1.5, 2.5]
    assert [label.get_text() for label in ax.get_xticklabels()] == ["1", "2", "8"]
    assert (design.values.tolist(), target.values.tolist()) == ([100, 0, 0], [25, 50, 25])


@pytest.mark.parametrize("levels", [26, 41, 101])
def test_sampling_gives_each_level_of_a_grid_a_bar(ax, levels):
    grid = np.linspace(-40, 0, levels)
    results = sampled([grid], grid[(levels * (np.arange(101) + 0.5) / 101).astype(int)])
    for drawn in plots.sampling(results, ax=ax).patches:
        assert drawn.get_data().values == approx(np.full(levels, 100 / levels))


def test_sampling_a_fine_grid_puts_equally_many_levels_in_each_bin(ax):
    grid = np.linspace(0, 1, 201)
    design = plots.sampling(sampled([grid], grid[::2]), ax=ax).patches[0].get_data()
    assert np.ptp(design.values[:-1]) == 0 and design.values.sum() == approx(100)


def test_a_point_mass_on_an_edge_falls_in_the_same_bin_for_design_and_target(ax):
    results = sampled([[-1, 0, 0, 0, 0, 0, 0, 1]], [-0.5, 0, 0, 0, 0, 0, 0, 0.5])
    design, target = (patch.get_data() for patch in plots.sampling(results, bins=2, ax=ax).patches)
    assert design.values.tolist() == target.values.tolist() == [12.5, 87.5]


def fitted(probe_x):
    inputs = np.shape(probe_x)[-1]
    return dataset(
        ONE,
        status=[[0, 1]],
        coordinates={"experiment": [3, 7]},
        probe_x=[probe_x],
        true_mean=[[[0, 0], [4, 1]]],
        predictive_mean=[[[0, 0], [5, 2]]],
        x=np.ones((1, 2, 2, inputs)),
        y=np.ones((1, 2, 2)),
    )


def test_fits_shows_the_first_finished_experiment_by_its_index(ax):
    plots.fits(fitted([[2], [1]]), ax=ax)
    assert line(ax, "truth").get_xydata().tolist() == [[1, 1], [2, 4]]
    assert line(ax, "only").get_xydata().tolist() == [[1, 2], [2, 5]]
    assert ax.get_ylabel() == "y, experiment 7"
    assert legend(plots.fits(fitted([[2], [1]]), 3, ax=new_axes())) == ["only (pending)"]


def test_fits_with_two_inputs_is_drawn_against_the_truth(ax):
    plots.fits(fitted([[2, 0], [1, 0]]), ax=ax)
    assert line(ax, "only").get_xydata().tolist() == [[4, 5], [1, 2]]


def test_fits_on_a_short_table_is_drawn_along_its_first_column(ax):
    rows = np.repeat([[1, 0.05], [2, 0.3]], 4, axis=0)
    means, x = [[10 * rows[:, 0]]], np.ones((1, 1, 2, 2))
    plots.fits(dataset(ONE, probe_x=[rows], true_mean=means, predictive_mean=means, x=x, y=x[..., 0]), ax=ax)
    assert line(ax, "truth").get_xydata()[[0, -1]].tolist() == [[1, 10], [2, 20]]


def swept(values):
    conditions = {
        f"{design}-{value}": {"design": design, "model.sd": value}
        for design in ("adaptive", "random")
        for value in values
    }
    risk = at_last_step([[1, 3], [5, 7], [10, 10], [20, 99]])
    return dataset(conditions, risk=risk, status=[[1, 1], [1, 1], [1, 1], [1, 2]])


def test_sweep_orders_numbers_and_joins_each_design(ax):
    plots.sweep(swept(["1e3", "20"]), "model.sd", ax=ax)
    curves = [container.lines[0].get_xydata().tolist() for container in ax.containers]
    assert curves == [[[20, 6], [1000, 2]], [[20, 20], [1000, 10]]]
    assert legend(ax) == ["adaptive (n = 2)", "random (n = 1 to 2; 1 failed)"]
    assert ax.get_xscale() == "log"


def test_sweep_of_words(ax):
    plots.sweep(swept(["normal(0, 1)", "2"]), "model.sd", ax=ax)
    assert [label.get_text() for label in ax.get_xticklabels()] == ["normal(0, 1)", "2"]


def test_recovery_against_either_reference(ax):
    means = at_last_step([[[1], [7]]])
    results = dataset(ONE, posterior_mean=means, true_value=[[[0], [0]]], best_fit=[[[1], [7]]])
    assert legend(plots.recovery(results, "a", ax=ax)) == ["only (RMSE 5.00, n = 2)"]
    other = plots.recovery(results, "a", against="best_fit", ax=new_axes())
    assert other.lines[0].get_xydata().tolist() == [[1, 1], [7, 7]]


def test_names_are_drawn_as_typed(ax):
    names = ["$x$", r"$\nonsense{$", r"\$a\$", "_hidden", "=1+1", "$(touch x)", "<script>"]
    plots.risk(dataset({name: {} for name in names}, risk=np.ones((len(names), 1, 2))), ax=ax)
    picture = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(picture, format="svg")
    drawn = [text.strip("\N{ZERO WIDTH SPACE}") for text in ElementTree.fromstring(picture.getvalue()).itertext()]
    assert {f"{name} (n = 1)" for name in names} <= set(drawn)


@pytest.mark.parametrize("designs", [["adaptive", "random"], ["adaptive", "random"] * 3, ["random"] * 30])
def test_no_two_conditions_look_alike(ax, designs):
    conditions = {str(index): {"design": design} for index, design in enumerate(designs)}
    plots.risk(dataset(conditions, risk=np.ones((len(designs), 1, 2))), ax=ax)
    assert len({(one.get_color(), repr(one._unscaled_dash_pattern)) for one in ax.lines}) == len(designs)


def test_mistakes_are_named(ax):
    results = dataset(ONE, posterior_mean=np.ones((1, 1, 2, 2)), alb=[[1]])
    with pytest.raises(ValueError, match=r"choose one with sel\(parameter="):
        plots.trajectory(results, "posterior_mean", ax=ax)
    with pytest.raises(ValueError, match="does not have a value for each step"):
        plots.trajectory(results, "alb", ax=ax)
    with pytest.raises(ValueError, match="no setting 'desing'; did you mean 'design'"):
        plots.sweep(results, "desing", "alb", ax=ax)
    with pytest.raises(TypeError, match="albatross.open"):
        plots.risk("results.h5", ax=ax)
