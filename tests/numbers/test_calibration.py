"""Simulation-based calibration: when truths come from the model's prior, their posterior ranks are uniform."""

import numpy as np
import pytest
import yaml
from harness import STUDIES, simulate
from scipy import stats

from .cases import FAMILIES, study
from .checks import assert_mean, conditions, replays, size

pytestmark = pytest.mark.heavy

RECORD = ["posterior_rank", "posterior_mean", "posterior_sd"]
FALSE_ALARM = 1e-4  # for each of about 100 tests of uniformity
PRIORS = [
    ("beta(0.5, 0.5)", "exponential(2)"),
    ("gamma(0.7, 1)", "student_t(3, 0, 1)"),
    ("inv_gamma(3, 2)", "loguniform(0.01, 5)"),
    ("lognormal(0, 0.7)", "beta(5, 1)"),
]


def uniformity(ranks):
    """The p-value of a test that weighs the tails, where a posterior that is too narrow shows first."""
    edges = np.array([0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98, 1])
    counts = np.histogram(np.clip(ranks, 0, 1), edges)[0]
    return stats.chisquare(counts, len(ranks) * np.diff(edges)).pvalue


def assert_calibrated(run, names, steps):
    for name in names:
        parameter = run.sel(parameter=name)
        for step in steps:
            assert uniformity(parameter.posterior_rank.values[:, step]) > FALSE_ALARM, f"{name}, step {step}"
        # Ignoring the data would be calibrated too.
        assert (parameter.posterior_sd[:, -1] < parameter.posterior_sd[:, 0]).mean() > 0.6, name


def own_truth(model, folder, **top):
    top = {"experiments": size(300, 3000), "steps": 20, "particles": 500, "candidates": 5, "record": RECORD} | top
    return conditions(simulate(study(model, model, **top), folder, timeout=None))[0]


@pytest.mark.parametrize("name", FAMILIES)
def test_every_family(tmp_path, name):
    run = own_truth(FAMILIES[name], tmp_path, design="random" if name == "unknown_tails" else "adaptive")
    assert_calibrated(run, [name for name in run.parameter.values if name != "df"], [3, 20])
    assert "df" not in run.parameter or uniformity(run.posterior_rank.sel(parameter="df")[:, -1]) > FALSE_ALARM


@pytest.mark.parametrize(("a", "b"), PRIORS)
def test_bounded_and_skewed_priors(tmp_path, a, b):
    run = own_truth({"a": a, "b": b, "y": "normal(a + b * x, 0.1)"}, tmp_path, design="random")
    assert_calibrated(run, "ab", [0, 20])


def test_a_discrete_prior_beside_a_continuous_one(tmp_path):
    """Ties make the ranks of a discrete parameter lumpy, so its posterior is compared with a fine grid's."""
    model = {"a": "normal(0, 1)", "k": "choice(1, 2, 2, 3, 5)", "y": "normal(a * sin(k * x), 0.3)"}
    run = own_truth(model, tmp_path, design="random", particles=1000)
    assert_calibrated(run, "a", [3, 20])
    assert_mean(run.posterior_rank.sel(parameter="k")[:, -1], 0.5, "rank of k")
    gaps = [
        replay.experiment.posterior_rank.sel(parameter="k").values - replay.marginals()["k"][2]
        for replay in replays(run.isel(experiment=slice(40)), points=400)
    ]
    assert np.abs(gaps).mean() < 0.5 / np.sqrt(500)


def test_eight_correlated_parameters(tmp_path):
    model = {f"b{power}": "normal(0, 1)" for power in range(8)}
    model["y"] = f"normal({' + '.join(f'b{power} * x^{power}' for power in range(8))}, 0.05)"
    run = own_truth(model, tmp_path, design="random", experiments=size(150, 2000), particles=1000)
    assert_calibrated(run, run.parameter.values, [20])


def locate(folder, change=lambda model: model, **top):
    shipped = yaml.safe_load((STUDIES / "location-finding.yaml").read_text())
    truth, model = shipped["truths"]["two_sources"], change(shipped["models"]["two_sources"])
    text = study(truth, model, shipped["inputs"], steps=30, record=RECORD, **top)
    return conditions(simulate(text, folder, timeout=None))[0]


@pytest.mark.parametrize(("design", "count"), [("random", size(150, 1000)), ("adaptive", size(60, 1000))])
def test_location_finding_keeps_both_modes(tmp_path, design, count):
    run = locate(tmp_path, design=design, experiments=count, candidates=size(7, 13), particles=size(2000, 4000))
    for name in run.parameter.values:
        assert uniformity(run.posterior_rank.sel(parameter=name).values[:, -1]) > FALSE_ALARM, name


def test_a_sampler_that_sits_in_one_mode_fails(tmp_path):
    def one_mode(model):
        """The same likelihood, but what is reported as the first source is always the more westerly."""
        drawn = dict.fromkeys(["one", "other"], "normal(0, 1)")
        return drawn | model | {"east_1": "min(one, other)", "east_2": "max(one, other)"}

    run = locate(tmp_path, one_mode, design="random", experiments=60, particles=1000)
    assert uniformity(run.posterior_rank.sel(parameter="east_1").values[:, -1]) < FALSE_ALARM
