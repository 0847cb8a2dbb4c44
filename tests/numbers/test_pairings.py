"""Every truth with every model that can produce its responses: each variable against brute force on the same grid."""

import pytest
from harness import albatross, simulate, write_study

from .cases import CONTINUOUS, DISCRETE, FAMILIES, study
from .checks import assert_close, assert_replayed, conditions, replays, size

COUNTS = list(DISCRETE)  # in order of the responses that they allow
PAIRINGS = [(truth, model) for truth in CONTINUOUS for model in CONTINUOUS]
PAIRINGS += [(truth, model) for index, truth in enumerate(COUNTS) for model in COUNTS[index:]]
PAIRINGS += [("bernoulli_logit", "bernoulli")]


def on_a_grid(truth, model, **top):
    return study(FAMILIES[truth], FAMILIES[model], inference="grid", grid_points=15, candidates=9, **top)


@pytest.mark.parametrize(
    ("truth", "model"),
    [pytest.param(truth, model, marks=[] if truth == model else pytest.mark.heavy) for truth, model in PAIRINGS],
)
def test_pairing(tmp_path, truth, model):
    (run,) = conditions(simulate(on_a_grid(truth, model, experiments=size(1, 10)), tmp_path))
    for replay in replays(run):
        assert_replayed(replay, sites=100)


@pytest.mark.parametrize("rate", [0.3, "safebayes"])
@pytest.mark.parametrize(
    ("truth", "model"), [pytest.param("student_t", "varying_noise", marks=pytest.mark.heavy), ("binomial", "poisson")]
)
def test_learning_rates_on_a_grid(tmp_path, truth, model, rate):
    (run,) = conditions(simulate(on_a_grid(truth, model, learning_rate=rate, rate_halvings=4, steps=15), tmp_path))
    for replay in replays(run):
        assert_replayed(replay, sites=100)
        if rate == "safebayes":
            assert_close(replay.experiment.learning_rate, replay.rate, 0, "learning_rate")


@pytest.mark.parametrize(("truth", "model"), [("normal", "poisson"), ("bernoulli", "student_t")])
def test_discrete_and_continuous_responses_do_not_mix(tmp_path, truth, model):
    message = albatross("run", write_study(tmp_path, on_a_grid(truth, model)), cwd=tmp_path, status=2).stderr
    assert "discrete" in message and "continuous" in message
