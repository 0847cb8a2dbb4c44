"""`step`, states and the history functions, in truths, designs and models."""

import numpy as np
import pytest
from harness import STUDIES
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.special import expit

from .support import binary_entropy, chance_of, crossed, experiments, fit, run, trials


def fibonacci(count):
    a, b = 0, 1
    for _ in range(count):
        a, b = b, a + b
    return a


# Each formula, and its value given the inputs and answers so far and the present input.
LINES = "a: 'state(0, b)', b: 'state(1, a + b)', memory: 'state(2, memory/2 + later)', later: 'x - 1', seen: 'total(x)'"
FORMULAS = {
    "previous(x, 7)": lambda x, y, now: x[-1] if len(x) else 7,
    "previous(previous(y, -1), -2)": lambda x, y, now: [-2, -1, *y][len(y)],
    "total(x * (y > 0))": lambda x, y, now: np.sum(x * (y > 0)),
    "total(step)": lambda x, y, now: len(x) * (len(x) + 1) / 2,
    "total(seen)": lambda x, y, now: np.cumsum(x)[:-1].sum(),
    "highest(x, -5)": lambda x, y, now: max(x, default=-5),
    "here(step)": lambda x, y, now: np.sum((x == now) * np.arange(1, len(x) + 1)),
    "total(here(1) == 0)": lambda x, y, now: len(set(x)),
    "a": lambda x, y, now: fibonacci(len(x)),
    "memory": lambda x, y, now: 2 / 2 ** len(x) + np.sum((x - 1) / 2.0 ** np.arange(len(x))[::-1]),
}
COMMON = """
    steps: 12
    experiments: 3
    record: [estimate]
    inference: grid
    grid_points: 5
    inputs: {x: 'choice(-1, 0, 2, 3)'}
    models: {m: {t: 'normal(0, 1)', y: 'normal(t*x, 100)'}}
"""


@pytest.mark.parametrize("formula", FORMULAS)
def test_in_a_truth(tmp_path, formula):
    study = COMMON + f"    truths: {{exact: {{{LINES}, y: 'normal(step - x + {formula}, 0)'}}}}"
    results = run(study, tmp_path, design="random", record="[y]")
    for experiment in experiments(results):
        x, y = trials(experiment, "x")
        assert_allclose(y, [t + 1 - x[t] + FORMULAS[formula](x[:t], y[:t], x[t]) for t in range(12)], atol=1e-12)
    assert list(results.parameter.values) == ["t"]


@pytest.mark.parametrize("formula", FORMULAS)
def test_in_a_design(tmp_path, formula):
    """An estimate sees the states after the trial, with that trial's input and number."""
    study = COMMON + "    truths: {noise: {y: 'normal(0, 1)'}}\n"
    study += f"    designs: {{ours: {{like: random, {LINES}, estimate: 'step - x + {formula}'}}}}"
    for experiment in experiments(run(study, tmp_path, design="ours")):
        x, y = trials(experiment, "x")
        expected = [t - x[t - 1] + FORMULAS[formula](x[:t], y[:t], x[t - 1]) for t in range(1, 13)]
        assert_allclose(experiment.estimate[1:], expected, atol=1e-12)


@pytest.mark.parametrize("inference", ["grid", "particles", "exact"])
@pytest.mark.parametrize("formula", ["step", "previous(y, 1)", "here(step)", "memory"])
def test_in_a_regression(tmp_path, formula, inference):
    """History that no parameter enters is one more regressor."""
    study = COMMON.replace("y: 'normal(t*x, 100)'", f"{LINES}, y: 'normal(x + t * {formula} / 4, 2)'")
    study += "    truths: {line: {y: 'normal(x, 2)'}}"
    settings = {"design": "random", "record": "[posterior_mean]", "inference": inference, "grid_points": 4001}
    value = {"step": lambda x, y, now: len(x) + 1, "previous(y, 1)": lambda x, y, now: [1, *y][-1], **FORMULAS}[formula]
    for experiment in experiments(run(study, tmp_path, **settings)):
        x, y = trials(experiment, "x")
        regressor = np.array([value(x[:t], y[:t], x[t]) for t in range(12)]) / 4
        precision = 1 + np.cumsum(regressor**2) / 4
        error = experiment.posterior_mean.sel(parameter="t")[1:] - np.cumsum(regressor * (y - x)) / 4 / precision
        # Four standard errors of 2,000 effective particles; the grid's tails end at 3.7.
        assert (abs(error) * np.sqrt(precision) < {"particles": 0.09, "grid": 0.005, "exact": 1e-9}[inference]).all()


LEARNER = """
    steps: 15
    experiments: 3
    inference: grid
    inputs: {x: 'grid(-2, 2, 5)'}
    truths:
      sticky:
        rate: uniform(0.1, 0.9)
        gain: 1.5
        level: state(0, level + rate*(x - level))
        y: bernoulli_logit(gain*(x - level) + previous(y - 0.5, 0) + step/20)
    models:
      adapting:
        rate: grid(0.05, 0.95, 10)
        gain: grid(0.2, 3, 8)
        level: state(0, level + rate*(x*y - level))
        y: bernoulli_logit(gain*(x - level))
"""


@pytest.mark.parametrize("design", ["random", "adaptive"])
def test_every_variable_of_a_model_with_state(tmp_path, design):
    rate, gain = crossed(np.linspace(0.05, 0.95, 10), np.linspace(0.2, 3, 8))
    inputs = np.linspace(-2, 2, 5)[:, None]
    for experiment in experiments(run(LEARNER, tmp_path, design=design)):
        x, y = trials(experiment, "x")
        true_rate = experiment.true_value.sel(parameter="rate").item()
        level, true_level, weights = np.zeros(80), 0, np.full(80, 1 / 80)
        for t in range(16):
            p = expit(gain * (inputs - level))
            truth = expit(1.5 * (inputs - true_level) + (y[t - 1] - 0.5 if t else 0) + (t + 1) / 20)
            predictive = (p @ weights)[:, None]
            now, mean = experiment.isel(step=t).sel(parameter="rate"), weights @ rate
            expected = {
                "risk": -np.mean(truth * np.log(predictive) + (1 - truth) * np.log1p(-predictive)),
                "randomized_risk": -np.mean((truth * np.log(p) + (1 - truth) * np.log1p(-p)) @ weights),
                "squared_risk": np.mean(truth * (1 - predictive) ** 2 + (1 - truth) * predictive**2),
                "posterior_mean": mean,
                "posterior_sd": np.sqrt(weights @ (rate - mean) ** 2),
                "posterior_rank": weights @ (rate < true_rate),
                "effective_samples": 1 / np.sum(weights**2),
            }
            for name, value in expected.items():
                assert_allclose(now[name], value, rtol=1e-4, atol=1e-5, err_msg=f"{name} at step {t}")
            if t == 15:
                break
            pick = int(x[t]) + 2
            information = binary_entropy(predictive[:, 0]) - binary_entropy(p) @ weights
            assert_allclose(experiment.information_gain[t + 1], information[pick], atol=1e-5)
            assert design == "random" or information[pick] > information.max() - 1e-6
            weights = weights * chance_of(y[t], p[pick])
            assert_allclose(experiment.log_loss[t + 1], -np.log(weights.sum()), atol=1e-5)
            weights /= weights.sum()
            level, true_level = level + rate * (x[t] * y[t] - level), true_level + true_rate * (x[t] - true_level)
        for name in ("best_fit", "best_risk", "misspecification", "alb"):
            assert experiment[name].isnull().all(), name
        assert experiment.regret[1:].isnull().all()


@pytest.mark.parametrize("inference", ["grid", "particles"])
def test_fit_makes_the_same_choices_under_a_model_with_state(tmp_path, inference):
    settings = {"inference": inference, "particles": 500, "model.rate": "uniform(0, 1)"}
    x, y = trials(run(LEARNER, tmp_path, **settings).isel(condition=0, experiment=2), "x")
    for t in (0, 1, 7, 14):
        assert fit(LEARNER, tmp_path, {"x": x[:t], "y": y[:t]}, "--experiment", 2, **settings)["next"] == {"x": x[t]}


def test_the_best_fit_is_to_the_truth_as_it_stands_at_the_end(tmp_path):
    study = COMMON + "    truths: {drifting: {y: 'normal(step/10 * x, 100)'}}"
    results = run(study, tmp_path, inference="exact", record="[best_fit, misspecification]")
    assert_allclose(results.best_fit.sel(parameter="t"), 1.3, atol=1e-4)
    assert_allclose(results.misspecification, 0, atol=1e-8)


def test_risk_follows_a_drifting_truth(tmp_path):
    study = COMMON + "    truths: {drifting: {y: 'normal(20*step + previous(y, 0)/2, 3)'}}"
    for experiment in experiments(run(study, tmp_path, inference="exact", record="[squared_risk, posterior_mean]")):
        true_mean = 20 * np.arange(1, 14) + np.append(0, experiment.y[1:]) / 2
        predicted = np.outer([-1, 0, 2, 3], experiment.posterior_mean.sel(parameter="t"))
        assert_allclose(experiment.squared_risk, 9 + np.mean((true_mean - predicted) ** 2, axis=0), rtol=1e-6)


BANDIT = STUDIES / "bandit.yaml"


@pytest.mark.parametrize(("inference", "tolerance"), [("grid", 0.002), ("particles", 0.02)])
def test_the_bandit_after_eight_choices(tmp_path, inference, tolerance):
    """With 40,000 particles, a standard error is under 0.005 posterior SD, or 0.005 nats."""
    rows = np.array([(0, 1, 0), (0, 1, 1), (1, 1, 1), (0, 0, 1), (1, 1, 1), (0, 0, 1), (1, 0, 0), (1, 1, 0)])
    data = dict(zip(["left_pays", "right_pays", "y"], rows.T, strict=True))
    report = fit(BANDIT, tmp_path, data, truth="learner", inference=inference, grid_points=501, particles=40_000)
    assert report["posterior"]["rate"]["mean"] == pytest.approx(0.611, abs=5e-4 + 0.2 * tolerance)
    assert report["posterior"]["sharpness"]["mean"] == pytest.approx(4.82, abs=5e-3 + 2 * tolerance)
    assert report["log_evidence"] == pytest.approx(-3.055, abs=5e-4 + tolerance)
    assert report["next"] is None


@pytest.mark.heavy
def test_ranks_are_uniform_under_a_model_with_state(tmp_path):
    results = run(
        BANDIT, tmp_path, truth="learner", experiments=300, steps=40, particles=600, record="[posterior_rank]"
    )
    for name in ("rate", "sharpness"):
        for step in (10, 40):
            assert stats.kstest(results.posterior_rank.sel(parameter=name, step=step)[0], "uniform").pvalue > 1e-3


def test_what_is_recorded_changes_no_bit(tmp_path):
    settings = {"experiments": 2, "steps": 30, "particles": 300}
    everything, little = run(BANDIT, tmp_path, **settings), run(BANDIT, tmp_path, **settings, record="[estimate]")
    assert_array_equal(everything.estimate, little.estimate)
