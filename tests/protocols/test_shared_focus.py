"""A focus that every member of a one_of has is averaged over them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from protocols.support import experiments, fit, run, trials
from scipy.special import expit
from scipy.stats import norm

STUDY = """
    experiments: 3
    steps: 8
    inference: grid
    focus: half
    design: random
    model: either
    inputs: {x: "grid(-3, 3, 7)"}
    truths:
      fixed: {half: 0.5, y: bernoulli_logit(2*(x - half))}
    models:
      logit: {half: "grid(-2, 2, 9)", y: bernoulli_logit(x - half)}
      probit: {b: "grid(-1, 3, 9)", half: b/2, y: bernoulli(Phi(x - half))}
      either: {one_of: [logit, probit]}
"""
LOGIT, PROBIT = np.linspace(-2, 2, 9), np.linspace(-1, 3, 9) / 2
HALF = np.concatenate([LOGIT, PROBIT])


def weights_after(x, y):
    chance = np.hstack([expit(x[:, None] - LOGIT), norm.cdf(x[:, None] - PROBIT)])
    likelihood = np.where(y[:, None] == 1, chance, 1 - chance).prod(axis=0)
    return likelihood / likelihood.sum()


def test_the_recorded_focus_is_that_of_the_pooled_posterior(tmp_path):
    for experiment in experiments(run(STUDY, tmp_path)):
        weights = weights_after(*trials(experiment, "x"))
        last = experiment.isel(step=-1).sel(parameter="half")
        mean = weights @ HALF
        expected = [mean, mean, np.sqrt(weights @ (HALF - mean) ** 2), weights @ (np.sign(0.5 - HALF) + 1) / 2]
        # The weights of a grid are held in single precision.
        assert_allclose(
            [last.estimate, last.posterior_mean, last.posterior_sd, last.posterior_rank], expected, atol=1e-6
        )
        assert last.true_value == 0.5
        assert last.best_fit == experiment.best_fit.sel(parameter=["logit.half", "probit.half"]).max()


def test_fit_gives_its_quantiles(tmp_path):
    x, y = np.array([-1.0, 0, 1, 2, 0]), np.array([0, 1, 0, 1, 0])
    summary = fit(STUDY, tmp_path, {"x": x, "y": y})["posterior"]["half"]
    order = np.argsort(HALF)
    below = weights_after(x, y)[order].cumsum()
    for name, share in {"q025": 0.025, "median": 0.5, "q975": 0.975}.items():
        assert summary[name] == pytest.approx(HALF[order][np.searchsorted(below, share)], abs=1e-9)
