"""What a design may ask of the posterior and of the candidates."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.special import expit

from .support import binary_entropy, chance_of, crossed, experiments, posteriors, run, trials

STUDY = """
    steps: 8
    experiments: 2
    record: [estimate]
    inference: grid
    design: ours
    inputs:
      x: choice(1, -2, 0, 0, 3, -1)
    truths:
      curve: &curve
        a: grid(-2, 2.2, 7)
        b: grid(0.3, 2, 5)
        z: b*(x - a)
        y: bernoulli_logit(z)
    models:
      curve: *curve
    designs:
      ours: {%s}
"""
A, B = crossed(np.linspace(-2, 2.2, 7), np.linspace(0.3, 2, 5))
X = np.array([1, -2, 0, 3, -1])


def chance(x):
    return expit(B * (x - A))


def quantile(values, weights, share):
    order = np.argsort(values)
    return values[order][np.searchsorted(np.cumsum(weights[order]), share)]


def information(weights, x):
    return binary_entropy(weights @ chance(x)) - weights @ binary_entropy(chance(x))


def along(experiment):
    x, y = trials(experiment, "x")
    return x, posteriors([chance_of(y[t], chance(x[t])) for t in range(len(x))])


# Each formula's value from the weights and the input.
FORMULAS = {
    "mean(a*b)": lambda w, x: w @ (A * B),
    "mean(z)": lambda w, x: w @ (B * (x - A)),
    "sd(z)": lambda w, x: np.sqrt(np.cov(B * (x - A), aweights=w, ddof=0)),
    "quantile(z, 0.31)": lambda w, x: quantile(B * (x - A), w, 0.31),
    "probability(a > x)": lambda w, x: w @ (x < A),
    "probability(max(z, 0))": lambda w, x: w @ (x > A),
    "plugin(z^2)": lambda w, x: ((w @ B) * (x - w @ A)) ** 2,
    "mean(expected())": lambda w, x: w @ chance(x),
    "plugin(expected())": lambda w, x: expit((w @ B) * (x - w @ A)),
    "information()": information,
    "mean(abs(z - mean(z)))": lambda w, x: w @ abs(B * (x - A) - w @ (B * (x - A))),
    "x * mean(at(expected(), x > 1))": lambda w, x: x * (w @ chance(3)),
    "x * mean(best(x, -abs(z)))": lambda w, x: x * (w @ X[np.argmin(abs(X[:, None] - A), axis=0)]),
    "x * best(x, information())": lambda w, x: x * max(X, key=lambda each: information(w, each)),
    "x * mean(average(z))": lambda w, x: x * (w @ (B * (1 / 6 - A))),
    "x * average(mean(z))": lambda w, x: x * (w @ (B * (1 / 6 - A))),
    "rank(x^2 + x/10)": lambda w, x: 1 + np.sum(x**2 + x / 10 > X**2 + X / 10),
}


@pytest.mark.parametrize("formula", FORMULAS)
def test_as_an_estimate_and_as_a_score(tmp_path, formula):
    value = FORMULAS[formula]
    study = STUDY % f"score: '{formula}', estimate: '{formula}', allowed: 'x != previous(x, 9)'"
    for experiment in experiments(run(study, tmp_path)):
        x, weights = along(experiment)
        assert_allclose(experiment.estimate[1:], list(map(value, weights[1:], x)), atol=2e-5)
        for t, pick in enumerate(x):
            allowed = X[x[t - 1] != X] if t else X
            assert pick in allowed and value(weights[t], pick) > max(value(weights[t], each) for each in allowed) - 2e-5


def test_inside_them_the_names_of_the_model_win_and_outside_those_of_the_design(tmp_path):
    study = STUDY % "like: random, a: 100, scale: 10, estimate: a + mean(scale*a)"
    for experiment in experiments(run(study, tmp_path)):
        assert_allclose(experiment.estimate, 100 + 10 * along(experiment)[1] @ A, atol=1e-4)


def test_history_remembers_the_posterior_as_it_was_during_a_trial(tmp_path):
    for experiment in experiments(run(STUDY % "like: random, estimate: total(mean(z))", tmp_path)):
        x, weights = along(experiment)
        assert_allclose(
            experiment.estimate[1:], np.cumsum([weights[t] @ (B * (x[t] - A)) for t in range(8)]), atol=1e-4
        )


def test_a_score_of_information_is_adaptive(tmp_path):
    results = run(STUDY % "score: information()", tmp_path, design="[ours, adaptive]", experiments=10, record="[y]")
    assert_array_equal(results.x[0], results.x[1])


def test_the_default_estimate_is_the_posterior_mean_of_the_focus(tmp_path):
    results = run(STUDY % "score: x", tmp_path, design="[ours, adaptive]", focus="b", record="all")
    assert_allclose(results.estimate, results.posterior_mean.sel(parameter="b"), rtol=1e-6)


@pytest.mark.parametrize("inference", ["grid", "particles", "exact"])
def test_a_certainty_is_exactly_1(tmp_path, inference):
    study = REGRESSION + "      certain: {like: random, estimate: probability(a < 100)}"
    assert (run(study, tmp_path, design="certain", inference=inference).estimate == 1).all()


def test_none_is_no_answer(tmp_path):
    results = run(STUDY % "score: x, estimate: 'if(step < 4, none, 1)'", tmp_path)
    assert results.estimate[..., :4].isnull().all() and (results.estimate[..., 4:] == 1).all()


def test_a_draw_is_one_vector_from_the_posterior(tmp_path):
    results = run(
        STUDY % "like: random, estimate: 'draw(a) + 1000*(draw(a*b) - draw(a)*draw(b))'", tmp_path, experiments=300
    )
    shares, jitter = [], np.random.default_rng(1)
    for experiment in experiments(results):
        for weights, drawn in zip(along(experiment)[1][::4], experiment.estimate.values[::4], strict=True):
            same = abs(A - drawn) < 1e-6
            assert same.any()
            shares.append(weights @ (drawn - 1e-6 > A) + jitter.random() * (weights @ same))
    assert stats.kstest(shares, "uniform").pvalue > 1e-3


def test_random_is_fresh_for_each_candidate_and_step(tmp_path):
    picks = run(STUDY % "score: random(), estimate: 0", tmp_path, experiments=300).x.values[0, :, 1:, 0]
    _, counts = np.unique(picks.reshape(-1, 2), axis=0, return_counts=True)
    assert len(counts) == 25 and stats.chisquare(counts).pvalue > 1e-4


def test_two_calls_of_random_are_two_numbers(tmp_path):
    values = run(STUDY % "score: x, estimate: random() - random()", tmp_path, experiments=60).estimate.values.ravel()
    assert stats.kstest(values, stats.triang(0.5, -1, 2).cdf).pvalue > 1e-3


REGRESSION = """
    steps: 6
    experiments: 2
    record: [estimate]
    inputs: {x: 'grid(-1, 2, 7)'}
    truths: {line: &line {a: 'normal(0, 1)', b: 'normal(0, 1)', y: 'normal(a + b*x, 1)'}}
    models: {line: *line}
    design: [mean, sd, quantile, probability, plugin]
    designs:
      mean: {like: random, estimate: mean(expected())}
      sd: {like: random, estimate: sd(expected())}
      quantile: {like: random, estimate: 'quantile(expected(), 0.8)'}
      probability: {like: random, estimate: probability(expected() > 0)}
      plugin: {like: random, estimate: plugin(expected())}
"""


@pytest.mark.parametrize(("inference", "tolerance"), [("exact", 0.02), ("particles", 0.13)])
def test_on_other_posteriors(tmp_path, inference, tolerance):
    """In posterior SDs. The particles' is four standard errors of the quantile, with 2,000 of them effective."""
    for experiment in experiments(run(REGRESSION, tmp_path, inference=inference)):
        x, y = trials(experiment, "x")
        features = np.vander(x, 2, increasing=True)
        covariance = np.linalg.inv(np.eye(2) + features.T @ features)
        mean, sd = features[-1] @ covariance @ features.T @ y, np.sqrt(features[-1] @ covariance @ features[-1])
        expected = {"sd": sd, "quantile": stats.norm.ppf(0.8, mean, sd), "probability": stats.norm.cdf(mean / sd)}
        name = experiment.condition.item()
        scale = 0.4 if name == "probability" else sd
        assert experiment.estimate[-1] == pytest.approx(expected.get(name, mean), abs=tolerance * scale), name


def test_at_best_and_average_make_quantities_of_truths_and_models(tmp_path):
    lines = "".join(
        f"        {line}\n"
        for line in ["first: at(z, x < 0)", "nearest: best(x, -abs(z))", "overall: average(logistic(z))", "y: bern"]
    )
    study = (STUDY % "like: random").replace("        y: bern", lines[:-1])
    expected = {
        "first": B * (-2 - A),
        "nearest": X[np.argmin(abs(X[:, None] - A), axis=0)],
        "overall": np.mean([chance(x) for x in [*X, 0]], axis=0),
    }
    for experiment in experiments(run(study, tmp_path, record="[posterior_mean]")):
        a, b = experiment.true_value.sel(parameter=["a", "b"]).values
        node = np.argmin(abs(A - a) + abs(B - b))
        for name, values in expected.items():
            assert_allclose(experiment.true_value.sel(parameter=name), values[node], atol=1e-12)
            assert_allclose(experiment.posterior_mean.sel(parameter=name), along(experiment)[1] @ values, atol=1e-5)
