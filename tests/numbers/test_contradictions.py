"""Particles, at their default number, on data that contradict the model."""

import numpy as np
import pytest
from harness import simulate
from scipy import stats
from scipy.special import expit, gammaln

from .checks import conditions, size
from .contradictions import (
    CONJUGATE,
    OTHERS,
    Case,
    by_brute_force,
    changed_observer,
    errors,
    fit,
    inv_gamma_moments,
    log_normal,
    midpoints,
    needle,
    noise_or_shift,
)

VARIANCE = {"v": "inv_gamma(1, 1)", "y": "normal(0, sqrt(v))"}


def is_right(case, result):
    """Within what docs/methods/posteriors.md claims for a mean, an SD and the log evidence."""
    return np.all(np.less(errors(case, result), [0.15, 0.15, 0.3]))


def variance_evidence(y):
    """Along the last axis, under VARIANCE."""
    shape = 1 + y.shape[-1] / 2
    return gammaln(shape) - shape * np.log(1 + np.sum(y**2, axis=-1) / 2) - y.shape[-1] / 2 * np.log(2 * np.pi)


@pytest.mark.heavy
@pytest.mark.parametrize("make", CONJUGATE + OTHERS)
def test_outliers_and_conflicts(tmp_path, make):
    count, found, misses = size(8 if make in [*CONJUGATE, noise_or_shift] else 3, 100), [], []
    for seed in range(count):
        case = make(np.random.default_rng(seed))
        result = fit(tmp_path, case.model, case.x, case.y, "--experiment", seed)
        found.append(errors(case, result))
        if not is_right(case, result):
            misses.append((seed, found[-1]))
    print(f"{make.__name__}: worst mean, SD and log evidence {np.max(found, axis=0).round(3)}; misses {misses}")
    assert misses == []


@pytest.mark.heavy
@pytest.mark.parametrize("seed", [74, 215, 234])
def test_a_posterior_that_crosses_a_plateau_as_the_data_end(tmp_path, seed):
    case = changed_observer(np.random.default_rng(seed))
    assert is_right(case, fit(tmp_path, case.model, case.x, case.y, "--experiment", seed))


@pytest.mark.parametrize("place", [0, 10, 20])
def test_the_order_of_the_rows_does_not_matter(tmp_path, place):
    y = np.insert(np.tile([1.0, -1], 10), place, 30)
    case = Case(VARIANCE, 0 * y, y, variance_evidence(y), {"v": inv_gamma_moments(11.5, 461)})
    result = fit(tmp_path, VARIANCE, case.x, y)
    assert is_right(case, result) and not result["unreliable"]


@pytest.mark.parametrize("y", [100, 1e6])
def test_one_observation_far_beyond_the_prior(tmp_path, y):
    model = {"t": "normal(0, 1)", "y": "normal(t, 1)"}
    case = Case(model, [0], [y], stats.norm(0, 2**0.5).logpdf(y), {"t": (y / 2, 0.5**0.5)})
    result = fit(tmp_path, model, case.x, case.y)
    assert is_right(case, result) and not result["unreliable"]


def test_an_observation_too_far_to_compute_with(tmp_path):
    assert fit(tmp_path, {"t": "normal(0, 1)", "y": "normal(t, 1)"}, [0], [1e12])["unreliable"]


def test_an_observation_that_no_particle_allows(tmp_path):
    """One draw in 30 million from the prior does."""
    model = {"t": "normal(0, 1)", "y": "bernoulli(t > 5.4)"}
    tail = stats.truncnorm(5.4, np.inf)
    case = Case(model, [0], [1], stats.norm.logsf(5.4), {"t": (tail.mean(), tail.std())})
    assert is_right(case, fit(tmp_path, model, case.x, case.y))


@pytest.mark.parametrize("stream", range(4))
def test_a_narrow_mode_beyond_the_prior_with_no_slope_towards_it(tmp_path, stream):
    model = {"t": "normal(0, 1)", "y": "mixture(0.99, normal(t, 0.1), 0.01, normal(0, 2))"}
    y = np.repeat([0.0, 6.0], [3, 6])[:: (-1) ** stream]

    def log_density(x, y, t):
        return np.logaddexp(np.log(0.99) + log_normal(y, t, 0.1), np.log(0.01) + log_normal(y, 0, 2))

    case = by_brute_force(model, 0 * y, y, {"t": midpoints(-2, 8, 5000)}, lambda t: log_normal(t, 0, 1), log_density)
    assert is_right(case, fit(tmp_path, model, case.x, y, "--experiment", stream))


def test_a_late_outlier_decides_between_members(tmp_path):
    y = np.append(np.tile([1.0, -1], 25), 30)
    wide = stats.multivariate_normal(0 * y, 36 * np.eye(len(y)) + 1e-4).logpdf(y)
    members = {"free": VARIANCE, "wide": {"s": "normal(0, 0.01)", "y": "normal(s, 6)"}}
    models = members | {"either": {"one_of": list(members)}}
    found = fit(tmp_path, models, 0 * y, y, "--set", "conditions=[{model: either}]")["posterior"]["free"]["mean"]
    assert found == pytest.approx(expit(variance_evidence(y) - wide), abs=0.05)


@pytest.mark.heavy
def test_a_needle_is_right_or_comes_with_a_warning(tmp_path):
    count, warned = size(5, 100), 0
    for seed in range(8, 8 + count):
        case = needle(np.random.default_rng(seed))
        result = fit(tmp_path, case.model, case.x, case.y, "--experiment", seed)
        assert result["unreliable"] or is_right(case, result), (seed, errors(case, result))
        warned += result["unreliable"]
    print(f"needle: {warned} warnings")
    assert warned <= count // 5


def heavy_tailed(folder, top):
    text = f"""
        design: random
        {top}
        inputs: {{x: choice(0)}}
        truths: {{t3: {{y: "student_t(3, 0, 1)"}}, t2: {{y: "student_t(2, 0, 1)"}}, t1: {{y: "student_t(1, 0, 1)"}}}}
        models: {{free: {{v: "inv_gamma(1, 1)", y: "normal(0, sqrt(v))"}}}}
        record: [log_loss, unreliable]
        conditions: [{{truth: [t3, t2, t1]}}]
        steps: 100
        experiments: {size(20, 300)}
    """
    return conditions(simulate(text, folder))


@pytest.mark.heavy
def test_log_loss_on_heavy_tailed_truths(tmp_path):
    for run in heavy_tailed(tmp_path, ""):
        gaps = run.log_loss.values[:, 1:].sum(axis=1) + variance_evidence(run.y.values[:, 1:])
        print(f"{run.condition.item()}: worst {np.abs(gaps).max():.2f}, unreliable {run.unreliable.values.sum()}")
        assert np.abs(gaps).max() < 0.3


@pytest.mark.heavy
def test_log_loss_on_heavy_tailed_truths_at_a_lower_rate(tmp_path):
    """Here the predictive of an outlier comes from the tails alone, since the posterior does not follow it there."""
    for run in heavy_tailed(tmp_path, "learning_rate: 0.5"):
        y = run.y.values[:, 1:]
        shape, scale = 1 + np.arange(100) / 4, 1 + (np.cumsum(y**2, axis=1) - y**2) / 4
        gaps = run.log_loss.values[:, 1:] + stats.t(2 * shape, 0, np.sqrt(scale / shape)).logpdf(y)
        print(f"{run.condition.item()}: worst single loss {np.abs(gaps).max():.2f}")
        assert np.abs(gaps).max() < 1


@pytest.mark.parametrize("model", ["line", "either"])
def test_a_risk_that_rests_on_the_far_tail(tmp_path, model):
    """The data, all at x = 1, speak for a slope of 0. The answers at x = 5 need one over 20 posterior SDs from it."""
    line = '{b: "normal(0, 1)", y: "normal(b * x, 1)"}'
    text = f"""
        design: fixed
        steps: 3
        experiments: 5
        candidates: {{x: choice(1)}}
        inputs: {{x: "choice(1, 5)"}}
        truths: {{bent: {{y: "normal(15 * (x - 1), 1)"}}}}
        models: {{line: {line}, twin: {line}, either: {{one_of: [line, twin]}}}}
        conditions: [{{model: {model}}}]
        record: [risk]
    """
    run = conditions(simulate(text, tmp_path))[0]
    precision = 1 + np.arange(4)
    slope = np.nancumsum(run.y.values, axis=1) / precision
    exact = 0
    for x in (1, 5):
        variance = 1 + x**2 / precision
        exact += (np.log(2 * np.pi * variance) + (1 + (15 * (x - 1) - slope * x) ** 2) / variance) / 4
    np.testing.assert_allclose(run.risk.values, exact, rtol=0.01)


@pytest.mark.heavy
@pytest.mark.parametrize("seed", range(size(1, 3)))
def test_a_regression_with_forty_coefficients(tmp_path, seed):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 1, 60)
    features = np.cos(np.pi * x[:, None] * np.arange(40))
    y = random.normal(features @ random.normal(0, 1, 40), 1)
    covariance = np.linalg.inv(np.eye(40) + features.T @ features)
    means = covariance @ features.T @ y
    model = {f"b{k}": "normal(0, 1)" for k in range(40)}
    model["y"] = f"normal({' + '.join(f'b{k} * cos({k * np.pi} * x)' for k in range(40))}, 1)"
    evidence = stats.multivariate_normal.logpdf(y, cov=np.eye(60) + features @ features.T)
    case = Case(model, x, y, evidence, {f"b{k}": (means[k], covariance[k, k] ** 0.5) for k in range(40)})
    result = fit(tmp_path, model, x, y, "--experiment", seed)
    assert is_right(case, result) and not result["unreliable"]
