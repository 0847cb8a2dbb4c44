"""The newer responses far from the usual: tiny and huge shapes, long tails, and data far past an end."""

import numpy as np
import pytest
from harness import simulate
from scipy import special, stats

from .cases import study
from .checks import QUADRATURE, assert_close, conditions, replays
from .test_tails import fit

ONE_INPUT = {"x": "choice(0)"}


def negative_binomial(mean, dispersion):
    return stats.nbinom(dispersion, dispersion / (dispersion + mean))


LAWS = {
    "lognormal(3, 2.5)": stats.lognorm(2.5, scale=np.exp(3)),
    "gamma(0.08, 5)": stats.gamma(0.08, scale=0.2),
    "gamma(1e7, 2)": stats.gamma(1e7, scale=0.5),
    "neg_binomial_2(0.01, 0.02)": negative_binomial(0.01, 0.02),
    "neg_binomial_2(300, 0.3)": negative_binomial(300, 0.3),
    "neg_binomial_2(20000, 1.5)": negative_binomial(20000, 1.5),
    "neg_binomial_2(50000, 3000)": negative_binomial(50000, 3000),
    "neg_binomial_2(7, 1e15)": stats.poisson(7),
}


@pytest.mark.parametrize("y", LAWS)
def test_draws_entropy_and_variance(tmp_path, y):
    law, model = LAWS[y], {"unused": "choice(0)", "y": y}
    top = {"experiments": 1, "steps": 1500, "inference": "grid", "design": "random"}
    (run,) = conditions(simulate(study(model, model, ONE_INPUT, **top), tmp_path))
    draws = run.y.values[0, 1:]
    if hasattr(law.dist, "pmf"):
        places = law.cdf(draws) - np.random.default_rng(1).random(len(draws)) * law.pmf(draws)
        entropy = special.entr(law.pmf(np.arange(law.ppf(1e-13), law.isf(1e-13) + 1))).sum()
    else:
        places, entropy = law.cdf(draws), law.entropy()
    assert stats.kstest(places, "uniform").pvalue > 1e-3
    assert_close(run.log_loss[0, 1:], -(law.logpmf if hasattr(law.dist, "pmf") else law.logpdf)(draws), 1e-5, "loss")
    assert_close(run.risk[0, -1], entropy, QUADRATURE / 3, "risk")
    assert_close(run.misspecification, 0, 1e-5, "misspecification")
    assert_close(run.squared_risk[0, -1], law.var(), 0, "squared_risk")


@pytest.mark.parametrize(
    ("y", "seen", "expected"),
    [
        ("censored(normal(0, 1), -inf, 300)", 300, special.log_ndtr(-300)),
        ("censored(lognormal(9, 0.1), 1, inf)", 1, special.log_ndtr(-90)),
        ("censored(gamma(2, 1), 0, 2000)", 2000, np.log(2001) - 2000),
        ("censored(gamma(200, 1), 0.1, inf)", 0.1, stats.poisson(0.1).logpmf(200) + np.log1p(0.1 / 201)),
        ("censored(student_t(1, 0, 1), -1e100, 0)", -1e100, -np.log(np.pi * 1e100)),
        ("censored(student_t(1e9, 0, 1), -inf, 45)", 45, special.log_ndtr(-45) + 45**4 / 4e9),
        ("mixture(1, normal(0, 1), 1, normal(0, 2))", 500, stats.norm(0, 2).logpdf(500) - np.log(2)),
        ("mixture(1, normal(0, 1), 0, normal(500, 2))", 500, stats.norm.logpdf(500)),
        ("ordered_logistic(900, 0, 1e-20, 1)", 1, -900 + np.log(1e-20)),
        ("neg_binomial_2(1e15, 2)", 1e15, stats.gamma(2, scale=5e14).logpdf(1e15)),
    ],
)
def test_the_chance_of_an_answer_far_out(tmp_path, y, seen, expected):
    report = fit(tmp_path, {"unused": "choice(0)", "y": y}, [(0, seen)], inference="grid")
    assert_close(report["log_evidence"], expected, 1e-4, y, relative=1e-7)


@pytest.mark.heavy
@pytest.mark.parametrize(
    "y",
    [
        "lognormal(8 * a, 0.2 + b)",
        "gamma(0.15 + b, exp(3 * a))",
        "gamma(400 * b, 400 * b * exp(0.2 * a))",
        "neg_binomial_2(exp(2 + 0.8 * a), 0.3 + b)",
        "neg_binomial_2(exp(5 + 0.3 * a), 100 * b)",
        "censored(normal(5 * a, 0.1 + b), 3, inf)",
        "mixture(b, normal(a, 0.1), 1 - b, normal(a, 3))",
        "mixture(b, binomial(200, Phi(a)), 1 - b, poisson(30))",
        "binomial(500, 1 - exp(-b * exp(2 * a)))",
    ],
)
def test_information_under_a_wide_prior(tmp_path, y):
    model = {"a": "normal(0, 1)", "b": "uniform(0, 1)", "y": y}
    top = {"experiments": 1, "steps": 2, "inference": "grid", "grid_points": 25}
    (replay,) = replays(conditions(simulate(study(model, model, ONE_INPUT, **top), tmp_path))[0])
    assert_close(replay.experiment.information_gain[1:], replay.information_gain(), QUADRATURE, "information_gain")


@pytest.mark.parametrize("y", ["lognormal(a, 0.2)", "gamma(25, 25 * exp(-a))", "mixture(1, lognormal(a, 0.2))"])
def test_a_positive_model_of_a_normal_truth(tmp_path, y):
    def run(sd):
        text = study(
            {"y": f"normal(100, {sd})"}, {"a": "normal(4.6, 0.2)", "y": y}, ONE_INPUT, steps=1, inference="grid"
        )
        return conditions(simulate(text, tmp_path))[0]

    narrow, wide = run(15), run(25)
    assert np.isfinite(narrow.risk).all() and (narrow.best_risk < narrow.risk[:, 0]).all()
    assert np.isposinf(wide.risk).all() and np.isposinf(wide.best_risk).all()
