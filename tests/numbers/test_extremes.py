"""Impossible data, invalid models, degenerate designs, huge tables and old processors."""

import os
import re
import shutil
import subprocess

import numpy as np
import pytest
import xarray as xr
from harness import albatross, command, environment, simulate, write_study

from .cases import FAMILIES, study
from .checks import QUADRATURE, assert_close, assert_replayed, conditions, replays, size

PLAIN = {"y": "normal(0, 1)"}


@pytest.mark.parametrize("inference", ["particles", "grid"])
def test_an_impossible_observation_fails_that_experiment_alone(tmp_path, inference):
    truth, model = {"sure": "choice(0, 1)", "y": "bernoulli(sure)"}, {"t": "uniform(0, 1)", "y": "bernoulli(0 * t)"}
    path = write_study(tmp_path, study(truth, model, inference=inference, experiments=12, steps=3))
    results = simulate(path, tmp_path, status=3).isel(condition=0)
    done = results.where(results.status == 1, drop=True)
    assert 0 < len(done.experiment) < 12 and (results.status > 0).all()
    assert (done.true_value.sel(parameter="sure") == 0).all() and (abs(done.risk) < 1e-6).all()
    meanings = dict(zip(results.status.flag_values, results.status.flag_meanings.split(), strict=True))
    assert "impossible" in meanings[results.status.max().item()]
    told = albatross("run", path, "-o", tmp_path / "again.h5", status=3)
    assert "impossible observation" in told.stdout + told.stderr


@pytest.mark.parametrize("role", ["truth", "model"])
@pytest.mark.parametrize(
    ("faulty", "named"),
    [
        ({"t": "normal(0, 1)", "level": "log(t)", "y": "normal(level, 1)"}, r"level.*t = -\d"),
        ({"t": "normal(0, 1)", "y": "normal(log(t), 1)"}, r"t = -\d"),
        ({"t": "uniform(0, 1)", "p": 1.2, "y": "bernoulli(p + 0 * t)"}, r"1\.2"),
        ({"t": "normal(0, 1)", "y": "normal(0, t)"}, r"t = -\d"),
        ({"t": "uniform(0, 1)", "y": "poisson(t * x)"}, r"x = -\d"),
        ({"t": "uniform(0, 1)", "y": "binomial(2.5, t)"}, r"2\.5"),
    ],
)
def test_check_names_an_invalid_response_and_its_values(tmp_path, role, faulty, named):
    sound = FAMILIES["normal" if faulty["y"].startswith("normal") else "bernoulli"]
    text = study(*((faulty, sound) if role == "truth" else (sound, faulty)), experiments=100)
    message = albatross("check", write_study(tmp_path, text), status=2).stderr
    assert re.search(named, message, re.DOTALL) and re.search(r"study\.yaml:\d+", message)


def test_a_rarely_invalid_truth_is_never_a_silent_nan(tmp_path):
    truth = {"t": "normal(3.3, 1)", "y": "normal(log(t), 1)"}
    model = {"a": "normal(0, 1)", "y": "normal(a, 1)"}
    path = write_study(tmp_path, study(truth, model, inference="exact", experiments=10_000, steps=1, record=["risk"]))
    told = albatross("run", path, "-o", tmp_path / "out.h5", status=None)
    assert told.returncode in (2, 3)
    assert re.search(r"t = -\d", told.stdout + told.stderr)


@pytest.mark.parametrize("inference", ["exact", "grid", "particles"])
@pytest.mark.parametrize(
    ("inputs", "mean"),
    [({"x": "choice(2)"}, "a * x"), ({"x": "uniform(0, 1)"}, "a"), ({"x": "uniform(0, 1)"}, "0 * a")],
)
def test_a_design_with_nothing_to_choose_finishes(tmp_path, inference, inputs, mean):
    model = {"a": "normal(0, 1)", "y": f"normal({mean}, 1)"}
    designs = [{"design": ["adaptive", "random", "fixed", "predictive", "representative", "robust"]}]
    text = study(PLAIN, model, inputs, designs, inference=inference, particles=200, refine=True, steps=4)
    for run in conditions(simulate(text, tmp_path, timeout=120)):
        assert np.isfinite(run.risk).all() and np.isfinite(run.information_gain[:, 1:]).all()
        assert_close(run.misspecification, 0, 1e-4, "misspecification")


def test_a_confidently_wrong_predictive_is_not_clipped(tmp_path):
    truth = {"y": "bernoulli_logit(500 * (x^2 - 0.25))"}
    model = {"a": "uniform(-1, 1)", "y": "bernoulli_logit(3000 * (x - a))"}
    text = study(truth, model, {"x": "grid(-1, 1, 40)"}, inference="grid", steps=12)
    for replay in replays(conditions(simulate(text, tmp_path))[0]):
        assert replay.experiment.risk[-1] > 100
        assert_replayed(replay, sites=None)


@pytest.mark.parametrize("inference", ["exact", "grid", "particles"])
def test_a_normal_model_of_infinite_variance_has_infinite_risk(tmp_path, inference):
    model = {"a": "normal(0, 1)", "y": "normal(a * x, 1)"}
    text = study({"y": "student_t(2, x, 1)"}, model, inference=inference, particles=200, steps=2)
    (run,) = conditions(simulate(text, tmp_path))
    for name in ("risk", "randomized_risk", "squared_risk", "best_risk"):
        assert np.isposinf(run[name]).all(), name


@pytest.mark.heavy
def test_a_table_too_large_to_keep_is_worked_in_blocks(tmp_path):
    """Whole, it would take 1.6 GB even in single precision; at full size, 40 GB."""
    count = size(20_000, 100_000)
    model = {"a": "normal(0.3, 0.2)", "y": "bernoulli_logit(4 * (x - a))"}
    text = study(model, model, particles=count, candidates=count, experiments=1, steps=1, record=["information_gain"])
    arguments = command("run", write_study(tmp_path, text), "-o", tmp_path / "out.h5", "--quiet")
    with subprocess.Popen(arguments, env=environment(), stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0 and usage.ru_maxrss < 2**20
    assert xr.load_dataset(tmp_path / "out.h5").x[0, 0, 1, 0] == pytest.approx(0.3, abs=0.03)


@pytest.mark.parametrize("name", FAMILIES)
def test_the_plain_kernel_gives_the_same_numbers(tmp_path, name):
    text = study(FAMILIES[name], FAMILIES[name], inference="grid", grid_points=13, design="random", experiments=1)
    best, plain = simulate(text, tmp_path), simulate(text, tmp_path, env={"ALBATROSS_KERNEL": "scalar"})
    assert "scalar" in plain.attrs["history"]
    for variable in ("y", "risk", "randomized_risk", "squared_risk", "information_gain", "posterior_mean", "best_risk"):
        assert_close(plain[variable], best[variable], QUADRATURE / 10, variable)


@pytest.mark.heavy
@pytest.mark.skipif(not shutil.which("qemu-x86_64") or os.uname().machine != "x86_64", reason="needs qemu-user on x86")
def test_a_processor_without_avx_runs_on_the_plain_kernel(tmp_path):
    text = study(FAMILIES["normal"], FAMILIES["normal"], particles=200, experiments=1, design="random")
    arguments = command("run", write_study(tmp_path, text), "-o", tmp_path / "old.h5", "--quiet")
    subprocess.run(["qemu-x86_64", "-cpu", "Nehalem", *arguments], env=environment(), check=True, capture_output=True)
    old = xr.load_dataset(tmp_path / "old.h5")
    assert "scalar" in old.attrs["history"]
    assert_close(old.risk, simulate(text, tmp_path).risk, QUADRATURE, "risk")
