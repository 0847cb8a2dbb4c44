"""Which inputs are chosen: candidates, `fixed`, `explore`, `repeats` and `refine`."""

import numpy as np
import pytest
from harness import STUDIES, albatross, simulate, write_study
from scipy import stats

from .cases import FAMILIES, study
from .checks import QUADRATURE, assert_close, assert_mean, assert_replayed, conditions, replays, settings

LINE = {"a": "normal(0, 1)", "b": "normal(0, 1)", "y": "normal(a + b * x, 1)"}


def chosen(folder, inputs=None, model=LINE, **top):
    top = {"inference": "exact", "record": ["candidate", "information_gain"]} | top
    (run,) = conditions(simulate(study(model, model, inputs, **top), folder))
    return run.isel(step=slice(1, None))


@pytest.mark.parametrize(
    ("law", "expected"),
    [
        ("uniform(2, 10)", [2, 4, 6, 8, 10]),
        ("loguniform(1, 1e4)", [1, 10, 100, 1000, 10_000]),
        ("normal(1, 2)", stats.norm(1, 2).ppf(np.linspace(0.001, 0.999, 5))),
        ("grid(0, 6, 7)", range(7)),
        ("choice(3, 1)", [3, 1]),
    ],
)
def test_fixed_cycles_through_the_candidates(tmp_path, law, expected):
    run = chosen(tmp_path, {"x": law}, design="fixed", candidates=5, steps=12)
    assert_close(run.x[1, :, 0], np.resize(expected, 12), 1e-9, "x")
    assert_close(run.candidate[1], np.arange(12) % len(expected), 0, "candidate")


def test_candidates_cross_with_the_last_input_fastest(tmp_path):
    run = chosen(tmp_path, {"x": "uniform(0, 1)", "u": "choice(5, 7)"}, design="fixed", candidates=3, steps=6)
    assert_close(run.x[0], [[0, 5], [0, 7], [0.5, 5], [0.5, 7], [1, 5], [1, 7]], 1e-12, "x")


def test_a_point_mass_is_a_candidate(tmp_path):
    run = chosen(tmp_path, {"x": "mixture(0.1, 0.123, 0.9, uniform(0, 1))"}, design="fixed", candidates=3, steps=4)
    assert {0, 0.123, 1} < set(run.x.values.ravel())


def test_candidates_apart_from_the_target_leave_the_risk_on_the_target(tmp_path):
    model = FAMILIES["binomial"]
    text = study(model, model, inference="grid", grid_points=15, candidates={"x": "choice(2, 3)"})
    (run,) = conditions(simulate(text, tmp_path))
    assert set(run.x.values[:, 1:].ravel()) <= {2, 3}
    assert_replayed(next(replays(run)), sites=100)


def test_a_weighted_table_is_the_target_of_draws_and_of_risks(tmp_path):
    (tmp_path / "items.csv").write_text("x,target_weight\n-1,1\n0,0\n0.5,3\n2,6\n")
    model = FAMILIES["bernoulli_logit"]
    text = study(model, model, "items.csv", inference="grid", grid_points=15, design="random", experiments=20, steps=50)
    (run,) = conditions(simulate(text, tmp_path))
    drawn = run.x.values[:, 1:].reshape(-1, 1) == [-1, 0, 0.5, 2]
    assert_mean(drawn, [0.1, 0, 0.3, 0.6], "share of each row")
    assert np.array_equal(run.candidate.values[:, 1:].ravel(), drawn.argmax(axis=1))
    assert_close(np.mean(run.probe_x.values == [-1, 0, 0.5, 2], axis=0), [0.1, 0, 0.3, 0.6], 0.01, "probes")
    assert_replayed(next(replays(run, tmp_path)), sites=None)


@pytest.mark.parametrize("chance", [0, 0.3, 1])
def test_explore_draws_that_share_of_steps_from_the_target(tmp_path, chance):
    run = chosen(tmp_path, explore=chance, experiments=40, steps=50)
    x = run.x.values.ravel()
    explored = np.abs(x) < 1  # for a straight line, only the ends are ever the most informative
    assert_mean(explored, chance, "share explored")
    assert np.array_equal(explored, run.candidate.values.ravel() == -1)
    assert chance == 0 or stats.kstest(x[explored], stats.uniform(-1, 2).cdf).pvalue > 1e-4


@pytest.mark.parametrize("design", ["adaptive", "random", "fixed"])
@pytest.mark.parametrize("explore", [0, 0.5])
def test_without_repeats_every_item_is_used_once(tmp_path, design, explore):
    run = chosen(tmp_path, {"x": "grid(0, 11, 12)"}, design=design, explore=explore, repeats=False, steps=12)
    assert np.array_equal(np.sort(run.x.values[..., 0]), [range(12)] * 2)
    assert np.array_equal(run.candidate, run.x[..., 0])


def test_without_repeats_the_best_unused_item_is_next(tmp_path):
    model = FAMILIES["bernoulli_logit"]
    text = study(model, model, {"x": "grid(-1, 1, 15)"}, inference="grid", grid_points=15, repeats=False, steps=15)
    for replay in replays(conditions(simulate(text, tmp_path))[0]):
        gains = np.array([replay.information({"x": x}) for x in np.linspace(-1, 1, 15)])
        order = replay.experiment.candidate.values[1:].astype(int)
        for step, item in enumerate(order):
            assert gains[item, step] > gains[order[step:], step].max() - 1e-5


def test_more_steps_than_items_are_refused(tmp_path):
    text = study(LINE, LINE, {"x": "grid(0, 1, 3)"}, repeats=False, steps=4)
    assert "repeats" in albatross("run", write_study(tmp_path, text), cwd=tmp_path, status=2).stderr


@pytest.mark.parametrize("inference", ["exact", "grid", "particles"])
def test_refine_finds_a_peak_between_candidates(tmp_path, inference):
    model = {"a": "normal(0, 1)", "y": "normal(a * exp(-4 * (x - 0.37)^2 - (u + 0.2)^2), 1)"}
    inputs = dict.fromkeys("xu", "uniform(-1, 1)")
    coarse = chosen(tmp_path, inputs, model, inference=inference, candidates=5, steps=2)
    refined = chosen(tmp_path, inputs, model, inference=inference, candidates=5, steps=2, refine=True)
    assert_close(coarse.x[0], [[0.5, 0]] * 2, 1e-12, "coarse x")
    assert_close(refined.x[0], [[0.37, -0.2]] * 2, 0.02, "refined x")
    assert (refined.information_gain[:, 0] > coarse.information_gain[:, 0]).all()


def test_refine_stays_within_the_target(tmp_path):
    assert_close(abs(chosen(tmp_path, refine=True, candidates=5).x), 1, 1e-12, "x", relative=0)


def test_ties_go_to_the_first_candidate(tmp_path):
    run = chosen(tmp_path, model={"a": "normal(0, 1)", "y": "normal(a, 1)"})
    assert (run.candidate == 0).all()
    assert_close(run.information_gain[0], 0.5 * np.log1p(1 / np.arange(1, 9)), QUADRATURE, "information_gain")


@pytest.mark.parametrize("design", ["adaptive", "discriminate"])
def test_what_earlier_experiments_chose_changes_nothing(tmp_path, design):
    """A grid remembers its openings, and a shard has fewer of them to remember."""
    options = ["--only", design, "--experiments", 60, *settings(inference="grid", grid_points=8, steps=6, explore=0.1)]
    options += settings(record="[candidate]")
    whole = simulate(STUDIES / "retention.yaml", tmp_path, *options)
    assert len(np.unique(whole.y[0, :, 1])) < 20
    for experiment in (31, 47, 59):
        alone = simulate(STUDIES / "retention.yaml", tmp_path, *options, "--shard", f"{experiment}/60")
        assert alone.candidate.sel(experiment=experiment).equals(whole.candidate.sel(experiment=experiment))
