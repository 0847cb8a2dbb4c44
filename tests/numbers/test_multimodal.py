"""Particles keep every mode of a posterior. tests/bench/modes.py does the same on 100 streams of each model."""

import json
from pathlib import Path

import numpy as np
import pytest
from harness import albatross, simulate

from .checks import conditions
from .multimodal import MODELS, TOLERANCE, errors, fit, frequency

HERE = Path(__file__).parent


@pytest.mark.heavy
@pytest.mark.parametrize("make", MODELS)
def test_every_mode_keeps_its_mass(tmp_path, make):
    problem = make(np.random.default_rng(0))
    assert len(problem.masses) > 1
    for stream in range(3):
        result = fit(tmp_path, problem, stream)
        assert max(errors(problem, result)) < TOLERANCE and not result["unreliable"]


@pytest.mark.heavy
def test_small_modes_are_weighed_better_than_by_independent_draws(tmp_path):
    """Independent draws would give each mass a binomial error, and the mean of their squares over it would be 1."""
    problem = frequency(np.random.default_rng(0))
    small = {name: mass for name, mass in problem.masses.items() if mass < 0.05}
    results = [fit(tmp_path, problem, stream)["posterior"] for stream in range(8)]
    squares = [(r[name]["mean"] - m) ** 2 / (m * (1 - m) / 4000) for r in results for name, m in small.items()]
    assert np.mean(squares) < 1 - 3 * np.sqrt(2 / len(squares))


@pytest.mark.parametrize("stream", range(10))
def test_absorption_and_elimination_can_swap(stream):
    """By quadrature the swapped mode has a mass of 0.031, which puts the 97.5% point of ke in it, at 1.47."""
    done = albatross("fit", HERE / "two-modes.yaml", HERE / "two-modes.csv", "--json", "--experiment", stream)
    posterior = json.loads(done.stdout)["posterior"]
    assert posterior["flip"]["mean"] == pytest.approx(0.031, rel=TOLERANCE)
    assert posterior["ke"]["q975"] == pytest.approx(1.47, rel=0.1)


def test_a_mode_far_behind_is_right_at_every_step_as_it_catches_up(tmp_path):
    """The first trials speak for one sign of a, and the later ones, more of them, for the other."""
    text = """
        design: fixed
        steps: 60
        experiments: 3
        candidates: {x: "grid(1, 60, 60)"}
        inputs: {x: "grid(1, 60, 60)"}
        truths: {turning: {y: "normal(if(x < 21, 4, -4), 1)"}}
        models: {robust: {a: "normal(0, 10)", y: "student_t(3, a, 1)"}}
        record: [posterior_mean, unreliable]
    """
    run = conditions(simulate(text, tmp_path))[0]
    a = np.linspace(-10, 10, 4001)
    logs = -(a**2) / 200 - 2 * np.log1p((run.y.values[:, 1:, None] - a) ** 2 / 3).cumsum(axis=1)
    weights = np.exp(logs - logs.max(axis=2, keepdims=True))
    means = weights @ a / weights.sum(axis=2)
    deviations = np.sqrt(weights @ a**2 / weights.sum(axis=2) - means**2)
    gaps = (run.posterior_mean.values[:, 1:, 0] - means) / deviations
    assert np.abs(gaps[:, 1:]).max() < 0.15 and not run.unreliable.any()
