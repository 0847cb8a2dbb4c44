"""Risks where the integral over the target is hard, against a far finer rule."""

import numpy as np
import pytest
from harness import STUDIES, simulate

from .cases import study
from .checks import QUADRATURE, assert_close, assert_mean, conditions, experiments, replays, settings, size
from .language import Problem

CURVES = {
    "kink": "3 * abs(x - c)",
    "step": "if(x > c, 2, 0)",
    "wave": "sin(25 * x + c)",
    "bump": "3 * exp(-((x - c) / 0.03)^2)",
    "root": "3 * sqrt(x + 1) + c",
}
TARGETS = {
    "normal": "normal(0.5, 1.5)",
    "lognormal": "lognormal(0, 0.5)",
    "loguniform": "loguniform(0.001, 3)",
    "exponential": "exponential(1)",
    "gamma": "gamma(0.5, 1)",
    "inv_gamma": "inv_gamma(8, 6)",
    "student_t": "student_t(7, 0, 1)",
    "u_shaped": "beta(0.4, 0.6)",
    "mixture": "mixture(0.2, -1, 0.5, normal(2, 0.2), 0.3, uniform(-3, 0))",
    "repeated_choice": "choice(0, 0, 0, 2, -1)",
}


def gaps_from_a_fine_rule(run, sites):
    """By experiment: the last risk and best_risk, less their closed forms."""
    problem = Problem(run)
    columns, weights = problem.target(sites)
    basis = np.stack([np.ones_like(columns["x"]), columns["x"]], axis=1)
    for experiment in experiments(run):
        drawn = {name: experiment.true_value.sel(parameter=name).item() for name in problem.truth.priors}
        truth = problem.truth.response(drawn, columns)
        seen = np.stack([np.ones(run.sizes["step"] - 1), experiment.x.sel(input="x").values[1:]], axis=1)
        covariance = np.linalg.inv(np.eye(2) + seen.T @ seen)
        fitted = basis @ covariance @ seen.T @ experiment.y.values[1:]
        best = basis @ np.linalg.solve(basis.T * weights @ basis, basis.T * weights @ truth.mean)
        variance = 1 + np.sum(basis @ covariance * basis, axis=1)
        yield [
            experiment.risk[-1] - weights @ expected_loss(truth, fitted, variance),
            experiment.best_risk - weights @ expected_loss(truth, best, 1),
        ]


def expected_loss(truth, mean, variance):
    return 0.5 * np.log(2 * np.pi * variance) + ((truth.mean - mean) ** 2 + truth.scale**2) / (2 * variance)


def assert_integrated(folder, curve, inputs, sites):
    truth = {"c": "uniform(-0.8, 0.8)", "y": f"normal({curve}, 0.5)"}
    model = {"a": "normal(0, 1)", "b": "normal(0, 1)", "y": "normal(a + b * x, 1)"}
    text = study(truth, model, inputs, inference="exact", design="random", experiments=size(30, 300), steps=20)
    gaps = np.array(list(gaps_from_a_fine_rule(conditions(simulate(text, folder))[0], sites)))
    assert_mean(gaps, 0, "risk and best_risk", slack=QUADRATURE)
    assert np.abs(gaps).max() < 20 * QUADRATURE


@pytest.mark.parametrize("name", CURVES)
@pytest.mark.heavy
def test_rough_truths(tmp_path, name):
    assert_integrated(tmp_path, CURVES[name], {"x": "uniform(-1, 1)"}, 20_000)


@pytest.mark.parametrize("name", TARGETS)
@pytest.mark.heavy
def test_unbounded_skewed_and_mixed_targets(tmp_path, name):
    assert_integrated(tmp_path, "c * x + 0.2 * x^2", {"x": TARGETS[name]}, 4000)


@pytest.mark.parametrize(
    ("others", "curve", "sites"),
    [
        ({"u": "normal(0, 1)"}, "c * x + x * u", 200),
        ({"u": "choice(0, 1, 3)", "v": "uniform(0, 1)"}, "c * x * u + v^2", 200),
        (dict.fromkeys("uv", "uniform(0, 1)") | {"w": "choice(-1, 1)"}, "c * x + u * v + w * u", 40),
    ],
)
def test_several_inputs(tmp_path, others, curve, sites):
    assert_integrated(tmp_path, curve, {"x": "uniform(-1, 1)", **others}, sites)


def test_many_inputs(tmp_path):
    """Twelve inputs that the model ignores add their variance, 12 × 1/12, to the noise of 1."""
    inputs = {f"x{index}": "uniform(-0.5, 0.5)" for index in range(12)}
    truth, model = {"y": f"normal({' + '.join(inputs)}, 1)"}, {"a": "normal(0, 1)", "y": "normal(a, 1)"}
    (run,) = conditions(simulate(study(truth, model, inputs, inference="exact", design="random"), tmp_path))
    assert_close(run.misspecification, 0.5, 5 * QUADRATURE, "misspecification")


@pytest.mark.heavy
def test_a_sharp_class_boundary_on_a_continuous_target(tmp_path):
    truth = {"a": "uniform(-0.5, 0.5)", "y": "bernoulli_logit(60 * (x - a))"}
    model = {"a": "uniform(-1, 1)", "y": "bernoulli_logit(60 * (x - a))"}
    text = study(truth, model, inference="grid", grid_points=200, experiments=4, steps=12, record=["risk"])
    for replay in replays(conditions(simulate(text, tmp_path))[0]):
        assert_close(replay.experiment.risk, replay.risks(1000)["risk"], QUADRATURE, "risk")


@pytest.mark.parametrize("inference", ["exact", "grid"])
def test_a_point_mass_is_not_confused_with_the_node_beside_it(tmp_path, inference):
    """Half the mass has no noise and half has variance 0.05, however the rule treats the point x = 0."""
    truth = {"y": "normal(0, if(x == 0, 0, sqrt(0.05)))"}
    model = {"a": "normal(0, 0.1)", "y": "normal(a, sqrt(0.025))"}
    text = study(truth, model, {"x": "mixture(0.5, 0, 0.5, uniform(-1, 1))"}, inference=inference, design="random")
    (run,) = conditions(simulate(text, tmp_path, *settings(steps=100)))
    assert_close(run.squared_risk, 0.025 + run.posterior_mean.sel(parameter="a") ** 2, 1e-7, "squared_risk")
    assert_close(run.best_risk, 0.5 * np.log(2 * np.pi * np.e * 0.025), 1e-4, "best_risk")
    assert np.isposinf(run.misspecification).all() and run.alb.isnull().all()
    at_zero = run.x.values[:, 1:, 0] == 0
    assert np.array_equal(at_zero, run.y.values[:, 1:] == 0)
    assert_mean(at_zero.ravel(), 0.5, "share of the point mass")


def test_test_points_are_one_unbiased_sample_for_all_steps(tmp_path):
    def run_with(**options):
        options = settings(inference="exact", steps=30, record="[risk, best_risk, squared_risk]", **options)
        only = ["--only", "linear-random", "--experiments", 400]
        return conditions(simulate(STUDIES / "active-learning-bias.yaml", tmp_path, *only, *options))[0]

    integrated, few, many = run_with(), run_with(test_points=25), run_with(test_points=400)
    assert few.y.equals(integrated.y)
    for name in ("risk", "squared_risk"):
        assert_mean((few[name] - integrated[name])[:, [0, 5, 30]], 0, name)
    assert_mean(few.best_risk - integrated.best_risk, 0, "best_risk")
    errors = [(run.risk - integrated.risk).values for run in (few, many)]
    assert np.std(errors[0][:, -1]) / np.std(errors[1][:, -1]) == pytest.approx(4, rel=0.25)
    assert np.corrcoef(errors[0][:, -2], errors[0][:, -1])[0, 1] > 0.9
