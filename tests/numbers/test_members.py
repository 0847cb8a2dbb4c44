"""Models with members: what `one_of` reports, `discriminate`, and the risks of `nested`."""

import numpy as np
import pytest
import yaml
from harness import STUDIES, simulate
from scipy import special, stats

from .cases import study
from .checks import (
    QUADRATURE,
    SINGLE,
    assert_close,
    assert_mean,
    assert_most_informative,
    assert_replayed,
    conditions,
    experiments,
    replays,
    settings,
    size,
)

RIVALS = {
    "line": {"a": "normal(0, 1)", "noise": 0.5, "y": "normal(a * x, noise)"},
    "bend": {"a": "normal(0, 1)", "b": "normal(0, 1)", "noise": 0.5, "y": "normal(a * x + b * x^2, noise)"},
    "wild": {"a": "uniform(-2, 2)", "y": "student_t(3, a * x, 0.4)"},
}


def rivals(members, **top):
    whole = yaml.safe_load(study({}, {}, **top))
    whole["truths"] = {"bend": RIVALS["bend"]}
    whole["models"] = {name: RIVALS[name] for name in members} | {"either": {"one_of": members}}
    whole["conditions"] = [{"model": "either", "design": ["adaptive", "discriminate"], "model.noise": 0.6}]
    return yaml.safe_dump(whole, sort_keys=False)


@pytest.mark.parametrize("rate", [1, 0.5])
def test_members_of_different_sizes_and_families(tmp_path, rate):
    text = rivals(list(RIVALS), inference="grid", grid_points=15, candidates=9, learning_rate=rate)
    for run in conditions(simulate(text, tmp_path)):
        assert run.true_value.sel(parameter=["line.a", "wild.a"]).isnull().all()
        assert np.array_equal(
            run.true_value.sel(parameter=["bend.a", "bend.b"]), run.true_value.sel(parameter=["a", "b"])
        )
        for replay in replays(run):
            assert_replayed(replay, sites=100)
            probabilities = replay.member_probabilities()
            assert_close(
                replay.experiment.posterior_mean.sel(parameter=list(RIVALS)).T, probabilities, SINGLE, "members"
            )
            assert_close(replay.experiment.selected[1:], probabilities.argmax(axis=0)[1:], 0, "selected")
            candidates = [{"x": x} for x in np.linspace(-1, 1, 9)]
            assert_most_informative(replay, candidates, about_member=run.design == "discriminate")


@pytest.mark.parametrize("inference", ["exact", pytest.param("particles", marks=pytest.mark.heavy)])
def test_the_evidence_of_each_member(tmp_path, inference):
    text = rivals(
        ["line", "bend"], inference=inference, experiments=10, steps=30, candidates=9, record=["posterior_mean"]
    )
    gaps = []
    for run in conditions(simulate(text, tmp_path)):
        for experiment in experiments(run):
            x, y = experiment.x.values[1:], experiment.y.values[1:]
            covariances = [x @ x.T, x @ x.T + x**2 @ x.T**2]
            evidence = [stats.multivariate_normal(cov=part + 0.36 * np.eye(30)).logpdf(y) for part in covariances]
            gaps.append(experiment.posterior_mean.sel(parameter="bend").values[-1] - special.softmax(evidence)[1])
    assert_mean(gaps, 0, "probability", slack=1e-9)
    assert np.abs(gaps).max() < (1e-6 if inference == "exact" else 0.05)


class Polynomials:
    """safebayes.yaml's model after the given data, each order refitted from scratch."""

    def __init__(self, x, y, rate):
        basis = np.polynomial.legendre.legvander(x, 50)
        self.shape, self.fits, log_weights = 1 + rate * len(y) / 2, [], []
        for terms in range(1, 52):
            own = basis[:, :terms]
            covariance = np.linalg.inv(np.eye(terms) / 10 + rate * own.T @ own)
            mean = rate * covariance @ own.T @ y
            scale = 0.025 + rate * (y @ y - y @ own @ mean) / 2
            log_weights.append(np.linalg.slogdet(covariance / 10)[1] / 2 - self.shape * np.log(scale))
            self.fits.append((mean, covariance, scale))
        self.weights, self.scales = special.softmax(log_weights), np.array([scale for _, _, scale in self.fits])

    def risks(self, x, y, weights):
        """Under weights by x and y."""
        basis = np.polynomial.legendre.legvander(x, 50)
        density = randomized = curve = 0
        for weight, (mean, covariance, scale) in zip(self.weights, self.fits, strict=True):
            own = basis[:, : len(mean)]
            centre, leverage = (own @ mean)[:, None], np.sum(own @ covariance * own, axis=1)[:, None]
            density += weight * stats.t.pdf(y, 2 * self.shape, centre, np.sqrt(scale / self.shape * (1 + leverage)))
            spread = np.log(2 * np.pi * scale) - special.digamma(self.shape) + leverage
            randomized += weight * (spread + (y - centre) ** 2 * self.shape / scale) / 2
            curve += weight * centre
        losses = {"risk": -np.log(density), "randomized_risk": randomized, "squared_risk": (y - curve) ** 2}
        return {name: np.sum(weights * loss) for name, loss in losses.items()}


@pytest.mark.heavy
@pytest.mark.parametrize("condition", ["bayes-wrong", "safebayes-wrong"])
def test_risks_of_polynomials_to_order_50(tmp_path, condition):
    options = ["--only", condition, "--experiments", size(2, 30), *settings(steps=60)]
    (run,) = conditions(simulate(STUDIES / "safebayes.yaml", tmp_path, *options))
    x, x_weights = np.polynomial.legendre.leggauss(400)
    y = np.sqrt(0.05) * np.linspace(-6, 6, 49)
    spread_weights = np.outer(x_weights / 4, special.softmax(-(y**2) / 0.1))
    for experiment in experiments(run):
        for step in (5, 25, 60):
            seen, now = experiment.isel(step=slice(1, step + 1)), experiment.sel(step=step)
            fit = Polynomials(seen.x.values[:, 0], seen.y.values, np.nan_to_num(now.get("learning_rate", 1), nan=1))
            spread, point = fit.risks(x, y, spread_weights), fit.risks(np.zeros(1), 0, 0.5)
            assert now.selected == fit.weights.argmax()
            assert_close(now.posterior_mean.sel(parameter="order"), fit.weights @ np.arange(51), SINGLE, "order")
            assert_close(now.squared_risk, spread["squared_risk"] + point["squared_risk"], 1e-5, "squared_risk")
            for name in ("risk", "randomized_risk"):
                assert_close(now[name], spread[name] + point[name], QUADRATURE, name, relative=QUADRATURE)
    assert_close(run.best_risk, 0.5 * np.log(2 * np.pi * np.e * 0.025), 1e-4, "best_risk")
    assert_close(
        run.best_fit.sel(parameter=["order", "noise_variance"]), [[0, 0.025]] * len(run.experiment), 1e-6, "θ*"
    )
