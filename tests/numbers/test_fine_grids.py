"""Classification, preference and retention, experiment by experiment, against fine grids."""

import numpy as np
import pytest
from harness import STUDIES, simulate
from scipy import special

from .checks import (
    QUADRATURE,
    SINGLE,
    assert_close,
    assert_mean,
    assert_most_informative,
    assert_replayed,
    conditions,
    replays,
    settings,
    size,
)
from .language import rows
from .replay import log_mixture

pytestmark = pytest.mark.heavy

SITES = np.arange(101.0)


def polar_grid():
    """b0 + b1 x at every site, by node, and the log prior of the nodes.

    The posterior is a thin wedge around the class boundary, so the angles are dense where that lies among the
    sites. Contradictory answers pull it towards the origin, so the radii are evenly spaced in their logarithm.
    """
    boundaries = np.arctan2(10 * np.ones(1), -np.linspace(-10, 110, size(601, 1201)))
    edges = np.unique(np.concatenate([boundaries, np.linspace(0, np.pi, 121)]))
    angles, widths = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
    angles, widths = np.concatenate([angles, angles + np.pi]), np.tile(widths, 2)
    radii = np.geomspace(1e-4, 6, size(45, 90))[:, None]
    b0, b1 = (100 * radii * np.cos(angles)).ravel(), (10 * radii * np.sin(angles)).ravel()
    return b0 + b1 * SITES[:, None], (np.log(radii**2 * widths) - radii**2 / 2).ravel()


def classification_risks(run, eps, steps):
    """By experiment and step."""
    lines, log_prior = polar_grid()
    table = special.log_expit(eps * np.concatenate([-lines, lines]))  # by outcome: y = 0 at each site, then y = 1
    outcomes = (run.x.values[:, 1:, 0] + len(SITES) * run.y.values[:, 1:]).astype(int)
    counts = np.cumsum(outcomes[..., None] == np.arange(len(table)), axis=1)[:, np.array(steps) - 1]
    logits = run.true_value.sel(parameter=["b0", "b1", "b2"]).values @ SITES ** np.arange(3)[:, None]
    chances = special.expit(np.hstack([-logits, logits])) / len(SITES)
    risks = []
    for block in np.array_split(np.arange(len(counts)), len(counts) // 50 + 1):
        log_weights = special.log_softmax(log_prior + counts[block].reshape(-1, len(table)) @ table, axis=1)
        predictive = log_mixture(log_weights, table).reshape(len(block), len(steps), -1)
        risks.append(-np.sum(predictive * chances[block, None], axis=2))
    return np.concatenate(risks)


@pytest.mark.parametrize("eps", [1, 0.1, 0.01])
def test_classification(tmp_path, eps):
    only = [part for design in ("adaptive", "random") for part in ("--only", f"{design}-model.eps={eps}")]
    options = ["--experiments", size(12, 300), *only, *settings(record="[risk]")]
    for run in conditions(simulate(STUDIES / "classification.yaml", tmp_path, *options, timeout=None)):
        gaps = run.risk.values[:, [3, 10, 30, 100]] - classification_risks(run, eps, [3, 10, 30, 100])
        last = gaps[:, -1]
        print(
            f"{run.condition.item()}: last risk less the replay's: median size {np.median(np.abs(last)):.5f},",
            f"mean {last.mean():.4f} ± {last.std(ddof=1) / np.sqrt(len(last)):.4f}",
        )
        assert np.all(np.median(np.abs(gaps), axis=0) < 0.005)


def test_classification_in_the_far_tail(tmp_path):
    """The truths with a second boundary, which adaptive design never visits. They make nearly all of the mean risk."""
    options = ["--experiments", size(50, 400), "--only", "adaptive-model.eps=1", *settings(record="[risk]")]
    for seed in range(1, size(2, 4)):
        run = conditions(simulate(STUDIES / "classification.yaml", tmp_path, *options, "--seed", seed, timeout=None))[0]
        misled = run.isel(experiment=run.risk.values[:, -1] > 1)
        found, expected = misled.risk.values[:, -1], classification_risks(misled, 1, [100])[:, 0]
        print(f"seed {seed}: {len(found)} experiments, mean last risk {found.mean():.3f} for {expected.mean():.3f}")
        assert found.mean() == pytest.approx(expected.mean(), rel=0.05)


def test_preference(tmp_path):
    results = simulate(
        STUDIES / "preference.yaml", tmp_path, "--experiments", size(1, 20), *settings(steps=size(12, 100))
    )
    for run in conditions(results):
        for replay in replays(run, STUDIES):
            assert_replayed(replay, sites=None)
            if run.design == "adaptive":
                assert_most_informative(replay, rows(replay.problem.target(None)[0]), SINGLE)


def test_retention_on_the_same_grid(tmp_path):
    options = settings(inference="grid", grid_points=20)
    for run in conditions(simulate(STUDIES / "retention.yaml", tmp_path, "--experiments", size(1, 20), *options)):
        for replay in replays(run):
            assert_replayed(replay, sites=None)
            probabilities = replay.member_probabilities()
            reported = replay.experiment.posterior_mean.sel(parameter=["power", "exponential"])
            assert_close(reported.T, probabilities, SINGLE, "probabilities")
            assert_close(replay.experiment.selected[1:], probabilities.argmax(axis=0)[1:], 0, "selected")
            if run.design != "random":
                lags = [{"t": lag} for lag in SITES]
                assert_most_informative(replay, lags, 10 * SINGLE, about_member=run.design == "discriminate")


def test_retention_by_particles(tmp_path):
    options = ["--experiments", size(3, 100), "--only", "discriminate", "--only", "adaptive", "--only", "random"]
    options += settings(record="[risk, posterior_mean]")
    risks, probabilities = [], []
    for run in conditions(simulate(STUDIES / "retention.yaml", tmp_path, *options, timeout=None)):
        for replay in replays(run, points=size(48, 96)):
            risks.append(replay.experiment.risk.values - replay.risks(None)["risk"])
            reported = replay.experiment.posterior_mean.sel(parameter="power").values
            probabilities.append(reported - replay.member_probabilities()[0])
    for gaps in (risks, probabilities):
        assert_mean(np.array(gaps)[:, [1, 5, 20]], 0, slack=QUADRATURE)
        assert np.abs(gaps).mean() < 1 / np.sqrt(2000)
