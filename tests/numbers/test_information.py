"""The mutual information that designs maximise, against brute-force integration."""

import numpy as np
import pytest
from harness import simulate

from .cases import FAMILIES, LINE, study
from .checks import QUADRATURE, assert_close, assert_mean, assert_most_informative, conditions, replays, size

CANDIDATES = [{"x": x} for x in np.linspace(-1, 1, 9)]
AWKWARD = {
    "faint_noise": {**LINE, "y": "normal(a + b * x, 0.02)"},
    "noise_over_decades": {"a": "normal(0, 1)", "sigma": "loguniform(0.02, 20)", "y": "normal(a * x, sigma)"},
    "narrow_among_wide": {**LINE, "y": "normal(2 * a + b * x, 0.3 * exp(2 * a * x))"},
    "noise_alone": {"b": "uniform(-3, 3)", "y": "normal(0, exp(b * x))"},
    "far_from_zero": {**LINE, "y": "normal(1e7 + a + b * x, 0.5)"},
    "cauchy": {**LINE, "y": "student_t(1, 3 * a + b * x, 0.3)"},
    "rare_events": {**LINE, "y": "poisson(0.02 * exp(a + b * x))"},
    "large_rate": {**LINE, "y": "poisson(2000 * exp(0.05 * a + 0.1 * b * x))"},
    "rate_over_decades": {**LINE, "y": "poisson(30 * exp(a + b * x))"},
    "large_n": {**LINE, "y": "binomial(2000, logistic(0.3 * a + b * x))"},
    "large_n_at_the_edge": {**LINE, "y": "binomial(500, logistic(5 + a + b * x))"},
    "n_by_input": {**LINE, "y": "binomial(12 + 8 * x, logistic(a + b * x))"},
    "certain_answers": {**LINE, "y": "bernoulli(x > 0.3 * a)"},
    "six_options": {**LINE, "y": "categorical_logit(0, a, b * x, 4 * a * x, -b, 30 * (x - 0.9))"},
}
MODELS = FAMILIES | AWKWARD
NINE = {"x": "grid(-1, 1, 9)"}


@pytest.mark.parametrize("name", MODELS)
def test_on_a_grid(tmp_path, name):
    text = study(MODELS[name], MODELS[name], NINE, inference="grid", grid_points=12, steps=4)
    options = ["--set", "record=[candidate, information_gain]", "--experiments", size(1, 10)]
    for replay in replays(conditions(simulate(text, tmp_path, *options))[0]):
        assert_close(replay.experiment.information_gain[1:], replay.information_gain(), QUADRATURE, "information_gain")
        assert_most_informative(replay, CANDIDATES)


@pytest.mark.heavy
@pytest.mark.parametrize("name", FAMILIES)
def test_by_particles(tmp_path, name):
    """Against a fine grid. The sampling error of 4,000 particles has mean zero, so it is tested by its mean."""
    record = ["information_gain", "log_loss", "candidate"]
    text = study(FAMILIES[name], FAMILIES[name], NINE, experiments=size(8, 100), steps=5, record=record)
    gains, losses = [], []
    for replay in replays(conditions(simulate(text, tmp_path))[0], points=size(28, 40)):
        gains.append(replay.experiment.information_gain.values[1:] - replay.information_gain())
        losses.append(replay.experiment.log_loss.values[1:] - replay.log_loss())
    assert_mean(np.mean(gains, axis=1), 0, "information_gain", slack=QUADRATURE)
    assert_mean(np.mean(losses, axis=1), 0, "log_loss", slack=QUADRATURE)
    assert np.abs(gains).mean() < 1 / np.sqrt(2000)


@pytest.mark.parametrize("inference", ["particles", "grid"])
def test_two_humps_hold_less_information_than_their_variance_suggests(tmp_path, inference):
    """Towards x = 1 the mean splits into two far humps, worth one bit at most; towards 0 it spreads evenly."""
    model = {"a": "uniform(-1, 1)", "y": "normal(8 * (1 - x) * a + 30 * x^8 * tanh(200 * a), 1)"}
    text = study(
        model, model, {"x": "grid(0, 1, 11)"}, inference=inference, steps=1, record=["candidate", "information_gain"]
    )
    (replay, _) = replays(conditions(simulate(text, tmp_path))[0], points=1000)
    candidates = [{"x": x} for x in np.linspace(0, 1, 11)]
    gains = [replay.information(x)[0] for x in candidates]
    variances = [np.var(replay.responses(x)[0].mean) for x in candidates]
    assert gains[np.argmax(variances)] < max(gains) - 0.5
    assert replay.experiment.candidate[1] == np.argmax(gains)
    assert_close(replay.experiment.information_gain[1], max(gains), 0.02, "information_gain")
