"""Figure 1's regressions, exact and by particles, against their closed form on the same data."""

import numpy as np
import pytest
from harness import STUDIES, simulate

from .checks import FULL_SIZE, assert_close, assert_mean, conditions, settings, size, standard_error
from .conjugate import Regression

FIGURE_1 = STUDIES / "active-learning-bias.yaml"
RATES = {"1": [1.0], "0.25": [0.25], "2": [2.0], "safebayes": 0.5 ** np.arange(9)}


def closed_form(run, rate):
    return Regression(run, 1000 if run.model == "noisy_linear" else 100, RATES[rate])


def own_parameters(run, regression):
    return run.sel(parameter=[f"b{power}" for power in range(regression.terms)])


@pytest.mark.parametrize("rate", RATES)
def test_exact_inference_replays_step_by_step(tmp_path, rate):
    options = settings(inference="exact", learning_rate=rate)
    for run in conditions(simulate(FIGURE_1, tmp_path, "--experiments", size(5, 200), *options)):
        regression = closed_form(run, rate)
        for name, expected in regression.risks().items():
            assert_close(run[name], expected, 0.001, name, relative=1e-6)
        for name, expected in regression.observed().items():
            assert_close(run[name][:, 1:], expected, 1e-5, name)
        for name, expected in regression.parameters().items():
            known = slice(3 if name == "posterior_rank" else None)  # the truth has no b3 to rank
            assert_close(own_parameters(run, regression)[name][..., known], expected[..., known], 1e-6, name)
        probes = run.probe_x.values[:, 0]
        assert_close(run.true_mean, regression.true_mean(probes), 1e-6, "true_mean")
        assert_close(run.predictive_mean, regression.fitted(probes)[0][:, -1], 1e-4, "predictive_mean")
        if rate == "safebayes":
            assert_close(run.learning_rate, regression.rate, 0, "learning_rate")
        if run.design == "adaptive":
            best = regression.information(regression.fitted(np.linspace(0, 100, 101))[1]).max(axis=2)
            assert_close(run.information_gain[:, 1:], best[:, :-1], 1e-7, "gain of the choice")
            assert_close(run.candidate[:, 1:], regression.x, 1e-9, "candidate")


def test_what_does_not_apply_is_nan(tmp_path):
    results = simulate(FIGURE_1, tmp_path, "--experiments", 2, *settings(inference="exact", steps=3))
    prior = results.sel(step=0)
    for name in ("x", "y", "log_loss", "information_gain"):
        assert prior[name].isnull().all(), name
    assert (prior.regret == 0).all()
    assert results.effective_samples.isnull().all()
    assert results.true_value.sel(parameter="b3").isnull().all()
    assert results.posterior_rank.sel(parameter="b3").isnull().all()
    line = results.sel(condition="linear-random")
    assert line.posterior_mean.sel(parameter="b2").isnull().all()
    assert line.best_fit.sel(parameter="b2").isnull().all()
    assert (line.candidate[:, 1:] == -1).all()
    assert "learning_rate" not in results and "selected" not in results


@pytest.mark.heavy
@pytest.mark.parametrize(("rate", "count"), [("1", size(20, 1000)), ("0.25", size(8, 200)), ("safebayes", size(4, 50))])
def test_particles_agree_with_the_closed_form(tmp_path, rate, count):
    record = "[risk, posterior_mean, posterior_sd, effective_samples, information_gain, learning_rate]"
    options = settings(learning_rate=rate, record=record)
    same_rate = []
    for run in conditions(simulate(FIGURE_1, tmp_path, "--experiments", count, *options, timeout=None)):
        regression, label = closed_form(run, rate), run.condition.item()
        if rate == "safebayes":
            # Where two rates nearly tie, sampling noise picks either: judge the posterior of the one it picked.
            same_rate.append(run.learning_rate.values == regression.rate)
            regression.adopt(run.learning_rate.values)
        gap = run.risk.values - regression.risks()["risk"]
        bias = np.abs(gap.mean(axis=0))
        print(
            f"{label}: mean risk off by at most", *(f"{bias[step:].max():.4f} from step {step}" for step in (0, 1, 10))
        )
        promised = np.where(run.step >= 10, 0.003, 0.015)
        noise = 0 if FULL_SIZE and rate == "1" else 4 * standard_error(gap)
        assert np.all((bias < promised + noise)[1:]), label
        assert_mean(
            (run.information_gain[:, 1:] - regression.observed()["information_gain"]).mean("step"), 0, label, 0.001
        )
        # 2,000 effective samples leave errors of 0.022 SD in a mean and 1.6% in an SD. Allow twice that.
        exact, reported = regression.parameters(), own_parameters(run, regression)
        assert (abs(reported.posterior_mean - exact["posterior_mean"]) / exact["posterior_sd"]).mean() < 0.045, label
        assert abs(reported.posterior_sd / exact["posterior_sd"] - 1).mean() < 0.032, label
        assert (run.effective_samples >= 1999).all() and (run.effective_samples < 4000.1).all(), label
    assert rate != "safebayes" or np.mean(same_rate) > 0.9
