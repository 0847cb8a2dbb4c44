"""Single precision and the caches must change no number by more than they say."""

import numpy as np
import pytest
from harness import simulate

SCORES = ["risk", "randomized_risk", "squared_risk", "information_gain", "log_loss"]
# Each has `gap`, the input's distance from the threshold.
RESPONSES = {
    "chance": "bernoulli(0.3 + 0.6 * logistic(slope * gap))",
    "saturated chance": "bernoulli(min(0.96, 1 - 0.5 * exp(-10^(2 * slope * gap))))",
    "small chance": "binomial(12, 0.9 * exp(-slope * (gap + 3)^2 / 4))",
    "kinked chance": "bernoulli(min(0.9, 0.2 + if(gap > 0, 0.1 * gap^slope, 0.01 * abs(gap))))",
    "steep logit": "bernoulli_logit(30 * slope * (gap + 3))",
    "logit": "bernoulli_logit(slope * gap)",
    "probit counts": "binomial(40, Phi(0.2 * slope * gap))",
    "mean": "normal(log(0.1 + slope / (0.01 + gap^2)), 2)",
    "overflow": "normal(log(exp(100 * slope) + exp(100 * gap)) / 100, 3)",
}


def study(response, offset, settings):
    process = f"{{at: 'normal({offset}, 0.3)', slope: 'uniform(0.5, 2)', gap: x - at, y: '{response}'}}"
    inputs = f"{{x: 'grid({offset - 2}, {offset + 2}, 41)'}}"
    return f"{{experiments: 3, {settings}, inputs: {inputs}, models: {{curve: {process}}}}}"


# With fewer particles, a normal response's rows of densities fit the cache, and are kept.
@pytest.mark.parametrize(("name", "particles"), [*((name, 4000) for name in RESPONSES), ("mean", 1000)])
def test_single_precision_agrees_with_a_twin_that_only_double_can_hold(name, particles, tmp_path):
    """At ten million, single precision cannot tell the thresholds apart, so the twin must fall back."""
    settings = f"steps: 2, design: random, particles: {particles}"
    near, far = (simulate(study(RESPONSES[name], offset, settings), tmp_path) for offset in (0, 10**7))
    # The two have the same particles until they first move, which makes their weights equal again.
    moved = (near.effective_samples > particles - 0.01) & (near.log_loss > 1e-3)
    same = ~moved.cumsum("step").astype(bool)
    assert same.isel(step=1).any()
    for score in SCORES:
        np.testing.assert_allclose(near[score].where(same), far[score].where(same), rtol=1e-5, atol=1e-5, err_msg=score)


@pytest.mark.parametrize("inference", ["inference: particles, particles: 300", "inference: grid, grid_points: 18"])
@pytest.mark.parametrize("name", ["chance", "steep logit", "small chance", "mean", "line"])
def test_every_cache_off_gives_the_same_numbers(name, inference, tmp_path):
    settings = f"steps: 12, {inference}, conditions: [{{design: [adaptive, random], learning_rate: [1, 0.5]}}]"
    text = study((RESPONSES | {"line": "normal(slope * x - at, 0.5)"})[name], 0, settings)
    cached, fresh = simulate(text, tmp_path), simulate(text, tmp_path, env={"ALBATROSS_CACHES": "off"})
    assert (cached.status == 1).all()
    for variable in ["x", "y", "posterior_mean", *SCORES]:
        np.testing.assert_array_equal(cached[variable], fresh[variable], err_msg=variable)
