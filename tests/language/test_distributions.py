"""Distributions against SciPy's."""

import numpy as np
import pytest
from harness import simulate
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

FLAT = "models: {flat: {level: normal(0, 1), y: normal(level, 1)}}\ninference: exact\nrecord: []\n"


def continuous(a, b, shift):
    return {
        f"normal({shift}, {a})": stats.norm(shift, a),
        f"uniform({shift}, {shift} + {a})": stats.uniform(shift, a),
        f"lognormal({shift}, {min(a, 5)})": stats.lognorm(min(a, 5), scale=np.exp(shift)),
        f"loguniform({a}, {a} + {b})": stats.loguniform(a, a + b),
        f"beta({a}, {b})": stats.beta(a, b),
        f"gamma({a}, {b})": stats.gamma(a, scale=1 / b),
        f"inv_gamma({a}, {b})": stats.invgamma(a, scale=b),
        f"exponential({a})": stats.expon(scale=1 / a),
        f"student_t({a}, {shift}, {b})": stats.t(a, shift, b),
    }


def candidates_of(inputs, count, folder):
    """The fixed design goes through the candidates in order."""
    study = (
        f"{FLAT}experiments: 1\nsteps: {count}\ndesign: fixed\ncandidates: {count}\n"
        f"truths: {{noise: {{inputs: {{x: 0}}, y: normal(0, 1)}}}}\n"
        f"truth.inputs: [{', '.join('{x: ' + text + '}' for text in inputs)}]"
    )
    return simulate(study, folder).x.values[:, 0, 1:, 0]


shapes = st.floats(-1, 4).map(lambda power: float(f"{10**power:.3g}"))


@pytest.mark.heavy
@settings(max_examples=12, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(shapes, shapes, st.integers(-5, 5))
def test_candidates_are_scipy_quantiles(tmp_path, a, b, shift):
    cases = continuous(a, b, shift)
    for (text, reference), got in zip(cases.items(), candidates_of(cases, 21, tmp_path), strict=True):
        tail = 0 if np.isfinite(reference.support()).all() else 0.001
        expected = reference.ppf(np.linspace(tail, 1 - tail, 21))
        # A quantile that should be 0 is only as exact as the probability that it comes from.
        slack = 1e-12 * (expected[12] - expected[8]) if expected[0] < 0 else 0
        np.testing.assert_allclose(got, expected, rtol=1e-8, atol=slack, err_msg=text)


def test_candidates_of_a_mixture_are_its_own_quantiles(tmp_path):
    got = candidates_of(["mixture(1, normal(0, 1), 3, gamma(4, 2))"], 9, tmp_path)[0]

    def excess(x, probability):
        return 0.25 * stats.norm.cdf(x) + 0.75 * stats.gamma.cdf(x, 4, scale=0.5) - probability

    expected = [optimize.brentq(excess, -9, 99, args=(p,), xtol=1e-13) for p in np.linspace(0.001, 0.999, 9)]
    np.testing.assert_allclose(got, expected, rtol=1e-9)


def test_parameters_and_inputs_are_drawn_from_their_distributions(tmp_path):
    cases = continuous(0.7, 2.5, -1)
    draws = 2000
    definitions = "".join(f"p{i}: {text}, " for i, text in enumerate(cases))
    results = simulate(
        f"{FLAT}experiments: {draws}\nsteps: 1\ndesign: random\n"
        "inputs: {x: mixture(0.3, 5, 0.7, beta(2, 3)), z: normal(1, 2)}\n"
        f"truths: {{all: {{{definitions}g: grid(0, 3, 4), c: choice(1, 1, 1, 7), y: normal(0, 1)}}}}",
        tmp_path,
    ).squeeze("condition")
    x, z = results.x.sel(step=1).values.T
    samples = [(results.true_value.sel(parameter=f"p{i}"), reference) for i, reference in enumerate(cases.values())]
    for sample, reference in [*samples, (x[x != 5], stats.beta(2, 3)), (z, stats.norm(1, 2))]:
        assert stats.kstest(sample, reference.cdf).pvalue > 1e-4, reference.dist.name
    g, c = (results.true_value.sel(parameter=name).values for name in "gc")
    for hits, chance in [(x == 5, 0.3), (c == 7, 0.25), *((g == node, 0.25) for node in range(4))]:
        assert hits.mean() == pytest.approx(chance, abs=4 * np.sqrt(chance * (1 - chance) / draws))
    assert abs(stats.spearmanr(x, z).statistic) < 4 / np.sqrt(draws)
