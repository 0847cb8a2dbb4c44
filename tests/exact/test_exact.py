"""Conjugate updating against the normal equations, solved afresh at every step."""

import json
from fractions import Fraction

import numpy as np
import pytest
from harness import albatross, simulate, write_study
from scipy import stats

STUDY = """
    experiments: 2
    steps: 70
    inference: exact
    candidates: 300
    inputs:
      x: uniform(0, 10)
    truths:
      wave:
        a: normal(0, 1)
        b: normal(0, 1)
        total: a + 2*b + 1
        growth: 10^b
        product: a*b
        y: normal(a + b*x + sin(x), 1)
    models:
      parabola:
        a: normal(1, 3)
        b: normal(-0.5, 0.6)
        c: normal(0, 0.1)
        total: a + 2*b + 1
        growth: 10^b
        product: a*b
        y: normal(2 + a + b*x + c*(x - 3)^2, 0.5 + 0.1*x)
"""
PRIOR_MEAN, PRIOR_SD = np.array([1, -0.5, 0]), np.array([3, 0.6, 0.1])


def features(x):
    return np.stack([np.ones_like(x), x, (x - 3) ** 2], axis=-1)


def noise(x):
    return 0.5 + 0.1 * x


def posterior(x, y, rate):
    scaled = features(x) / noise(x)[:, None]
    covariance = np.linalg.inv(np.diag(PRIOR_SD**-2.0) + rate * scaled.T @ scaled)
    return covariance @ (PRIOR_MEAN / PRIOR_SD**2 + rate * scaled.T @ ((y - 2) / noise(x))), covariance


def prediction(x, mean, covariance):
    return 2 + features(x) @ mean, np.einsum("...i,ij,...j", features(x), covariance, features(x))


def steps(results, rate):
    for index in results.experiment.values:
        one = results.isel(condition=0).sel(experiment=index)
        x, y = one.x.values[1:, 0], one.y.values[1:]
        for step in range(len(x) + 1):
            yield one, step, *posterior(x[:step], y[:step], rate)


@pytest.mark.parametrize("rate", [1, 0.3, 4])
def test_choices_losses_and_risks_at_every_step(rate, tmp_path):
    results = simulate(STUDY, tmp_path, "--set", f"learning_rate={rate}")
    nodes, weights = np.polynomial.legendre.leggauss(400)
    sites, weights, candidates = 5 + 5 * nodes, weights / 2, np.linspace(0, 10, 300)
    for one, step, mean, covariance in steps(results, rate):
        a, b = one.true_value.sel(parameter=["a", "b"]).values
        centre, variance = prediction(sites, mean, covariance)
        error, total = 1 + (a + b * sites + np.sin(sites) - centre) ** 2, variance + noise(sites) ** 2
        expected = {
            "risk": 0.5 * (np.log(2 * np.pi * total) + error / total),
            "randomized_risk": 0.5 * (np.log(2 * np.pi * noise(sites) ** 2) + (error + variance) / noise(sites) ** 2),
            "squared_risk": error,
        }
        for name, values in expected.items():
            assert one[name].values[step] == pytest.approx(weights @ values, rel=1e-6), (name, step)
        if step == 70:
            probes = results.probe_x.values[0, :, 0]
            np.testing.assert_allclose(one.predictive_mean, prediction(probes, mean, covariance)[0], atol=1e-9)
            continue
        gains = 0.5 * np.log1p(prediction(candidates, mean, covariance)[1] / noise(candidates) ** 2)
        assert gains[int(one.candidate.values[step + 1])] == pytest.approx(gains.max(), rel=1e-9)
        assert one.information_gain.values[step + 1] == pytest.approx(gains.max(), rel=1e-9)
        x, y = one.x.values[step + 1, 0], one.y.values[step + 1]
        centre, variance = prediction(x, mean, covariance)
        loss = -stats.norm.logpdf(y, centre, np.sqrt(variance + noise(x) ** 2))
        assert one.log_loss.values[step + 1] == pytest.approx(loss, abs=1e-9)


def test_parameters_and_named_formulas(tmp_path):
    results = simulate(STUDY, tmp_path, "--set", "steps=12")
    for one, step, mean, covariance in steps(results, 1):
        sd, (a, b), total = np.sqrt(np.diag(covariance)), mean[:2], np.array([1, 2, 0])
        growth = stats.lognorm(np.log(10) * sd[1], scale=10**b)
        shared = covariance[0, 1]
        product_variance = (a * sd[1]) ** 2 + (b * sd[0]) ** 2 + 2 * a * b * shared + (sd[0] * sd[1]) ** 2 + shared**2
        distributions = {
            "a": (stats.norm(a, sd[0]), 1e-9),
            "b": (stats.norm(b, sd[1]), 1e-9),
            "total": (stats.norm(total @ mean + 1, np.sqrt(total @ covariance @ total)), 1e-9),
            "growth": (growth, 1e-3),
        }
        for name, (distribution, tolerance) in distributions.items():
            reported = one.sel(parameter=name, step=step)
            assert reported.posterior_mean.item() == pytest.approx(distribution.mean(), rel=tolerance)
            assert reported.posterior_sd.item() == pytest.approx(distribution.std(), rel=tolerance)
            rank = distribution.cdf(reported.true_value.item())
            assert reported.posterior_rank.item() == pytest.approx(rank, abs=tolerance)
        product, product_sd = one.sel(parameter="product", step=step), np.sqrt(product_variance)
        assert product.posterior_mean.item() == pytest.approx(a * b + shared, abs=0.005 * product_sd)
        assert product.posterior_sd.item() == pytest.approx(product_sd, rel=0.005)


@pytest.mark.heavy
def test_what_is_recorded_changes_no_bit(tmp_path):
    options = ["--set", "learning_rate=safebayes", "--set", "explore=0.3"]
    whole = simulate(STUDY, tmp_path, *options)
    for name in ["risk", "randomized_risk", "information_gain", "alb"]:
        alone = simulate(STUDY, tmp_path, *options, "--set", f"record=[{name}]")
        np.testing.assert_array_equal(alone.x, whole.x)
        np.testing.assert_array_equal(alone[name], whole[name])


def test_each_rate_s_losses(tmp_path):
    x = np.random.default_rng(0).uniform(0, 10, 25)
    y = 3 * np.sin(x)
    np.savetxt(tmp_path / "data.csv", np.c_[x, y], delimiter=",", header="x,y", comments="")
    arguments = [write_study(tmp_path, STUDY), tmp_path / "data.csv", "--set", "learning_rate=safebayes", "--json"]
    rates = json.loads(albatross("fit", *arguments).stdout)["rates"]
    assert [row["rate"] for row in rates] == [2.0**-k for k in range(9)]
    for row in rates:
        centre, variance = np.array([prediction(x[i], *posterior(x[:i], y[:i], row["rate"])) for i in range(25)]).T
        randomized = -stats.norm.logpdf(y, centre, noise(x)) + 0.5 * variance / noise(x) ** 2
        predictive = -stats.norm.logpdf(y, centre, np.sqrt(variance + noise(x) ** 2))
        assert row["randomized_loss"] == pytest.approx(randomized[1:].sum(), abs=1e-8)
        assert row["predictive_loss"] == pytest.approx(predictive.sum(), abs=1e-8)


def polynomial_study(degree, settings):
    priors = "".join(f"    b{k}: normal(0, 1)\n" for k in range(degree + 1))
    mean = " + ".join(f"b{k}*x^{k}" for k in range(degree + 1))
    return (
        f"experiments: 1\ninference: exact\n"
        f"record: [posterior_mean, posterior_sd, information_gain, candidate]\n{settings}\n"
        "inputs:\n  x: uniform(0, 100)\ntruths:\n  wave:\n    y: normal(10*sin(x/20), 1)\n"
        f"models:\n  polynomial:\n{priors}    y: normal({mean}, 1)\n"
    )


def rational_posterior(x, y, size):
    """The means and the covariance, with no rounding at all."""
    powers = np.array([[Fraction(value) ** k for k in range(size)] for value in x])
    identity = np.identity(size, dtype=int).astype(object)
    rows = np.c_[identity + powers.T @ powers, identity, powers.T @ np.array([Fraction(value) for value in y])]
    for k in range(size):
        rows[k] /= rows[k, k]
        for other in set(range(size)) - {k}:
            rows[other] -= rows[other, k] * rows[k]
    return rows[:, -1], rows[:, size:-1]


@pytest.mark.heavy
@pytest.mark.parametrize("design", ["adaptive", "random"])
def test_a_polynomial_whose_prior_variances_span_32_powers_of_ten(design, tmp_path):
    one = simulate(polynomial_study(8, f"steps: 41\ndesign: {design}"), tmp_path).isel(condition=0, experiment=0)
    x, y = one.x.values[1:, 0], one.y.values[1:]
    mean, covariance = rational_posterior(x[:40], y[:40], 9)
    sd = np.sqrt(np.diag(covariance).astype(float))
    reported = one.sel(step=40, parameter=[f"b{k}" for k in range(9)])
    np.testing.assert_allclose(reported.posterior_sd, sd, rtol=1e-6)
    np.testing.assert_allclose((reported.posterior_mean - mean.astype(float)) / sd, 0, atol=1e-6)

    def gain(value):
        powers = np.array([Fraction(value) ** k for k in range(9)])
        return 0.5 * np.log1p(float(powers @ covariance @ powers))

    assert one.information_gain.values[41] == pytest.approx(gain(x[40]), rel=1e-6)
    if design == "adaptive":
        assert gain(x[40]) == pytest.approx(max(map(gain, range(101))), rel=1e-6)


@pytest.mark.heavy
def test_no_drift_in_100_000_steps(tmp_path):
    one = simulate(polynomial_study(4, "steps: 100000"), tmp_path).isel(condition=0, experiment=0)
    x, y = one.x.values[1:, 0], one.y.values[1:]
    units = 100.0 ** np.arange(5)
    q, r = np.linalg.qr(np.r_[np.vander(x, 5, increasing=True), np.identity(5)] / units)
    mean, sd = np.linalg.solve(r, q[:-5].T @ y) / units, np.linalg.norm(np.linalg.inv(r), axis=1) / units
    reported = one.sel(step=100000, parameter=[f"b{k}" for k in range(5)])
    np.testing.assert_allclose(reported.posterior_sd, sd, rtol=1e-9)
    np.testing.assert_allclose((reported.posterior_mean - mean) / sd, 0, atol=1e-6)


@pytest.mark.heavy
def test_a_million_candidates_with_more_features_than_are_kept(tmp_path):
    study = polynomial_study(7, "steps: 4\ncandidates: 1000000").replace("uniform(0, 100)", "uniform(-0.9, 1)")
    one = simulate(study, tmp_path).isel(condition=0, experiment=0)
    powers = np.vander(np.linspace(-0.9, 1, 1000000), 8, increasing=True)
    precision = np.identity(8)
    for candidate in one.candidate.values[1:].astype(int):
        variances = ((powers @ np.linalg.inv(precision)) * powers).sum(axis=1)
        assert variances[candidate] == pytest.approx(variances.max(), rel=1e-8)
        precision += np.outer(powers[candidate], powers[candidate])


def test_an_input_at_which_the_model_is_invalid_is_named(tmp_path):
    (tmp_path / "data.csv").write_text("x,y\n1,2\n-6,0\n")
    result = albatross("fit", write_study(tmp_path, STUDY), tmp_path / "data.csv", status=2)
    assert "data.csv:3:" in result.stderr
    assert "x = -6" in result.stderr
