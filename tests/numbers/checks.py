"""Sizes and comparisons that the numerical tests share.

ALBATROSS_FULL_SIZE=1 runs every statistical claim on as many experiments as the docs quote.
"""

import os

import numpy as np
from numpy.testing import assert_allclose

from .language import Problem, rows
from .replay import Replay

FULL_SIZE = os.environ.get("ALBATROSS_FULL_SIZE") == "1"
QUADRATURE = 0.001  # nats: the promised error of an integral
SINGLE = 1e-5  # what tables kept in single precision leave of a sum


def size(quick, full):
    return full if FULL_SIZE else quick


def settings(**values):
    return [part for key, value in values.items() for part in ("--set", f"{key}={value}")]


def conditions(results):
    """Each condition's results, once it is certain that no experiment has dropped out of them."""
    assert (results.status == 1).all()
    return [results.sel(condition=name) for name in results.condition.values]


def experiments(run):
    return [run.isel(experiment=index) for index in range(run.sizes["experiment"])]


def standard_error(values):
    return np.std(values, axis=0, ddof=1) / np.sqrt(len(values))


def assert_mean(values, expected, label="", slack=0.0):
    """The mean over the first axis lies within four standard errors, plus any bias that is allowed."""
    values = np.asarray(values)
    gap, allowed = np.abs(values.mean(axis=0) - expected), slack + 4 * standard_error(values)
    assert np.all(gap <= allowed), f"{label}: off by {gap}, allowed {allowed}"


def assert_close(actual, expected, tolerance, label, relative=SINGLE):
    assert_allclose(np.asarray(actual), expected, rtol=relative, atol=tolerance, err_msg=label)


def assert_posterior(replay):
    experiment = replay.experiment
    for name, (mean, sd, rank) in replay.marginals().items():
        reported = experiment.sel(parameter=name)
        assert_close(reported.posterior_mean, mean, SINGLE * sd[0], f"mean of {name}")
        assert_close(reported.posterior_sd, sd, SINGLE * sd[0], f"sd of {name}")
        assert_close(reported.posterior_rank, rank, SINGLE, f"rank of {name}")
    assert_close(experiment.log_loss[1:], replay.log_loss(), SINGLE, "log_loss")
    assert_close(experiment.effective_samples, 1 / np.sum(replay.weights**2, axis=1), 0, "ESS", relative=1e-4)


def assert_risks(replay, sites):
    for name, expected in replay.risks(sites).items():
        tolerance = 0 if name == "squared_risk" else QUADRATURE
        assert_close(replay.experiment[name], expected, tolerance, name, relative=QUADRATURE)


def assert_best_fit(replay, sites):
    """best_risk, misspecification, regret and alb all follow from the best_fit that is reported."""
    experiment, (model,) = replay.experiment, replay.problem.members.values()
    best = {name: experiment.best_fit.sel(parameter=name).item() for name in model.priors}
    risk = entropy = node_risks = 0
    for x, y, weights in replay.survey(sites):
        risk -= weights @ model.response(best, x).log_density(y)
        entropy -= weights @ replay.truth_at(x).log_density(y)
        node_risks -= weights @ replay.log_densities(x, y)
    assert risk <= node_risks.min() + QUADRATURE
    assert_close(experiment.best_risk, risk, QUADRATURE, "best_risk")
    assert_close(experiment.misspecification, risk - entropy, QUADRATURE, "misspecification")
    losses = [-model.response(best, x).log_density(y) for x, y in zip(replay.inputs, replay.y, strict=True)]
    assert_close(experiment.regret, np.cumsum([0, *(replay.log_loss() - losses)]), 10 * SINGLE, "regret")
    alb = experiment.risk[-1] / experiment.best_risk - 1 if experiment.best_risk > 0.001 else np.nan
    assert_close(experiment.alb, alb, SINGLE, "alb")


def assert_curves(replay):
    experiment = replay.experiment
    probes = rows({name: experiment.probe_x.sel(input=name).values for name in experiment.input.values})
    assert_close(experiment.true_mean, [replay.truth_at(x).mean for x in probes], SINGLE, "true_mean")
    assert_close(experiment.predictive_mean, [replay.predictive_mean(x)[-1] for x in probes], SINGLE, "predictive_mean")


def assert_most_informative(replay, candidates, tolerance=QUADRATURE, about_member=False):
    gains = np.array([replay.information(x, about_member)[:-1] for x in candidates])
    chosen = replay.experiment.candidate.values[1:].astype(int)
    for index, x in zip(chosen, replay.inputs, strict=True):
        assert_close([x[name] for name in candidates[index]], list(candidates[index].values()), 1e-9, "candidate")
    assert_close(gains[chosen, np.arange(len(chosen))], gains.max(axis=0), tolerance, "gain of the choice")


def assert_replayed(replay, sites):
    """Every variable of an experiment on a grid, against brute force."""
    assert_posterior(replay)
    assert_close(replay.experiment.information_gain[1:], replay.information_gain(), QUADRATURE, "information_gain")
    assert_risks(replay, sites)
    assert_curves(replay)
    if len(replay.problem.members) == 1:
        assert_best_fit(replay, sites)


def replays(run, folder=".", points=None):
    problem = Problem(run, folder)
    return (Replay(problem, experiment, points) for experiment in experiments(run))
