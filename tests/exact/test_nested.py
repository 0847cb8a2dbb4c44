"""Nested models against NumPy, which fits every order from scratch, and integrates by brute force."""

import json
from dataclasses import dataclass

import numpy as np
import pytest
from harness import albatross, simulate, write_study
from scipy import special, stats

TRUTH = "x^2 - 0.5*x"


@dataclass
class Model:
    basis: str = "legendre"
    max_order: int = 8
    order_prior: str = "uniform"
    shape: float = 1
    scale: float = 0.025
    variance: float = 10

    def study(self, steps=0, argument="x"):
        return f"""
            experiments: 1
            steps: {max(steps, 1)}
            candidates: 21
            inputs:
              x: uniform(-1, 1)
            truths:
              curve:
                y: normal({TRUTH}, 0.3)
            models:
              series:
                nested:
                  basis: {self.basis}({argument})
                  max_order: {self.max_order}
                  order_prior: {self.order_prior}
                  coefficient_variance: {self.variance}
                  noise_variance: inv_gamma({self.shape}, {self.scale})
        """

    def features(self, x):
        if self.basis == "legendre":
            return np.polynomial.legendre.legvander(x, self.max_order)
        k = np.arange(self.max_order + 1)
        angles = np.pi * np.outer(x, (k + 1) // 2)
        return np.where((k % 2 == 1) | (k == 0), np.cos(angles), np.sin(angles))


class Posterior:
    def __init__(self, model, x, y, rate=1):
        self.model, self.shape = model, model.shape + rate * len(y) / 2
        k = np.arange(model.max_order + 1)
        prior = np.ones(len(k)) if model.order_prior == "uniform" else 1 / ((k + 2) * np.log(k + 2) ** 2)
        self.fits, scales, log_determinants, features = [], [], [], model.features(x)
        for size in k + 1:
            design = features[:, :size]
            covariance = np.linalg.inv(np.identity(size) / model.variance + rate * design.T @ design)
            mean = covariance @ (rate * design.T @ y)
            self.fits.append((mean, covariance))
            scales.append(model.scale + (rate * np.sum((y - design @ mean) ** 2) + mean @ mean / model.variance) / 2)
            log_determinants.append(np.linalg.slogdet(covariance / model.variance)[1])
        self.scales = np.array(scales)
        joint = np.log(prior / prior.sum()) + np.array(log_determinants) / 2 - self.shape * np.log(self.scales)
        self.weights = special.softmax(joint)
        self.log_evidence = (
            special.logsumexp(joint)
            + model.shape * np.log(model.scale)
            + special.gammaln(self.shape)
            - special.gammaln(model.shape)
            - rate * len(y) / 2 * np.log(2 * np.pi)
        )

    def at(self, x):
        """Means and leverages, by site and order."""
        features = self.model.features(np.atleast_1d(x))
        parts = [(features[:, : len(mean)], mean, covariance) for mean, covariance in self.fits]
        return np.array([f @ m for f, m, _ in parts]).T, np.array([((f @ c) * f).sum(axis=1) for f, _, c in parts]).T

    def log_densities(self, x, y):
        """By site, y and order, for y by site."""
        means, leverages = self.at(x)
        scales = np.sqrt(self.scales / self.shape * (1 + leverages))
        return stats.t.logpdf(np.atleast_2d(y)[:, :, None], 2 * self.shape, means[:, None], scales[:, None])

    def log_predictive(self, x, y):
        return special.logsumexp(self.log_densities(x, y), b=self.weights, axis=2)

    def randomized_loss(self, x, y, y_variance=0):
        means, leverages = self.at(x)
        errors = ((np.reshape(y, (-1, 1)) - means) ** 2 + y_variance) * self.shape / self.scales
        return 0.5 * (np.log(2 * np.pi * self.scales) - special.psi(self.shape) + errors + leverages) @ self.weights

    def information(self, x):
        """With all the parameters, and with the order. y = sinh(t) / 20 reaches far into the tails."""
        t = np.linspace(-30, 30, 6001) if self.shape < 3 else np.linspace(-9, 9, 3001)
        y, widths = np.sinh(t) / 20, np.cosh(t) / 20 * (t[1] - t[0])
        densities = np.exp(self.log_densities(x, np.tile(y, (len(x), 1))))
        entropy = special.entr(densities @ self.weights) @ widths
        given_order = special.entr(densities) @ self.weights @ widths
        given_all = 0.5 * (np.log(2 * np.pi * np.e * self.scales) - special.psi(self.shape)) @ self.weights
        return entropy - given_all, entropy - given_order


def fit(model, x, y, folder, *options):
    np.savetxt(folder / "data.csv", np.c_[x, y], delimiter=",", header="x,y", comments="")
    study = write_study(folder, model.study())
    return json.loads(albatross("fit", study, folder / "data.csv", "--json", *options).stdout)


def data(count):
    generator = np.random.default_rng(count)
    x = generator.uniform(-1, 1, count) * (generator.random(count) < 0.6)
    return x, np.where(x == 0, 0, np.sin(4 * x) + 0.3 * generator.standard_normal(count))


MODELS = [Model(), Model("fourier", 7, "log_squared", 0.4, 2, 0.5), Model("legendre", 0, shape=3)]


@pytest.mark.parametrize("rate", [1, 0.25])
@pytest.mark.parametrize("model", MODELS)
def test_order_weights_evidence_and_summaries(model, rate, tmp_path):
    x, y = data(30)
    report, posterior = fit(model, x, y, tmp_path, "--set", f"learning_rate={rate}"), Posterior(model, x, y, rate)
    weights, orders = posterior.weights, np.arange(model.max_order + 1)
    np.testing.assert_allclose([member["probability"] for member in report["members"]], weights, rtol=1e-6)
    assert report["selected"] == weights.argmax()
    assert report["log_evidence"] == (pytest.approx(posterior.log_evidence, abs=1e-6) if rate == 1 else None)

    order, noise = report["posterior"]["order"], report["posterior"]["noise_variance"]
    assert order["mean"] == pytest.approx(weights @ orders, abs=1e-6)
    assert order["sd"] == pytest.approx(np.sqrt(weights @ (orders - weights @ orders) ** 2), abs=1e-6)
    components = stats.invgamma(posterior.shape, scale=posterior.scales)
    mean = weights @ components.mean()
    assert noise["mean"] == pytest.approx(mean, rel=1e-6)
    assert noise["sd"] == pytest.approx(
        np.sqrt(weights @ (components.var() + (components.mean() - mean) ** 2)), rel=1e-6
    )
    for name, probability in {"q025": 0.025, "median": 0.5, "q975": 0.975}.items():
        assert order[name] == np.searchsorted(weights.cumsum(), probability)
        assert weights @ components.cdf(noise[name]) == pytest.approx(probability, abs=1e-6)


@pytest.mark.parametrize("model", MODELS[:2])
def test_each_rate_s_losses(model, tmp_path):
    x, y = data(16)
    report = fit(model, x, y, tmp_path, "--set", "learning_rate=safebayes", "--set", "rate_halvings=4")
    assert [row["rate"] for row in report["rates"]] == [1, 1 / 2, 1 / 4, 1 / 8, 1 / 16]
    for row in report["rates"]:
        before = [Posterior(model, x[:i], y[:i], row["rate"]) for i in range(len(x))]
        randomized = sum(before[i].randomized_loss(x[i], y[i]).item() for i in range(1, len(x)))
        predictive = -sum(before[i].log_predictive(x[i], y[i]).item() for i in range(len(x)))
        assert row["randomized_loss"] == pytest.approx(randomized, abs=1e-6)
        assert row["predictive_loss"] == pytest.approx(predictive, abs=1e-6)
    assert report["learning_rate"] == min(report["rates"], key=lambda row: row["randomized_loss"])["rate"]


def test_the_summed_log_loss_is_minus_the_log_density_of_a_multivariate_t(tmp_path):
    model = Model(max_order=12)
    one = simulate(model.study(40), tmp_path, "--set", "record=[log_loss]").isel(condition=0, experiment=0)
    features, y = model.features(one.x.values[1:, 0]), one.y.values[1:]
    shapes = [np.identity(40) + model.variance * features[:, :k] @ features[:, :k].T for k in range(1, 14)]
    densities = [
        stats.multivariate_t(shape=s * model.scale / model.shape, df=2 * model.shape).logpdf(y) for s in shapes
    ]
    assert -one.log_loss.sum().item() == pytest.approx(special.logsumexp(densities) - np.log(13), abs=1e-6)


def run(model, folder, steps, rate, *options):
    results = simulate(model.study(steps), folder, "--set", f"learning_rate={rate}", *options)
    one = results.isel(condition=0, experiment=0)
    return one, lambda step: Posterior(model, one.x.values[1 : step + 1, 0], one.y.values[1 : step + 1], rate)


@pytest.mark.parametrize(
    ("model", "rate"),
    [(Model(), 1), (MODELS[1], 0.5), pytest.param(Model(max_order=30), 1, marks=pytest.mark.heavy)],
)
def test_risks_against_brute_force(model, rate, tmp_path):
    one, posterior_at = run(model, tmp_path, 60, rate, "--set", "design=random")
    nodes, weights = np.polynomial.legendre.leggauss(300)
    z = np.linspace(-7, 7, 141)
    true_means, weights, chances = nodes**2 - 0.5 * nodes, weights / 2, special.softmax(-z * z / 2)
    for step in [0, 3, 12, 60]:
        posterior = posterior_at(step)
        risk = -weights @ posterior.log_predictive(nodes, true_means[:, None] + 0.3 * z) @ chances
        randomized_risk = weights @ posterior.randomized_loss(nodes, true_means, 0.09)
        squared_risk = 0.09 + weights @ (posterior.at(nodes)[0] @ posterior.weights - true_means) ** 2
        assert one.risk.values[step] == pytest.approx(risk, abs=1e-3)
        assert one.randomized_risk.values[step] == pytest.approx(randomized_risk, abs=1e-3)
        assert one.squared_risk.values[step] == pytest.approx(squared_risk, rel=1e-5)
        assert one.selected.values[step] == posterior.weights.argmax() or step == 0
    curve = posterior.at(one.probe_x.values[:, 0])[0] @ posterior.weights
    np.testing.assert_allclose(one.predictive_mean, curve, atol=1e-9)


@pytest.mark.heavy
@pytest.mark.parametrize(("design", "model", "rate"), [("adaptive", Model(), 1), ("discriminate", MODELS[1], 0.5)])
def test_choices_and_information_against_brute_force(design, model, rate, tmp_path):
    one, posterior_at = run(model, tmp_path, 31, rate, "--set", f"design={design}")
    for step in [0, 1, 5, 30]:
        information, of_order = posterior_at(step).information(np.linspace(-1, 1, 21))
        chosen, scores = int(one.candidate.values[step + 1]), information if design == "adaptive" else of_order
        assert one.information_gain.values[step + 1] == pytest.approx(information[chosen], abs=1e-4)
        assert scores[chosen] == pytest.approx(scores.max(), abs=1e-4)


def test_expectations_that_the_prior_lacks_are_infinite_until_they_exist(tmp_path):
    one, _ = run(Model(shape=0.25), tmp_path, 5, 1)
    noise = one.sel(parameter="noise_variance")
    assert list(np.isinf(noise.posterior_mean.values)) == [True, True, False, False, False, False]
    assert list(np.isinf(noise.posterior_sd.values)) == [True, True, True, True, False, False]
    assert all(np.isfinite(one[name]).all() for name in ["risk", "randomized_risk", "squared_risk"])


def test_a_prior_as_vague_as_people_write(tmp_path):
    model = Model(shape=0.001, scale=0.001)
    report = fit(model, [], [], tmp_path)
    assert report["posterior"]["noise_variance"]["mean"] is None
    assert report["information_gain"] > 0
    one, posterior_at = run(model, tmp_path, 10, 1)
    assert -one.log_loss.sum().item() == pytest.approx(posterior_at(10).log_evidence, abs=1e-6)


@pytest.mark.heavy
@pytest.mark.parametrize("basis", ["legendre", "fourier"])
def test_no_drift_after_10_000_steps_at_order_50(basis, tmp_path):
    model, (x, y) = Model(basis, 50), data(10000)
    y += 0.5 * model.features(x)[:, 47]
    report, posterior = fit(model, x, y, tmp_path), Posterior(model, x, y)
    assert report["selected"] >= 47
    np.testing.assert_allclose([m["probability"] for m in report["members"]], posterior.weights, rtol=1e-6, atol=1e-100)
    assert report["log_evidence"] == pytest.approx(posterior.log_evidence, abs=1e-6)


def test_an_argument_outside_the_basis_s_range_is_named(tmp_path):
    (tmp_path / "data.csv").write_text("x,y\n0.5,1\n3,1\n")
    study = write_study(tmp_path, Model().study(argument="x / 2"))
    message = albatross("fit", study, tmp_path / "data.csv", status=2).stderr
    assert "data.csv:3:" in message
    assert "legendre() must lie between -1 and 1, but is 1.5 at x = 3" in message
