"""`allowed`, `cohort`, `stop` and `abandon`, which every design obeys."""

import numpy as np
import pytest
from harness import STUDIES
from numpy.testing import assert_array_equal
from scipy import stats

from .support import experiments, fit, run, trials

STUDY = """
    steps: 14
    experiments: 4
    record: [estimate, posterior_mean, posterior_sd]
    particles: 200
    grid_points: 15
    candidates: 21
    focus: a
    inputs:
      x: uniform(0, 10)
    truths:
      curve: &curve
        a: normal(0, 1)
        b: normal(0, 1)
        y: bernoulli_logit(a + b*(x - 5)/2)
    models:
      curve: *curve
    designs:
      scored: {score: x + random()}
      wanted: {next: 10*logistic(draw(a))}
"""
DESIGNS = (
    "[adaptive, random, fixed, predictive, representative, robust, focused, scored, wanted, staircase, crm,"
    " constant_stimuli]"
)
RULES = {
    "allowed": "(x <= highest(x, 0) + 1.2) * (abs(x - previous(x, 5)) > 0.2)",
    "cohort": 3,
    "stop": "total(y) >= 5",
    "abandon": "total(1 - y) >= 7",
}
WAYS = [{}, {"explore": 0.5}, {"refine": "true"}, {"inference": "grid"}, {"inference": "grid", "explore": 0.3}]


@pytest.mark.parametrize("way", WAYS, ids=lambda way: "-".join(way) or "plain")
def test_every_design_obeys_them_all(tmp_path, way):
    results = run(STUDY, tmp_path, design=DESIGNS.replace(" crm,", ""), **RULES, **way)
    for experiment in experiments(results):
        x, y = trials(experiment, "x")
        name, firsts = experiment.condition.item(), x[::3]
        assert_array_equal(x, np.repeat(firsts, 3)[: len(x)], name)
        assert (firsts <= np.maximum.accumulate([0, *firsts[:-1]]) + 1.2).all(), name
        assert (abs(np.diff([5, *firsts])) > 0.2).all(), name
        stops, abandons = np.cumsum(y)[2::3] >= 5, np.cumsum(1 - y)[2::3] >= 7
        ends = np.flatnonzero(stops | abandons)
        assert len(y) == experiment.trials == (3 * ends[0] + 3 if len(ends) else 14), name
        if len(ends):
            assert np.isnan(experiment.estimate[-1]) == abandons[-1], name
    assert results.estimate[..., -1].isnull().any() and results.estimate[..., -1].notnull().any()


@pytest.mark.heavy
@pytest.mark.parametrize("way", [{"explore": 0.3, "refine": "true"}, {"inference": "grid"}], ids=["particles", "grid"])
def test_fit_makes_the_same_choices(tmp_path, way):
    settings = {"design": DESIGNS, "allowed": "(x <= highest(x, 0) + 3) * (random() < 0.8)", "cohort": 2, **way}
    for experiment in experiments(run(STUDY, tmp_path, **settings).isel(experiment=[3])):
        x, y = trials(experiment, "x")
        name = experiment.condition.item()
        for t in {0, 2, 3, len(x) - 2} & set(range(len(x))):
            report = fit(STUDY, tmp_path, {"x": x[:t], "y": y[:t]}, "--experiment", 3, "--condition", name, **settings)
            assert report["next"] == {"x": x[t]}, (name, t)
            assert report["estimate"] == experiment.estimate[t], (name, t)


def test_allowed_leaves_adaptive_the_best_of_the_rest(tmp_path):
    settings = {"inference": "grid", "experiments": 10}
    fenced = run(STUDY, tmp_path, allowed="(x >= 2) * (x <= 6)", **settings)
    narrow = run(STUDY, tmp_path, **settings, candidates="{x: 'grid(2, 6, 9)'}")
    assert_array_equal(fenced.x, narrow.x)


def test_random_draws_from_the_allowed_part_of_the_target(tmp_path):
    settings = {"design": "random", "inference": "grid", "experiments": 150, "inputs": "{x: 'choice(1, 2, 2, 2, 3)'}"}
    x = run(STUDY, tmp_path, allowed="x < 3", **settings).x.values[0, :, 1:].ravel()
    assert set(x) == {1, 2} and stats.binomtest(np.sum(x == 2), len(x), 0.75).pvalue > 1e-4


def test_after_a_stop_trials_are_missing_and_beliefs_stay(tmp_path):
    settings = {"record": "all", "experiments": 3, "inference": "grid"}
    stopped, short = run(STUDY, tmp_path, stop="step >= 5", **settings), run(STUDY, tmp_path, steps=5, **settings)
    assert (stopped.trials == 5).all() and "trials" not in short
    of_trials = {"x", "y", "log_loss", "information_gain"}
    for name in set(short.data_vars) - {"settings", "definition"}:
        if "step" not in short[name].dims:
            assert_array_equal(stopped[name], short[name], name)
            continue
        assert_array_equal(stopped[name].sel(step=slice(5)), short[name], name)
        for step in (6, 14):
            kept = -1 if name == "candidate" else np.nan if name in of_trials else short[name].sel(step=5)
            assert_array_equal(stopped[name].sel(step=step), kept, name)


def test_abandon_is_tested_first_and_after_the_last_cohort_too(tmp_path):
    results = run(STUDY, tmp_path, stop="step == 14", abandon="step == 14", cohort="[1, 7]")
    assert (results.trials == 14).all()
    assert results.estimate[..., 14].isnull().all() and results.estimate[..., :14].notnull().all()


def test_a_stop_on_precision(tmp_path):
    results = run(STUDY, tmp_path, stop="sd(a) < 0.6", experiments=20, inference="[grid, particles]")
    for experiment in experiments(results):
        precise = np.flatnonzero(experiment.posterior_sd.sel(parameter="a") < 0.6)
        assert experiment.trials == (precise[0] if len(precise) else 14)
    assert len(np.unique(results.trials)) > 2


@pytest.mark.parametrize(("allowed", "count"), [("0", 0), ("x > 10", 0), ("step <= 3", 3), ("x < 1 - step", 0)])
@pytest.mark.parametrize("way", [{}, {"explore": 1}], ids=["plain", "explore"])
def test_a_protocol_that_cannot_go_on_ends(tmp_path, allowed, count, way):
    results = run(STUDY, tmp_path, design=DESIGNS, allowed=allowed, experiments=1, **way)
    assert (results.trials == count).all() and results.posterior_mean.notnull().all()


def test_fit_says_when_nothing_is_allowed(tmp_path):
    report = fit(STUDY, tmp_path, {"x": [10], "y": [1]}, allowed="x > previous(x, 0)")
    assert (report["next"], report["stop"]) == (None, True)


def test_a_sliver_of_the_target_is_found(tmp_path):
    results = run(STUDY, tmp_path, design="random", allowed="abs(x - 5) < 1e-9")
    assert (abs(results.x[:, :, 1:] - 5) < 1e-9).all()


def test_rules_of_a_condition_a_design_and_its_parent_all_apply(tmp_path):
    designs = """
      parent: {score: x, allowed: x < 9, stop: step >= 8, cohort: 4, top: 7, estimate: top}
      child: {like: parent, allowed: x != 8.5, stop: step >= 12, top: 3}
    """
    results = run(STUDY + designs, tmp_path, design="child", allowed="x != 8", stop="step >= 10", cohort="[1, 3]")
    assert (results.x[:, :, 1:9] == 7.5).all() and (results.estimate == 3).all()
    assert_array_equal(results.trials[:, 0], [8, 9])


def test_an_override_passes_over_designs_that_lack_the_line(tmp_path):
    results = run(STUDY, tmp_path, design="[staircase, scored]", **{"design.start": 4})
    assert (results.x[0, :, 1] == 4).all() and (results.x[1, :, 1] > 8).all()


def test_a_written_design_hides_a_built_in_one(tmp_path):
    assert (run(STUDY + "      adaptive: {next: 3}", tmp_path, design="adaptive").x[:, :, 1:] == 3).all()


def test_next_takes_the_nearest_allowed_candidate_and_the_first_on_a_tie(tmp_path):
    designs = "      ours: {next: 'if(step == 1, 2.25, if(step == 2, 99, 4.1))', allowed: x != 4}"
    assert_array_equal(run(STUDY + designs, tmp_path, design="ours").x[0, 0, 1:4, 0], [2, 10, 4.5])


def test_without_repeats_a_cohort_uses_up_one_candidate(tmp_path):
    results = run(STUDY + "      ours: {score: -x}", tmp_path, design="ours", repeats="false", cohort=2)
    assert_array_equal(results.x[0, 0, 1:, 0], np.repeat(np.arange(7) / 2, 2))


def test_the_shipped_test_stops_when_precise_and_picks_among_the_best_items(tmp_path):
    settings = {"experiments": 20, "record": "[posterior_sd, candidate]", "truth": "honest"}
    results = run(STUDIES / "adaptive-test.yaml", tmp_path, **settings)
    for experiment in experiments(results):
        count = int(experiment.trials)
        precise = np.flatnonzero(experiment.posterior_sd.sel(parameter="ability") <= 0.3)
        assert count == (precise[0] if len(precise) else results.sizes["step"] - 1)
        assert len(set(experiment.candidate.values[1 : count + 1])) == count
    first_items = results.candidate.sel(step=1)
    assert len(np.unique(first_items.sel(condition="honest-greedy"))) == 1
    assert len(np.unique(first_items.sel(condition="honest-guarded"))) > 5
